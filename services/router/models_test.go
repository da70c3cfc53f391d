package router

import (
	"bytes"
	"context"
	"fmt"
	"log/slog"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"
	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/types/known/durationpb"

	v1 "wheelhouse/gen/wheelhouse/v1"
	api "wheelhouse/gen/wheelhouse/v1/wheelhousev1connect"
	"wheelhouse/internal/domain/org/orgtest"
	"wheelhouse/internal/domain/routing"
	"wheelhouse/internal/domain/sentinel"
	"wheelhouse/internal/wire/bus"
	"wheelhouse/services/hub/hubtest"
)

const pod = "backend"

// tenant is an org on a real hub. The test plays the worker service.
type tenant struct {
	*testing.T
	ctx      context.Context
	hub      *hubtest.Hub
	name, id string
	// cursor is the last event that await has returned.
	cursor int64
}

func startTenant(t *testing.T) *tenant {
	t.Parallel()
	ctx, cancel := context.WithTimeout(t.Context(), 2*time.Minute)
	t.Cleanup(cancel)
	return (&tenant{T: t, ctx: ctx, hub: hubtest.Start(t)}).neighbour("acme")
}

// neighbour creates another org on the same hub, with the same names inside.
func (o *tenant) neighbour(name string) *tenant {
	other := &tenant{T: o.T, ctx: o.ctx, hub: o.hub, name: name}
	other.createPod()
	other.id = must(o.hub.Operator.Orgs.GetStatus(o.ctx, &v1.GetStatusRequest{Org: name})).GetOrg().GetId()
	return other
}

func (o *tenant) createPod() {
	chart := orgtest.Chart(o.name)
	chart.Pods[0].Budget = nil
	must(o.hub.Operator.Orgs.Apply(o.ctx, &v1.ApplyRequest{Chart: chart}))
	for a := o.hub.Claim(o.T); a != nil; a = o.hub.Claim(o.T) {
		o.pass(a) // The activations of the new hires.
	}
}

func (o *tenant) deletePod() {
	chart := orgtest.Chart(o.name)
	chart.Pods, chart.Streams = nil, nil
	chart.Positions, chart.Workers = chart.Positions[:1], chart.Workers[:1]
	must(o.hub.Operator.Orgs.Apply(o.ctx, &v1.ApplyRequest{Chart: chart, Prune: true}))
}

func (o *tenant) pass(a *v1.Assignment) {
	must(o.hub.Service("worker").Worker.FinishActivation(o.ctx, &v1.FinishActivationRequest{
		Org: a.OrgId, Activation: a.Activation.Id, Fence: a.Activation.Sequence,
		Result: &v1.Result{Outcome: v1.Result_passed, Proof: v1.Result_check},
	}))
}

func (o *tenant) submit() {
	must(o.hub.Operator.Tasks.SubmitTask(o.ctx, &v1.SubmitTaskRequest{Org: o.name, Pod: pod, Text: "Mend the parser", Check: "false"}))
}

// await returns the next event on a topic.
func (o *tenant) await(topic string) *v1.Event {
	for {
		page := must(o.hub.Operator.Log.ListEvents(o.ctx, &v1.ListEventsRequest{Org: o.name, After: o.cursor, Topic: topic, Wait: durationpb.New(time.Minute)}))
		if len(page.Events) > 0 {
			o.cursor = page.Events[0].Sequence
			return page.Events[0]
		}
		o.cursor = page.Cursor
	}
}

// solve submits a task, calls route, passes the task's attempt, and returns the event that teaches the pod.
func (o *tenant) solve(route func()) *v1.Event {
	o.submit()
	route()
	o.await("task.routed")
	o.pass(o.hub.Claim(o.T))
	return o.await("sentinel.observed")
}

func (o *tenant) seed(domain string) *v1.Event {
	stats := []*v1.Stat{{Worker: "coder", Domain: domain, Attempts: 9, Passes: 7}}
	must(o.hub.Operator.Sentinels.ImportSentinel(o.ctx, &v1.ImportSentinelRequest{Org: o.name, Pod: pod, Stats: stats}))
	return o.await("sentinel.seeded")
}

// audited is a router that counts the models it is sent, and fails the test if it decides with any but the hub's.
type audited struct {
	api.RouterServiceClient
	router
	t                  *tenant
	fetches, decisions atomic.Int64
	// hubModels has the hub's model for each *v1.RoutingCase that has been listed.
	hubModels sync.Map
	// afterListing, if set, is called between the hub's reply and the router's use of it.
	afterListing func()
}

func (o *tenant) newRouter(patience time.Duration) *audited {
	hub := o.hub.Service("router")
	a := &audited{RouterServiceClient: hub.Router, router: newRouter(hub, slog.New(slog.DiscardHandler)), t: o}
	hub.Router = a
	a.patience = patience
	a.decide = func(model *routing.Model, c *v1.RoutingCase) *v1.Route {
		a.decisions.Add(1)
		encoded, _ := a.hubModels.Load(c)
		want := new(routing.Model)
		if err := want.UnmarshalBinary(encoded.([]byte)); err != nil || !bytes.Equal(must(model.MarshalBinary()), must(want.MarshalBinary())) {
			o.Errorf("at revision %d the router's model has %v, and the hub's %v (%v)", c.SentinelRevision, model.Stats(), want.Stats(), err)
		}
		return sentinel.Decide(model, c)
	}
	return a
}

// ListRoutingCases always asks for the hub's model, and passes it on only if the router has asked too.
func (a *audited) ListRoutingCases(ctx context.Context, req *v1.ListRoutingCasesRequest) (*v1.ListRoutingCasesResponse, error) {
	reply, err := a.RouterServiceClient.ListRoutingCases(ctx, &v1.ListRoutingCasesRequest{Org: req.Org, FetchSentinels: []string{pod}})
	if err != nil {
		return nil, err
	}
	for _, c := range reply.Cases {
		a.hubModels.Store(c, reply.Sentinels[pod])
	}
	if len(req.FetchSentinels) == 0 {
		reply.Sentinels = nil
	}
	a.fetches.Add(int64(len(reply.Sentinels)))
	if a.afterListing != nil {
		a.afterListing()
	}
	return reply, nil
}

// handler returns a function that has the router handle an org once.
func (a *audited) handler(o *tenant) func() { return func() { must(a.Handle(o.ctx, o.id)) } }

func (a *audited) expectFetches(when string, want int64) {
	a.t.Helper()
	if got := a.fetches.Load(); got != want || a.decisions.Load() == 0 {
		a.t.Fatalf("%s: %d fetches for %d decisions, want %d fetches", when, got, a.decisions.Load(), want)
	}
}

// start runs the whole service until the test ends.
func (a *audited) start(conn *bus.Conn) {
	ctx, cancel := context.WithCancel(a.t.ctx)
	stopped := make(chan error)
	go func() { stopped <- a.run(ctx, conn) }()
	a.t.Cleanup(func() {
		cancel()
		if err := <-stopped; err != nil {
			a.t.Error(err)
		}
	})
}

func TestAPageHasOnlyTheModelsThatAreAskedFor(t *testing.T) {
	o := startTenant(t)
	seeded := o.seed("bugs")
	o.submit()
	hub := o.hub.Service("router").Router
	bare := must(hub.ListRoutingCases(o.ctx, &v1.ListRoutingCasesRequest{Org: o.id}))
	if len(bare.Sentinels) != 0 || bare.Cases[0].SentinelRevision != seeded.Sequence || bare.SentinelDigests[pod] == 0 {
		t.Errorf("the page is %v", bare)
	}
	full := must(hub.ListRoutingCases(o.ctx, &v1.ListRoutingCasesRequest{Org: o.id, FetchSentinels: []string{pod, "unknown"}}))
	if len(full.Sentinels) != 1 || len(full.Sentinels[pod]) == 0 {
		t.Errorf("the page has the models %q", full.Sentinels)
	}
}

func TestRoutersFetchOnceAndThenFollowEvents(t *testing.T) {
	o := startTenant(t)
	o.seed("before the routers")
	routers := []*audited{o.newRouter(time.Minute), o.newRouter(time.Minute)}
	for _, r := range routers {
		r.start(o.hub.Bus)
	}
	work := func(when string) {
		for i := range 12 {
			o.solve(func() {})
			if i%5 == 0 {
				o.seed(fmt.Sprint(when, i))
			}
		}
	}
	fetches := func() int64 { return max(routers[0].fetches.Load(), routers[1].fetches.Load()) }
	work("at first")
	if fetches() != 1 {
		t.Fatalf("a router has fetched %d times", fetches())
	}

	o.deletePod()
	o.createPod()
	work("in the new pod")

	// The relay fills a new stream from the log, so every router is sent every event again.
	conn := must(nats.Connect(o.hub.NATSURL, nats.Token(o.hub.ServiceToken("nats"))))
	defer conn.Close()
	again := must(conn.SubscribeSync("wheelhouse.acme.pod.deleted"))
	must(0, must(jetstream.New(conn)).DeleteStream(o.ctx, bus.StreamName))
	must(again.NextMsgWithContext(o.ctx))
	work("after the loss of the stream")
	if fetches() != 1 {
		t.Errorf("a router has fetched %d times", fetches())
	}
}

func TestAModelIsFetchedOnlyAfterAGap(t *testing.T) {
	o := startTenant(t)
	r := o.newRouter(time.Millisecond)
	route, follow := r.handler(o), r.models.follow

	first := o.solve(route)
	follow(first)
	second := o.solve(route)
	r.expectFetches("for a new pod", 0)

	follow(second)
	follow(first)
	follow(second)
	o.solve(route) // Its event is lost.
	r.expectFetches("after duplicates", 0)

	o.solve(route) // Its event is lost too, and the next one arrives.
	r.expectFetches("after the last event was lost", 1)
	follow(o.seed("bugs"))
	early := o.solve(route)
	r.expectFetches("after an earlier event was lost", 2)

	follow(o.seed("features"))
	follow(early)
	latest := o.solve(route)
	r.expectFetches("after events out of order", 3)

	// A log that was restored from a backup can have another event with the same sequence.
	undone := proto.CloneOf(latest)
	undone.Time.Seconds--
	undone.GetSentinelObserved().Solved = false
	follow(undone)
	follow(o.solve(route))
	r.expectFetches("after an event that the log does not have", 4)

	o.deletePod() // Its event is lost.
	o.createPod()
	follow(o.seed("bugs"))
	follow(o.solve(route))
	o.solve(route)
	r.expectFetches("after the pod was made again unseen", 5)
}

func TestAModelNeitherLagsNorOutrunsItsPage(t *testing.T) {
	o := startTenant(t)
	r := o.newRouter(time.Minute)
	late := o.solve(r.handler(o))

	o.submit()
	r.afterListing = func() {
		r.models.follow(late)
		r.models.follow(o.seed("bugs"))
	}
	r.handler(o)()
	r.afterListing = nil
	o.pass(o.hub.Claim(t))
	awaited := o.await("sentinel.observed")

	o.submit()
	var delivery sync.WaitGroup
	r.afterListing = func() { delivery.Go(func() { r.models.follow(awaited) }) }
	r.handler(o)()
	delivery.Wait()
	r.expectFetches("with events that arrive after the page", 0)
}

func TestOrgsAreKeptApartAndTheLeastRecentIsDropped(t *testing.T) {
	first := startTenant(t)
	orgs := []*tenant{first, first.neighbour("globex"), first.neighbour("initech")}
	r := first.newRouter(time.Millisecond)
	const roomForTwo = 24 << 10
	r.models = newModelCache(roomForTwo)
	for _, o := range orgs {
		o.seed(o.name)
		r.models.follow(o.solve(r.handler(o)))
	}
	r.expectFetches("at first", 3)
	for _, o := range orgs[1:] {
		r.models.follow(o.solve(r.handler(o)))
	}
	r.expectFetches("for the orgs that are held", 3)
	r.models.follow(first.solve(r.handler(first)))
	r.expectFetches("for the org that was dropped", 4)
	if held := r.models.idle.Len(); held != 2 || r.models.bytes > roomForTwo || len(r.models.busy) != 0 {
		t.Errorf("%d orgs are held in %d bytes, and %d are busy", held, r.models.bytes, len(r.models.busy))
	}
}
