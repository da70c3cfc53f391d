package hub_test

import (
	"testing"

	"connectrpc.com/connect/v2"
	"google.golang.org/protobuf/types/known/timestamppb"

	v1 "wheelhouse/gen/wheelhouse/v1"
	"wheelhouse/internal/domain/org/orgtest"
)

func TestAPersonsTaskIsCheckedLikeAnyOther(t *testing.T) {
	o := startTenant(t)
	defer o.rescue()
	id, ann := o.submit("ann"), o.as("ann")
	o.nothingDue()
	o.says(must(ann.Streams.GetInbox(o.ctx, &v1.GetInboxRequest{})).Tasks[0].Reason, "waiting for ann")
	work := &v1.HandOverTaskRequest{Id: id, Answer: "42"}
	o.refused(connect.CodePermissionDenied, "only the person")(o.as("coder").Tasks.HandOverTask(o.ctx, work))
	for _, c := range []struct {
		outcome v1.Result_Outcome
		want    v1.Task_Status
	}{{v1.Result_check_failed, v1.Task_queued}, {v1.Result_passed, v1.Task_done}} {
		o.nothingDue()
		must(ann.Tasks.HandOverTask(o.ctx, work))
		check := o.claim()
		o.same("the check's answer and token", []string{check.HandoverAnswer, check.Token}, []string{"42", ""})
		o.finish(check, c.outcome)
		o.same("the task", o.task(id).Status, c.want)
	}
	o.same("the answer", o.task(id).Answer, "42")
	o.charged(id, 0)
}

func TestTheReportAddsUpAndSurvivesARebuild(t *testing.T) {
	o := startTenant(t)
	defer o.rescue()
	escalated := o.submit("")
	o.finish(o.claim(), v1.Result_check_failed)
	o.same("what the next worker is told", o.handle().Trigger.Previous.GetOutput(), "the output")
	o.submit("")
	o.finish(o.claim(), v1.Result_passed, func(req *v1.FinishActivationRequest) { req.Result = &v1.Result{Outcome: v1.Result_passed} })
	blocked := o.submit("")
	o.finish(o.claim(), v1.Result_timed_out)
	o.finish(o.claim(), v1.Result_no_change)
	o.finish(o.claim(), v1.Result_gate_failed)
	o.nothingDue()
	o.review()
	o.submit("")
	running := o.claim()

	report := o.report()
	total := report.Total
	o.same("done, unverified, blocked, running, attempts, escalated and cost",
		[]int64{total.Done, total.Unverified, total.Blocked, total.Running, total.Attempts, total.Escalated, total.CostNanos},
		[]int64{1, 1, 1, 1, 7, 2, 6 * orgtest.Price})
	o.same("the result and the risk", []string{report.Results[0].Id, report.Risks[0].Subject}, []string{escalated, blocked})
	since := must(o.Reports.GetReport(o.ctx, &v1.GetReportRequest{Since: timestamppb.Now()})).Total
	o.same("the report from now on", []int64{since.Done, since.Blocked, since.CostNanos}, []int64{0, 1, 0})

	events := o.status().Sequence
	o.same("events rebuilt", must(o.Log.RebuildLog(o.ctx, &v1.RebuildLogRequest{})).Events, events)
	o.same("events verified", must(o.Log.VerifyLog(o.ctx, &v1.VerifyLogRequest{})).Events, events)
	o.same("the report after a rebuild", o.report(), report)
	o.same("the lease is held after a rebuild", o.renew(running, running.Activation.Sequence), true)

	page := must(o.Tasks.ListTasks(o.ctx, &v1.ListTasksRequest{PageSize: 3}))
	page = must(o.Tasks.ListTasks(o.ctx, &v1.ListTasksRequest{PageSize: 3, PageToken: page.NextPageToken}))
	o.same("the last page", []any{len(page.Tasks), page.Tasks[0].Id, page.NextPageToken}, []any{1, escalated, ""})

	must(o.Tasks.RetryTask(o.ctx, &v1.RetryTaskRequest{Id: blocked}))
	watch := must(o.Tasks.WatchTask(o.ctx, &v1.WatchTaskRequest{Id: blocked}))
	defer watch.Close()
	o.same("the first word of a watch", must(watch.Receive()).Task.Status, v1.Task_queued)
	o.handle()
	for must(watch.Receive()).Task.Status != v1.Task_done {
	}
}

func TestTheChartCanBeReadAsItWas(t *testing.T) {
	o := startTenant(t)
	defer o.rescue()
	export := func(req *v1.GetChartRequest) *v1.Chart { return must(o.Orgs.GetChart(o.ctx, req)).Chart }
	then, sequence, at := export(&v1.GetChartRequest{}), o.status().Sequence, timestamppb.Now()
	must(o.Charts.FireWorker(o.ctx, &v1.FireWorkerRequest{Name: "coder"}))
	o.set("concurrency", "2")
	o.same("by time", export(&v1.GetChartRequest{At: &v1.GetChartRequest_Time{Time: at}}), then)
	o.same("by sequence", export(&v1.GetChartRequest{At: &v1.GetChartRequest_Sequence{Sequence: sequence}}), then)
	o.refused(connect.CodeNotFound, "no event 999")(o.Orgs.GetChart(o.ctx, &v1.GetChartRequest{At: &v1.GetChartRequest_Sequence{Sequence: 999}}))

	must(o.Orgs.Apply(o.ctx, &v1.ApplyRequest{Chart: then, Prune: true}))
	o.same("the chart, rolled back", export(&v1.GetChartRequest{}), then)
	sequence = o.status().Sequence
	must(o.Orgs.Apply(o.ctx, &v1.ApplyRequest{Chart: then, Prune: true}))
	o.same("the latest event, after applying it again", o.status().Sequence, sequence)
}

func TestSettingsAreCheckedAndReachWorkers(t *testing.T) {
	o := startTenant(t)
	defer o.rescue()
	policy := func() string {
		o.dm("coder", "hello")
		return o.handle().Trigger.Policy
	}
	o.set("worker_policy", "Be brief.")
	o.same("the policy", policy(), "Be brief.")
	must(o.Orgs.SetSetting(o.ctx, &v1.SetSettingRequest{Name: "worker_policy"}))
	o.says(policy(), "Stay silent")
	o.refused(connect.CodeInvalidArgument, "concurrency")(o.Orgs.SetSetting(o.ctx, &v1.SetSettingRequest{Name: "concurrency", Value: new("0")}))
	o.refused(connect.CodeNotFound, "concurrency")(o.Orgs.SetSetting(o.ctx, &v1.SetSettingRequest{Name: "concurency", Value: new("1")}))

	o.set("github_webhook_secret", "hush")
	shown := orgtest.Named(must(o.Orgs.ListSettings(o.ctx, &v1.ListSettingsRequest{})).Settings, "github_webhook_secret")
	o.same("a secret setting", []any{shown.IsSet, shown.Value}, []any{true, ""})
}
