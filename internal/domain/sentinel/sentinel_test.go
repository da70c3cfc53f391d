package sentinel_test

import (
	"testing"

	v1 "wheelhouse/gen/wheelhouse/v1"
	"wheelhouse/internal/domain/routing"
	"wheelhouse/internal/domain/sentinel"
)

func TestAPreviewShowsTheUsualChoice(t *testing.T) {
	var model routing.Model
	for range 20 {
		for _, worker := range []string{"cheap", "dear"} {
			model.Observe(routing.Attempt{Task: routing.Features("bug", nil, "Crash"), Worker: worker, Passed: worker == "dear"})
		}
	}
	for task, explores := range map[string]bool{"": false, "task_1": true} {
		tries := 0
		for seed := range uint64(300) {
			route := sentinel.Decide(&model, &v1.RoutingCase{
				Task: task, Seed: seed, HasCheck: true, Features: sentinel.Features("bug", nil, "Crash"),
				Candidates: []*v1.Candidate{{Worker: "cheap", CostNanos: new(int64(1e7))}, {Worker: "dear", CostNanos: new(int64(2e8))}},
			})
			if route.Worker == "cheap" {
				tries++
			}
		}
		if (tries > 0) != explores {
			t.Errorf("task %q: the hopeless worker got %d of 300", task, tries)
		}
	}
}
