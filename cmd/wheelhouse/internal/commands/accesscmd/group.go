// Package accesscmd declares the commands that say who may do what: grants, secrets, tokens, hosts and limits.
package accesscmd

import (
	"github.com/spf13/cobra"

	"wheelhouse/cmd/wheelhouse/internal/cli"
)

// Group is the section "Access" of the main help.
var Group = cli.Group{Title: "Access", Commands: commands}

func commands(a *cli.App) []*cobra.Command {
	return []*cobra.Command{
		mcpCommand(a),
		grantCommand(a),
		secretCommand(a),
		tokenCommand(a),
		hostCommand(a),
		allowCommand(a),
		limitsCommand(a),
		whoamiCommand(a),
	}
}
