//go:build unix && real

package main

import (
	"context"
	"testing"
	"time"

	v1 "wheelhouse/gen/wheelhouse/v1"
	"wheelhouse/internal/execution/llm/llmtest"
)

// The model is too small to do the work, so this shows only that its goal stops in order, and is complete only if it is met.
func TestRealGoal(t *testing.T) {
	model := llmtest.LlamaCpp(t)
	m := newMachine(t)
	tm := m.upOnSharedPostgres().newTeam(t, calculator, allTests, nil)
	tm.chart.Models = []*v1.Model{model}
	for _, name := range []string{"sage", "cheap"} {
		tm.chart.Workers = append(tm.chart.Workers, &v1.Worker{
			Name: name, Position: "dev", Advisor: name == "sage", Runtime: &v1.Worker_Model{Model: &v1.Agent{Model: model.GetName(), MaxSteps: 3}},
		})
	}
	id := tm.apply().start(&v1.StartGoalRequest{Text: "Add ops/add.sh, so that `sh calc.sh add 2 3` prints 5"})

	ctx, cancel := context.WithTimeout(t.Context(), 5*time.Minute)
	defer cancel()
	stream, err := tm.hub.api.Goals.WatchGoal(ctx, &v1.WatchGoalRequest{Org: tm.org, Id: id})
	must(t, err)
	defer stream.Close()
	var last *v1.WatchGoalResponse
	for last == nil || last.GetGoal().GetStatus() == v1.Goal_running {
		next, err := stream.Receive()
		if err != nil {
			t.Errorf("the goal did not stop: %v", err)
			break
		}
		last = next
	}
	t.Log(describeGoal(last))
	for _, row := range tm.ledger(id) {
		t.Logf("%d tokens\n%s", row.GetTokens(), m.wheelhouse("activation", "log", "--org", tm.org, row.GetActivation()))
	}
	switch goal := last.GetGoal(); goal.GetStatus() {
	case v1.Goal_complete:
		tm.repo.Git("switch", "--quiet", goal.GetBranch())
		equal(t, "the sum", m.must("", "sh", "-c", `cd "$0" && sh calc.sh add 2 3`, tm.repo.Dir), "5\n")
	case v1.Goal_blocked, v1.Goal_waiting:
		equal(t, "the questions for a person", len(goal.GetQuestions()), 1)
	}
}
