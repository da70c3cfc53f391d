package bus

import (
	"strconv"
	"testing"
	"time"
)

// awaitLast returns once the stream ends with an org's event.
func (f *fixture) awaitLast(orgID string, sequence int) {
	f.Helper()
	f.until("the event is stored", func() bool {
		last, err := f.stream(f.conn.js).GetLastMsgForSubject(f.Context(), subject(nameOf(orgID), ">"))
		return err == nil && last.Header.Get(HeaderSequence) == strconv.Itoa(sequence)
	})
}

func TestAFullStreamDropsItsOldestAndIsNotCopiedAgain(t *testing.T) {
	t.Parallel()
	f := newFixture(t).start()
	config := f.stream(f.conn.js).CachedInfo().Config
	if config.MaxBytes != streamBytes {
		t.Errorf("the stream's bound is %d", config.MaxBytes)
	}
	config.MaxBytes = 32 << 10
	_, err := f.conn.js.UpdateStream(t.Context(), config)
	f.ok(err)
	f.commit(acme, "task.submitted", 1000)
	f.awaitLast(acme, 1000)
	f.stop()

	f.log.add(acme, "task.done", 1)
	f.start().awaitLast(acme, 1001)
	f.stop()
	// Swept by hand, a relay keeps its writer unless it takes the stream for damaged.
	server, err := StartServer(f.config())
	f.ok(err)
	defer server.Stop()
	f.conn, err = server.Connect()
	f.ok(err)
	defer f.conn.Close()
	relay := NewRelay(f.conn, f.log, f.logger())
	f.ok(relay.sweep(t.Context()))
	f.log.add(acme, "task.done", 99)
	_, err = relay.advance(t.Context(), acme)
	f.ok(err)
	if state := f.stream(f.conn.js).CachedInfo().State; !relay.intact(t.Context()) || state.LastSeq != 1100 || state.Msgs > 500 {
		t.Errorf("after 1,100 events the stream is taken for damaged, or has %d of %d published", state.Msgs, state.LastSeq)
	}
}

func TestALostStreamIsRefilledWithTheLatestEventsOnly(t *testing.T) {
	t.Parallel()
	f := newFixture(t)
	f.log.add(acme, "task.submitted", refillEvents/40+7)
	for i := range 39 {
		f.log.add("quiet"+strconv.Itoa(i)+"#1", "org.created", 0)
	}
	f.start().awaitLast(acme, refillEvents/40+7)
	f.awaitStored(refillEvents / 40)
}

func TestCopiesOfALogThatWasRestoredAndHasGrownAgainAreReplaced(t *testing.T) {
	t.Parallel()
	f := newFixture(t)
	f.log.add(acme, "task.submitted", 5)
	f.start().expectCopy(f.conn.js, acme)
	f.expectCopy(f.tenant(acme).js, acme)
	f.stop()
	f.log.add(acme, "task.done", 2)
	f.log.orgs[acme][4].Data = []byte("what happened after the restore")
	f.start().expectCopy(f.conn.js, acme)
	f.expectCopy(f.tenant(acme).js, acme)
}

// BenchmarkRelayStart times a start until a new event is stored, with a million events of 512 bytes in the log.
func BenchmarkRelayStart(b *testing.B) {
	const events = 1_000_000
	f, data := newFixture(b), make([]byte, 512)
	grow := func(to int) {
		f.log.change(func() {
			for i := len(f.log.orgs[acme]); i < to; i++ {
				f.log.orgs[acme] = append(f.log.orgs[acme], Record{Sequence: int64(i + 1), Topic: "task.done", Data: data})
			}
		})
	}
	grow(1)
	f.start().awaitLast(acme, 1)
	grow(events)
	f.relay.Notify(acme)
	f.awaitLast(acme, events)
	for i, name := range []string{"full-s", "lost-s"} {
		f.stop()
		if name == "lost-s" {
			f.dir = b.TempDir()
		}
		grow(events + i + 1)
		start := time.Now()
		f.start().awaitLast(acme, events+i+1)
		b.ReportMetric(time.Since(start).Seconds(), name)
	}
}
