package moneycmd

import (
	"cmp"
	"context"
	"fmt"

	"github.com/spf13/cobra"

	"wheelhouse/cmd/wheelhouse/internal/cli"
	"wheelhouse/cmd/wheelhouse/internal/term"
	v1 "wheelhouse/gen/wheelhouse/v1"
	"wheelhouse/internal/domain/ledger"
	"wheelhouse/internal/support/phrase"
)

func evaluateCommand(a *cli.App) *cobra.Command {
	req := new(v1.EvaluateRequest)
	var cmd *cobra.Command
	cmd = cli.Verb(cli.Help{Use: "evaluate [GOAL]...", Short: "Compare goals and models, and suggest changes of seat"}, func(ctx context.Context, args []string) error {
		if len(args) > 0 && (req.Pod != "" || cmd.Flag("limit").Changed) {
			return cli.Usagef("name goals, or choose them with --pod and --limit, but not both")
		}
		hub, org, err := findOrg(ctx, a)
		if err != nil {
			return err
		}
		req.Org, req.Goals = org, args
		res, err := hub.Ledger.Evaluate(ctx, req)
		if err != nil {
			return err
		}
		a.Show(res, func() { printEvaluation(a, res) })
		if res.More {
			a.Err.Printf("Only the newest %d goals are counted; raise --limit for more.", len(res.Goals))
		}
		return nil
	})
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
			g.Id, g.Status, g.Route, e.Kind, ledger.Count(e.Tokens), phrase.Percent(e.AdvisorShare), ledger.TotalCost(e), cmp.Or(ledger.Saving(e), "none"), g.Title,
		})
	}
	a.Out.Table([]string{"GOAL", "STATUS", "ROUTE", "ECONOMICS", "TOKENS", "ADVISOR", "COST", "SAVING", "TITLE"}, goals)
	if estimated {
		a.Out.Printf("%v", term.Faint("A saving is an estimate: "+ledger.Assumption+", less the whole cost."))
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
