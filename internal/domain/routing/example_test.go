package routing_test

import (
	"fmt"

	"wheelhouse/internal/domain/routing"
	"wheelhouse/internal/support/money"
)

// A new pod tries its cheapest worker first, and a stronger one after a failure.
func ExampleDecide() {
	cent := routing.Nanos(money.Dollar / 100)
	task := routing.Case{
		Task:     routing.Features("docs", nil, "Fix a typo"),
		HasCheck: true,
		Candidates: []routing.Candidate{
			{Name: "junior", Price: cent},
			{Name: "senior", Price: routing.Nanos(money.Dollar)},
		},
	}
	model := new(routing.Model)
	fmt.Println("first attempt:", routing.Decide(model, task).Worker)

	task.Failed = []routing.Failure{{Worker: "junior", Cost: cent}}
	fmt.Println("second attempt:", routing.Decide(model, task).Worker)
	// Output:
	// first attempt: junior
	// second attempt: senior
}

// The model keeps a record for each worker in each domain.
func ExampleModel_Observe() {
	typo := routing.Features("docs", nil, "Fix a typo")
	race := routing.Features("bug", nil, "Fix the race in the cache")

	model := new(routing.Model)
	for range 10 {
		model.Observe(routing.Attempt{Task: typo, Worker: "junior", Passed: true})
		model.Observe(routing.Attempt{Task: race, Worker: "junior", Passed: false})
	}
	for _, stat := range model.Stats() {
		fmt.Printf("%s passed %d of %d in %s\n", stat.Worker, stat.Passes, stat.Attempts, stat.Domain)
	}
	// Output:
	// junior passed 0 of 10 in bug
	// junior passed 10 of 10 in docs
}
