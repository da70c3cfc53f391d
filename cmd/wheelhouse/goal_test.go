//go:build unix

package main

import (
	"errors"
	"slices"
	"strings"
	"sync"
	"testing"

	v1 "wheelhouse/gen/wheelhouse/v1"
	"wheelhouse/internal/execution/llm/llmtest"
)

var (
	readme = map[string]string{"README": "A project.\n"}
	pinned = &v1.Seats{Builder: "cheap", Escalation: "strong"}
)

// commandItem is a plan's item whose command creates the file of its own name.
func commandItem(name string, after ...string) *v1.PlanItem {
	return &v1.PlanItem{Id: name, Description: "Create " + name, Files: []string{"/" + name}, Run: "touch " + name, Check: "test -e " + name, After: after}
}

// TestGoals runs each case in an org of its own, on one platform.
func TestGoals(t *testing.T) {
	t.Parallel()
	h := newMachine(t).upOnSharedPostgres()
	for name, run := range map[string]func(*testing.T, *hub){
		"stepped plan": aPlanWithNoModelIsStepped, "cycle": aCycleIsRefused, "approvals": aLaterCommitVoidsAnApproval,
		"own review": nobodyReviewsTheirOwnWork, "deleted test": aDeletedTestCompletesNothing, "protected path": aProtectedPathBlocks,
		"malformed plan": aMalformedPlanGoesBackOnce, "interview": aVagueGoalIsAskedAboutAndScouted, "routes": eachRouteHasItsSeats,
		"moving up": aGoalMovesUp, "ladder": aPinnedLadderEndsWithAPerson, "budget": aBudgetBlocksAGoal, "red gate": aGateIsMendedInSteps,
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			run(t, h)
		})
	}
}

func aPlanWithNoModelIsStepped(t *testing.T, h *hub) {
	tm := h.newTeam(t, readme, "", nil)
	id := tm.start(&v1.StartGoalRequest{
		Text: "Three files", Check: "test -e c", Plan: []*v1.PlanItem{commandItem("a"), commandItem("b"), commandItem("c", "a", "b")}, Until: v1.Goal_planned,
	})
	resume := func(request *v1.ResumeGoalRequest) []*v1.Round {
		request.Org, request.Id = tm.org, id
		reply, err := h.api.Goals.ResumeGoal(tm.context(), request)
		must(t, err)
		return reply.GetRounds()
	}
	planned := tm.await(id, v1.Goal_paused, "it has a plan").GetGoal()
	equal(t, "the rounds ahead", len(resume(&v1.ResumeGoalRequest{DryRun: true})), 2)
	equal(t, "the revision after a dry run", tm.await(id, v1.Goal_paused, "").GetGoal().GetRevision(), planned.GetRevision())
	resume(&v1.ResumeGoalRequest{Until: v1.Goal_round_done, Teams: 2})
	branch := tm.await(id, v1.Goal_paused, "round 1 is over").GetGoal().GetBranch()
	equal(t, "the files", tm.repo.Git("ls-tree", "--name-only", branch), "README\na\nb")
	resume(new(v1.ResumeGoalRequest))
	tm.await(id, v1.Goal_complete, "")
	equal(t, "the files", tm.repo.Git("ls-tree", "--name-only", branch), "README\na\nb\nc")
}

func aCycleIsRefused(t *testing.T, h *hub) {
	tm := h.newTeam(t, readme, "", nil)
	id := tm.start(&v1.StartGoalRequest{Text: "Two files", Check: "test -e a", Plan: []*v1.PlanItem{commandItem("a"), commandItem("b")}, Until: v1.Goal_planned})
	var both sync.WaitGroup
	errs := make([]error, 2)
	for i, item := range []*v1.PlanItem{commandItem("a", "b"), commandItem("b", "a")} {
		both.Go(func() {
			_, errs[i] = h.api.Goals.SetPlanItem(tm.context(), &v1.SetPlanItemRequest{Org: tm.org, Goal: id, Item: item})
		})
	}
	both.Wait()
	if (errs[0] == nil) == (errs[1] == nil) {
		t.Fatalf("want one refusal, got %v", errs)
	}
	contains(t, errors.Join(errs...).Error(), "cycle", "a after b")
}

func aLaterCommitVoidsAnApproval(t *testing.T, h *hub) {
	tm := h.newTeam(t, readme, "", nil)
	tm.chart.Pods[0].ApprovePlans, tm.chart.Pods[0].ApproveMerges = true, true
	id := tm.apply().start(&v1.StartGoalRequest{Text: "A file", Check: "test -e a", Plan: []*v1.PlanItem{commandItem("a")}})
	tm.answer(tm.await(id, v1.Goal_waiting, "plan needs approval"), "approve")
	first := tm.await(id, v1.Goal_waiting, "be merged?")

	tm.repo.Git("switch", "--quiet", "--create", "mine")
	later := tm.repo.Commit(map[string]string{"a": "By hand.\n"})
	_, err := h.api.Tasks.HandOverTask(tm.context(), &v1.HandOverTaskRequest{Org: tm.org, Id: first.GetGoal().GetPlan()[0].GetTask(), Branch: "mine"})
	must(t, err)
	second := tm.watch(id, func(r *v1.WatchGoalResponse) bool { return strings.Contains(r.GetGoal().GetReason(), later[:12]) })
	stale := &v1.AnswerRequest{Org: tm.org, Id: first.GetGoal().GetQuestions()[0].GetId(), Answer: "approve"}
	if _, err := h.api.Streams.Answer(tm.context(), stale); err == nil {
		t.Error("the approval of the earlier commit was taken")
	}
	equal(t, "the branches before approval", tm.repo.Git("branch", "--list", "wheelhouse/*"), "")
	tm.answer(second, "approve")
	equal(t, "the commit", tm.await(id, v1.Goal_complete, "").GetGoal().GetCommit(), later)
}

func nobodyReviewsTheirOwnWork(t *testing.T, h *hub) {
	tm := h.newTeam(t, readme, "", func(c call) llmtest.Turn { return cooperativeTeam(c) })
	sage, strong := tm.chart.Workers[3], tm.chart.Workers[2]
	tm.chart.Pods[0].Review = v1.Pod_always
	id := tm.apply().start(&v1.StartGoalRequest{Text: "Create a", Check: "test -e a", Route: v1.Goal_dispatch, Seats: &v1.Seats{Builder: "sage"}})
	tm.await(id, v1.Goal_blocked, "nobody may review it but its author, sage")
	tm.chart.Positions = append(tm.chart.Positions, &v1.Position{Name: "lead", Role: "engineer", Pod: "backend"})
	sage.Position = "lead"
	tm.apply().await(id, v1.Goal_blocked, "nobody may review it but its author, sage")
	strong.Advisor = true
	tm.apply().await(id, v1.Goal_complete, "")
	equal(t, "the turns", tm.turns(id), "build:sage review:strong")
}

func aDeletedTestCompletesNothing(t *testing.T, h *hub) {
	files := map[string]string{"tests/green.sh": "true\n", "tests/red.sh": "test -e feature || exit 1\n"}
	tm := h.newTeam(t, files, "", func(c call) llmtest.Turn {
		if c.kind == "Build" {
			return execute("rm tests/red.sh")
		}
		return cooperativeTeam(c)
	})
	tm.chart.Pods[0].Review = v1.Pod_never
	id := tm.apply().start(&v1.StartGoalRequest{Text: "Pass the tests", Check: allTests, Plan: []*v1.PlanItem{{Id: "pass", Description: "Pass the tests"}}})
	tm.await(id, v1.Goal_unverified, "tests/red.sh is deleted")
}

func aProtectedPathBlocks(t *testing.T, h *hub) {
	tm := h.newTeam(t, readme, "", nil)
	tm.chart.Pods[0].Protected = []string{"README"}
	item := &v1.PlanItem{Id: "a", Description: "Create a", Run: "touch a; rm README"}
	id := tm.apply().start(&v1.StartGoalRequest{Text: "A file", Check: "test -e a", Plan: []*v1.PlanItem{item}})
	tm.answer(tm.await(id, v1.Goal_blocked, "protects: README"), "skip")
	equal(t, "the branch", tm.await(id, v1.Goal_blocked, "completion check still fails").GetGoal().GetBranch(), "")
}

func aMalformedPlanGoesBackOnce(t *testing.T, h *hub) {
	tm := h.newTeam(t, readme, "", func(c call) llmtest.Turn {
		if c.kind == "Plan" && !strings.Contains(c.Last(), "Try harder") {
			return reply(object{"tasks": []object{{"id": "a", "description": "a", "depends_on": "b"}}})
		}
		return cooperativeTeam(c, touching("a"))
	})
	id := tm.start(&v1.StartGoalRequest{Text: "A file", Check: "test -e a", Route: v1.Goal_full, Seats: pinned})
	blocked := tm.await(id, v1.Goal_blocked, "Plan the work")
	equal(t, "the turns", tm.turns(id), "plan:sage plan:sage")
	equal(t, "the plan's tasks", len(blocked.GetGoal().GetPlan()), 0)
	tm.asked("could not be used", "depends_on")
	tm.answer(blocked, "Try harder")
	tm.await(id, v1.Goal_complete, "")
}

func aVagueGoalIsAskedAboutAndScouted(t *testing.T, h *hub) {
	tm := h.newTeam(t, readme, "", func(c call) llmtest.Turn {
		switch {
		case c.kind == "Set" && strings.Contains(c.Last(), "answered: A manual"):
			return reply(object{"check": "test -e manual"})
		case c.kind == "Set":
			return reply(object{"question": "What is missing?", "options": []string{"A manual", "A logo"}})
		case c.kind == "Look":
			return llmtest.Say("README:1 is all there is.")
		case c.kind == "Plan" && !strings.Contains(c.Last(), "README:1 is all"):
			return reply(object{"scouts": []string{"Which documents are there?"}})
		}
		return cooperativeTeam(c, touching("manual"))
	})
	id := tm.start(&v1.StartGoalRequest{Text: "Make it better", Seats: pinned})
	tm.answer(tm.await(id, v1.Goal_waiting, "What is missing?"), "A manual")
	equal(t, "the route", tm.await(id, v1.Goal_complete, "").GetGoal().GetRoute(), v1.Goal_full)
	equal(t, "the turns", tm.turns(id), "define:sage define:sage plan:sage scout:cheap plan:sage build:cheap review:sage")
}

func eachRouteHasItsSeats(t *testing.T, h *hub) {
	tm := h.newTeam(t, readme, "", func(c call) llmtest.Turn { return cooperativeTeam(c, touching("a.txt")) })
	for text, turns := range map[string]string{
		"Fix the typo in a.txt":      "build:sage",
		"Add a greeting to a.txt":    "build:cheap review:sage",
		"List every caller in a.txt": "plan:strong build:cheap review:strong",
	} {
		id := tm.start(&v1.StartGoalRequest{Text: text, Check: "test -e a.txt", Seats: pinned})
		tm.await(id, v1.Goal_complete, "")
		equal(t, text, tm.turns(id), turns)
	}
}

// aGoalMovesUp has a plan from the strong worker miss the goal twice.
func aGoalMovesUp(t *testing.T, h *hub) {
	tm := h.newTeam(t, readme, "", func(c call) llmtest.Turn {
		switch {
		case c.kind == "Build" && c.Model == "sage":
			return llmtest.Say("All is green.")
		case c.Model == "sage":
			return cooperativeTeam(c, touching("right"))
		case strings.Contains(c.Last(), "- wrong1"):
			return cooperativeTeam(c, touching("wrong2"))
		}
		return cooperativeTeam(c, touching("wrong1"))
	})
	id := tm.start(&v1.StartGoalRequest{Text: "A file", Check: "test -e right", Route: v1.Goal_solo, Seats: pinned})
	goal := tm.await(id, v1.Goal_complete, "").GetGoal()
	equal(t, "the route", goal.GetRoute(), v1.Goal_full)
	equal(t, "the files", tm.repo.Git("ls-tree", "--name-only", goal.GetBranch()), "README\nright\nwrong1\nwrong2")
	lite := "plan:strong build:cheap review:strong "
	equal(t, "the turns", tm.turns(id), "build:sage build:sage build:sage "+lite+lite+"plan:sage build:cheap review:sage")
}

func aPinnedLadderEndsWithAPerson(t *testing.T, h *hub) {
	tm := h.newTeam(t, readme, "", func(c call) llmtest.Turn {
		if c.kind == "Build" && !strings.Contains(c.Last(), "Mind the spelling") {
			return execute("touch b")
		}
		return cooperativeTeam(c)
	})
	item := &v1.PlanItem{Id: "a", Description: "Create a", Check: "test -e a"}
	id := tm.start(&v1.StartGoalRequest{Text: "A file", Check: "test -e a", Plan: []*v1.PlanItem{item}, Seats: pinned})
	blocked := tm.await(id, v1.Goal_blocked, "Create a")
	equal(t, "the turns", tm.turns(id), "build:cheap build:cheap build:strong")
	// The second attempt keeps its context, and the third starts afresh.
	retries := slices.DeleteFunc(tm.server.Requests(), func(r llmtest.Request) bool { return !strings.Contains(r.Last(), "The last attempt failed") })
	if len(retries) != 2 || len(retries[0].Messages) == 1 || len(retries[1].Messages) > 1 {
		t.Errorf("the retries were %v", retries)
	}
	tm.answer(blocked, "Mind the spelling")
	tm.await(id, v1.Goal_complete, "")
}

func aBudgetBlocksAGoal(t *testing.T, h *hub) {
	const dime = 100_000_000
	tm := h.newTeam(t, readme, "", nil)
	tm.chart.Workers = append(tm.chart.Workers, &v1.Worker{Name: "ada", Position: "dev", Runtime: &v1.Worker_Shell{
		Shell: &v1.Shell{Run: `touch "$(head -1 $WHEELHOUSE_TEXT_FILE)"`, CostNanos: new(int64(dime))},
	}})
	var plan []*v1.PlanItem
	for _, name := range []string{"a", "b", "c"} {
		plan = append(plan, &v1.PlanItem{Id: name, Description: name, Files: []string{"/" + name}, Check: "test -e " + name})
	}
	id := tm.apply().start(&v1.StartGoalRequest{Text: "Files", Check: "ls a b c", Plan: plan, Budget: &v1.Budget{LimitNanos: new(int64(2 * dime))}})
	equal(t, "the cost", tm.await(id, v1.Goal_blocked, "budget").GetGoal().GetCostNanos(), 2*dime)
	_, err := h.api.Goals.SetGoalBudget(tm.context(), &v1.SetGoalBudgetRequest{Org: tm.org, Id: id, Budget: &v1.Budget{LimitNanos: new(int64(3 * dime))}})
	must(t, err)
	equal(t, "the cost", tm.await(id, v1.Goal_complete, "").GetGoal().GetCostNanos(), 3*dime)
}

func aGateIsMendedInSteps(t *testing.T, h *hub) {
	tm := h.newTeam(t, readme, "ls a b", nil)
	plan := []*v1.PlanItem{commandItem("a"), commandItem("b", "a")}
	tm.await(tm.start(&v1.StartGoalRequest{Text: "Something else", Check: "ls c", Plan: plan}), v1.Goal_blocked, "the gate already fails")
	tm.await(tm.start(&v1.StartGoalRequest{Text: "Mend the gate", Check: "ls a b", Plan: plan}), v1.Goal_complete, "")
}
