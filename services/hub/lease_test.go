package hub_test

import (
	"sync"
	"testing"
	"time"

	"connectrpc.com/connect/v2"
	"google.golang.org/protobuf/types/known/durationpb"

	v1 "wheelhouse/gen/wheelhouse/v1"
	"wheelhouse/internal/domain/org/orgtest"
	"wheelhouse/services/hub"
)

func (o tenant) renew(a *v1.Assignment, fence int64) bool {
	return must(o.hub.Service("worker").Worker.RenewLease(o.ctx, &v1.RenewLeaseRequest{Org: a.OrgId, Activation: a.Activation.Id, Fence: fence})).Held
}

// skipBackoff changes the chart, which has interrupted tasks tried again at once.
func (o tenant) skipBackoff() {
	o.edit(func(c *v1.Chart) { c.Workers[0].Identity += "." })
}

func spending(nanos int64) func(*v1.FinishActivationRequest) {
	return func(req *v1.FinishActivationRequest) {
		req.Settlements = []*v1.Settlement{{Reservation: 1, SpentNanos: nanos}}
	}
}

func (o tenant) charged(id string, want int64) {
	o.Helper()
	pod := o.status().Pods[0]
	o.same("the cost in the task, the report and the budget, and what is held",
		[]int64{o.task(id).CostNanos, o.report().Total.CostNanos, pod.SpentNanos, pod.ReservedNanos}, []int64{want, want, want, 0})
}

func TestAHostThatKeepsDyingHasOneLiveAttempt(t *testing.T) {
	o := startTenant(t)
	defer o.rescue()
	id, worker := o.submit(""), o.hub.Service("worker").Worker
	var stale []*v1.Assignment
	for range 5 {
		a := o.claim()
		o.nothingDue()
		must(worker.AbandonActivations(o.ctx, &v1.AbandonActivationsRequest{Host: "another"}))
		o.same("the lease is held", o.renew(a, a.Activation.Sequence), true)
		must(worker.AbandonActivations(o.ctx, &v1.AbandonActivationsRequest{Host: "host"}))
		o.same("the lease is held", o.renew(a, a.Activation.Sequence), false)
		stale = append(stale, a)
		o.skipBackoff()
	}
	live := o.claim()
	for _, a := range stale {
		o.same("a stale result is accepted", o.finish(a, v1.Result_passed, spending(0)), false)
	}
	oldFence := stale[0].Activation.Sequence
	o.same("an old fence renews", o.renew(live, oldFence), false)
	o.same("an old fence finishes", o.finish(live, v1.Result_passed, func(req *v1.FinishActivationRequest) { req.Fence = oldFence }), false)
	o.same("the task", o.task(id).Status, v1.Task_running)
	o.finish(live, v1.Result_passed)
	task := o.task(id)
	o.same("the task", []any{task.Status, len(task.Attempts), task.Branch}, []any{v1.Task_done, 1, "wheelhouse/" + live.Activation.Id})
	o.charged(id, orgtest.Price)
}

func TestARepeatedClaimOrCompletionCountsOnce(t *testing.T) {
	o := startTenant(t)
	defer o.rescue()
	id := o.submit("")
	o.submit("")
	a := o.keyed("claim").claim()
	o.hub.Stop()
	o = o.secondHub(false)
	o.same("a repeated claim", o.keyed("claim").claim().Activation, a.Activation)
	o.same("the lease is held after a restart", o.renew(a, a.Activation.Sequence), true)
	for range 2 {
		o.same("accepted under one key", o.keyed("finish").finish(a, v1.Result_passed), true)
	}
	o.same("accepted under another key", o.finish(a, v1.Result_check_failed, spending(1)), false)
	o.same("the task", o.task(id).Status, v1.Task_done)
	o.charged(id, orgtest.Price)
}

func TestAClaimRepeatedBeforeItsReplyGetsTheSameActivations(t *testing.T) {
	o := startTenant(t)
	defer o.rescue()
	for range 4 {
		o.submit("")
	}
	o.route()
	var claims sync.WaitGroup
	ids := make([]string, 8)
	for i := range ids {
		claims.Go(func() {
			defer o.rescue()
			reply := must(o.hub.Service("worker").Worker.ClaimActivations(o.keyed("claim").ctx, &v1.ClaimActivationsRequest{Host: "host", Limit: 2}))
			for _, a := range reply.Assignments {
				ids[i] += a.Activation.Id
			}
		})
	}
	claims.Wait()
	for _, id := range ids {
		if id == "" || id != ids[0] {
			t.Fatalf("one key was given %q", ids)
		}
	}
}

func TestALeaseExpiresAndALateSettlementCorrectsItsCharge(t *testing.T) {
	o := startTenant(t, func(c *hub.Config) { c.Lease = 200 * time.Millisecond })
	defer o.rescue()
	id := o.submit("")
	a := o.claim()
	wait := &v1.ListEventsRequest{Topic: "activation.ended", Wait: durationpb.New(time.Minute)}
	ended := must(o.Log.ListEvents(o.ctx, wait)).Events[0].GetActivationEnded()
	o.same("the outcome", ended.Result.Outcome, v1.Result_expired)
	o.charged(id, orgtest.Price)
	for _, spent := range []int64{7, 9} {
		o.same("a late result is accepted", o.finish(a, v1.Result_passed, spending(spent)), false)
		o.charged(id, 7)
	}
	o.skipBackoff()
	o.same("the next activation's task", o.claim().Activation.Task, id)
}

func TestCancellingRefusesTheResultAndCountsTheSpend(t *testing.T) {
	o := startTenant(t)
	defer o.rescue()
	id := o.submit("")
	a := o.claim()
	must(o.Tasks.CancelTask(o.ctx, &v1.CancelTaskRequest{Id: id}))
	o.same("the lease is held", o.renew(a, a.Activation.Sequence), false)
	o.same("the result is accepted", o.finish(a, v1.Result_passed, spending(5)), false)
	o.same("the task", o.task(id).Status, v1.Task_cancelled)
	o.charged(id, 5)
	o.refused(connect.CodeFailedPrecondition, "already ended as cancelled")(o.Tasks.RetryTask(o.ctx, &v1.RetryTaskRequest{Id: id}))
	o.nothingDue()
}

func TestClaimsOnTwoHubsKeepToTheBudget(t *testing.T) {
	o := startTenant(t)
	defer o.rescue()
	hubs := []tenant{o, o.secondHub(true)}
	o.set("concurrency", "20")
	var last string
	for range 20 {
		last = o.submit("")
	}
	o.route()
	var hosts sync.WaitGroup
	for i := range 20 {
		hosts.Go(func() {
			defer o.rescue()
			if a := hubs[i%2].tryClaim(); a != nil {
				hubs[(i+1)%2].finish(a, v1.Result_passed)
			}
		})
	}
	hosts.Wait()
	total := o.report().Total
	o.same("done, queued and spent", []int64{total.Done, total.Queued, total.CostNanos}, []int64{10, 10, 10 * orgtest.Price})
	o.says(o.task(last).Reason, "budget")
}

func TestAFloodFromOneOrgDoesNotHoldUpAnother(t *testing.T) {
	flood := startTenant(t)
	defer flood.rescue()
	quiet := flood.neighbour("quiet")
	flood.set("concurrency", "3")
	for range 30 {
		flood.submit("")
	}
	flood.claim()
	lastSlot := &v1.ClaimActivationsRequest{Host: "host", Slots: 4, FreeSlots: 1}
	if a := must(flood.hub.Service("worker").Worker.ClaimActivations(flood.ctx, lastSlot)).Assignments; len(a) > 0 {
		t.Error("a busy org took the host's last slot")
	}
	quiet.submit("")
	var order []string
	for a := flood.tryClaim(); a != nil; a = flood.tryClaim() {
		order = append(order, a.Trigger.Org)
	}
	flood.same("who started", order, []string{"quiet", "acme", "acme"})
}
