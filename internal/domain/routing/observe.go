package routing

// Cost is an amount of nano-dollars. The zero value is an unknown cost, which is not a free one.
type Cost struct {
	Nanos int64
	Known bool
}

// Nanos returns a known cost.
func Nanos(n int64) Cost { return Cost{Nanos: max(n, 0), Known: true} }

// Failure is an earlier attempt at the same task that failed its check or was rejected.
type Failure struct {
	Worker string
	Cost   Cost
}

// Outcome is an [Attempt], a [Reversal] or a [Finish].
type Outcome interface{ apply(m *Model) }

// Observe learns from an outcome. Each outcome is complete in itself, so those of different
// tasks may come in any order. Unverified results and infrastructure failures are not outcomes.
func (m *Model) Observe(outcome Outcome) { outcome.apply(m) }

// Attempt is the first judgement of an attempt, by its check or, if it had none, by a person.
type Attempt struct {
	Task   Task
	Worker string
	// Failed are the task's failures before this attempt, in order.
	Failed []Failure
	Passed bool
	// GaveUp is set if it failed by the worker's own account.
	GaveUp bool
	Cost   Cost
}

// gaveUpWeight is how much of a failure it is to give up, so that a worker is better off admitting a failure than hiding it.
const gaveUpWeight = 0.5

func (a Attempt) weight() float64 {
	if a.GaveUp {
		return gaveUpWeight
	}
	return 1
}

func (a Attempt) apply(m *Model) {
	s := m.prepare(a)
	s.learnPass(a.Worker, a.Passed, a.weight())
	s.learnCost(a.Worker, a.Cost)
	m.workers[a.Worker].attempts++
	if len(a.Failed) > 0 {
		m.retries++
	}
	for _, t := range s.topics {
		c := m.cells[cellKey{a.Worker, t}]
		c.attempts++
		if a.Passed {
			c.passes++
		}
		if a.Cost.Known {
			c.spent.add(float64(a.Cost.Nanos))
		}
	}
	if a.Task.Size > 0 {
		m.meanSize.add(logSize(a.Task))
	}
}

// Reversal is a person's verdict that overturns an attempt already observed, and its task's
// [Finish] with it. Passed is the verdict. A verdict that agrees with the check is not observed again.
type Reversal Attempt

func (r Reversal) apply(m *Model) {
	s := m.prepare(Attempt(r))
	s.reversePass(r.Worker, r.Passed)
	for _, t := range s.topics {
		c := m.cells[cellKey{r.Worker, t}]
		if r.Passed {
			c.passes = min(c.passes+1, c.attempts)
		} else if c.passes > 0 {
			c.passes--
		}
	}
	m.steering.reverse(r.Passed)
}

// Finish is the end of a checked task: solved by a worker, or left to a person because its
// attempts ran out or the router gave it up. Cancelled and unverified tasks have none.
type Finish struct {
	Solved bool
	// Target is the pod's target solve rate, or zero for [DefaultTarget].
	Target float64
}

func (f Finish) apply(m *Model) { m.steering.finish(f.Solved, rate(f.Target, DefaultTarget)) }

func (m *Model) prepare(a Attempt) *situation {
	m.touch(a.Worker, a.Task.topics())
	if m.words == nil && len(a.Task.Words) > 0 {
		m.words = new([wordSlots]belief)
	}
	return m.situation(a.Task, a.Failed)
}

// rate replaces a rate that is unset or not a number.
func rate(given, otherwise float64) float64 {
	if given > 0 {
		return min(given, 1)
	}
	return otherwise
}
