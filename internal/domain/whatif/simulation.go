package whatif

import (
	"cmp"
	"hash/fnv"
	"math"
	"math/rand/v2"
	"slices"

	"wheelhouse/internal/domain/routing"
)

// record compares a worker's real attempts at the tasks with what the model, which favours recent attempts, expects
// of them.
type record struct {
	// seen counts all its attempts in the pod.
	seen float64
	// excessPasses is its passes less those expected, and variance is that of the passes.
	excessPasses, variance float64
	// paid and expected are the real and the predicted cost of its priced attempts, in nano-dollars.
	paid, expected float64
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
			r.excessPasses -= e.Confidence
			r.variance += e.Confidence * (1 - e.Confidence)
			if task.Solved && i == len(task.Attempts)-1 {
				r.excessPasses++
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

// simulation is one run. Its seed fixes each worker's true skill and cost, which the model only estimates.
type simulation struct {
	model   *routing.Model
	records map[string]record
	// reviewCost is what reviews really cost for each solved task, which every pass is taken to cost.
	reviewCost float64
	seed       uint64
}

// random returns a generator that depends only on the seed, the worker and the occasion, so that the baseline and the
// scenario draw the same numbers.
func (sim simulation) random(worker string, occasion int) *rand.Rand {
	name := fnv.New64a()
	name.Write([]byte(worker))
	return rand.New(rand.NewPCG(name.Sum64()^sim.seed*0x9e3779b97f4a7c15, uint64(occasion)*0xbf58476d1ce4e5b9+sim.seed))
}

// attempt draws a result. A worker's true skill and cost differ from the model's, the more so the less it has been seen.
func (sim simulation) attempt(e routing.Estimate, fixedPrice bool, occasion int) (passed bool, cost float64) {
	random, r := sim.random(e.Worker, -1), sim.records[e.Worker]
	shift := r.excessPasses/(r.variance+2) + random.NormFloat64()*math.Sqrt(0.09+4/(4+r.seen))
	odds := e.Confidence / max(1-e.Confidence, 1e-9) * math.Exp(shift)
	cost = float64(e.Cost.Nanos)
	if !fixedPrice && cost > 0 {
		variance := 0.02 + 0.5/(3+r.seen)
		cost *= (r.paid + 3*cost) / (r.expected + 3*cost) * math.Exp(random.NormFloat64()*math.Sqrt(variance)-variance/2)
	}
	return sim.random(e.Worker, occasion).Float64() < odds/(1+odds), cost
}

type totals struct {
	solved, waiting, cost float64
	// allowed is all that the budget offered.
	allowed  float64
	unpriced bool
}

// run routes the tasks in order under a scenario. It stops at the first task that the budget cannot pay for.
func (sim simulation) run(tasks []Task, s Scenario) (t totals) {
	router, budget := sim.model.Clone(), simulatedBudget{Scenario: s}
	for i, task := range tasks {
		c := task.Case
		if s.Roster != nil {
			c.Candidates = s.Roster
		}
		// The router steers afresh towards a target that differs at all. This tiny change resets its steering, so that the
		// pod's present lead or lag does not count.
		c.Target = cmp.Or(s.Target, c.Target) * (1 - 1e-9)
		passed := false
		for c.Failed = nil; !passed; {
			occasion := i<<8 + len(c.Failed)
			c.Seed = sim.random("", occasion).Uint64()
			d := routing.Decide(router, c)
			if d.Worker == "" {
				break
			}
			e := estimateOf(d, d.Worker)
			var cost float64
			passed, cost = sim.attempt(e, slices.ContainsFunc(c.Candidates, func(k routing.Candidate) bool { return k.Name == d.Worker && k.Fixed }), occasion)
			if passed {
				cost += sim.reviewCost
			}
			if !budget.spend(cost, task.Time) {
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
		t.allowed = float64(s.Budget.GetLimitNanos()) * float64(max(budget.periods, 1))
	}
	return t
}
