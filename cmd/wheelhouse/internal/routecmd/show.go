package routecmd

import (
	"cmp"
	"encoding/json"
	"fmt"
	"math"
	"slices"

	"wheelhouse/cmd/wheelhouse/internal/cli"
	"wheelhouse/cmd/wheelhouse/internal/term"
	"wheelhouse/internal/formats/replay"
	"wheelhouse/internal/support/money"
)

func show(app *cli.App, r *replay.Report) error {
	if app.JSON() {
		line, err := json.Marshal(r)
		if err != nil {
			return err
		}
		app.Out.Raw(append(line, '\n'))
		return nil
	}
	check := "never wrong"
	if r.NoCheck {
		check = "none: one attempt, whose outcome is learned afterwards"
	} else if r.CheckError > 0 {
		check = fmt.Sprintf("passes %s of wrong answers, so the router believes that it solved %s", percent(r.CheckError), percent(r.Router.PassRate))
	}
	app.Out.Fields("Tasks", fmt.Sprint(r.Tasks), "Models", fmt.Sprint(len(r.Models)), "Target", percent(r.Target), "Check", check, "Runs", runs(r))
	app.Out.Blank()
	var rows []term.Row
	for _, result := range []*replay.Result{&r.Router, &r.Best, r.CheapThenBest, &r.Oracle} {
		if result != nil {
			rows = append(rows, row(result))
		}
	}
	app.Out.Table([]string{"POLICY", "TASKS", "SOLVED", "COST A TASK", "AGAINST BEST", "ATTEMPTS"}, rows)
	notes := r.Notes
	if r.Target > r.Oracle.SolveRate {
		notes = append(notes, fmt.Sprintf("The target is out of reach: only %s of the tasks are solved by any model.", percent(r.Oracle.SolveRate)))
	}
	for _, note := range notes {
		app.Out.Blank()
		app.Out.Printf("%s", note)
	}
	return nil
}

func row(r *replay.Result) term.Row {
	cost, ratio := "unpriced", "-"
	if r.CostUSD != nil {
		cost = money.Format(int64(math.Round(*r.CostUSD * float64(money.Dollar))))
	}
	if r.CostRatio != nil {
		ratio = fmt.Sprintf("%.3f", *r.CostRatio)
	}
	return term.Row{r.Policy, r.Tasks, percent(r.SolveRate), cost, ratio, fmt.Sprintf("%.2f", r.Attempts)}
}

func runs(r *replay.Report) string {
	if r.Runs == 1 {
		return fmt.Sprintf("1, with seed %d", r.Seed)
	}
	byRate := func(a, b replay.Result) int { return cmp.Compare(a.SolveRate, b.SolveRate) }
	return fmt.Sprintf("%d, from seed %d; they solved %s to %s", r.Runs, r.Seed,
		percent(slices.MinFunc(r.Shuffles, byRate).SolveRate), percent(slices.MaxFunc(r.Shuffles, byRate).SolveRate))
}

func percent(rate float64) string { return fmt.Sprintf("%.1f%%", 100*rate) }
