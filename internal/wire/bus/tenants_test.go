package bus

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"
)

func (f *fixture) hasFiles(orgID string) bool {
	_, err := os.Stat(filepath.Join(f.server.storeDir(), accountName(orgID)))
	return err == nil
}

func twoOrgs(t *testing.T) *fixture {
	t.Parallel()
	f := newFixture(t)
	f.log.add(acme, "task.submitted", 3)
	f.log.add(globex, "task.submitted", 3)
	return f.start()
}

func TestTenantSeesItsOwnNewEventsLiveAndNothingElse(t *testing.T) {
	f := twoOrgs(t)
	c := f.tenant(acme, nats.Token(""), nats.UserInfo("anyone", "admin-"+acme))
	own, everything := f.subscribe(c, "wheelhouse.acme.>"), f.subscribe(c, ">")
	if f.hasFiles(globex) || !f.hasFiles(acme) {
		t.Error("only an org that has connected should have files")
	}
	other := f.subscribe(f.tenant(globex), "wheelhouse.globex.>")
	f.commit(globex, "task.done", 1)
	f.conn.Announce(globex, false)
	receive(f, other)
	f.commit(acme, "message.published.direct.ada", 1)
	for _, messages := range []<-chan *nats.Msg{own, everything} {
		m := receive(f, messages)
		got := fmt.Sprintln(m.Subject, m.Header.Get(HeaderOrgID), m.Header.Get(HeaderSequence), string(m.Data))
		if want := "wheelhouse.acme.message.published.direct.ada acme#1 4 acme#1/4\n"; got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
	f.expectCopy(c.js, acme)
}

func TestTenantsStreamIsFilledAtItsFirstConnection(t *testing.T) {
	f := twoOrgs(t)
	if got := f.stream(f.tenant(acme).js).CachedInfo().State.Msgs; got != 3 {
		t.Errorf("the stream holds %d events, want 3", got)
	}
}

func TestTenantsConsumerSurvivesARestartAndResumesAfterARebuild(t *testing.T) {
	f := twoOrgs(t)
	config := jetstream.ConsumerConfig{Durable: "mine", FilterSubject: "wheelhouse.acme.task.>"}
	consumer, err := f.tenant(acme).js.CreateConsumer(t.Context(), StreamName, config)
	f.ok(err)
	f.expectNext(consumer, 1)
	f.expectNext(consumer, 2)

	f.stop()
	f.log.add(acme, "task.done", 2)
	consumer, err = f.start().tenant(acme).js.Consumer(t.Context(), StreamName, "mine")
	f.ok(err)
	f.expectNext(consumer, 3)
	f.expectNext(consumer, 4)

	f.stop()
	f.ok(os.RemoveAll(f.dir))
	config.DeliverPolicy, config.OptStartSeq = jetstream.DeliverByStartSequencePolicy, 5
	consumer, err = f.start().tenant(acme).js.CreateConsumer(t.Context(), StreamName, config)
	f.ok(err)
	f.expectNext(consumer, 5)
}

// Most clients find the stream by subject, as this older API does.
func TestTenantNeedNotNameTheStream(t *testing.T) {
	f := twoOrgs(t)
	js, err := f.tenant(acme).JetStream(nats.MaxWait(patience))
	f.ok(err)
	for _, kind := range []nats.SubOpt{nats.Durable("mine"), nats.OrderedConsumer()} {
		subscription, err := js.SubscribeSync("wheelhouse.acme.task.>", kind)
		f.ok(err)
		m, err := subscription.NextMsg(patience)
		f.ok(err)
		if string(m.Data) != "acme#1/1" {
			t.Errorf("got %q first", m.Data)
		}
	}
	if _, err := js.SubscribeSync("wheelhouse.globex.>"); !errors.Is(err, nats.ErrNoMatchingStream) {
		t.Errorf("another org's subject gave %v", err)
	}
}

func TestTenantMayNotPublishOrChangeItsStream(t *testing.T) {
	f := twoOrgs(t)
	c := f.tenant(acme)
	for _, subject := range []string{
		"wheelhouse.acme.task.done", "wheelhouse.globex.task.done", tenantWritePrefix + "wheelhouse.acme.task.done", announceSubject,
		"$JS.API.STREAM.CREATE.MINE", "$JS.API.STREAM.UPDATE.EVENTS", "$JS.API.STREAM.PURGE.EVENTS",
		"$JS.API.STREAM.DELETE.EVENTS", "$JS.API.STREAM.MSG.DELETE.EVENTS", "$JS.API.STREAM.RESTORE.EVENTS",
		"$JS.API.STREAM.SNAPSHOT.EVENTS", "$JS.API.ACCOUNT.PURGE.services", "$SYS.REQ.SERVER.PING.CONNZ",
	} {
		f.ok(c.PublishRequest(subject, c.NewInbox(), []byte("{}")))
		if err := receive(f, c.errors); !errors.Is(err, nats.ErrPermissionViolation) || !strings.Contains(err.Error(), subject) {
			t.Errorf("publishing to %s gave %v", subject, err)
		}
	}
	f.expectCopy(c.js, acme)
}

func TestTenantCannotMakeTheServerWriteForIt(t *testing.T) {
	f := twoOrgs(t)
	c, witness := f.tenant(acme), f.subscribe(f.tenant(globex), "wheelhouse.>")
	f.expectCopy(c.js, acme)
	_, err := c.js.CreateConsumer(t.Context(), StreamName, jetstream.ConsumerConfig{Durable: "pull", AckPolicy: jetstream.AckNonePolicy})
	f.ok(err)
	for i, target := range []string{tenantWritePrefix + "wheelhouse.acme.task.done", "wheelhouse.acme.task.done", "wheelhouse.globex.task.done"} {
		f.subscribe(c, target) // The server delivers only where someone listens.
		f.ok(c.PublishRequest("$JS.API.INFO", target, nil))
		f.ok(c.PublishRequest("$JS.API.STREAM.NAMES", target, nil))
		f.ok(c.PublishRequest("$JS.API.CONSUMER.MSG.NEXT.EVENTS.pull", target, nil))
		f.ok(c.PublishMsg(&nats.Msg{Subject: "$JS.API.INFO", Header: nats.Header{"Nats-Trace-Dest": {target}}}))
		_, err := c.js.CreatePushConsumer(t.Context(), StreamName, jetstream.ConsumerConfig{Durable: fmt.Sprint("push", i), DeliverSubject: target})
		if strings.HasPrefix(target, tenantWritePrefix) && err == nil {
			t.Error("a consumer may deliver into the stream")
		}
	}
	f.expectCopy(c.js, acme)
	f.commit(acme, "task.done", 1)
	f.commit(globex, "task.done", 1)
	f.expectCopy(c.js, acme)
	f.expectCopy(f.conn.js, acme, globex)
	if m := receive(f, witness); string(m.Data) != "globex#1/4" {
		t.Errorf("another org received %q", m.Data)
	}
}

func TestTenantCannotReachOthersConsumers(t *testing.T) {
	f := twoOrgs(t)
	f.awaitStored(6)
	others := []jetstream.JetStream{f.conn.js, f.tenant(globex).js}
	for _, js := range others {
		_, err := js.CreateConsumer(t.Context(), StreamName, jetstream.ConsumerConfig{Durable: "router"})
		f.ok(err)
	}
	if err := f.tenant(acme).js.DeleteConsumer(t.Context(), StreamName, "router"); !errors.Is(err, jetstream.ErrConsumerNotFound) {
		t.Errorf("deleting another account's consumer gave %v", err)
	}
	for _, js := range others {
		consumer, err := js.Consumer(t.Context(), StreamName, "router")
		f.ok(err)
		f.expectNext(consumer, 1)
	}
}

func TestTenantIsBounded(t *testing.T) {
	f := twoOrgs(t)
	c := f.tenant(acme)
	create := func(name string, ackPending int) error {
		_, err := c.js.CreateConsumer(t.Context(), StreamName, jetstream.ConsumerConfig{Durable: name, MaxAckPending: ackPending, MemoryStorage: true})
		return err
	}
	if create("greedy", tenantAckPending+1) == nil {
		t.Error("unacknowledged events are not limited")
	}
	for i := range tenantConsumers {
		f.ok(create(fmt.Sprint("c", i), 0))
	}
	if err := create("extra", 0); err == nil || !strings.Contains(err.Error(), "maximum consumers") {
		t.Errorf("one consumer too many gave %v", err)
	}

	for range tenantConnections - 1 {
		f.tenant(acme)
	}
	extra, err := nats.Connect(f.server.URL(), nats.Token("admin-"+acme), nats.Timeout(patience))
	if extra.Close(); err == nil || !strings.Contains(err.Error(), "maximum account active connections") {
		t.Errorf("one connection too many gave %v", err)
	}

	c = f.tenant(globex)
	for range tenantSubscriptions + 1 {
		_, err := c.ChanSubscribe("wheelhouse.globex.>", make(chan *nats.Msg))
		f.ok(err)
	}
	if err := receive(f, c.errors); !errors.Is(err, nats.ErrMaxSubscriptionsExceeded) {
		t.Errorf("one subscription too many gave %v", err)
	}
}

func TestOnlyDeniedTokensLoseTheirConnections(t *testing.T) {
	f := twoOrgs(t)
	revoked, spare, unsure := f.tenant(acme), f.tenant(acme+"-spare"), f.tenant(globex)
	f.log.change(func() {
		f.log.failures["admin-"+acme] = fmt.Errorf("revoked: %w", ErrDenied)
		f.log.failures["admin-"+globex] = errors.New("the database is down")
	})
	f.server.Recheck()
	receive(f, revoked.closed)
	f.server.auth.dropDenied(t.Context()) // A whole pass has now ended.
	f.ok(spare.Flush())
	f.ok(unsure.Flush())

	// An expiry comes with no call of Recheck.
	f.log.change(func() { f.log.failures["admin-"+globex] = ErrDenied })
	receive(f, unsure.closed)
}

func TestDeletedOrgIsErased(t *testing.T) {
	f := twoOrgs(t)
	c := f.tenant(acme)
	f.expectCopy(c.js, acme)
	f.expectCopy(f.tenant(globex).js, globex)
	f.log.change(func() { delete(f.log.orgs, acme) })
	f.commit("acme#2", "org.created", 1)
	f.server.Recheck()
	receive(f, c.closed)
	f.until("the files are gone", func() bool { return !f.hasFiles(acme) })
	f.expectCopy(f.tenant("acme#2").js, "acme#2")

	f.stop()
	delete(f.log.orgs, globex)
	f.start().until("files left by an earlier process are gone", func() bool { return !f.hasFiles(globex) })
	if !f.hasFiles("acme#2") {
		t.Error("a living org's files were erased")
	}
}
