// Package platformcmd declares the commands that set up, run, back up and test an installation.
package platformcmd

import (
	"github.com/spf13/cobra"

	"wheelhouse/cmd/wheelhouse/internal/cli"
)

// Group is the section "Platform" of the main help.
var Group = cli.Group{Title: "Platform", Commands: commands}

func commands(a *cli.App) []*cobra.Command {
	return append(firstCommands(a),
		doctorCommand(a),
		checkCommand(a),
		contextCommand(a),
		versionCommand(a),
	)
}
