package hub_test

import (
	"testing"

	"connectrpc.com/connect/v2"

	v1 "wheelhouse/gen/wheelhouse/v1"
	"wheelhouse/internal/domain/org/orgtest"
)

func TestDiffComparesTwoMoments(t *testing.T) {
	o := startTenant(t)
	defer o.rescue()
	moment := func() *v1.Moment { return &v1.Moment{At: &v1.Moment_Sequence{Sequence: o.status().Sequence}} }
	first := moment()
	o.edit(func(c *v1.Chart) { c.Pods[0].Gate = "make test" })
	second := moment()
	o.submit("")
	must(o.Orgs.Pause(o.ctx, &v1.PauseRequest{Scope: &v1.Scope{Pod: "backend"}}))

	changed := func(name, before, after string) []*v1.Change {
		return []*v1.Change{{Action: v1.Change_update, Kind: "pod", Name: "backend", Fields: []*v1.Change_Field{{Name: name, Before: before, After: after}}}}
	}
	diff := must(o.History.Diff(o.ctx, &v1.DiffRequest{From: first, To: second}))
	o.same("the first changes", []any{diff.Changes, len(diff.Work)}, []any{changed("gate", "true", "make test"), 0})
	diff = must(o.History.Diff(o.ctx, &v1.DiffRequest{From: second}))
	o.same("the changes since", diff.Changes, changed("paused", "false", "true"))
	o.same("the work since", diff.Work, []*v1.Change_Field{{Name: "tasks queued", Before: "0", After: "1"}})
	o.refused(connect.CodeNotFound, "no event 9999 yet")(o.History.Diff(o.ctx, &v1.DiffRequest{From: &v1.Moment{At: &v1.Moment_Sequence{Sequence: 9999}}}))
}

func TestWhatIfEstimatesFromRoutedTasksAndChangesNothing(t *testing.T) {
	o := startTenant(t)
	defer o.rescue()
	whatIf := func(req *v1.WhatIfRequest) (*v1.WhatIfResponse, error) { return o.History.WhatIf(o.ctx, req) }
	o.refused(connect.CodeFailedPrecondition, "nothing to estimate")(whatIf(&v1.WhatIfRequest{Target: 0.5}))
	for _, worker := range []string{"", "", "", "coder"} {
		o.submit(worker)
		o.handle()
	}
	before := o.status().Sequence
	broke := must(whatIf(&v1.WhatIfRequest{Without: []string{"boss"}, Budget: &v1.Budget{LimitNanos: new(int64(0))}}))
	o.same("what happened", []any{broke.Tasks, broke.Done, broke.CostNanos, broke.Roster}, []any{int64(3), int64(3), 3 * orgtest.Price, []string{"coder"}})
	o.same("with no money", []int64{broke.EstimatedDone.High, broke.EstimatedCostNanos.High, broke.EstimatedWaiting.Low}, []int64{0, 0, 3})
	o.same("the log", o.status().Sequence, before)
	o.refused(connect.CodeNotFound, "coder")(whatIf(&v1.WhatIfRequest{Only: []string{"codr"}}))
	o.refused(connect.CodeInvalidArgument, "no worker")(whatIf(&v1.WhatIfRequest{Without: []string{"boss", "coder"}}))
}
