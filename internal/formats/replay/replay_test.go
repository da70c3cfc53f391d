package replay_test

import (
	"bytes"
	"encoding/xml"
	"errors"
	"fmt"
	"io/fs"
	"math"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"wheelhouse/internal/formats/replay"
)

func outcome(ok bool, usd float64) replay.Outcome { return replay.Outcome{OK: ok, CostUSD: &usd} }

// ladder has small solve half of the tasks for $1, and large three quarters for $10.
func ladder(n int) []replay.Task {
	tasks := make([]replay.Task, n)
	for i := range tasks {
		tasks[i] = replay.Task{ID: fmt.Sprint("t", i), Domain: "bug", Outcomes: map[string]replay.Outcome{
			"small": outcome(i%4 < 2, 1), "large": outcome(i%4 < 3, 10),
		}}
	}
	return tasks
}

func table(t *testing.T, tasks []replay.Task, models ...string) *replay.Table {
	t.Helper()
	table, err := replay.NewTable(tasks, models)
	if err != nil {
		t.Fatal(err)
	}
	return table
}

func run(t *testing.T, table *replay.Table, o replay.Options) *replay.Report {
	t.Helper()
	report, err := table.Replay(t.Context(), o)
	if err != nil {
		t.Fatal(err)
	}
	return report
}

func expect(t *testing.T, r replay.Result, rate, usd float64) {
	t.Helper()
	if math.Abs(r.SolveRate-rate) > 1e-9 || math.Abs(*r.CostUSD-usd) > 1e-9 {
		t.Errorf("%s solved %v for $%v, want %v for $%v", r.Policy, r.SolveRate, *r.CostUSD, rate, usd)
	}
}

func TestTheReportFollowsFromTheDecisions(t *testing.T) {
	tasks := ladder(200)
	r := run(t, table(t, tasks), replay.Options{Target: 0.65, Seed: 3})
	expect(t, r.Best, 0.75, 10)
	expect(t, *r.CheapThenBest, 0.75, 6)
	expect(t, r.Oracle, 0.75, 3)
	solved, spent := 0.0, 0.0
	for _, d := range r.Decisions {
		task := tasks[slices.IndexFunc(tasks, func(task replay.Task) bool { return task.ID == d.ID })]
		for i, name := range d.Attempts {
			spent += *task.Outcomes[name].CostUSD
			if task.Outcomes[name].OK {
				solved++
			}
			if slices.Contains(d.Attempts[:i], name) || task.Outcomes[name].OK && i < len(d.Attempts)-1 {
				t.Errorf("needless attempt in %v", d)
			}
		}
	}
	expect(t, r.Router, solved/200, spent/200)
	if again := run(t, table(t, tasks), r.Options); !cmp.Equal(r.Decisions, again.Decisions) {
		t.Error("one seed gave two results")
	}
	if other := run(t, table(t, tasks), replay.Options{Target: 0.65, Seed: 4}); cmp.Equal(r.Decisions, other.Decisions) {
		t.Error("two seeds gave one order")
	}
}

func TestTheRouterSeesOnlyItsOwnAttempts(t *testing.T) {
	tasks, o := ladder(200), replay.Options{Target: 0.65}
	before := run(t, table(t, tasks), o).Decisions
	for _, d := range before {
		outcomes := tasks[slices.IndexFunc(tasks, func(task replay.Task) bool { return task.ID == d.ID })].Outcomes
		for name, o := range outcomes {
			if !slices.Contains(d.Attempts, name) {
				outcomes[name] = outcome(!o.OK, *o.CostUSD)
			}
		}
	}
	if diff := cmp.Diff(before, run(t, table(t, tasks), o).Decisions); diff != "" {
		t.Error(diff)
	}
}

func TestWeakChecks(t *testing.T) {
	r := run(t, table(t, ladder(400)), replay.Options{Target: 1, CheckError: 0.2, Runs: 5})
	expect(t, *r.CheapThenBest, 0.7, 5)
	if math.Abs(r.Router.SolveRate-0.7) > 0.02 || r.Router.PassRate < 0.8 {
		t.Errorf("got %+v", r.Router)
	}
	if r := run(t, table(t, ladder(400)), replay.Options{Target: 0.7, NoCheck: true}); r.Router.Attempts != 1 || r.CheapThenBest != nil || r.Router.SolveRate < 0.65 {
		t.Errorf("got %+v", r.Router)
	}
}

func TestGapsAreNotGuessed(t *testing.T) {
	tasks := ladder(40)
	for _, task := range tasks {
		if task.Outcomes["small"].OK {
			delete(task.Outcomes, "large")
		}
	}
	tasks[0].Outcomes = nil
	tasks[1].Outcomes["small"] = replay.Outcome{OK: true}
	r := run(t, table(t, tasks), replay.Options{Target: 1})
	if notes := strings.Join(r.Notes, " "); r.Tasks != 39 || r.Router.CostUSD != nil || len(r.Notes) != 3 || !strings.Contains(notes, "lacks 19 of 78") {
		t.Errorf("got %+v", r)
	}
}

func TestTheBestModelIsJudgedOnWhatItTried(t *testing.T) {
	tasks := make([]replay.Task, 30)
	for i := range tasks {
		tasks[i].Outcomes = map[string]replay.Outcome{"small": outcome(i >= 10, 1)}
		if i < 10 {
			tasks[i].Outcomes["large"] = outcome(true, 10)
		}
	}
	tasks[0].Outcomes["lucky"] = outcome(true, 5)
	if best := table(t, tasks).Best(); best.Name != "large" {
		t.Errorf("the best is %+v", best)
	}
}

func TestTheCurveRisesAndIsValidXML(t *testing.T) {
	tasks := ladder(200)
	tasks[0].Outcomes["<b>&\x00"] = outcome(false, 20)
	table := table(t, tasks)
	r := run(t, table, replay.Options{Target: 0.7})
	curve, err := table.Curve(t.Context(), r.Options)
	if err != nil {
		t.Fatal(err)
	}
	if low, high := curve[0], curve[len(curve)-1]; high.SolveRate < low.SolveRate+0.1 || *high.CostUSD < 2**low.CostUSD {
		t.Errorf("from %+v to %+v", low, high)
	}
	svg, err := replay.SVG(r, curve)
	var parsed struct {
		Texts []string `xml:"text"`
	}
	if err := errors.Join(err, xml.Unmarshal(svg, &parsed)); err != nil || !slices.Contains(parsed.Texts, "<b>& ") || bytes.Contains(svg, []byte("NaN")) {
		t.Errorf("%v in %s", err, svg)
	}
}

func TestWhatIsWrittenIsRead(t *testing.T) {
	want := append(ladder(2), replay.Task{ID: "x", Labels: []string{"a"}, Text: "two\nlines", Outcomes: map[string]replay.Outcome{"plan": {OK: true}}})
	var file bytes.Buffer
	if err := replay.Write(&file, want...); err != nil {
		t.Fatal(err)
	}
	lines := strings.TrimSpace(file.String())
	for _, text := range []string{lines, "\ufeff\r\n" + strings.ReplaceAll(lines, "\n", "\r\n\r\n"), "[" + strings.ReplaceAll(lines, "\n", ",\n") + "]"} {
		got, err := replay.Parse([]byte(text))
		if diff := cmp.Diff(want, got); err != nil || diff != "" {
			t.Error(err, diff)
		}
	}
}

func TestMistakesNameTheirLine(t *testing.T) {
	for want, line := range map[string]string{
		"not valid JSON":                         `{"id": "b", "outcomes": {`,
		`id "a" is already used on line 1`:       `{"id": "a", "outcomes": {}}`,
		`"id" is missing`:                        `{"outcomes": {}}`,
		`"outcomes" is missing`:                  `{"id": 7}`,
		`"text" cannot be a JSON number`:         `{"id": "b", "text": 1}`,
		`model "m": "ok" is missing`:             `{"id": "b", "outcomes": {"m": {"passed": true}}}`,
		`model "m": "ok" is 0.5`:                 `{"id": "b", "outcomes": {"m": {"ok": 0.5}}}`,
		`model "m": "cost_usd" is missing`:       `{"id": "b", "outcomes": {"m": {"ok": true, "cost": 1}}}`,
		`model "m": "cost_usd" is -1; write dol`: `{"id": "b", "outcomes": {"m": {"ok": true, "cost_usd": -1}}}`,
	} {
		if _, err := replay.Parse([]byte(`{"id": "a", "outcomes": {}}` + "\n\n" + line)); err == nil || !strings.HasPrefix(err.Error(), "line 3: "+want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}

func TestThePublishedFigures(t *testing.T) {
	for _, c := range []struct {
		name, file, models string
		runs               int
		ratio              float64
	}{
		{"ladder", "swebench-verified", "gpt-oss-120b gpt-5-mini deepseek-v3.2-reasoner sonnet-4-5-20250929 claude-opus-4-5-20251101", 20, 0.25},
		{"all models", "swebench-verified", "", 20, 0.35},
		{"routellm", "routellm", "", 3, 0.20},
	} {
		t.Run(c.name, func(t *testing.T) {
			data, err := os.ReadFile("../../../../shared/data/routing/" + c.file + ".jsonl")
			if errors.Is(err, fs.ErrNotExist) {
				t.Skip("the public routing data is not in ../shared; docs/figures.md names its sources")
			}
			tasks, parseErr := replay.Parse(data)
			if err := errors.Join(err, parseErr); err != nil {
				t.Fatal(err)
			}
			table := table(t, tasks, strings.Fields(c.models)...)
			r := run(t, table, replay.Options{Target: table.Best().SolveRate, Seed: 1, Runs: c.runs})
			if math.Abs(r.Router.SolveRate-r.Target) > 0.005 || *r.Router.CostRatio > c.ratio {
				t.Errorf("solved %.4f against %.4f, at %.3f of the cost", r.Router.SolveRate, r.Target, *r.Router.CostRatio)
			}
		})
	}
}
