package routing_test

import (
	"fmt"
	"math"
	"slices"
	"strings"
	"testing"

	"wheelhouse/internal/domain/routing"
)

func TestACheapWorkerKeepsOnlyTheDomainItCanDo(t *testing.T) {
	for _, cents := range []float64{0, 0.1, 1, 10, 50} {
		for _, order := range []string{"in turn", "bad first", "good first"} {
			t.Run(fmt.Sprint(cents, " ", order), func(t *testing.T) {
				p := newPod(priced("cheap", cents), priced("dear", 100))
				run := func(good bool) bool {
					if good {
						return p.run(task("docs"), only("cheap", "dear"))[0] == "cheap"
					}
					tried := p.run(task("bug"), only("dear"))
					if !slices.Contains(tried, "dear") {
						t.Fatalf("a task that dear would solve was given up after %v", tried)
					}
					return tried[0] == "cheap"
				}
				for i := range 30 {
					run(map[string]bool{"in turn": i%2 == 0, "bad first": i >= 15, "good first": i < 15}[order])
				}
				kept, wasted := 0, 0
				for range 100 {
					if run(true) {
						kept++
					}
					if run(false) {
						wasted++
					}
				}
				if kept < 100 || wasted > 7 {
					t.Errorf("after 15 tasks of each, cheap got %d of 100 that it passes and %d that it fails", kept, wasted)
				}
			})
		}
	}
}

func TestChangesInWorkersAreNoticed(t *testing.T) {
	p, bug := newPod(priced("cheap", 10), priced("dear", 100)), task("bug")
	p.share(1000, bug, only("cheap", "dear"), "cheap")
	p.share(15, bug, only("dear"), "cheap")
	if share := p.share(300, bug, only("dear"), "cheap"); share > 0.07 {
		t.Errorf("a worsened worker still gets %v", share)
	}
	p.share(150, bug, only("cheap", "dear"), "cheap")
	if share := p.share(50, bug, only("cheap", "dear"), "cheap"); share < 0.9 {
		t.Errorf("a recovered worker gets only %v", share)
	}
	p.workers = append(p.workers, priced("new", 2))
	if share := p.share(50, bug, only("new", "cheap", "dear"), "new"); share < 0.9 {
		t.Errorf("a new and cheaper worker gets only %v", share)
	}
}

func TestANewAndBetterDearWorkerIsFound(t *testing.T) {
	p := newPod(priced("a", 1), priced("b", 2), priced("c", 3), priced("d", 20))
	solved := 0
	for i := range 600 {
		if i == 400 {
			p.workers = append(p.workers, priced("star", 40))
		}
		easy := p.random.Float64() < 0.6
		if tried := p.run(task("bug"), func(name string) bool { return easy || name == "star" }); i >= 500 && (easy || slices.Contains(tried, "star")) {
			solved++
		}
	}
	if solved < 90 {
		t.Errorf("solved %d of the last 100", solved)
	}
}

// Tasks have a hidden difficulty, and outcomes arrive late and shuffled.
func TestTheTargetIsHeld(t *testing.T) {
	skills := map[string]float64{"a": 0, "b": 0.5, "c": 1, "d": 1.6}
	for _, spread := range []float64{0, 1, 3} {
		lastCost := 0.0
		for _, target := range []float64{0.62, 0.7} {
			p := newPod(priced("a", 1), priced("b", 4), priced("c", 20), priced("d", 100))
			p.target = target
			const tasks, inFlight = 3000, 30
			var pending []routing.Outcome
			solved, cost := 0.0, 0.0
			for i := range tasks {
				difficulty := spread * p.random.NormFloat64()
				luck := map[string]float64{}
				for _, w := range p.workers {
					luck[w.Name] = 1.7 * p.random.NormFloat64()
				}
				tried, outcomes, ok := p.play(task("bug"), func(name string) bool { return skills[name]+luck[name] > difficulty })
				if ok {
					solved++
				}
				for _, name := range tried {
					cost += float64(p.price(name).Nanos) / 1e9 / tasks
				}
				if pending = append(pending, outcomes...); i%inFlight == 0 {
					for _, j := range p.random.Perm(len(pending)) {
						p.model.Observe(pending[j])
					}
					pending = nil
				}
			}
			if solved/tasks < target-0.005 || solved/tasks > target+0.03 || cost > 0.5 || cost < lastCost {
				t.Errorf("spread %v, target %v: solved %.3f at %.3f of the dearest worker's cost", spread, target, solved/tasks, cost)
			}
			lastCost = cost
		}
	}
}

func TestLabelsAndWordsInform(t *testing.T) {
	for name, pair := range map[string][2]routing.Task{
		"label": {routing.Features("bug", []string{"easy"}, "Fix it"), routing.Features("bug", []string{"hard"}, "Fix it")},
		"words": {routing.Features("bug", nil, "Correct the spelling"), routing.Features("bug", nil, "Untangle the deadlock")},
	} {
		p := newPod(priced("a", 1))
		for i := range 300 {
			p.model.Observe(routing.Attempt{Task: pair[i%2], Worker: "a", Passed: i%2 == 0 || i%10 == 9})
		}
		if easy, hard := p.estimate(pair[0], "a").Confidence, p.estimate(pair[1], "a").Confidence; easy < hard+0.25 {
			t.Errorf("%s: confidence is %.2f for the easy task and %.2f for the hard", name, easy, hard)
		}
	}
}

func TestCostsAreLearned(t *testing.T) {
	p := newPod(priced("a", 1), routing.Candidate{Name: "unpriced"})
	sized := func(n int) routing.Task { return routing.Features("bug", nil, strings.Repeat("x", n)) }
	for i := range 400 {
		n := 100 << (i % 4)
		p.model.Observe(routing.Attempt{Task: sized(n), Worker: "a", Passed: true, Cost: routing.Nanos(int64(n) * 1e6)})
		p.model.Observe(routing.Attempt{Task: sized(n), Worker: "unpriced", Passed: true})
	}
	for _, n := range []int{100, 800} {
		if got := p.estimate(sized(n), "a").Cost.Nanos; math.Abs(float64(got)/(float64(n)*1e6)-1) > 0.15 {
			t.Errorf("size %d: expected %d nano-dollars", n, got)
		}
	}
	if cost := p.estimate(sized(100), "unpriced").Cost; cost.Known {
		t.Errorf("an unpriced worker costs %v", cost)
	}
}

func TestAFailureLowersEveryonesChance(t *testing.T) {
	p := newPod(priced("a", 1), priced("b", 10))
	if before, after := p.estimate(task("bug"), "b"), p.estimate(task("bug"), "b", routing.Failure{Worker: "a"}); after.Confidence > before.Confidence-0.1 {
		t.Errorf("from %v to %v", before, after)
	}
}

func TestRejectionsOverturnTheCheck(t *testing.T) {
	p := newPod(priced("cheap", 1), priced("dear", 100))
	for range 15 {
		p.model.Observe(routing.Attempt{Task: task("bug"), Worker: "cheap", Passed: true})
		p.model.Observe(routing.Finish{Solved: true})
		p.model.Observe(routing.Reversal{Task: task("bug"), Worker: "cheap"})
	}
	if stat := p.model.Stats()[0]; stat.Attempts != 15 || stat.Passes != 0 || stat.Confidence > 0.1 {
		t.Errorf("got %+v", stat)
	}
	if progress := p.model.Progress(); progress.Tasks != 15 || math.Abs(progress.Surplus+15*routing.DefaultTarget) > 1e-9 {
		t.Errorf("got %+v", progress)
	}
	if share := p.share(20, task("bug"), only("dear"), "dear"); share < 0.85 {
		t.Errorf("dear went first on only %v", share)
	}
}

func TestANewPodStartsFromAnothers(t *testing.T) {
	old := newPod(priced("cheap", 1), priced("dear", 100))
	for range 40 {
		old.run(task("docs"), only("cheap", "dear"))
		old.run(task("bug"), only("dear"))
	}
	p, stats := newPod(old.workers...), old.model.Stats()
	if taken, again := p.model.Seed(stats), p.model.Seed(stats); taken != len(stats) || again != 0 {
		t.Errorf("took %d and then %d of %d", taken, again, len(stats))
	}
	for i, got := range p.model.Stats() {
		if want := stats[i]; got.Attempts != want.Attempts || got.Passes != want.Passes || got.MeanCost != want.MeanCost || math.Abs(got.Confidence-want.Confidence) > 0.15 {
			t.Errorf("got %+v, want %+v", got, want)
		}
	}
	if docs, bug := p.share(20, task("docs"), only("cheap"), "cheap"), p.share(20, task("bug"), only("dear"), "dear"); docs < 1 || bug < 0.85 {
		t.Errorf("cheap got %v of docs, and dear %v of bugs", docs, bug)
	}
	if got := p.model.Domains(); !slices.Equal(got, []string{"bug", "docs"}) {
		t.Errorf("domains are %v", got)
	}
}

func TestAWorkerThatAlwaysGivesUpStillLosesTheWork(t *testing.T) {
	var honest, claiming routing.Model
	confidence := func(m *routing.Model) float64 { return m.Stats()[0].Confidence }
	for i := range 25 {
		honest.Observe(routing.Attempt{Task: task("bug"), Worker: "cheap", GaveUp: true})
		claiming.Observe(routing.Attempt{Task: task("bug"), Worker: "cheap"})
		if confidence(&honest) <= confidence(&claiming) {
			t.Fatalf("after %d failures the confidence is %v if they were admitted, and %v if not", i+1, confidence(&honest), confidence(&claiming))
		}
	}
	if got := confidence(&honest); got > 0.15 {
		t.Errorf("the confidence is still %v", got)
	}
}
