package eventlog_test

import (
	"crypto/sha256"
	"fmt"
	"strings"
	"testing"

	"google.golang.org/protobuf/encoding/protowire"
	"google.golang.org/protobuf/proto"

	v1 "wheelhouse/gen/wheelhouse/v1"
	"wheelhouse/internal/domain/org"
	"wheelhouse/internal/storage/eventlog"
	"wheelhouse/internal/support/fault"
)

// snapshotted returns an org with a snapshot of its present state, and that state.
func (f fixture) snapshotted() (string, *org.State) {
	log := f.open(func(c *eventlog.Config) { c.SnapshotEvery = 1 })
	id := f.create(log)
	f.ok(f.submit(log, id, publish("hello")).err)
	return id, f.state(log, id)
}

func TestAStateStartsFromItsSnapshot(t *testing.T) {
	t.Parallel()
	f := setup(t)
	id, want := f.snapshotted()
	f.exec("DELETE FROM events WHERE sequence = 2")
	if !proto.Equal(f.state(f.open(), id).State, want.State) {
		t.Error("the state differs")
	}
}

func TestABadSnapshotIsDiscarded(t *testing.T) {
	t.Parallel()
	f := setup(t)
	const changed = "state = overlay(state PLACING 'X' FROM position('acme/app' IN state))"
	for name, damage := range map[string]string{
		"another program": "program = 'other', " + changed,
		"another history": "hash = 'other', " + changed,
		"undecodable":     `state = '\xffff'`,
		"empty":           "state = ''",
		"changed":         changed,
	} {
		f.each(name, func(f fixture) {
			id, want := f.snapshotted()
			f.exec("UPDATE program_snapshots SET "+damage+" WHERE org_id = $1", id)
			if got := f.state(f.open(), id); !proto.Equal(got.State, want.State) {
				f.Errorf("the state is not the log's: its stream is %v", got.Streams["issues"])
			}
		})
	}
}

func TestVerifyNamesTheDamage(t *testing.T) {
	t.Parallel()
	f := setup(t)
	const change, remove = "UPDATE events SET data = overlay(data PLACING 'J' FROM position('hello' IN data))", "DELETE FROM events"
	for name, c := range map[string]struct {
		damage  string
		fromEnd int64
	}{
		"changed": {change, 1}, "last changed": {change, 0}, "missing": {remove, 1}, "truncated log": {remove, 0},
		"truncated event": {"UPDATE events SET data = substring(data FOR 40)", 1},
		"topic":           {"UPDATE events SET topic = 'task.ended'", 1},
	} {
		f.each(name, func(f fixture) {
			log := f.open()
			id := f.create(log)
			f.batch(log, id, publish("hello"), publish("hello"), publish("hello"))
			f.holds(log, id, "hello hello hello")
			bad := f.state(log, id).Sequence - c.fromEnd
			f.exec(c.damage+" WHERE org_id = $1 AND sequence = $2", id, bad)
			_, err := log.Verify(f.ctx, id)
			f.fails(err, fault.Corrupt, fmt.Sprintf("event %d ", bad))

			_, err = log.Rebuild(f.ctx, id)
			f.fails(err, fault.Corrupt, "damaged")
			if !strings.Contains(f.projections(id), "messages") {
				f.Error("the failed rebuild took the projections away")
			}
		})
	}
}

func TestAnUnknownEventStopsItsOrgOnly(t *testing.T) {
	t.Parallel()
	f := setup(t)
	log := f.open()
	id, other := f.create(log), f.create(log)
	head, err := log.Verify(f.ctx, id)
	f.ok(err)
	data, err := proto.Marshal(&v1.Event{OrgId: id, Sequence: head.Sequence + 1, PreviousHash: head.Hash})
	f.ok(err)
	data = protowire.AppendBytes(protowire.AppendTag(data, 9999, protowire.BytesType), nil)
	sum := sha256.Sum256(data)
	f.exec("INSERT INTO events VALUES ($1, $2, 'future.came', $3)", id, head.Sequence+1, data)
	f.exec("UPDATE orgs SET sequence = sequence + 1, hash = $2 WHERE org_id = $1", id, sum[:])

	for _, l := range []*eventlog.Log{log, f.open()} {
		f.fails(f.submit(l, id, publish("no")).err, fault.Unavailable, "upgrade this hub")
		f.fails(l.View(f.ctx, id, func(*org.State) error { return nil }), fault.Unavailable, "upgrade this hub")
		f.ok(f.submit(l, other, publish("yes")).err)
	}
	f.holds(log, other, "yes yes")
	_, err = log.Verify(f.ctx, id)
	f.ok(err)
}
