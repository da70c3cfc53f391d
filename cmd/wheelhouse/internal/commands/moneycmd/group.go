// Package moneycmd declares the commands that show spending and budgets, and manage models and the consent to pay for them.
package moneycmd

import (
	"github.com/spf13/cobra"

	"wheelhouse/cmd/wheelhouse/internal/cli"
)

// Group is the section "Money" of the main help.
var Group = cli.Group{Title: "Money", Commands: commands}

func commands(a *cli.App) []*cobra.Command {
	return []*cobra.Command{
		ledgerCommand(a),
		evaluateCommand(a),
		spendCommand(a),
		budgetCommand(a),
		modelCommand(a),
		consentCommand(a),
	}
}
