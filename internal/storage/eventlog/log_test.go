package eventlog_test

import (
	"bytes"
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"sync"
	"testing"

	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/types/known/wrapperspb"

	v1 "wheelhouse/gen/wheelhouse/v1"
	"wheelhouse/internal/storage/eventlog"
	"wheelhouse/internal/storage/store"
	"wheelhouse/internal/support/fault"
)

func TestTwoLogsAndManyWritersMakeOneChain(t *testing.T) {
	t.Parallel()
	const writers, each = 16, 20
	f := setup(t)
	often := func(c *eventlog.Config) { c.SnapshotEvery = 50 }
	logs := []*eventlog.Log{f.open(often), f.open(often)}
	id := f.create(logs[0])
	var acknowledged sync.Map
	var running sync.WaitGroup
	for w := range writers {
		running.Go(func() {
			// Writers come in pairs, one on each log, that send the same keys.
			for i := range each {
				body := fmt.Sprint(w/2, "-", i)
				got := f.submit(logs[w%2], id, keyed(body, body))
				if first, _ := acknowledged.LoadOrStore(body, got.reply); got.err != nil || first != got.reply {
					t.Errorf("%s gave %v, and %v before", body, got, first)
				}
			}
		})
	}
	running.Wait()

	messages := f.messages(id)
	if len(messages) != writers/2*each {
		t.Errorf("%d messages are stored, want %d", len(messages), writers/2*each)
	}
	for _, m := range messages {
		if reply, _ := acknowledged.Load(m.Body); reply != m.Id {
			t.Errorf("%s is stored as %s and was acknowledged as %v", m.Body, m.Id, reply)
		}
	}
	f.ok(f.store.In(f.ctx, id, func(tx *store.Tx) error {
		records, err := tx.Records(f.ctx, 0, 10_000)
		var previous []byte
		for i, record := range records {
			e, sum := new(v1.Event), sha256.Sum256(record.Data)
			if proto.Unmarshal(record.Data, e) != nil || e.Sequence != int64(i+1) || !bytes.Equal(e.PreviousHash, previous) {
				return fmt.Errorf("the chain breaks at event %d: %v", i+1, e)
			}
			previous = sum[:]
		}
		return err
	}))
	for _, other := range []*eventlog.Log{logs[1], f.open()} {
		if !proto.Equal(f.state(logs[0], id).State, f.state(other, id).State) {
			t.Error("the logs' states differ")
		}
	}
}

func TestAKeyTakesEffectOnce(t *testing.T) {
	t.Parallel()
	f := setup(t)
	log := f.open()
	id, other := f.create(log), f.create(log)
	first := f.batch(log, id, keyed("k", "one"), keyed("k", "one"), keyed("k", "two"))
	f.ok(first[0].err)
	repeats := map[string]outcome{"in the same batch": first[1], "in a later batch": f.submit(log, id, keyed("k", "one"))}
	log.Close()
	f.fails(f.submit(log, id, publish("late")).err, fault.Unavailable, "shutting down")
	log = f.open()
	_, err := log.Rebuild(f.ctx, id)
	f.ok(err)
	repeats["after a restart and a rebuild"] = f.submit(log, id, keyed("k", "one"))
	for when, got := range repeats {
		if got != first[0] {
			t.Errorf("a repeat %s gave %v, want %v", when, got, first[0])
		}
	}
	f.fails(first[2].err, fault.Invalid, "different request")
	f.fails(f.submit(log, id, keyed("k", "two")).err, fault.Invalid, "different request")

	// A refusal does not use its key up, and another org has keys of its own.
	f.fails(f.submit(log, id, keyed("k2", "")).err, fault.Invalid, "empty")
	f.ok(f.submit(log, id, keyed("k2", "three")).err)
	f.ok(f.submit(log, other, keyed("k", "four")).err)
	f.holds(log, id, "one three")
	f.holds(log, other, "four")
}

func TestOneBadCommandFailsAlone(t *testing.T) {
	t.Parallel()
	f := setup(t)
	f.exec("ALTER TABLE messages ADD CHECK (thread <> 'poison')")
	emit := func(turn *eventlog.Turn, thread string) error {
		_, err := turn.Publish("general", &v1.Draft{Body: "bad", Thread: thread})
		return err
	}
	for name, bad := range map[string]func(*eventlog.Turn) error{
		"refusal":             func(*eventlog.Turn) error { return fault.New(fault.Refused, "no") },
		"refusal after event": func(turn *eventlog.Turn) error { return errors.Join(emit(turn, ""), fault.New(fault.Refused, "no")) },
		"panic after event":   func(turn *eventlog.Turn) error { panic(fmt.Sprint("a bug", emit(turn, ""))) },
		"row refused":         func(turn *eventlog.Turn) error { return emit(turn, "poison") },
		"invalid UTF-8":       func(turn *eventlog.Turn) error { return emit(turn, "\xff") },
		"bad query": func(turn *eventlog.Turn) error {
			return turn.Tx(func(ctx context.Context, tx *store.Tx) error { return tx.DeleteSecret(ctx, "nul\x00") })
		},
	} {
		f.each(name, func(f fixture) {
			log := f.open()
			id := f.create(log)
			got := f.batch(log, id, publish("before"), command(func(turn *eventlog.Turn) (string, error) { return "", bad(turn) }), publish("after"))
			if got[0].err != nil || got[1].err == nil || got[2].err != nil {
				f.Errorf("got %v, want only the second to fail", got)
			}
			f.holds(log, id, "before after")
		})
	}
}

func TestAFailedCommitLeavesNoTrace(t *testing.T) {
	t.Parallel()
	f := setup(t)
	var told []string
	log := f.open(func(c *eventlog.Config) {
		c.Committed = func(c eventlog.Commit) {
			if m := c.Events[0].GetMessagePublished(); m != nil {
				told = append(told, m.Message.Body)
			}
		}
	})
	id := f.create(log)
	f.exec(`CREATE FUNCTION fail() RETURNS trigger LANGUAGE plpgsql AS $$BEGIN RAISE disk_full; END$$;
		CREATE CONSTRAINT TRIGGER at_commit AFTER INSERT ON events INITIALLY DEFERRED FOR EACH ROW EXECUTE FUNCTION fail()`)
	for _, got := range f.batch(log, id, keyed("k", "retried"), publish("lost")) {
		f.fails(got.err, fault.Unavailable, "try again")
	}
	f.exec("DROP TRIGGER at_commit ON events")
	f.ok(f.submit(log, id, keyed("k", "retried")).err)
	f.holds(log, id, "retried")
	if fmt.Sprint(told) != "[retried]" {
		t.Errorf("the relay was told of %v", told)
	}
}

func TestARefusedFirstCommandLeavesNoOrg(t *testing.T) {
	t.Parallel()
	f := setup(t)
	refused := command(func(*eventlog.Turn) (string, error) { return "", fault.New(fault.Invalid, "a mistake") })
	f.fails(f.open().Create(f.ctx, "acme", refused, new(wrapperspb.StringValue)), fault.Invalid, "a mistake")
	if orgs, err := f.store.Heads(f.ctx); len(orgs) > 0 || err != nil {
		t.Errorf("got the orgs %v, %v", orgs, err)
	}
}

func TestAnErasedOrgIsGoneForEveryLog(t *testing.T) {
	t.Parallel()
	f := setup(t)
	log, other := f.open(), f.open()
	id := f.create(other)
	f.ok(log.Erase(f.ctx, id))
	for _, l := range []*eventlog.Log{log, other} {
		if err := f.submit(l, id, publish("ghost")).err; !errors.Is(err, eventlog.ErrNoOrg) {
			t.Errorf("got %v", err)
		}
	}
}
