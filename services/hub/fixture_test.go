package hub_test

import (
	"context"
	"runtime/debug"
	"strings"
	"testing"
	"time"

	"connectrpc.com/connect/v2"
	"github.com/google/go-cmp/cmp"
	"google.golang.org/protobuf/testing/protocmp"

	v1 "wheelhouse/gen/wheelhouse/v1"
	"wheelhouse/internal/domain/org/orgtest"
	"wheelhouse/internal/domain/risks"
	"wheelhouse/internal/wire/client"
	"wheelhouse/services/hub"
	"wheelhouse/services/hub/hubtest"
)

// tenant is the org of orgtest.Chart on a hub, with its admin's client. The test plays router and worker service.
type tenant struct {
	*testing.T
	*client.Client
	ctx             context.Context
	hub             *hubtest.Hub
	name, id, token string
}

func startTenant(t *testing.T, options ...func(*hub.Config)) tenant {
	t.Parallel()
	ctx, cancel := context.WithTimeout(t.Context(), time.Minute)
	t.Cleanup(cancel)
	return tenant{T: t, ctx: ctx, hub: hubtest.Start(t, options...)}.neighbour("acme")
}

// neighbour creates another org on the same hub, with the same names inside.
func (o tenant) neighbour(name string) tenant {
	must(o.hub.Operator.Orgs.Apply(o.ctx, &v1.ApplyRequest{Chart: orgtest.Chart(name)}))
	o.name, o.token = name, must(o.hub.Operator.Access.CreateToken(o.ctx, &v1.CreateTokenRequest{Org: name})).Value
	o = o.with(o.token)
	o.id = o.status().Org.Id
	return o
}

// secondHub returns the org as served by a new hub on the same database and, if shared, the same bus.
func (o tenant) secondHub(shared bool) tenant {
	first := o.hub
	o.hub = hubtest.Start(o.T, func(c *hub.Config) {
		if c.DatabaseURL = first.DatabaseURL; shared {
			c.NATS.URL = first.NATSURL
		}
	})
	return o.with(o.token)
}

func (o tenant) with(token string) tenant {
	o.Client, o.token = o.hub.Client(token), token
	return o
}

func (o tenant) as(worker string) tenant {
	return o.with(must(o.Access.CreateToken(o.ctx, &v1.CreateTokenRequest{Worker: worker})).Value)
}

func (o tenant) keyed(key string) tenant {
	o.ctx = client.WithKey(o.ctx, key)
	return o
}

// rescue, deferred, turns a panic of must into a failure of this test alone.
func (o tenant) rescue() {
	if cause := recover(); cause != nil {
		o.Errorf("%v\n%s", cause, debug.Stack())
	}
}

// must is for calls that are expected to work.
func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func (o tenant) same(what string, got, want any) {
	o.Helper()
	if diff := cmp.Diff(want, got, protocmp.Transform()); diff != "" {
		o.Fatalf("%s (-want +got)\n%.2000s", what, diff)
	}
}

func (o tenant) says(text, want string) {
	o.Helper()
	if !strings.Contains(text, want) {
		o.Errorf("%q does not say %q", text, want)
	}
}

func (o tenant) refused(code connect.Code, text string) func(any, error) {
	return func(_ any, err error) {
		o.Helper()
		if err == nil || connect.CodeOf(err) != code || !strings.Contains(err.Error(), text) {
			o.Errorf("got %v, want %s with %q", err, code, text)
		}
	}
}

func (o tenant) edit(change func(*v1.Chart)) {
	c := must(o.Orgs.GetChart(o.ctx, &v1.GetChartRequest{})).Chart
	change(c)
	must(o.Orgs.Apply(o.ctx, &v1.ApplyRequest{Chart: c, Prune: true}))
}

func (o tenant) set(name, value string) {
	must(o.Orgs.SetSetting(o.ctx, &v1.SetSettingRequest{Name: name, Value: &value}))
}

func (o tenant) status() *v1.GetStatusResponse {
	return must(o.Orgs.GetStatus(o.ctx, &v1.GetStatusRequest{}))
}

func (o tenant) report() *v1.GetReportResponse {
	return must(o.Reports.GetReport(o.ctx, &v1.GetReportRequest{}))
}

func (o tenant) publish(bodies ...string) (last *v1.PublishResponse) {
	for _, body := range bodies {
		last = must(o.Streams.Publish(o.ctx, &v1.PublishRequest{Stream: "general", Message: &v1.Draft{Body: body}}))
	}
	return last
}

func (o tenant) dm(worker, body string) {
	must(o.Streams.SendDirect(o.ctx, &v1.SendDirectRequest{Worker: worker, Message: &v1.Draft{Body: body}}))
}

func onStream(name string) *v1.ListMessagesRequest {
	return &v1.ListMessagesRequest{Source: &v1.ListMessagesRequest_Stream{Stream: name}}
}

func (o tenant) read(stream string) []*v1.Message {
	return must(o.Streams.ListMessages(o.ctx, onStream(stream))).Messages
}

func bodiesOf(messages []*v1.Message) (bodies []string) {
	for _, m := range messages {
		bodies = append(bodies, m.Body)
	}
	return bodies
}

// submit gives a task to a worker or, with no name, to the pod.
func (o tenant) submit(worker string) string {
	return must(o.Tasks.SubmitTask(o.ctx, &v1.SubmitTaskRequest{Worker: worker, Text: "Fix " + o.name, Check: "false"})).Task.Id
}

func (o tenant) task(id string) *v1.Task {
	return must(o.Tasks.GetTask(o.ctx, &v1.GetTaskRequest{Id: id})).Task
}

// route gives each task of every org to its first candidate, or blocks it.
func (o tenant) route() {
	router := o.hub.Service("router").Router
	for _, id := range must(router.ListRoutingOrgs(o.Context(), &v1.ListRoutingOrgsRequest{})).OrgIds {
		req := &v1.RouteTasksRequest{Org: id}
		for _, c := range must(router.ListRoutingCases(o.Context(), &v1.ListRoutingCasesRequest{Org: id})).Cases {
			req.Routes = append(req.Routes, orgtest.Route(c, 0))
		}
		must(router.RouteTasks(o.Context(), req))
	}
}

// tryClaim routes, and then starts whatever is due in any org.
func (o tenant) tryClaim() *v1.Assignment {
	o.route()
	if given := must(o.hub.Service("worker").Worker.ClaimActivations(o.ctx, &v1.ClaimActivationsRequest{Host: "host"})).Assignments; len(given) > 0 {
		return given[0]
	}
	return nil
}

func (o tenant) claim() *v1.Assignment {
	o.Helper()
	a := o.tryClaim()
	if a == nil {
		o.Fatalf("nothing is due: %v", o.status())
	}
	return a
}

func (o tenant) nothingDue() {
	o.Helper()
	if a := o.tryClaim(); a != nil {
		o.Fatalf("nothing should be due, but this started: %v", a.Activation)
	}
}

// finish reports an outcome, with proof if it is a pass, and returns whether it was accepted.
func (o tenant) finish(a *v1.Assignment, outcome v1.Result_Outcome, edits ...func(*v1.FinishActivationRequest)) bool {
	req := &v1.FinishActivationRequest{
		Org: a.OrgId, Activation: a.Activation.Id, Fence: a.Activation.Sequence, Result: &v1.Result{Outcome: outcome}, Output: "the output",
	}
	if outcome == v1.Result_passed {
		req.Result.Proof, req.Result.Branch = v1.Result_check, "wheelhouse/"+a.Activation.Id
	}
	for _, edit := range edits {
		edit(req)
	}
	return must(o.hub.Service("worker").Worker.FinishActivation(o.ctx, req)).Accepted
}

// handle runs the next activation to its end, and returns it.
func (o tenant) handle() *v1.Assignment {
	o.Helper()
	a := o.claim()
	o.same("accepted", o.finish(a, v1.Result_passed), true)
	return a
}

func (o tenant) transcribe(a *v1.Assignment, body string) {
	must(o.hub.Service("worker").Worker.AppendTranscript(o.ctx, &v1.AppendTranscriptRequest{
		Org: a.OrgId, Activation: a.Activation.Id, Entries: []*v1.TranscriptEntry{{Kind: v1.TranscriptEntry_text, Body: body}},
	}))
}

// review plays the ceo service.
func (o tenant) review() {
	ceo := o.hub.Service("ceo").Ceo
	for _, id := range must(ceo.ListReviewOrgs(o.ctx, &v1.ListReviewOrgsRequest{})).OrgIds {
		req := risks.Review(must(ceo.GetEvidence(o.ctx, &v1.GetEvidenceRequest{Org: id})).Evidence)
		req.Org = id
		must(ceo.RecordReview(o.ctx, req))
	}
}
