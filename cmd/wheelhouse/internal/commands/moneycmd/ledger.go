package moneycmd

import (
	"context"
	"strings"

	"github.com/spf13/cobra"

	"wheelhouse/cmd/wheelhouse/internal/cli"
	"wheelhouse/cmd/wheelhouse/internal/target"
	"wheelhouse/cmd/wheelhouse/internal/term"
	v1 "wheelhouse/gen/wheelhouse/v1"
	"wheelhouse/internal/domain/ledger"
	"wheelhouse/internal/wire/client"
)

// findOrg finds the org as `do` and `goal` do, so that it is the one whose goals they show.
func findOrg(ctx context.Context, a *cli.App) (hub *client.Client, org string, err error) {
	t, err := target.FindOrg(ctx, a)
	if err != nil {
		return nil, "", err
	}
	return t.Hub, t.Org, nil
}

func ledgerCommand(a *cli.App) *cobra.Command {
	return cli.Verb(cli.Help{
		Use:     "ledger GOAL",
		Short:   "Show what each activation of a goal cost",
		Long:    "With -o markdown it prints the goal's page.",
		Example: "wheelhouse ledger goal_f8sv3rywezte -o markdown > goal.md",
		Formats: []string{"markdown"},
		Args: func(_ *cobra.Command, args []string) error {
			if len(args) != 1 {
				return cli.Usagef("it takes one GOAL; `wheelhouse goal list` shows them")
			}
			return nil
		},
	}, func(ctx context.Context, args []string) error {
		hub, org, err := findOrg(ctx, a)
		if err != nil {
			return err
		}
		markdown := a.Format() == "markdown"
		res, err := hub.Ledger.GetLedger(ctx, &v1.GetLedgerRequest{Org: org, Goal: args[0], Markdown: markdown})
		switch {
		case err != nil:
		case markdown:
			a.Out.Raw([]byte(res.Markdown))
		default:
			a.Show(res.Ledger, func() { printLedger(a.Out, res.Ledger) })
		}
		return err
	})
}

func printLedger(out *term.Printer, l *v1.Ledger) {
	out.Printf("%v %v (%v, by the route %v)\n", term.Bold(l.Goal.Id), l.Goal.Title, l.Goal.Status, l.Goal.Route)
	var rows []term.Row
	for _, row := range l.Rows {
		var cells term.Row
		for _, cell := range ledger.Cells(row) {
			cells = append(cells, cell)
		}
		rows = append(rows, cells)
	}
	if len(rows) == 0 {
		out.Printf("Nothing has run yet.")
		return
	}
	out.Table(strings.Fields(strings.ToUpper(strings.Join(ledger.Columns, " "))), rows)
	out.Blank()
	var pairs []any
	for _, total := range ledger.Totals(l.Economics) {
		pairs = append(pairs, total[0], total[1])
	}
	out.Fields(pairs...)
}
