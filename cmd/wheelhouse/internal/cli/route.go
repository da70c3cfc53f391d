package cli

import (
	"cmp"
	"context"
	"fmt"

	"github.com/spf13/cobra"

	"wheelhouse/cmd/wheelhouse/internal/term"
	v1 "wheelhouse/gen/wheelhouse/v1"
	"wheelhouse/internal/support/money"
	"wheelhouse/internal/support/phrase"
)

func (a *App) routes() *cobra.Command {
	return noun("route", "See why work goes to whom", a.routeExplain(), a.routePreview(), a.routeExport())
}

func (a *App) routeExplain() *cobra.Command {
	return a.verb(help{
		use: "explain TASK", short: "Show the router's decisions on a task",
		long: "A task keeps its last ten. `wheelhouse events --topic task.routed` has them all.",
	}, func(ctx context.Context, args []string) error {
		res, err := a.hub.Tasks.GetTask(ctx, &v1.GetTaskRequest{Org: a.org(), Id: args[0]})
		if err != nil {
			return err
		}
		task := res.GetTask()
		if len(task.GetRoutes()) == 0 {
			a.hint(phrase.Join(": ", "The router has not decided on "+task.GetId(), task.GetReason()))
		}
		for i, route := range task.GetRoutes() {
			a.Show(route, func() {
				if i == 0 {
					a.Out.Printf("%v  %s", term.Bold(task.GetId()), task.GetTitle())
				}
				a.heading(fmt.Sprintf("Decision %d: %s", i+1, cmp.Or(route.GetWorker(), "a person")))
				a.printRoute(route)
			})
		}
		return nil
	})
}

func (a *App) routePreview() *cobra.Command {
	req := &v1.PreviewRouteRequest{}
	cmd := a.verb(help{
		use: "preview TEXT", short: "Say who would get a task now, and change nothing", long: dashHelp,
		example: `wheelhouse route preview --pod backend "Fix the crash in the parser"`,
	}, func(ctx context.Context, args []string) (err error) {
		req.Org = a.org()
		if req.Text, err = a.text(ctx, args[0]); err != nil {
			return err
		}
		res, err := a.hub.Sentinels.PreviewRoute(ctx, req)
		if err != nil {
			return err
		}
		a.Show(res, func() {
			a.Out.Printf("It would go to %v.", term.Bold(cmp.Or(res.GetRoute().GetWorker(), "nobody")))
			a.printRoute(res.GetRoute())
			a.printLessons(res.GetLessons())
		})
		return nil
	})
	podFlag(cmd, &req.Pod)
	cmd.Flags().StringVar(&req.Domain, "domain", "", "the `DOMAIN` of the work (default: worked out from the text)")
	cmd.Flags().StringSliceVar(&req.Labels, "label", nil, "a `LABEL` of the task; may be repeated")
	cmd.Flags().BoolVar(&req.NoCheck, "no-check", false, "suppose that it has no check")
	return cmd
}

func (a *App) printRoute(route *v1.Route) {
	c := route.GetCase()
	a.Out.Fields("Reason", route.GetReason(), "Domain", c.GetFeatures().GetDomain(), "Labels", commas(c.GetFeatures().GetLabels()))
	failed := map[string]string{}
	for _, failure := range c.GetFailures() {
		failed[failure.GetWorker()] = phrase.Join(": ", "failed", failure.GetDetail())
	}
	var rows []term.Row
	for _, e := range route.GetEstimates() {
		name := e.GetWorker()
		note := phrase.Join("; ", phrase.If(name == route.GetWorker(), "chosen"), failed[name])
		rows = append(rows, term.Row{name, percent(e.GetConfidence()), estimate(e.CostNanos), note})
	}
	for _, excluded := range c.GetExclusions() {
		rows = append(rows, term.Row{excluded.GetWorker(), "", "", term.Faint("left out: " + excluded.GetReason())})
	}
	if len(rows) > 0 {
		a.Out.Blank()
		a.Out.Table([]string{"WORKER", "CONFIDENCE", "COST", "NOTE"}, rows)
	}
}

func percent(share float64) string { return fmt.Sprintf("%.0f%%", 100*share) }

func estimate(nanos *int64) string {
	if nanos == nil {
		return "unpriced"
	}
	return money.Format(*nanos)
}

func podFlag(cmd *cobra.Command, target *string) {
	cmd.Flags().StringVar(target, "pod", "", "the `POD`; needed if the org has several")
}
