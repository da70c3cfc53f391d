package chart_test

import (
	"fmt"

	v1 "wheelhouse/gen/wheelhouse/v1"
	"wheelhouse/internal/domain/chart"
)

// Applying an org file is a Merge, and its report is a Diff.
func ExampleMerge() {
	current := chart.Merge(chart.Starter("acme", nil), &v1.Chart{
		Pods: []*v1.Pod{{Name: "api"}, {Name: "web"}},
	}, false)
	given := &v1.Chart{
		Org:  "acme",
		Pods: []*v1.Pod{{Name: "mobile"}, {Name: "web", Gate: "make test"}},
	}

	const prune = true
	next := chart.Merge(current, given, prune)
	for _, change := range chart.Diff(current, next) {
		fmt.Println(change.Action, change.Kind, change.Name)
	}
	// Output:
	// delete pod api
	// create pod mobile
	// update pod web
}

func ExampleCheck() {
	given := &v1.Chart{
		Org:       "acme",
		Roles:     []*v1.Role{{Name: "engineer"}},
		Positions: []*v1.Position{{Name: "web-dev", Role: "enginear"}},
	}
	_, err := chart.Check(chart.Merge(chart.Starter("acme", given), given, false))
	fmt.Println(err)
	// Output:
	// positions.web-dev.role: there is no role "enginear"; did you mean "engineer"? (choices: engineer, owner)
}
