// Package sentinel joins the API's messages and events to the packages routing and lessons, which do not know them.
package sentinel

import (
	"fmt"
	"strings"

	v1 "wheelhouse/gen/wheelhouse/v1"
	"wheelhouse/internal/domain/routing"
	"wheelhouse/internal/support/lists"
)

// Features reduces a task to what the router learns from.
func Features(domain string, labels []string, text string) *v1.Features {
	task := routing.Features(domain, labels, text)
	return &v1.Features{Domain: task.Domain, Labels: task.Labels, Size: task.Size, Words: task.Words}
}

// Case converts a routing case for the package routing.
func Case(c *v1.RoutingCase) routing.Case {
	question := routing.Case{
		Task: taskOf(c.Features), Failed: failuresOf(c.Failures), HasCheck: c.HasCheck, Target: c.Target,
		MaxAttempts: int(c.MaxAttempts), ConfidenceFloor: c.ConfidenceFloor, Seed: c.Seed, Usual: c.Task == "",
	}
	for _, candidate := range c.Candidates {
		question.Candidates = append(question.Candidates, routing.Candidate{
			Name: candidate.Worker, Price: costOf(candidate.CostNanos), Fixed: candidate.FixedCost, Tier: int(candidate.Tier),
		})
	}
	return question
}

// Decide is the production policy. The route holds its case, so that it can be made again from the log.
// A case without a task is a preview, and gets the usual choice.
func Decide(model *routing.Model, c *v1.RoutingCase) *v1.Route {
	decision := routing.Decide(model, Case(c))
	route := &v1.Route{Case: c, Worker: decision.Worker, Reason: decision.Reason}
	for _, estimate := range decision.Estimates {
		route.Estimates = append(route.Estimates, &v1.Estimate{Worker: estimate.Worker, Confidence: estimate.Confidence, CostNanos: nanosOf(estimate.Cost)})
	}
	for _, exclusion := range c.Exclusions {
		if exclusion.Temporary {
			route.Reason += fmt.Sprintf(" Passed over: %s.", strings.TrimSuffix(exclusion.Reason, "."))
			break
		}
	}
	return route
}

// Observe teaches a model what an event says.
func Observe(model *routing.Model, o *v1.SentinelObserved) {
	all := failuresOf(o.Attempts)
	for i, made := range all {
		last := i == len(all)-1
		attempt := routing.Attempt{
			Task: taskOf(o.Features), Worker: made.Worker, Failed: all[:i], Passed: last && o.Solved, GaveUp: o.Attempts[i].GaveUp, Cost: made.Cost,
		}
		switch {
		case !o.Reversal:
			model.Observe(attempt)
		case last:
			model.Observe(routing.Reversal(attempt))
		}
	}
	if !o.Reversal {
		model.Observe(routing.Finish{Solved: o.Solved, Target: o.Target})
	}
}

func taskOf(f *v1.Features) routing.Task {
	return routing.Task{Domain: f.GetDomain(), Labels: f.GetLabels(), Size: f.GetSize(), Words: f.GetWords()}
}

func failuresOf(failures []*v1.Failure) []routing.Failure {
	return lists.Map(failures, func(f *v1.Failure) routing.Failure {
		return routing.Failure{Worker: f.Worker, Cost: costOf(f.CostNanos)}
	})
}

func costOf(nanos *int64) routing.Cost {
	if nanos == nil {
		return routing.Cost{}
	}
	return routing.Nanos(*nanos)
}

func nanosOf(cost routing.Cost) *int64 {
	if !cost.Known {
		return nil
	}
	return &cost.Nanos
}
