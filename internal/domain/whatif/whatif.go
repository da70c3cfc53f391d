// Package whatif estimates what a pod's past tasks would have come to under another roster, target or budget.
//
// It runs the production router over the tasks many times, drawing each attempt's result from what the pod has learned,
// corrected by each worker's record on those very tasks.
// Each run is made twice with the same random numbers, as things were and as supposed, and only the difference
// between the two is applied to what really happened.
// So the model's own errors largely cancel, and supposing nothing changes nothing.
package whatif

import (
	"context"
	"math"
	"slices"
	"time"

	v1 "wheelhouse/gen/wheelhouse/v1"
	"wheelhouse/internal/domain/routing"
)

const (
	// MaxTasks is the most that an estimate covers, to be made within seconds.
	MaxTasks = 2000
	// There are as many runs as make about this many tasks in all, within limits.
	tasksInAll, leastRuns, mostRuns = 10_000, 20, 100
	// spread is the half-width, in standard deviations, of a range that holds nine results in ten.
	spread = 1.645
)

// Task is one that a pod has finished or given up.
type Task struct {
	Time time.Time
	// Case is its first routing case.
	Case   routing.Case
	Solved bool
	// Attempts all failed, but for the last if it was solved.
	Attempts []routing.Failure
	// ReviewCost is what its reviews cost, in nano-dollars.
	ReviewCost int64
}

// Scenario is what to suppose. Zero values leave things as they were, except that no budget holds.
type Scenario struct {
	Roster []routing.Candidate
	Target float64
	// Budget limits dollars. Tasks that it has not let start by Until are left waiting.
	Budget *v1.Budget
	Until  time.Time
}

// Range is an estimate, and the bounds within which nine results in ten should lie.
type Range struct{ Low, Mean, High float64 }

// Result is an estimate of the tasks solved and left waiting, and of the cost in nano-dollars.
type Result struct {
	Solved, Waiting, Cost Range
	// Unpriced is set if attempts of unknown price are missing from the cost.
	Unpriced bool
}

// Estimate returns what the tasks, which are in order of time, would have come to under a scenario. It does not
// change the model, equal inputs give equal results, and it fails only if ctx ends.
func Estimate(ctx context.Context, model *routing.Model, tasks []Task, s Scenario) (Result, error) {
	var realSolved, realCost, reviewCost float64
	for _, task := range tasks {
		reviewCost += float64(task.ReviewCost)
		for _, a := range task.Attempts {
			realCost += float64(a.Cost.Nanos)
		}
		if task.Solved {
			realSolved++
		}
	}
	realCost += reviewCost
	records := recordsOf(model, tasks)
	var result Result
	var solved, waiting, cost []float64
	for run := range min(max(tasksInAll/max(len(tasks), 1), leastRuns), mostRuns) {
		if err := ctx.Err(); err != nil {
			return Result{}, err
		}
		sim := simulation{model: model, records: records, reviewCost: reviewCost / max(realSolved, 1), seed: uint64(run)}
		baseline, supposed := sim.run(tasks, Scenario{}), sim.run(tasks, s)
		if supposed.waiting == 0 && baseline.cost > 0 {
			supposed.cost = min(supposed.cost+(realCost-baseline.cost)*min(supposed.cost/baseline.cost, 1), supposed.allowed)
		}
		tried := float64(len(tasks)) - supposed.waiting
		solved = append(solved, min(max(supposed.solved+(realSolved-baseline.solved)*tried/float64(len(tasks)), 0), tried))
		waiting = append(waiting, supposed.waiting)
		cost = append(cost, supposed.cost)
		result.Unpriced = result.Unpriced || supposed.unpriced
	}
	most := float64(len(tasks))
	result.Solved = rangeOf(solved, most)
	result.Waiting = rangeOf(waiting, most)
	result.Cost = rangeOf(cost, math.Inf(1))
	if s.Budget != nil {
		result.Cost.High = min(result.Cost.High, slices.Max(cost)) // The range assumes a normal distribution, which could pass the budget.
	}
	return result, nil
}

// Attempts returns how many attempts the model has seen, by worker.
func Attempts(model *routing.Model) map[string]int64 {
	attempts := map[string]int64{}
	for _, stat := range model.Stats() {
		attempts[stat.Worker] += stat.Attempts
	}
	return attempts
}

func rangeOf(values []float64, most float64) Range {
	var mean, variance float64
	for _, v := range values {
		mean += v / float64(len(values))
	}
	for _, v := range values {
		variance += (v - mean) * (v - mean) / float64(len(values)-1)
	}
	half := spread * math.Sqrt(variance)
	return Range{max(mean-half, 0), mean, min(mean+half, most)}
}
