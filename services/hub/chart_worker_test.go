package hub_test

import (
	"testing"

	"connectrpc.com/connect/v2"

	v1 "wheelhouse/gen/wheelhouse/v1"
	"wheelhouse/internal/domain/chart"
)

func TestChartWorkerBuildsATeamButGainsNothing(t *testing.T) {
	o := startChartOrg(t)
	ctx, start := t.Context(), o.chart()
	c := o.as("manager", "create_role", "create_position", "update_position", "delete_position", "hire_worker", "fire_worker",
		"create_stream", "invite", "grant_tool", "revoke_tool", "publish").Charts
	hire := func(fields string) (any, error) {
		return c.HireWorker(ctx, chartText[v1.HireWorkerRequest](t, `worker {name: "scribe", position: "docs", `+fields+`}`))
	}
	denied := connect.CodePermissionDenied

	o.ok(c.CreateRole(ctx, chartText[v1.CreateRoleRequest](t, `role {name: "writer"}`)))
	o.fails(denied, "local streams")(c.CreateStream(ctx, chartText[v1.CreateStreamRequest](t, `stream {name: "drafts", github {repo: "a/b"}}`)))
	o.ok(c.CreateStream(ctx, chartText[v1.CreateStreamRequest](t, `stream {name: "drafts"}`)))
	o.fails(denied, "its own pod")(c.CreatePosition(ctx, chartText[v1.CreatePositionRequest](t, `position {name: "docs", role: "writer"}`)))
	o.ok(c.CreatePosition(ctx, chartText[v1.CreatePositionRequest](t,
		`position {name: "docs", role: "writer", pod: "backend", reports_to: "lead", subscribes {stream: "drafts"}}`)))
	o.fails(denied, "the grant dm")(hire(`grants: "dm", shell {run: "a", cost_nanos: 10}`))
	o.fails(denied, "its own cost")(hire(`shell {run: "a", cost_nanos: 0}`))
	o.fails(denied, "a person")(hire(`kind: human`))
	o.ok(hire(`shell {run: "a", cost_nanos: 10}`))
	o.ok(c.GrantTool(ctx, &v1.GrantToolRequest{Worker: "scribe", Tool: "publish"}))
	o.ok(c.RevokeTool(ctx, &v1.RevokeToolRequest{Worker: "scribe", Tool: "publish"}))
	o.fails(denied, "the grant dm")(c.GrantTool(ctx, &v1.GrantToolRequest{Worker: "manager", Tool: "dm"}))
	o.fails(denied, "change the pod")(c.UpdatePosition(ctx, chartText[v1.UpdatePositionRequest](t, `position {name: "lead"} update_mask {paths: "pod"}`)))
	o.fails(denied, "a person")(c.FireWorker(ctx, &v1.FireWorkerRequest{Name: "ann", DryRun: true}))
	o.grant("coder", "dm")
	o.fails(denied, "coder holds the grant dm")(c.DeletePosition(ctx, &v1.DeletePositionRequest{Name: "dev"}))
	o.ok(c.DeletePosition(ctx, &v1.DeletePositionRequest{Name: "docs"}))
	o.same(chart.Names(o.chart().Workers), chart.Names(start.Workers))
}

func TestChartWorkerUpdatesOnlyTheFieldsOfItsTools(t *testing.T) {
	o := startChartOrg(t)
	ctx, c := t.Context(), o.as("manager", "update_identity").Charts
	update := func(fields string) (any, error) {
		return c.UpdateWorker(ctx, chartText[v1.UpdateWorkerRequest](t, fields))
	}
	denied := connect.CodePermissionDenied

	o.ok(update(`worker {name: "coder", identity: "Terse."}`))
	o.fails(denied, "update_startup")(update(`worker {name: "coder", startup: "make"}`))
	o.grant("manager", "update_startup")
	o.ok(update(`worker {name: "coder", startup: "make"} update_mask {paths: "startup"}`))
	o.fails(denied, "may change only")(update(`worker {name: "coder", identity: "Free.", shell {run: "other"}}`))
	o.fails(denied, "may change only")(update(`worker {name: "coder", grants: "update_identity"}`))
	o.fails(denied, "may change only")(update(`worker {name: "manager"} update_mask {paths: "shell.cost_nanos"}`))
	o.fails(denied, "ann is a person")(update(`worker {name: "ann", identity: "Agrees."}`))

	whole := o.chart().Workers[1]
	o.same([]string{whole.Name, whole.Identity, whole.Startup}, []string{"coder", "Terse.", "make"})
	whole.Identity = "Sent back whole."
	o.ok(c.UpdateWorker(ctx, &v1.UpdateWorkerRequest{Worker: whole}))
	o.ok(o.Charts.RevokeTool(ctx, &v1.RevokeToolRequest{Worker: "manager", Tool: "update_identity"}))
	o.fails(denied, "update_identity")(update(`worker {name: "coder", identity: "Late."}`))
}

func TestChartWorkerSubscribesByItsTools(t *testing.T) {
	o := startChartOrg(t)
	ctx := t.Context()
	coder, manager := o.as("coder", "subscribe").Charts, o.as("manager", "invite", "subscribe", "unsubscribe", "update_position").Charts
	denied := connect.CodePermissionDenied

	o.ok(coder.Subscribe(ctx, &v1.SubscribeRequest{Stream: "news"}))
	o.fails(denied, "the grant invite")(coder.Subscribe(ctx, &v1.SubscribeRequest{Stream: "news", Position: "lead"}))
	o.ok(manager.Subscribe(ctx, &v1.SubscribeRequest{Stream: "news", Position: "chief"}))
	o.fails(denied, "ann is a person")(manager.Subscribe(ctx, &v1.SubscribeRequest{Stream: "news", Position: "chief", Filter: "false"}))
	o.ok(manager.Unsubscribe(ctx, &v1.UnsubscribeRequest{Stream: "general"}))
	o.fails(denied, "only its own")(manager.Unsubscribe(ctx, &v1.UnsubscribeRequest{Stream: "general", Position: "dev"}))

	// Setting the field is no way around the tools.
	o.fails(denied, "only its own")(manager.UpdatePosition(ctx, chartText[v1.UpdatePositionRequest](t, `position {name: "dev", subscribes {stream: "news"}}`)))
	o.ok(o.Charts.RevokeTool(ctx, &v1.RevokeToolRequest{Worker: "manager", Tool: "subscribe"}))
	o.fails(denied, "the grant subscribe")(manager.Subscribe(ctx, &v1.SubscribeRequest{Stream: "news"}))
	o.fails(denied, "the grant subscribe")(manager.UpdatePosition(ctx, chartText[v1.UpdatePositionRequest](t, `position {name: "lead", subscribes {stream: "news"}}`)))

	for stream, want := range map[string][]*v1.Member{
		"general": {{Position: "dev", Workers: []string{"coder"}}},
		"news":    {{Position: "chief", Workers: []string{"ann"}}, {Position: "dev", Workers: []string{"coder"}}},
	} {
		reply, err := o.Charts.ListMembers(ctx, &v1.ListMembersRequest{Stream: stream})
		o.ok(reply, err)
		o.same(reply.Members, want)
	}
}
