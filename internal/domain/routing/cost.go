package routing

// An attempt costs the worker's usual amount times the task's effort, whose logarithm is a
// regression with these priors.
var (
	topicEffortPrior = prior{variance: 0.05, memory: 200}
	sizeEffortPrior  = prior{mean: 0.1, variance: 0.1, memory: 1000}
	overrunCostPrior = prior{mean: 0.3, variance: 0.1, memory: 500}
	retryCostPrior   = prior{variance: 0.02, memory: 500}
)

const (
	// costPrecision is one over the variance assumed of the logarithm of one attempt's cost.
	costPrecision = 2.5
	// listWeight is the number of attempts that a list price counts for.
	listWeight = 3
	// nominalPrice, in nano-dollars, stands in where no worker's price gives a scale.
	nominalPrice = 1e8
)

func (s *situation) effortTerms() []term {
	terms := []term{
		{&s.m.shared[costSize], &sizeEffortPrior, s.size},
		{&s.m.shared[costOverrun], &overrunCostPrior, s.overrun},
		{&s.m.shared[costRetry], &retryCostPrior, indicator(len(s.failed) > 0)},
	}
	for _, name := range s.topics {
		if t := s.m.topics[name]; t != nil {
			terms = append(terms, term{&t.effort, &topicEffortPrior, 1})
		}
	}
	return terms
}

func (s *situation) effort() float64 {
	mean, _ := total(s.effortTerms())
	return exp(clamp(mean, -5, 5))
}

// usualCost is a worker's cost for one unit of effort, once a few attempts have shown it.
func (m *Model) usualCost(name string) (nanos float64, ok bool) {
	w := m.workers[name]
	if w == nil || w.spent.count < listWeight || w.spent.mean <= 0 {
		return 0, false
	}
	return float64(w.spent.mean) / float64(w.effort.mean), true
}

// price blends a candidate's list price with what it has really cost, for one unit of effort.
func (m *Model) price(c Candidate) (nanos float64, known bool) {
	if c.Fixed && c.Price.Known {
		return float64(max(c.Price.Nanos, 0)), true
	}
	var spent, effort float64
	if w := m.workers[c.Name]; w != nil {
		spent = mul(float64(w.spent.mean), float64(w.spent.count))
		effort = mul(float64(w.effort.mean), float64(w.spent.count))
	}
	if c.Price.Known {
		spent += mul(listWeight, float64(max(c.Price.Nanos, 0)))
		effort += listWeight
	}
	if effort <= 0 {
		return 0, false
	}
	return spent / effort, true
}

func (s *situation) learnCost(name string, cost Cost) {
	if !cost.Known {
		return
	}
	nanos, effort := float64(max(cost.Nanos, 0)), s.effort()
	if usual, ok := s.m.usualCost(name); ok {
		// The slope of a gamma likelihood, which fits the mean where a log-normal would fit the median.
		learn(s.effortTerms(), mul(costPrecision, min(nanos/mul(usual, effort)-1, 3)), costPrecision)
	}
	w := s.m.workers[name]
	w.spent.add(nanos)
	w.effort.add(effort)
}
