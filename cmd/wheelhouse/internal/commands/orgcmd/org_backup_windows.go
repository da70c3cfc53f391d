package orgcmd

import (
	"github.com/spf13/cobra"

	"wheelhouse/cmd/wheelhouse/internal/cli"
)

// orgBackupVerbs returns none: on Windows the program is only a client.
func orgBackupVerbs(*cli.App) []*cobra.Command { return nil }
