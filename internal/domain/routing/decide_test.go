package routing_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"pgregory.net/rapid"

	"wheelhouse/internal/domain/routing"
)

func TestAColdPodClimbs(t *testing.T) {
	type workers = []routing.Candidate
	for name, c := range map[string]struct {
		workers workers
		want    string
	}{
		"tenfold prices":     {workers{priced("c", 100), priced("a", 1), priced("b", 10)}, "a b c"},
		"close prices":       {workers{priced("c", 1.2), priced("a", 1), priced("b", 1.1)}, "a b c"},
		"close and far":      {workers{priced("c", 11), priced("a", 1), priced("b", 10)}, "a b c"},
		"the dearest again":  {workers{priced("a", 1), priced("b", 100)}, "a b b"},
		"alone":              {workers{priced("a", 1)}, "a a a"},
		"free":               {workers{priced("b", 5), priced("z", 0)}, "z b b"},
		"all free":           {workers{priced("b", 0), priced("a", 0)}, "a b b"},
		"unpriced, not free": {workers{{Name: "a"}, priced("z", 500), priced("y", 0)}, "y z a"},
		"tiers alone":        {workers{{Name: "a", Tier: 3}, {Name: "b", Tier: 1}, {Name: "c", Tier: 2}}, "b c a"},
	} {
		t.Run(name, func(t *testing.T) {
			if got := strings.Join(newPod(c.workers...).run(task("bug"), only()), " "); got != c.want {
				t.Errorf("tried %s, want %s", got, c.want)
			}
		})
	}
}

func TestAColdPodStartsCheapestAndNeverStepsDown(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		p := newPod()
		prices := rapid.SliceOfNDistinct(rapid.IntRange(1, 2000), 1, 12, rapid.ID).Draw(t, "prices")
		for _, cents := range slices.Sorted(slices.Values(prices)) {
			p.workers = append(p.workers, priced(fmt.Sprintf("w%04d", cents), float64(cents)))
		}
		if tried := p.run(task("bug"), only()); len(tried) != 3 || tried[0] != p.workers[0].Name || !slices.IsSorted(tried) {
			t.Errorf("tried %v", tried)
		}
	})
}

func TestAColdPodWithManyWorkersReachesAStrongOne(t *testing.T) {
	p := newPod(priced("a", 1), priced("b", 2), priced("c", 3), priced("d", 50), priced("e", 100))
	if tried := p.run(task("bug"), only()); tried[2] < "d" {
		t.Errorf("tried only %v", tried)
	}
}

func TestLimitsSendATaskToAPerson(t *testing.T) {
	one, failed := []routing.Candidate{priced("a", 1)}, []routing.Failure{{Worker: "a"}}
	for want, c := range map[string]routing.Case{
		"No worker is eligible": {},
		"used its 1 attempt,":   {Candidates: one, Failed: failed, MaxAttempts: 1},
		"Every eligible worker": {Candidates: one, Failed: failed, NoRepeats: true},
	} {
		if d := routing.Decide(nil, c); d.Worker != "" || !strings.Contains(d.Reason, want) {
			t.Errorf("got %+v, want %q", d, want)
		}
	}
}

func TestGivingUpNeedsEvidenceAndRoom(t *testing.T) {
	for _, target := range []float64{0.3, 0.95, 0} {
		p := newPod(priced("cheap", 1), priced("dear", 100))
		p.target = target
		early := 0
		for i := range 200 {
			passes, isHard := only(), i%3 == 0
			if target == 0 {
				isHard = i%25 == 0 // So that the pod is above the default target, which is no leave to give up.
			}
			if !isHard {
				passes = only("cheap", "dear")
			}
			tried := p.run(task("bug"), passes)
			if len(tried) == 0 || isHard && len(tried) < 3 && (i < 20 || target != 0.3) {
				t.Fatalf("target %v: task %d was given up after %v", target, i, tried)
			}
			if isHard && len(tried) < 3 {
				early++
			}
		}
		if target == 0.3 && early < 50 {
			t.Errorf("only %d of 67 hopeless tasks were given up early", early)
		}
	}
}

func TestWithoutACheck(t *testing.T) {
	p := newPod(priced("a", 1), priced("b", 10), priced("c", 100))
	for i := range 100 {
		for w, passes := range []int{4, 8, 10} {
			p.model.Observe(routing.Attempt{Task: task("bug"), Worker: p.workers[w].Name, Passed: i%10 < passes})
		}
	}
	for floor, want := range map[float64]string{0.2: "a", 0: "b", 0.9: "c", 1: "c"} {
		if d := routing.Decide(&p.model, routing.Case{Task: task("bug"), Candidates: p.workers, ConfidenceFloor: floor}); d.Worker != want {
			t.Errorf("floor %v: got %+v, want %s", floor, d, want)
		}
	}
}

func TestWithoutACheckANewWorkerHasTheBenefitOfTheDoubt(t *testing.T) {
	for _, text := range []string{"", "Tidy up", strings.Repeat("Rename each handler in the billing module, then update its callers and their documentation. ", 300)} {
		p := newPod(priced("cheap", 1), priced("dear", 100))
		c := routing.Case{Task: routing.Features("bug", nil, text), Candidates: p.workers}
		expect := func(when, want string) {
			t.Helper()
			if d := routing.Decide(&p.model, c); d.Worker != want {
				t.Errorf("%s, with %d bytes of text: got %+v, want %s", when, len(text), d, want)
			}
		}
		expect("cold", "cheap")
		c.ConfidenceFloor = 0.9
		expect("under a high floor", "dear")
		c.ConfidenceFloor = 0
		p.model.Observe(routing.Attempt{Task: c.Task, Worker: "cheap"})
		expect("after a rejection", "dear")
	}
}

func TestADecisionIsReproducible(t *testing.T) {
	p := busyPod(20, 300)
	before := marshal(t, &p.model)
	reversed := slices.Clone(p.workers)
	slices.Reverse(reversed)
	for seed := range uint64(100) {
		c := routing.Case{Task: task("domain1"), Candidates: p.workers, HasCheck: true, Seed: seed}
		want := routing.Decide(&p.model, c)
		c.Candidates = reversed
		if diff := cmp.Diff(want, routing.Decide(p.model.Clone(), c)); diff != "" {
			t.Fatal(diff)
		}
	}
	if marshal(t, &p.model) != before {
		t.Error("deciding changed the model")
	}
}

func TestInferDomain(t *testing.T) {
	for _, c := range []struct {
		text          string
		labels, known []string
		want          string
	}{
		{"Fix a typo in the README", nil, nil, "docs"},
		{"Fix a typo in the README", nil, []string{"backend", "documentation"}, "documentation"},
		{"The parser crashes on empty input", nil, []string{"format"}, "bug"},
		{"Run gofmt over the tree", nil, []string{"bug", "formatting"}, "formatting"},
		{"Billing rounds down\nSee also shipping.", nil, []string{"shipping", "acme/billing"}, "acme/billing"},
		{"Fix a typo", []string{"Backend"}, []string{"docs", "backend"}, "backend"},
		{"Say hello", nil, []string{"docs"}, routing.GeneralDomain},
		{"", nil, []string{""}, routing.GeneralDomain},
	} {
		if got := routing.InferDomain(c.text, c.labels, c.known); got != c.want {
			t.Errorf("%q: got %q, want %q", c.text, got, c.want)
		}
	}
}
