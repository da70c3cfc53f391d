package replay

import (
	"io"
	"math/rand/v2"

	"wheelhouse/internal/domain/routing"
)

// Options are the settings of a replay.
type Options struct {
	// Target is the solve rate to hold. With NoCheck it is the confidence floor.
	Target float64 `json:"target"`
	// Seed shuffles the first run; each further run takes the next number.
	Seed uint64 `json:"seed"`
	Runs int    `json:"runs"`
	// CheckError is the share of wrong answers that the check passes. The router believes the check.
	CheckError float64 `json:"checkError"`
	// NoCheck allows one attempt, whose outcome the router learns afterwards, as from a person's verdict.
	NoCheck bool `json:"noCheck"`
}

// Decision is the models that tried one task, in order.
type Decision struct {
	ID       string   `json:"id"`
	Attempts []string `json:"attempts"`
}

// WriteDecisions writes one decision a line.
func WriteDecisions(w io.Writer, decisions []Decision) error { return writeLines(w, decisions) }

// route takes a cold router through the tasks in one shuffled order.
func (t *Table) route(o Options, seed uint64) (totals, []Decision) {
	random := rand.New(rand.NewPCG(seed, 0))
	var model routing.Model
	var sum totals
	decisions := make([]Decision, 0, len(t.rows))
	for _, i := range random.Perm(len(t.rows)) {
		r := t.rows[i]
		c := routing.Case{
			Task: r.features, Candidates: r.candidates, HasCheck: !o.NoCheck,
			Target: o.Target, ConfidenceFloor: o.Target, NoRepeats: true,
		}
		if o.NoCheck {
			c.MaxAttempts = 1
		}
		var attempts []string
		passed := false
		for !passed {
			c.Seed = random.Uint64()
			name := routing.Decide(&model, c).Worker
			if name == "" {
				break
			}
			outcome := r.Outcomes[name]
			attempts = append(attempts, name)
			passed = outcome.OK || random.Float64() < o.CheckError
			spent := cost(outcome.CostUSD)
			model.Observe(routing.Attempt{Task: c.Task, Worker: name, Failed: c.Failed, Passed: passed, Cost: spent})
			c.Failed = append(c.Failed, routing.Failure{Worker: name, Cost: spent})
		}
		model.Observe(routing.Finish{Solved: passed, Target: o.Target})
		sum.add(t, r, attempts, passed, 1)
		decisions = append(decisions, Decision{ID: r.ID, Attempts: attempts})
	}
	return sum, decisions
}
