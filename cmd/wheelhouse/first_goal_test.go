//go:build unix

package main

import (
	"slices"
	"strings"
	"testing"

	v1 "wheelhouse/gen/wheelhouse/v1"
	"wheelhouse/internal/execution/llm/llmtest"
)

func TestAProjectFromAnObjectiveGrowsItsOwnGate(t *testing.T) {
	t.Parallel()
	m := newMachine(t)
	m.upOnSharedPostgres()
	m.must("", "sh", "-c", `mkdir bin && ln -s "$(command -v git)" bin/git`)
	bare := m.in(".")
	bare.env = append(slices.Clone(m.env), "PATH="+m.path("bin")) // So that init finds no model of this machine's.
	contains(t, bare.refused(1, "init", "--objective", "Greet people"), "is not empty")
	contains(t, bare.wheelhouse("init", "app", "--objective", "Greet people"), "Created a repository")
	equal(t, "the first commit", m.git("ls-files")+m.git("status", "--porcelain"), "AGENTS.md\nOBJECTIVE.md\nwheelhouse.yaml")
	contains(t, bare.wheelhouse("init", "app", "--dry-run"), "then sh gate.sh")
	app := m.in("app")
	app.wheelhouse("gate")

	m.write("plan.yaml", `tasks:
  - id: greet
    description: Greet, and test that.
    check: test "$(sh greet.sh)" = hello
    run: echo 'echo hello' > greet.sh && echo 'test "$(sh greet.sh)" = hello' > gate.sh
`)
	goal, _ := app.goal(1, "do", "--yes", "--plan", "../plan.yaml")
	contains(t, goal.GetReason(), "only through what the work itself adds: gate.sh") // No advisor has reviewed it.
	equal(t, "the title", goal.GetTitle(), "Greet people")
	equal(t, "the check", goal.GetCheck(), "sh gate.sh")
	m.git("merge", goal.GetBranch())
	app.wheelhouse("gate")
	contains(t, app.refused(2, "do"), "TEXT is missing")

	m.write("app/greet.sh", "echo goodbye")
	m.git("commit", "-qam", "Break it")
	contains(t, app.refused(1, "gate"), "fail  gate")
	m.git("rm", "-q", "gate.sh")
	m.git("commit", "-qm", "Hide that")
	contains(t, app.refused(1, "gate"), "fail  gate")
}

func TestConsentIsAskedOnceAndNeverGivenByYes(t *testing.T) {
	model := llmtest.Serve(t, func(r llmtest.Request) llmtest.Turn {
		if r.Messages[len(r.Messages)-1].Role == "tool" {
			return llmtest.Say("Done.")
		}
		return llmtest.Use("run", "command", "touch a.txt")
	})
	m, app := project(t, unadvisedOrg+`roles: {builder: {}}
positions: {builder: {role: builder, pod: app}}
models:
  paid: {provider: openai, id: paid, url: "`+model.URL+`", lane: metered, per_million: {input_usd: 1, output_usd: 2}}
workers:
  builder: {position: builder, model: paid}
`)
	m.upOnSharedPostgres()
	do := []string{"do", "--yes", "--check", "test -f a.txt", "Create a.txt"}
	goal, said := app.goal(1, do...)
	equal(t, "the status", goal.GetStatus(), v1.Goal_blocked)
	contains(t, said, "wheelhouse consent give "+model.Endpoint)
	app.wheelhouse("goal", "cancel", goal.GetId())

	const question = "Let workers spend money with "
	contains(t, app.terminal(do...).shows(question, "❯ 1. no").types(enter).exits(1), "→ no", "✗ blocked", "needs consent")
	equal(t, "the calls without consent", len(model.Requests()), 0)

	contains(t, app.terminal(do...).shows(question).types("y"+enter).exits(0), "Recorded your consent", "✓ complete", " tokens")
	if screen := app.terminal(do...).exits(0); strings.Contains(screen, question) {
		t.Errorf("consent was asked for again:\n%s", screen)
	}
}
