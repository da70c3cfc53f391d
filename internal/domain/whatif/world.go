package whatif

import (
	"cmp"
	"hash/fnv"
	"math"
	"math/rand/v2"
	"slices"
	"time"

	v1 "wheelhouse/gen/wheelhouse/v1"
	"wheelhouse/internal/domain/routing"
)

// record sets a worker's real attempts at the tasks against what the model, which favours recent ones, expects of them.
type record struct {
	// seen counts all its attempts in the pod.
	seen float64
	// surprise is its passes less those expected, and variance is that of the passes.
	surprise, variance float64
	paid, expected     float64
}

func recordsOf(model *routing.Model, tasks []Task) map[string]record {
	records := map[string]record{}
	for name, seen := range Attempts(model) {
		records[name] = record{seen: float64(seen)}
	}
	for _, task := range tasks {
		for i, a := range task.Attempts {
			task.Case.Failed = task.Attempts[:i]
			e, r := estimateOf(routing.Decide(model, task.Case), a.Worker), records[a.Worker]
			if e.Worker == "" {
				continue
			}
			r.surprise -= e.Confidence
			r.variance += e.Confidence * (1 - e.Confidence)
			if task.Solved && i == len(task.Attempts)-1 {
				r.surprise++
			}
			if a.Cost.Known && e.Cost.Known {
				r.paid += float64(a.Cost.Nanos)
				r.expected += float64(e.Cost.Nanos)
			}
			records[a.Worker] = r
		}
	}
	return records
}

// estimateOf is zero for a worker that was no candidate.
func estimateOf(d routing.Decision, worker string) routing.Estimate {
	if i := slices.IndexFunc(d.Estimates, func(e routing.Estimate) bool { return e.Worker == worker }); i >= 0 {
		return d.Estimates[i]
	}
	return routing.Estimate{}
}

// world is one guess at the truth, of which the model knows only so much.
type world struct {
	model   *routing.Model
	records map[string]record
	seed    uint64
}

// luck returns the same dice for the same worker and occasion, whatever else is supposed.
func (w world) luck(worker string, occasion int) *rand.Rand {
	name := fnv.New64a()
	name.Write([]byte(worker))
	return rand.New(rand.NewPCG(name.Sum64()^w.seed*0x9e3779b97f4a7c15, uint64(occasion)*0xbf58476d1ce4e5b9+w.seed))
}

// attempt draws a result. A worker's true skill and cost differ from the model's, the more so the less it has been seen.
func (w world) attempt(e routing.Estimate, fixedPrice bool, occasion int) (passed bool, cost float64) {
	truth, r := w.luck(e.Worker, -1), w.records[e.Worker]
	shift := r.surprise/(r.variance+2) + truth.NormFloat64()*math.Sqrt(0.09+4/(4+r.seen))
	odds := e.Confidence / max(1-e.Confidence, 1e-9) * math.Exp(shift)
	cost = float64(e.Cost.Nanos)
	if !fixedPrice && cost > 0 {
		variance := 0.02 + 0.5/(3+r.seen)
		cost *= (r.paid + 3*cost) / (r.expected + 3*cost) * math.Exp(truth.NormFloat64()*math.Sqrt(variance)-variance/2)
	}
	return w.luck(e.Worker, occasion).Float64() < odds/(1+odds), cost
}

type totals struct {
	solved, waiting, cost float64
	// allowed is all that the budget offered.
	allowed  float64
	unpriced bool
}

func (w world) play(tasks []Task, s Scenario) (t totals) {
	router, money := w.model.Clone(), purse{Scenario: s}
	for i, task := range tasks {
		c := task.Case
		if s.Roster != nil {
			c.Candidates = s.Roster
		}
		// A target that differs at all is steered towards afresh, so what the pod has done since is no head start.
		c.Target = cmp.Or(s.Target, c.Target) * (1 - 1e-9)
		passed := false
		for c.Failed = nil; !passed; {
			occasion := i<<8 + len(c.Failed)
			c.Seed = w.luck("", occasion).Uint64()
			d := routing.Decide(router, c)
			if d.Worker == "" {
				break
			}
			e := estimateOf(d, d.Worker)
			var cost float64
			passed, cost = w.attempt(e, slices.ContainsFunc(c.Candidates, func(k routing.Candidate) bool { return k.Name == d.Worker && k.Fixed }), occasion)
			if !money.spend(cost, task.Time) {
				t.waiting = float64(len(tasks) - i)
				return t
			}
			t.cost += cost
			t.unpriced = t.unpriced || !e.Cost.Known
			c.Failed = append(c.Failed, routing.Failure{Worker: d.Worker, Cost: e.Cost})
		}
		router.Observe(routing.Finish{Solved: passed, Target: c.Target})
		if passed {
			t.solved++
		}
	}
	t.allowed = math.Inf(1)
	if s.Budget != nil {
		t.allowed = float64(s.Budget.GetLimitNanos()) * float64(max(money.periods, 1))
	}
	return t
}

// purse follows a scenario's budget through its periods.
type purse struct {
	Scenario
	renewal time.Time
	spent   float64
	periods int
}

// spend waits for the budget to renew if it must, and reports whether the money came in time.
func (p *purse) spend(nanos float64, wanted time.Time) bool {
	if p.Budget == nil {
		return true
	}
	limit, renews := float64(p.Budget.GetLimitNanos()), p.Budget.Per == v1.Budget_day || p.Budget.Per == v1.Budget_month
	switch {
	case renews && !wanted.Before(p.renewal):
		p.begin(wanted)
	case renews && p.spent+nanos > limit && p.renewal.Before(p.Until):
		p.begin(p.renewal)
	}
	p.spent += nanos
	return p.spent <= limit
}

func (p *purse) begin(at time.Time) {
	p.periods++
	year, month, day := at.UTC().Date()
	p.spent, p.renewal = 0, time.Date(year, month, day+1, 0, 0, 0, 0, time.UTC)
	if p.Budget.Per == v1.Budget_month {
		p.renewal = time.Date(year, month+1, 1, 0, 0, 0, 0, time.UTC)
	}
}
