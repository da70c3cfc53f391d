// Package orgcmd declares the commands that show and change orgs, their charts and their settings.
package orgcmd

import (
	"github.com/spf13/cobra"

	"wheelhouse/cmd/wheelhouse/internal/cli"
)

// Group is the section "The org" of the main help.
var Group = cli.Group{Title: "The org", Commands: commands}

func commands(a *cli.App) []*cobra.Command {
	return []*cobra.Command{
		applyCommand(a),
		exportCommand(a),
		chartCommand(a),
		policyCommand(a),
		settingCommand(a),
		orgCommand(a),
		podCommand(a),
		roleCommand(a),
		positionCommand(a),
		workerCommand(a),
	}
}
