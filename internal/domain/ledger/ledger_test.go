package ledger_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"google.golang.org/protobuf/testing/protocmp"

	v1 "wheelhouse/gen/wheelhouse/v1"
	"wheelhouse/internal/domain/ledger"
	"wheelhouse/internal/support/money"
)

// dollars is each model's price for a million tokens. "plan" is on a subscription, and any other model is unpriced.
var dollars = map[string]int64{"top": 14, "half": 7, "near": 8, "low": 1, "plan": 14}

type goal struct{ ledger.Record }

func complete() *goal {
	return &goal{ledger.Record{Goal: &v1.Goal{Id: "goal-1", Pod: "web", Status: v1.Goal_complete, Route: v1.Goal_full}}}
}

type run struct {
	model    string
	millions int64
	outcome  v1.Result_Outcome
}

func (g *goal) task(kind v1.Part_Kind, seat string, status v1.Task_Status, runs ...run) *goal {
	task := &v1.Task{Id: fmt.Sprint("task-", len(g.Tasks)), Status: status, Part: &v1.Part{Kind: kind}}
	for _, r := range runs {
		price, priced := dollars[r.model]
		reservation := &v1.Reservation{ChargedTokens: r.millions * 1e6}
		if priced {
			reservation.PerMillion = &v1.Prices{InputNanos: new(price * money.Dollar)}
		}
		if r.model == "plan" {
			reservation.Lane = v1.Model_subscription
		}
		a := &v1.Activation{
			Id: fmt.Sprint("act-", len(g.Activations)), Task: task.Id, Seat: seat, Worker: r.model + "-worker", Model: r.model, Unpriced: !priced,
			Usage: &v1.Usage{Input: r.millions * 1e6}, CostNanos: r.millions * price * money.Dollar, Reservations: []*v1.Reservation{reservation},
			Result: &v1.Result{Outcome: r.outcome},
		}
		if g.Activations = append(g.Activations, a); r.outcome != v1.Result_interrupted {
			task.Attempts = append(task.Attempts, &v1.Attempt{Number: int32(len(task.Attempts) + 1), Worker: a.Worker, Activation: a.Id, Result: a.Result})
		}
	}
	g.Tasks = append(g.Tasks, task)
	return g
}

func (g *goal) advice(model string, millions int64) *goal {
	return g.task(v1.Part_plan, "advisor", v1.Task_done, run{model, millions, v1.Result_passed})
}

func (g *goal) build(model string, millions int64) *goal {
	return g.task(v1.Part_build, "builder", v1.Task_done, run{model, millions, v1.Result_passed})
}

func (g *goal) evaluate() *v1.EvaluateResponse {
	var evaluation ledger.Evaluation
	evaluation.Add(g.Record)
	return evaluation.Result()
}

func TestEconomics(t *testing.T) {
	cancelled := complete().advice("top", 1).build("low", 9)
	cancelled.Goal.Status = v1.Goal_cancelled
	for want, g := range map[string]*goal{
		"savings $23.00 $103.00":                            complete().advice("top", 1).build("low", 9),
		"savings $77.00 $49.00":                             complete().advice("top", 1).build("half", 9),
		"quality $127.00 -$113.00 (a loss)":                 complete().advice("top", 9).build("low", 1),
		"quality $36.00 -$22.00 (a loss)":                   complete().advice("top", 2).build("near", 1),
		"savings $23.00 ($14.00 notional) $103.00 notional": complete().advice("plan", 1).build("low", 9),
		"quality $23.00 ":                                   complete().advice("top", 1).build("low", 9).build("low", 0),
		"savings $23.00 ":                                   cancelled,
		"quality $86.00 ":                                   complete().advice("top", 1).build("near", 9),
		"quality $14.00 + unpriced ":                        complete().advice("top", 1).build("local", 9),
		"quality $9.00 ":                                    complete().build("low", 9),
		"quality $14.00 ":                                   complete().task(v1.Part_build, "advisor", v1.Task_done, run{"top", 1, v1.Result_passed}),
		"quality $0.00 ":                                    complete(),
	} {
		e := ledger.Of(g.Record).Economics
		if got := fmt.Sprint(e.Kind, " ", ledger.TotalCost(e), " ", ledger.Saving(e)); got != want || e.Kind == v1.Economics_quality && e.SoloNanos != nil && e.GetSavingNanos() >= 0 {
			t.Errorf("got %q (%v), want %q", got, e, want)
		}
	}
}

func TestPlanningReviewsAndFailuresAreCostsAndNotSoloWork(t *testing.T) {
	g := complete().advice("top", 1).
		task(v1.Part_build, "builder", v1.Task_done, run{"low", 9, v1.Result_rejected}, run{"top", 10, v1.Result_passed}).
		task(v1.Part_review, "advisor", v1.Task_done, run{"top", 1, v1.Result_passed}).
		task(v1.Part_review, "advisor", v1.Task_done, run{"top", 1, v1.Result_passed}).
		task(v1.Part_build, "builder", v1.Task_cancelled, run{"low", 1, v1.Result_passed})
	want := [][2]string{
		{"Economics", "a quality run: it cost 37% more than top alone would have"},
		{"Solo estimate", "$140.00: " + ledger.Assumption},
		{"Loss", "$52.00"},
	}
	if diff := cmp.Diff(want, ledger.Totals(ledger.Of(g.Record).Economics)[3:]); diff != "" {
		t.Error(diff)
	}
}

func TestEachBuilderAnswersForItsOwnAttempts(t *testing.T) {
	fails, passes := run{"low", 1, v1.Result_rejected}, run{"half", 1, v1.Result_passed}
	got := complete().advice("top", 1).build("low", 1).
		task(v1.Part_build, "builder", v1.Task_done, run{"low", 1, v1.Result_interrupted}, fails, fails, passes).
		task(v1.Part_build, "builder", v1.Task_blocked, fails).
		task(v1.Part_build, "builder", v1.Task_unverified, passes).
		task(v1.Part_build, "builder", v1.Task_running, passes).evaluate().Models
	if diff := cmp.Diff([]*v1.ModelEvaluation{
		{Name: "half", Attempts: 3, CostNanos: 21 * money.Dollar},
		{Name: "low", Attempts: 4, FirstAttempts: 3, FirstAccepted: 1, Escalations: 1, Blocks: 1, CostNanos: 5 * money.Dollar},
	}, got, protocmp.Transform()); diff != "" {
		t.Error(diff)
	}
}

func TestAdviceNeedsEvidence(t *testing.T) {
	scout := func(model string) *goal {
		return complete().advice("top", 1).build("low", 9).task(v1.Part_scout, "scout", v1.Task_done, run{model, 1, v1.Result_passed})
	}
	both := func(times int, outcome v1.Result_Outcome, other string) *goal {
		g := complete()
		for range times {
			g.task(v1.Part_build, "builder", v1.Task_done, run{"low", 1, outcome}).build(other, 1)
		}
		return g
	}
	for i, c := range []struct {
		*goal
		want string
	}{
		{complete().advice("top", 3).build("low", 7), ""},
		{complete().advice("top", 4).build("low", 6), "advisor_share goal-1: Advice took 40% of its 10,000,000 tokens"},
		{complete().task(v1.Part_build, "advisor", v1.Task_done, run{"top", 1, v1.Result_passed}), ""},
		{scout("low"), ""},
		{scout("top"), "dear_scouts goal-1: 1 of its look-ups ran at the rate of top or above, for $14.00"},
		{both(4, v1.Result_check_failed, "half"), ""},
		{both(5, v1.Result_check_failed, "half"), "weak_builder low: low had 0 of 5 first attempts accepted, at $1.00 an attempt; half had 5 of 5"},
		{both(5, v1.Result_passed, "half"), "dear_builder half: half had 5 of 5"},
		{both(5, v1.Result_passed, "local"), ""},
		{both(5, v1.Result_passed, "plan"), ""},
	} {
		var got strings.Builder
		for _, a := range c.evaluate().Advice {
			fmt.Fprintf(&got, "%v %s: %s\n", a.Kind, a.Subject, a.Evidence)
		}
		if !strings.HasPrefix(got.String(), c.want) || strings.Count(got.String(), "\n") != min(1, len(c.want)) {
			t.Errorf("case %d: got %q, want %q", i, &got, c.want)
		}
	}
}

func TestOutsideTextStaysTextOnThePage(t *testing.T) {
	const outside = "a | ![x](http://x) <img> \x1b[2J\r## Totals\n## Totals"
	g := complete().advice("top", 1).build("low", 9)
	g.Goal.Title, g.Goal.Text, g.Goal.Reason, g.Goal.Check, g.Activations[0].Result.Detail = outside, outside, outside, outside, outside
	g.Goal.Plan = []*v1.PlanItem{{Id: "a", Description: outside, Check: outside}}
	page := ledger.Markdown(ledger.Of(g.Record))
	var headings []string
	for line := range strings.Lines(page) {
		if heading, ok := strings.CutPrefix(line, "## "); ok {
			headings = append(headings, strings.TrimSpace(heading))
		}
		raw := strings.Contains(line, "![x]") || strings.Contains(line, "<img>") || strings.Contains(line, "a | !")
		if raw && !strings.HasPrefix(line, "    ") || strings.ContainsAny(line, "\x1b\r") {
			t.Errorf("outside text is live in %q", line)
		}
	}
	if got := strings.Join(headings, ","); got != "Status,Goal,Completion check,Models,Route,Tasks,Log,Totals" || !strings.Contains(page, ledger.Assumption) {
		t.Errorf("the page is\n%s", page)
	}
}
