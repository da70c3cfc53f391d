// Package messagescmd declares the commands that send and read messages, and manage streams and their transports.
package messagescmd

import (
	"github.com/spf13/cobra"

	"wheelhouse/cmd/wheelhouse/internal/cli"
)

// Group is the section "Messages" of the main help.
var Group = cli.Group{Title: "Messages", Commands: commands}

func commands(a *cli.App) []*cobra.Command {
	return []*cobra.Command{
		githubCommand(a),
		streamCommand(a),
		publishCommand(a),
		dmCommand(a),
		askCommand(a),
		inboxCommand(a),
		answerCommand(a),
		deliveryCommand(a),
	}
}
