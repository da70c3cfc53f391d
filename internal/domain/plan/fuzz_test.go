package plan_test

import (
	"testing"

	v1 "wheelhouse/gen/wheelhouse/v1"
	"wheelhouse/internal/domain/plan"
)

// FuzzAnswer covers all that is read from a model's answers.
func FuzzAnswer(f *testing.F) {
	f.Add("Here:\n```json\n" + `{"tasks": [{"id": "a", "description": "x", "files": ["*.go"], "check": "go test", "after": []}]}` + "\n```")
	f.Add(`{"check": "test -f a", "question": "Which?", "options": ["a"], "verdict": "approve", "scouts": ["Where?"]}`)
	f.Fuzz(func(t *testing.T, answer string) {
		if proposal, err := plan.ParsePlan(answer, &v1.Goal{}, true); err == nil && len(proposal.Items) > 0 && plan.Validate(proposal.Items) != nil {
			t.Fatalf("an invalid plan is taken: %v", proposal.Items)
		}
		_, _, _ = plan.ParseReview(answer, true) // These two must not panic.
		_, _ = plan.ParseDefinition(answer)
	})
}
