// Package ledgercmd holds the commands that weigh goals and models: ledger, evaluate and model refresh.
package ledgercmd

import (
	"cmp"
	"context"
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"wheelhouse/cmd/wheelhouse/internal/cli"
	"wheelhouse/cmd/wheelhouse/internal/term"
	"wheelhouse/cmd/wheelhouse/internal/workplace"
	v1 "wheelhouse/gen/wheelhouse/v1"
	"wheelhouse/internal/domain/ledger"
	"wheelhouse/internal/wire/client"
)

// connect finds the org as `do` and `goal` do, so that it is the one whose goals they show.
func connect(ctx context.Context, a *cli.App) (hub *client.Client, org string, err error) {
	w, err := workplace.FindOrg(ctx, a)
	if err != nil {
		return nil, "", err
	}
	return w.Hub, w.Org, nil
}

// Ledger returns `wheelhouse ledger`.
func Ledger(a *cli.App) *cobra.Command {
	return &cobra.Command{
		Use: "ledger GOAL", Short: "Show what each activation of a goal cost", GroupID: cli.GroupMoney,
		Long:        "Show what each activation of a goal cost.\n\nWith -o markdown it prints the goal's page.",
		Example:     "wheelhouse ledger goal_f8sv3rywezte -o markdown > goal.md",
		Annotations: map[string]string{"format": "markdown"},
		Args: func(_ *cobra.Command, args []string) error {
			if len(args) != 1 {
				return cli.Usagef("it takes one GOAL; `wheelhouse goal list` shows them")
			}
			return nil
		},
		RunE: func(cmd *cobra.Command, args []string) error {
			hub, org, err := connect(cmd.Context(), a)
			if err != nil {
				return err
			}
			markdown := cmd.Flag("output").Value.String() == "markdown"
			res, err := hub.Ledger.GetLedger(cmd.Context(), &v1.GetLedgerRequest{Org: org, Goal: args[0], Markdown: markdown})
			switch {
			case err != nil:
			case markdown:
				a.Out.Raw([]byte(res.Markdown))
			default:
				a.Show(res.Ledger, func() { printLedger(a.Out, res.Ledger) })
			}
			return err
		},
	}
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

// Evaluate returns `wheelhouse evaluate`.
func Evaluate(a *cli.App) *cobra.Command {
	req := new(v1.EvaluateRequest)
	cmd := &cobra.Command{
		Use: "evaluate [GOAL]...", Short: "Compare goals and models, and suggest changes of seat", GroupID: cli.GroupMoney,
		RunE: func(cmd *cobra.Command, args []string) error {
			if len(args) > 0 && (req.Pod != "" || cmd.Flag("limit").Changed) {
				return cli.Usagef("name goals, or choose them with --pod and --limit, but not both")
			}
			hub, org, err := connect(cmd.Context(), a)
			if err != nil {
				return err
			}
			req.Org, req.Goals = org, args
			res, err := hub.Ledger.Evaluate(cmd.Context(), req)
			if err != nil {
				return err
			}
			a.Show(res, func() { printEvaluation(a, res) })
			if res.More {
				a.Err.Printf("Only the newest %d goals are counted; raise --limit for more.", len(res.Goals))
			}
			return nil
		},
	}
	cmd.Flags().StringVar(&req.Pod, "pod", "", "only the goals of this `POD`")
	cmd.Flags().Int32VarP(&req.Limit, "limit", "n", 100, "count the newest `N` goals, at most 1000")
	return cmd
}

func printEvaluation(a *cli.App, res *v1.EvaluateResponse) {
	if len(res.Goals) == 0 {
		a.Err.Printf("There are no goals. Start one with `wheelhouse do`.")
		return
	}
	var goals, models []term.Row
	estimated := false
	for _, g := range res.Goals {
		e := g.Economics
		estimated = estimated || e.SavingNanos != nil
		goals = append(goals, term.Row{
			g.Id, g.Status, g.Route, e.Kind, ledger.Count(e.Tokens), ledger.Percent(e.AdvisorShare), ledger.TotalCost(e), cmp.Or(ledger.Saving(e), "none"), g.Title,
		})
	}
	a.Out.Table([]string{"GOAL", "STATUS", "ROUTE", "ECONOMICS", "TOKENS", "ADVISOR", "COST", "SAVING", "TITLE"}, goals)
	if estimated {
		a.Out.Printf("%v", term.Faint("A saving is an estimate: "+ledger.Assumption+", less the cost."))
	}
	for _, m := range res.Models {
		models = append(models, term.Row{
			m.Name, m.Attempts, fmt.Sprintf("%d of %d", m.FirstAccepted, m.FirstAttempts), m.Escalations, m.Blocks, ledger.Cost(m.CostNanos, m.Unpriced, m.Notional),
		})
	}
	if len(models) > 0 {
		a.Out.Blank()
		a.Out.Table([]string{"BUILDER", "ATTEMPTS", "ACCEPTED FIRST", "ESCALATIONS", "BLOCKS", "COST"}, models)
	}
	printAdvice(a.Out, res.Advice)
}

func printAdvice(out *term.Printer, advice []*v1.Advice) {
	for _, a := range advice {
		out.Blank()
		out.Hanging(term.Warn(a.Subject+": "), a.Evidence+"\n"+a.Suggestion)
	}
}
