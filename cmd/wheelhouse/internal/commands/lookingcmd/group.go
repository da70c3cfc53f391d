// Package lookingcmd declares the commands that show what is happening and what has happened: status, reports, risks and the log.
package lookingcmd

import (
	"github.com/spf13/cobra"

	"wheelhouse/cmd/wheelhouse/internal/cli"
)

// Group is the section "Looking" of the main help.
var Group = cli.Group{Title: "Looking", Commands: commands}

func commands(a *cli.App) []*cobra.Command {
	return []*cobra.Command{
		psCommand(a),
		consoleCommand(a),
		statusCommand(a),
		reportCommand(a),
		whyCommand(a),
		diffCommand(a),
		whatIfCommand(a),
		riskCommand(a),
		eventsCommand(a),
		logCommand(a),
		blobCommand(a),
	}
}
