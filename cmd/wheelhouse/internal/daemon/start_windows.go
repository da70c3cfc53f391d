package daemon

import (
	"context"

	"wheelhouse/cmd/wheelhouse/internal/cli"
)

// Ensure starts nothing: on Windows the program is only a client.
func Ensure(context.Context, *cli.App, func()) (started bool, err error) { return false, nil }
