//go:build real

package model_test

import (
	"testing"
	"time"

	v1 "wheelhouse/gen/wheelhouse/v1"
	"wheelhouse/internal/execution/llm/llmtest"
	"wheelhouse/internal/execution/runtimes/expert/experttest"
)

// The model is too small to work, so this shows only that its runs end in order, within their reservations.
func TestRealModel(t *testing.T) {
	for name, start := range map[string]func(testing.TB) *v1.Model{"ollama": llmtest.Ollama, "llama.cpp": llmtest.LlamaCpp} {
		t.Run(name, func(t *testing.T) {
			m := start(t)
			m.MaxOutputTokens = 24
			o := startOrg(t, m, func(o *org) { o.ada.GetModel().MaxSteps = 2 })
			for _, body := range []string{"What is the capital of France?", "List the current folder."} {
				assignment := o.message(body)
				trial := o.trial(assignment)
				trial.Timeout = 10 * time.Minute
				result, transcript := trial.Run(t)
				t.Logf("%s (%s)\n%s", result.Outcome, result.Detail, transcript)
				if result.Outcome != v1.Result_passed && result.Outcome != v1.Result_worker_failed {
					t.Fatal("the run did not end on the model's own account")
				}
				wantAll(t, transcript, "text: ", "has no native tools")
				o.finish(assignment, result)
				reply, err := o.hub.Operator.Tasks.GetActivation(t.Context(), &v1.GetActivationRequest{Org: acme, Id: assignment.GetActivation().GetId()})
				must(t, err)
				for _, r := range reply.GetActivation().GetReservations() {
					if t.Logf("reserved %d tokens, and used %d", r.GetReservedTokens(), r.GetChargedTokens()); r.GetChargedTokens() >= r.GetReservedTokens() {
						t.Error("the call was not settled within its reservation")
					}
				}
				if o.spent().GetUsage().GetOutput() == 0 {
					t.Error("no output was counted")
				}
			}
		})
	}
}

func TestRealPlaywright(t *testing.T) {
	playwright := experttest.InstallPlaywright(t)
	follow(t, []step{
		{use("browser__browser_navigate", "url", playwright.Page), "On deck"},
		{use("browser__browser_snapshot"), `button "Hoist"`},
		{use("browser__browser_click", "target", "e2"), "click"},
		{use("browser__browser_snapshot"), "42 knots"},
	}, func(o *org) {
		o.prepare = playwright.Admit
		o.ada.GetModel().Servers = []*v1.McpServer{{Name: "browser", Run: playwright.Command}}
	})
}
