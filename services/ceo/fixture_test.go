package ceo

import (
	"context"
	"log/slog"
	"strings"
	"testing"
	"time"

	"google.golang.org/protobuf/types/known/durationpb"

	v1 "wheelhouse/gen/wheelhouse/v1"
	api "wheelhouse/gen/wheelhouse/v1/wheelhousev1connect"
	"wheelhouse/internal/domain/org/orgtest"
	"wheelhouse/internal/wire/bus"
	"wheelhouse/internal/wire/client"
	"wheelhouse/internal/wire/react"
	"wheelhouse/services/hub/hubtest"
)

func TestMain(m *testing.M) { hubtest.Main(m) }

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

const orgName = "acme"

// tenant is the only org of a real hub, with the operator's client. The test plays the router and the worker service.
type tenant struct {
	*testing.T
	*client.Client
	ctx context.Context
	hub *hubtest.Hub
	// cursor is the last event that await has returned.
	cursor int64
}

func sweepOften(c *hubtest.Config) { c.SweepEvery = 20 * time.Millisecond }

func startTenant(t *testing.T) *tenant {
	t.Parallel()
	ctx, cancel := context.WithTimeout(t.Context(), 2*time.Minute)
	t.Cleanup(cancel)
	hub := hubtest.Start(t, sweepOften)
	o := &tenant{T: t, Client: hub.Operator, ctx: ctx, hub: hub}
	chart := orgtest.Chart(orgName)
	chart.Streams = append(chart.Streams, &v1.Stream{Name: "notifications"})
	must(o.Orgs.Apply(ctx, &v1.ApplyRequest{Chart: chart}))
	for a := hub.Claim(t); a != nil; a = hub.Claim(t) {
		o.finish(a, "") // The activations of the new hires.
	}
	return o
}

// startCeo runs a ceo process until the test ends.
func (o *tenant) startCeo(cfg react.Config) {
	cfg.Logger = slog.New(slog.DiscardHandler)
	ctx, cancel := context.WithCancel(o.ctx)
	stopped := make(chan error)
	go func() { stopped <- Run(ctx, cfg) }()
	o.Cleanup(func() {
		cancel()
		if err := <-stopped; err != nil {
			o.Error(err)
		}
	})
}

func configOf(hub *hubtest.Hub) react.Config {
	return react.Config{Hub: hub.Service("ceo"), Bus: hub.Bus}
}

// silentBus is a connection to the NATS of another hub, where none of this org's events arrive.
func (o *tenant) silentBus() *bus.Conn { return hubtest.Start(o.T).Bus }

// noSweeps is a hub that never lists pending work, so that only events can make the service act.
type noSweeps struct{ api.CeoServiceClient }

func (noSweeps) ListReviewOrgs(context.Context, *v1.ListReviewOrgsRequest) (*v1.ListReviewOrgsResponse, error) {
	return new(v1.ListReviewOrgsResponse), nil
}

func (noSweeps) ListSummaryOrgs(context.Context, *v1.ListSummaryOrgsRequest) (*v1.ListSummaryOrgsResponse, error) {
	return new(v1.ListSummaryOrgsResponse), nil
}

func (o *tenant) set(name, value string) {
	must(o.Orgs.SetSetting(o.ctx, &v1.SetSettingRequest{Name: name, Value: &value}))
}

// await returns the next event on a topic.
func (o *tenant) await(topic string) *v1.Event {
	for {
		page := must(o.Log.ListEvents(o.ctx, &v1.ListEventsRequest{After: o.cursor, Topic: topic, Wait: durationpb.New(time.Minute)}))
		if len(page.Events) > 0 {
			o.cursor = page.Events[0].Sequence
			return page.Events[0]
		}
		o.cursor = page.Cursor
	}
}

func (o *tenant) events(topic string) []*v1.Event {
	return must(o.Log.ListEvents(o.ctx, &v1.ListEventsRequest{Topic: topic})).Events
}

// route decides every case.
func (o *tenant) route(decide func(*v1.RoutingCase) *v1.Route) {
	router := o.hub.Service("router").Router
	request := &v1.RouteTasksRequest{Org: orgName}
	for _, c := range must(router.ListRoutingCases(o.ctx, &v1.ListRoutingCasesRequest{Org: orgName})).Cases {
		request.Routes = append(request.Routes, decide(c))
	}
	must(router.RouteTasks(o.ctx, request))
}

// claim starts the task that is queued.
func (o *tenant) claim() *v1.Assignment {
	o.route(func(c *v1.RoutingCase) *v1.Route { return orgtest.Route(c, 0) })
	return o.hub.Claim(o.T)
}

// block has the router give up on the tasks that are queued.
func (o *tenant) block() {
	o.route(func(c *v1.RoutingCase) *v1.Route { return &v1.Route{Case: c, Reason: "Nobody can do it."} })
}

func (o *tenant) finish(a *v1.Assignment, answer string) {
	must(o.hub.Service("worker").Worker.FinishActivation(o.ctx, &v1.FinishActivationRequest{
		Org: a.OrgId, Activation: a.Activation.Id, Fence: a.Activation.Sequence, Result: &v1.Result{Outcome: v1.Result_passed}, Answer: answer,
	}))
}

func (o *tenant) says(text, want string) {
	o.Helper()
	if !strings.Contains(text, want) {
		o.Errorf("%q does not say %q", text, want)
	}
}
