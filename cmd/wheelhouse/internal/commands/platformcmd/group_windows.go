package platformcmd

import (
	"github.com/spf13/cobra"

	"wheelhouse/cmd/wheelhouse/internal/cli"
)

// firstCommands has only init: on Windows the program is only a client.
func firstCommands(a *cli.App) []*cobra.Command { return []*cobra.Command{initCommand(a)} }
