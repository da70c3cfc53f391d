package bus

import (
	"context"
	"fmt"
	"os"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"
	"google.golang.org/protobuf/proto"

	v1 "wheelhouse/gen/wheelhouse/v1"
	"wheelhouse/internal/support/telemetry"
)

func (f *fixture) consume(conn *Conn, topics ...string) (woken <-chan string, stop func()) {
	orgs := make(chan string, 1000)
	return orgs, f.background(func(ctx context.Context) error {
		return conn.Consume(ctx, "router", topics, func(orgID string) { orgs <- orgID })
	})
}

func (f *fixture) expect(from <-chan string, want ...string) {
	f.Helper()
	for _, want := range want {
		if got := receive(f, from); got != want {
			f.Fatalf("got %q, want %q", got, want)
		}
	}
}

func TestFilters(t *testing.T) {
	t.Parallel()
	got, err := filters([]string{"task.done", "task.*", "goal.set", "goal.set", "message.published", "message.published.direct.ada"})
	want := []string{"wheelhouse.*.goal.set", "wheelhouse.*.message.published.>", "wheelhouse.*.task.>"}
	if diff := cmp.Diff(want, got); err != nil || diff != "" {
		t.Errorf("%v\n%s", err, diff)
	}
	for _, bad := range [][]string{nil, {""}, {"task"}, {"task."}, {"*.*"}, {"task.>"}, {"task.is done"}} {
		if got, err := filters(bad); err == nil {
			t.Errorf("filters(%q) = %q, want an error", bad, got)
		}
	}
}

func TestConsumeIsFilteredAndDurable(t *testing.T) {
	t.Parallel()
	f := newFixture(t).start()
	woken, stop := f.consume(f.conn, "task.*", "message.published")
	f.commit("quiet#1", "goal.set", 1)
	f.commit(acme, "task.submitted", 1)
	f.expect(woken, acme)
	f.commit(globex, "message.published.direct.ada", 1)
	f.expect(woken, globex)
	f.until("both are acknowledged", func() bool {
		consumer, err := f.conn.js.Consumer(t.Context(), StreamName, "router")
		return err == nil && consumer.CachedInfo().AckFloor.Consumer == 2
	})
	stop()
	f.stop()

	f.start().commit("late#1", "task.done", 1)
	woken, _ = f.consume(f.conn, "task.*", "message.published")
	f.expect(woken, "late#1")

	if err := f.conn.Consume(t.Context(), "no.dots", []string{"task.*"}, nil); err == nil || !strings.Contains(err.Error(), "no.dots") {
		t.Errorf("a bad name gave %v", err)
	}
}

func TestConsumeOutlivesItsConsumerAndStream(t *testing.T) {
	t.Parallel()
	f := newFixture(t).start()
	woken, _ := f.consume(f.conn, "task.submitted")
	f.commit(acme, "task.submitted", 1)
	f.expect(woken, acme)
	f.ok(f.conn.js.DeleteConsumer(t.Context(), StreamName, "router"))
	f.expect(woken, acme)
	f.ok(f.conn.js.DeleteStream(t.Context(), StreamName))
	f.commit(acme, "task.done", 1)
	f.expect(woken, acme)
}

func TestDialledServicesOutliveTheLossOfAllData(t *testing.T) {
	t.Parallel()
	f := newFixture(t).start()
	conn := f.dial()
	woken, _ := f.consume(conn, "task.submitted")
	f.commit(acme, "task.submitted", 1)
	f.expect(woken, acme)

	f.stop()
	f.until("the loss is noticed", func() bool { return !conn.Connected() })
	early := f.dial()
	f.ok(os.RemoveAll(f.dir))
	// An empty server, as an external one would be, filled by a relay that dialled it.
	server, err := StartServer(f.config())
	f.ok(err)
	t.Cleanup(server.Stop)
	f.background(NewRelay(early, f.log, f.logger()).Run)
	f.expect(woken, acme)
}

func TestEveryWatcherSeesEveryEventAndAnnouncement(t *testing.T) {
	t.Parallel()
	f := newFixture(t).start()
	var watchers []chan string
	for _, conn := range []*Conn{f.dial(), f.dial()} {
		seen := make(chan string, 10)
		watchers = append(watchers, seen)
		f.background(func(ctx context.Context) error {
			return conn.Watch(ctx, []string{"task.cancelled"}, func(orgID string, data []byte) { seen <- orgID + " " + string(data) })
		})
		f.background(func(ctx context.Context) error {
			return conn.OnAnnounce(ctx, func(orgID string, _ bool) { seen <- "announced " + orgID })
		})
		f.until("both listen", func() bool { return conn.nats.NumSubscriptions() == 2 })
		f.ok(conn.nats.Flush())
	}
	f.commit(acme, "task.submitted", 1)
	f.commit(acme, "task.cancelled", 1)
	for _, seen := range watchers {
		f.expect(seen, "acme#1 acme#1/2")
	}
	f.conn.Announce(globex, false)
	for _, seen := range watchers {
		f.expect(seen, "announced "+globex)
	}
}

func TestAMalformedMessageIsPassedOverAndLagIsMeasured(t *testing.T) {
	t.Parallel()
	f := newFixture(t)
	server, err := StartServer(f.config())
	f.ok(err)
	t.Cleanup(server.Stop)
	conn, err := server.Connect()
	f.ok(err)
	t.Cleanup(conn.Close)
	lag := func() Lag {
		lag, err := conn.Lag(t.Context(), []Head{{OrgID: acme, OrgName: "acme", Sequence: 5}}, "router", "absent")
		f.ok(err)
		return lag
	}
	if got := lag(); got.Relay != 5 {
		t.Errorf("with no stream the lag is %v", got)
	}

	_, err = openWriter(t.Context(), conn, "", jetstream.StreamConfig{})
	f.ok(err)
	for _, header := range []nats.Header{nil, {HeaderOrgID: {"not an id"}}, {HeaderOrgID: {acme}, HeaderSequence: {"1"}}} {
		_, err := conn.js.PublishMsg(t.Context(), &nats.Msg{Subject: subject("acme", "task.submitted"), Header: header})
		f.ok(err)
	}
	before := telemetry.Parked.Event.Load()
	woken, stop := f.consume(conn, "task.*")
	f.expect(woken, acme)
	f.until("all are acknowledged", func() bool { return lag().Consumers["router"] == 0 })
	stop()
	if parked := telemetry.Parked.Event.Load() - before; parked != 2 {
		t.Errorf("%d were counted", parked)
	}
	_, err = conn.js.PublishMsg(t.Context(), &nats.Msg{Subject: subject("acme", "task.ended"), Header: nats.Header{HeaderOrgID: {acme}, HeaderSequence: {"2"}}})
	f.ok(err)
	f.until("the lag shows", func() bool { return cmp.Equal(lag(), Lag{Relay: 3, Consumers: map[string]uint64{"router": 1}}) })
}

// This test is not parallel, because another reads the count of messages that were passed over.
func TestEventsAreDecodedAlsoByAConsumerThatHadOnlyHeaders(t *testing.T) {
	f := newFixture(t).start()
	topics := []string{"task.*"}
	_, stop := f.consume(f.conn, topics...)
	f.until("the consumer exists", func() bool {
		_, err := f.conn.js.Consumer(t.Context(), StreamName, "router")
		return err == nil
	})
	stop()

	conn := f.dial()
	describe := func(to chan<- string) func(*v1.Event) {
		return func(e *v1.Event) { to <- fmt.Sprintf("%s %d %q", e.OrgId, e.Sequence, e.GetTaskEnded().GetId()) }
	}
	consumed, watched := make(chan string, 10), make(chan string, 10)
	f.background(func(ctx context.Context) error { return conn.WatchEvents(ctx, topics, describe(watched)) })
	f.until("the watcher listens", func() bool { return conn.nats.NumSubscriptions() == 1 })
	f.ok(conn.nats.Flush())
	f.background(func(ctx context.Context) error { return conn.ConsumeEvents(ctx, "router", topics, describe(consumed)) })
	f.until("the consumer has been changed", func() bool {
		consumer, err := f.conn.js.Consumer(t.Context(), StreamName, "router")
		return err == nil && !consumer.CachedInfo().Config.HeadersOnly
	})

	ended := func(id string) []byte {
		data, err := proto.Marshal(&v1.Event{Payload: &v1.Event_TaskEnded{TaskEnded: &v1.TaskEnded{Id: id}}})
		f.ok(err)
		return data
	}
	before := telemetry.Parked.Event.Load()
	f.log.change(func() {
		for i, data := range [][]byte{ended("first"), {0xff}, ended(strings.Repeat("too large", 1<<18)), ended("last")} {
			f.log.orgs[acme] = append(f.log.orgs[acme], Record{Sequence: int64(i + 1), Topic: "task.ended", Data: data})
		}
	})
	f.relay.Notify(acme)
	for _, seen := range []chan string{consumed, watched} {
		f.expect(seen, `acme#1 1 "first"`, `acme#1 3 ""`, `acme#1 4 "last"`)
	}
	if passedOver := telemetry.Parked.Event.Load() - before; passedOver != 2 {
		t.Errorf("the damaged message was counted %d times by two readers", passedOver)
	}
}
