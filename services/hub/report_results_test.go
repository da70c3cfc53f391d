package hub_test

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"google.golang.org/protobuf/types/known/timestamppb"

	v1 "wheelhouse/gen/wheelhouse/v1"
	"wheelhouse/internal/domain/org"
)

func idsIn(section *v1.ReportSection) (ids []string) {
	for _, item := range section.GetItems() {
		ids = append(ids, item.Id)
	}
	return ids
}

// nextStep moves reviews and goals on, and starts the activation that follows.
func (o tenant) nextStep() *v1.Assignment {
	must(o.hub.Service("router").Router.AdvanceGoals(o.ctx, &v1.AdvanceGoalsRequest{Org: o.name}))
	o.route()
	return o.hub.Claim(o.T)
}

func TestOnlyWhatIsDoneIsShipped(t *testing.T) {
	o := startShop(t, ladderFile)
	defer o.rescue()
	end := func(edits ...func(*v1.FinishActivationRequest)) string {
		id := o.request(&v1.SubmitTaskRequest{Text: "Fix", Check: "false"})
		o.finish(o.claim(), v1.Result_passed, edits...)
		return id
	}
	done, rejected := end(), end()
	unverified := end(unproven)
	until := timestamppb.New(time.Now())
	must(o.Tasks.JudgeTask(o.ctx, &v1.JudgeTaskRequest{Id: rejected}))
	r := must(o.Reports.GetReport(o.ctx, &v1.GetReportRequest{Until: until}))
	o.same("shipped and unverified", [][]string{idsIn(r.Shipped), idsIn(r.Unverified)}, [][]string{{done}, {unverified, rejected}})

	for range org.SectionItems {
		end(unproven)
	}
	r = o.report()
	o.same("what shipped before many unverified tasks", idsIn(r.Shipped), []string{done})
	o.same("those listed and counted", []int{len(r.Unverified.Items), int(r.Unverified.Total)}, []int{org.SectionItems, org.SectionItems + 1})
}

func TestNothingOfAnUnverifiedGoalIsShipped(t *testing.T) {
	o := startShop(t, ladderFile)
	defer o.rescue()
	must(o.with(o.hub.OperatorToken).apply("pods: {web: {repo: /srv/shop}}"))
	id := must(o.Goals.StartGoal(o.ctx, &v1.StartGoalRequest{Text: "Greet", Check: "test -f hi", Route: v1.Goal_dispatch})).Goal.Id
	commits := func(req *v1.FinishActivationRequest) {
		req.Result.BaseCommit, req.Result.Commit = strings.Repeat("0", 40), strings.Repeat("a", 40)
	}
	o.finish(o.nextStep(), v1.Result_check_failed, commits)
	build := o.nextStep()
	o.finish(build, v1.Result_passed, commits)
	o.finish(o.nextStep(), v1.Result_passed, commits)
	o.finish(o.nextStep(), v1.Result_passed, commits, func(req *v1.FinishActivationRequest) { req.Result.Detail = "TestGreet no longer runs" })
	must(o.hub.Service("router").Router.AdvanceGoals(o.ctx, &v1.AdvanceGoalsRequest{Org: o.name}))

	r := o.report()
	o.same("shipped and unverified", [][]string{idsIn(r.Shipped), idsIn(r.Unverified)}, [][]string{nil, {id, build.Activation.Task}})
	o.says(r.Unverified.Items[0].Detail, "TestGreet no longer runs")
}

func TestAReviewIsInTheReportAndInEveryCost(t *testing.T) {
	o := startRouted(t, ladderFile+`  sage: {position: dev, advisor: true, shell: {run: "true", cost_usd: 0.6}}`)
	defer o.rescue()
	id := o.request(&v1.SubmitTaskRequest{Text: "Remove greet", Check: "false"})
	o.finish(o.nextAttempt(id), v1.Result_passed, unproven, func(req *v1.FinishActivationRequest) {
		req.Result.Held = true
		req.Result.Summary = "I removed\ngreet." + strings.Repeat(" And more.", 100)
		req.Result.Tests = &v1.TestEvidence{ChangedCount: 1, Changed: []*v1.TestEvidence_Change{{Name: "TestGreet", How: "no longer runs"}}}
	})
	o.finish(o.nextAttempt(id), v1.Result_passed, func(req *v1.FinishActivationRequest) { req.Answer = `{"accept": true, "remarks": "As asked."}` })
	must(o.hub.Service("router").Router.AdvanceGoals(o.ctx, &v1.AdvanceGoalsRequest{Org: o.name}))

	r := o.report()
	o.same("what shipped", idsIn(r.Shipped), []string{id})
	account := ("I removed greet." + strings.Repeat(" And more.", 100))[:239] + "…"
	o.same("its notes", r.Shipped.Items[0].Notes, []string{"Account: " + account, "Review: sage accepted it. As asked.", "1 changed test: TestGreet"})
	o.same("the loss", r.Total.Saving, &v1.Saving{Tasks: 1, BaselineNanos: 5 * dime, CostNanos: 7 * dime, Nanos: -2 * dime})
	whatIf := must(o.History.WhatIf(o.ctx, &v1.WhatIfRequest{}))
	o.same("what whatif says that it cost, and would cost", []int64{whatIf.CostNanos, whatIf.EstimatedCostNanos.Mean}, []int64{7 * dime, 7 * dime})
}

func TestTheReportSaysWhyAWorkerGaveUp(t *testing.T) {
	o := startRouted(t, ladderFile)
	defer o.rescue()
	id := o.request(&v1.SubmitTaskRequest{Text: "Add truncate", Check: "false"})
	for a := o.nextAttempt(id); a != nil; a = o.nextAttempt(id) {
		o.finish(a, v1.Result_gave_up, func(req *v1.FinishActivationRequest) { req.Result.Summary = "I could NOT add truncate." })
	}
	o.says(fmt.Sprint(o.report().Blocked.Items[0].Notes), "I could NOT add truncate.")
}
