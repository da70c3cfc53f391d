package router

import (
	"context"
	"log/slog"
	"strings"
	"testing"

	"connectrpc.com/connect/v2"

	v1 "wheelhouse/gen/wheelhouse/v1"
	api "wheelhouse/gen/wheelhouse/v1/wheelhousev1connect"
	"wheelhouse/internal/domain/org/orgtest"
	"wheelhouse/internal/domain/routing"
	"wheelhouse/internal/domain/sentinel"
	"wheelhouse/services/hub/hubtest"
)

func TestMain(m *testing.M) { hubtest.Main(m) }

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// brokenGoal is the hub, but for a goal on which it fails with a code.
type brokenGoal struct {
	api.RouterServiceClient
	id   string
	code connect.Code
}

func (b *brokenGoal) AdvanceGoals(ctx context.Context, req *v1.AdvanceGoalsRequest) (*v1.AdvanceGoalsResponse, error) {
	if b.id != "" && (req.GetGoal() == "" || req.GetGoal() == b.id) {
		return nil, connect.NewError(b.code, "planted")
	}
	return b.RouterServiceClient.AdvanceGoals(ctx, req)
}

func TestATaskAndAGoalThatKeepFailingAreParkedAndTheRestGoOn(t *testing.T) {
	const org = "acme"
	ctx, h := t.Context(), hubtest.Start(t)
	admin, chart := h.Operator, orgtest.Chart(org)
	chart.Pods[0].Repo = t.TempDir()
	must(admin.Orgs.Apply(ctx, &v1.ApplyRequest{Chart: chart}))
	submit := func() string {
		return must(admin.Tasks.SubmitTask(ctx, &v1.SubmitTaskRequest{Pod: "backend", Text: "Fix it", Check: "false"})).GetTask().GetId()
	}
	start := func() string {
		plan := []*v1.PlanItem{{Id: "all", Description: "Build it", Check: "false"}}
		return must(admin.Goals.StartGoal(ctx, &v1.StartGoalRequest{Pod: "backend", Text: "Build it", Check: "false", Plan: plan})).GetGoal().GetId()
	}
	task := func(id string) *v1.Task { return must(admin.Tasks.GetTask(ctx, &v1.GetTaskRequest{Id: id})).GetTask() }
	goal := func(id string) *v1.Goal { return must(admin.Goals.GetGoal(ctx, &v1.GetGoalRequest{Id: id})).GetGoal() }
	badTask, goodTask, badGoal := submit(), submit(), start()
	start()

	hub, poison := h.Service("router"), badTask
	broken := &brokenGoal{hub.Router, badGoal, connect.CodeUnavailable}
	hub.Router = broken
	r := newRouter(hub, slog.New(slog.DiscardHandler))
	r.decide = func(model *routing.Model, c *v1.RoutingCase) *v1.Route {
		if c.GetTask() == poison {
			panic("planted")
		}
		return sentinel.Decide(model, c)
	}
	due := func() int {
		return len(must(hub.Router.ListRoutingCases(ctx, &v1.ListRoutingCasesRequest{Org: org})).GetDueGoals())
	}

	if _, err := r.Handle(ctx, org); err == nil || task(goodTask).GetWorker() == "" {
		t.Fatalf("the first try gave %v, and left the good task as %v", err, task(goodTask))
	}
	if err := r.Isolate(ctx, org); err == nil || goal(badGoal).GetStatus() == v1.Goal_paused {
		t.Fatalf("an outage gave %v, and left the goal as %v", err, goal(badGoal))
	}
	broken.code = connect.CodeInternal
	must(0, r.Isolate(ctx, org))
	if task(badTask).GetStatus() != v1.Task_blocked || goal(badGoal).GetStatus() != v1.Goal_paused || due() != 0 {
		t.Fatalf("%d goals are due, with %v and %v", due(), task(badTask), goal(badGoal))
	}
	must(0, r.Report(ctx, org))
	must(0, r.Report(ctx, org))
	if risks := must(admin.Risks.ListRisks(ctx, &v1.ListRisksRequest{})).GetRisks(); len(risks) != 2 || !strings.Contains(risks[1].GetAction(), "goal resume "+badGoal) {
		t.Errorf("the risks are %v", risks)
	}

	poison, broken.id = "", ""
	must(admin.Tasks.RetryTask(ctx, &v1.RetryTaskRequest{Id: badTask}))
	must(admin.Goals.ResumeGoal(ctx, &v1.ResumeGoalRequest{Id: badGoal}))
	resumed := due()
	must(r.Handle(ctx, org))
	if task(badTask).GetWorker() == "" || resumed != 1 || due() != 0 {
		t.Errorf("after the mending, %d goals were due and %d are, with %v", resumed, due(), task(badTask))
	}
}
