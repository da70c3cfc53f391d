package worker

import (
	"context"
	"sync"
	"testing"

	v1 "wheelhouse/gen/wheelhouse/v1"
	"wheelhouse/internal/execution/git/gittest"
)

func TestAPanicEndsOneActivationAndNotTheService(t *testing.T) {
	t.Parallel()
	o := startOrg(t, 0, &v1.Shell{Run: "true", CostNanos: new(int64(price))})
	service := o.service(gittest.TempDir(t), nil)
	service.Perform = func(_ context.Context, a *v1.Assignment) *v1.Result {
		if a.GetTrigger().GetTask().GetText() == "Poison" {
			panic("planted")
		}
		return &v1.Result{Outcome: v1.Result_passed, Proof: v1.Result_check}
	}
	var running sync.WaitGroup
	running.Go(func() { _ = service.Run(o.ctx) })
	t.Cleanup(running.Wait)

	crashed := o.await(o.submit("Poison"), func(task *v1.Task) bool { return task.GetInterruptions() > 0 })
	o.await(o.submit("Harmless"), func(task *v1.Task) bool { return task.GetStatus() == v1.Task_done })
	reply, err := o.hub.Operator.Tasks.ListActivations(o.ctx, &v1.ListActivationsRequest{Org: acme, Task: crashed.GetId()})
	must(t, err)
	if first := reply.GetActivations()[len(reply.GetActivations())-1]; first.GetResult().GetOutcome() != v1.Result_crashed || first.GetCostNanos() != price {
		t.Errorf("the activation is %v", first)
	}
}
