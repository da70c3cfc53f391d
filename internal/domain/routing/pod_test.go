package routing_test

import (
	"math/rand/v2"
	"slices"

	"wheelhouse/internal/domain/routing"
)

// A pod drives a model through tasks whose outcomes a test decides.
type pod struct {
	model   routing.Model
	workers []routing.Candidate
	target  float64
	random  *rand.Rand
}

func newPod(workers ...routing.Candidate) *pod {
	return &pod{workers: workers, random: rand.New(rand.NewPCG(1, 2))}
}

func priced(name string, cents float64) routing.Candidate {
	return routing.Candidate{Name: name, Price: routing.Nanos(int64(cents * 1e7))}
}

func task(domain string) routing.Task { return routing.Features(domain, nil, "Do the work") }

// only passes the named workers.
func only(names ...string) func(string) bool {
	return func(name string) bool { return slices.Contains(names, name) }
}

// play routes a task to its end without learning from it.
func (p *pod) play(task routing.Task, passes func(string) bool) (tried []string, outcomes []routing.Outcome, solved bool) {
	c := routing.Case{Task: task, Candidates: p.workers, HasCheck: true, Target: p.target}
	for !solved {
		c.Seed = p.random.Uint64()
		name := routing.Decide(&p.model, c).Worker
		if name == "" {
			break
		}
		solved = passes(name)
		tried = append(tried, name)
		outcomes = append(outcomes, routing.Attempt{Task: task, Worker: name, Failed: c.Failed, Passed: solved, Cost: p.price(name)})
		c.Failed = append(c.Failed, routing.Failure{Worker: name, Cost: p.price(name)})
	}
	return tried, append(outcomes, routing.Finish{Solved: solved, Target: p.target}), solved
}

func (p *pod) run(task routing.Task, passes func(string) bool) (tried []string) {
	tried, outcomes, _ := p.play(task, passes)
	for _, o := range outcomes {
		p.model.Observe(o)
	}
	return tried
}

func (p *pod) price(name string) routing.Cost {
	return p.workers[slices.IndexFunc(p.workers, func(c routing.Candidate) bool { return c.Name == name })].Price
}

// share runs n tasks and returns the share that went first to the named worker.
func (p *pod) share(n int, task routing.Task, passes func(string) bool, name string) float64 {
	count := 0
	for range n {
		if p.run(task, passes)[0] == name {
			count++
		}
	}
	return float64(count) / float64(n)
}

func (p *pod) estimate(task routing.Task, name string, failed ...routing.Failure) routing.Estimate {
	all := routing.Decide(&p.model, routing.Case{Task: task, Candidates: p.workers, HasCheck: true, Failed: failed}).Estimates
	return all[slices.IndexFunc(all, func(e routing.Estimate) bool { return e.Worker == name })]
}
