package bus

import (
	"errors"
	"strconv"
	"sync/atomic"
	"testing"
	"time"

	"github.com/nats-io/nats.go/jetstream"
)

const acme, globex = "acme#1", "globex#1"

func TestRelayCopiesEachLogOnceAndResumesFromTheStream(t *testing.T) {
	t.Parallel()
	f := newFixture(t)
	f.log.add(acme, "task.submitted", batchSize+3)
	f.start()
	f.commit(globex, "message.published.direct.ada", 2)
	f.expectCopy(f.conn.js, acme, globex)
	f.commit(acme, "task.done", 1)
	f.expectCopy(f.conn.js, acme, globex)

	f.stop()
	f.log.add(globex, "task.done", 2)
	f.start()
	f.expectCopy(f.conn.js, acme, globex)
	if state := f.stream(f.conn.js).CachedInfo().State; state.LastSeq != state.Msgs {
		t.Errorf("published %d messages for %d events", state.LastSeq, state.Msgs)
	}
}

func TestSweepRepairsTheStream(t *testing.T) {
	t.Parallel()
	for name, damage := range map[string]func(f *fixture){
		"lost notification": func(f *fixture) { f.log.add(acme, "task.done", 1) },
		"deleted stream":    func(f *fixture) { f.ok(f.conn.js.DeleteStream(f.Context(), StreamName)) },
		"purged stream":     func(f *fixture) { f.ok(f.stream(f.conn.js).Purge(f.Context())) },
		"lost message":      func(f *fixture) { f.ok(f.stream(f.conn.js).DeleteMsg(f.Context(), 2)) },
		"restored database": func(f *fixture) { f.log.change(func() { f.log.orgs[acme] = f.log.orgs[acme][:2] }) },
		"deleted org":       func(f *fixture) { f.log.change(func() { delete(f.log.orgs, acme) }) },
		"stray message": func(f *fixture) {
			_, err := f.conn.js.Publish(f.Context(), "wheelhouse.acme.task.done", nil)
			f.ok(err)
		},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			f := newFixture(t)
			f.sweeps = 20 * time.Millisecond
			f.log.add(acme, "task.submitted", 5)
			f.log.add(globex, "task.submitted", 5)
			f.start().expectCopy(f.conn.js, acme, globex)
			damage(f)
			f.expectCopy(f.conn.js, acme, globex)
		})
	}
}

func TestNoEventIsStoredAfterALostOne(t *testing.T) {
	t.Parallel()
	f := newFixture(t).start()
	f.commit(acme, "task.submitted", 3)
	f.expectCopy(f.conn.js, acme)
	w, err := openWriter(t.Context(), f.conn, "", jetstream.StreamConfig{})
	f.ok(err)
	w.last++ // Event 4 was sent, and never arrived.
	org := &cursor{OrgID: acme, OrgName: "acme", Sequence: 4}
	if err := w.write(t.Context(), org, []Record{{Sequence: 5, Topic: "task.done"}, {Sequence: 6, Topic: "task.done"}}); err == nil {
		t.Error("wrote past a lost event")
	}
	f.expectCopy(f.conn.js, acme)
}

func TestReusedNameStartsAfresh(t *testing.T) {
	t.Parallel()
	f := newFixture(t).start()
	f.commit(acme, "task.submitted", 5)
	f.commit(globex, "task.submitted", 1)
	f.expectCopy(f.conn.js, acme, globex)

	f.log.change(func() { delete(f.log.orgs, acme) })
	f.commit("acme#2", "org.created", 7)
	f.expectCopy(f.conn.js, "acme#2", globex)

	f.stop()
	delete(f.log.orgs, "acme#2")
	f.log.add("acme#3", "org.created", 9)
	f.start().expectCopy(f.conn.js, "acme#3", globex)
}

func TestBusyOrgDoesNotStarveAnother(t *testing.T) {
	t.Parallel()
	f := newFixture(t)
	f.log.add(acme, "task.submitted", 10*batchSize)
	f.log.add(globex, "task.submitted", 0)
	var reads atomic.Int32
	started, served := make(chan struct{}), make(chan int32, 10)
	f.log.onRead = func(orgID string) {
		<-started
		if orgID == globex {
			served <- reads.Load()
		} else if reads.Add(1) == 1 {
			f.commit(globex, "task.submitted", 1)
		}
	}
	f.start()
	close(started)
	if batches := receive(f, served); batches > 2 {
		t.Errorf("the quiet org waited for %d of the busy one's batches", batches)
	}
}

func TestUnreadableOrgHoldsUpNoOther(t *testing.T) {
	t.Parallel()
	f := newFixture(t)
	f.sweeps = 50 * time.Millisecond
	f.log.failures[acme] = errors.New("the query timed out")
	f.log.add(acme, "task.submitted", 2)
	f.start().commit(globex, "task.submitted", 2)
	f.expectCopy(f.conn.js, globex)
	f.log.change(func() { clear(f.log.failures) })
	f.expectCopy(f.conn.js, acme, globex)
}

func TestOversizeEventIsSentWithoutItsData(t *testing.T) {
	t.Parallel()
	const size = 2 << 20
	f := newFixture(t)
	f.log.add(acme, "task.submitted", 2)
	f.log.orgs[acme][0].Data = make([]byte, size)
	f.start().awaitStored(2)
	first, err := f.stream(f.conn.js).GetMsg(t.Context(), 1)
	f.ok(err)
	if len(first.Data) != 0 || first.Header.Get(HeaderOmitted) != strconv.Itoa(size) {
		t.Errorf("got %d bytes with headers %v", len(first.Data), first.Header)
	}
}

func (f *fixture) awaitStored(events int) {
	f.Helper()
	f.until("the events are stored", func() bool {
		stream, err := f.conn.js.Stream(f.Context(), StreamName)
		return err == nil && stream.CachedInfo().State.Msgs == uint64(events)
	})
}

// BenchmarkRelay relays events of 512 bytes into the embedded server's file store.
func BenchmarkRelay(b *testing.B) {
	f := newFixture(b).start()
	f.awaitStored(0)
	records, data := make([]Record, b.N), make([]byte, 512)
	for i := range records {
		records[i] = Record{Sequence: int64(i + 1), Topic: "message.published.general", Data: data}
	}
	b.ReportAllocs()
	b.ResetTimer()
	f.log.change(func() { f.log.orgs[acme] = records })
	f.relay.Notify(acme)
	f.awaitStored(b.N)
	b.ReportMetric(float64(b.N)/b.Elapsed().Seconds(), "events/s")
}
