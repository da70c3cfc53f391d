package eventlog

import (
	"bytes"
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"maps"

	"google.golang.org/protobuf/proto"

	v1 "wheelhouse/gen/wheelhouse/v1"
	"wheelhouse/internal/domain/org"
	"wheelhouse/internal/storage/store"
	"wheelhouse/internal/support/fault"
)

// ErrKeyReused reports an idempotency key that came before with another request.
var ErrKeyReused = fault.New(fault.Invalid, "this Idempotency-Key was used for a different request; use a new key for each write")

// batch is one transaction's commands.
type batch struct {
	*replica
	ctx context.Context
	tx  *store.Tx

	known   map[string]store.Reply
	replies []store.Reply
	events  []*v1.Event
	records []store.Record
	due     org.Due

	// These wait for the next flush, as do the records from written on.
	written int
	leases  []store.Lease
	blobs   map[string][]byte
	rows    *org.Rows
}

func (w *writer) commit(jobs []*job, standbys bool) error {
	ctx, cancel := context.WithTimeout(w.ctx, w.patience())
	defer cancel()
	b := &batch{ctx: ctx, known: map[string]store.Reply{}, blobs: map[string][]byte{}, rows: org.NewRows()}
	err := w.Store.In(ctx, w.orgID, func(tx *store.Tx) error {
		b.tx = tx
		if err := w.begin(b, jobs); err != nil {
			return err
		}
		for _, j := range jobs {
			if err := w.decide(b, j); err != nil {
				return err
			}
			if j.creates != "" && j.err != nil {
				return j.err
			}
		}
		if standbys && len(b.events) > 0 {
			if err := w.board(b); err != nil {
				return err
			}
		}
		return tx.Later(func() error { return w.finish(b) })
	})
	if err != nil {
		return err
	}
	// The riders go first, since it is their time that standing by saves.
	answer(w.riders, nil)
	if w.riders = nil; len(b.events) > 0 {
		startable := !b.due.Claim.IsZero() && !b.due.Claim.After(w.Now())
		if w.Committed(Commit{w.orgID, b.events, b.records, startable}); startable {
			w.Opened(w.orgID)
		}
		w.tell(b.events)
	}
	return nil
}

func (w *writer) begin(b *batch, jobs []*job) error {
	var keys [][]byte
	for _, j := range jobs {
		if j.creates != "" {
			if err := b.tx.CreateOrg(b.ctx, j.creates); err != nil {
				return err
			}
		}
		if j.command.Key != nil {
			keys = append(keys, j.command.Key)
		}
	}
	head, replies, err := b.tx.LockHead(b.ctx, keys...)
	if err != nil {
		return noOrg(err)
	}
	if err := w.catchUp(b.ctx, b.tx, head); err != nil {
		return err
	}
	b.replica = w.replica
	for _, reply := range replies {
		b.known[string(reply.Key)] = reply
	}
	return nil
}

// decide runs one command. A refusal is the job's own; an error that is returned spoils the batch.
func (w *writer) decide(b *batch, j *job) error {
	cmd, now := j.command, w.Now()
	var by org.Caller
	if by, j.err = cmd.Admit(b.state, now); j.err != nil {
		return nil
	}
	// A service that asks a dormant org for work is told that there is none.
	if b.state.Dormant && by.Service != "" {
		return nil
	}
	if first, repeated := b.known[string(cmd.Key)]; repeated {
		if j.reply = first.Reply; !bytes.Equal(first.Request, cmd.Request) {
			j.err = ErrKeyReused
		}
		return nil
	}

	turn, before := &Turn{Decision: b.state.Decide(by, now, w.random, b.rows), batch: b}, b.state.Sequence
	reply, err := cmd.Decide(turn)
	if err != nil {
		if kind := fault.KindOf(err); kind == 0 || kind == fault.Unavailable || b.state.Sequence != before || b.tx.Spoilt() {
			return err
		}
		j.err = err
		return nil
	}
	if j.reply, err = proto.Marshal(reply); err != nil {
		return fmt.Errorf("encode a reply: %w", err)
	}
	if cmd.Key != nil {
		record := store.Reply{Key: cmd.Key, Request: cmd.Request, Reply: j.reply}
		b.known[string(cmd.Key)], b.replies = record, append(b.replies, record)
	}
	return b.seal(turn.Decision)
}

// seal takes a decision's new events and blobs, and links the events into the hash chain.
func (b *batch) seal(d *org.Decision) error {
	for _, e := range d.Events {
		e.PreviousHash = b.hash
		data, err := proto.Marshal(e)
		if err != nil {
			return fmt.Errorf("encode event %d: %w", e.Sequence, err)
		}
		b.records = append(b.records, store.Record{Sequence: e.Sequence, Topic: org.Topic(e), Data: data})
		b.hash = hashOf(data)
	}
	b.events = append(b.events, d.Events...)
	maps.Copy(b.blobs, d.Blobs)
	d.Events, d.Blobs = nil, nil
	return nil
}

func hashOf(data []byte) []byte {
	sum := sha256.Sum256(data)
	return sum[:]
}

// flush writes all that has been decided, the decision under way included.
func (b *batch) flush(underWay *org.Decision) error {
	if underWay != nil {
		if err := b.seal(underWay); err != nil {
			return err
		}
	}
	err := b.tx.Later(func() error {
		return errors.Join(b.tx.Append(b.ctx, b.records[b.written:]), b.tx.SaveBlobs(b.ctx, b.blobs, b.events[b.written:]),
			b.tx.SaveLeases(b.ctx, b.leases), b.tx.Project(b.ctx, b.rows))
	})
	b.written, b.leases, *b.rows = len(b.records), nil, *org.NewRows()
	clear(b.blobs)
	return err
}

func (w *writer) finish(b *batch) error {
	if err := b.flush(nil); err != nil {
		return err
	}
	if err := b.tx.SaveReplies(b.ctx, b.replies); err != nil {
		return err
	}
	// A snapshot's cost grows with the open tasks, so a long queue makes them rarer.
	if b.state.Sequence-b.snapshotAt >= w.SnapshotEvery+int64(len(b.state.Tasks)) {
		if err := b.snapshot(b.ctx, b.tx); err != nil {
			return err
		}
	}
	b.due = b.state.Due(w.Now())
	return b.tx.SaveHead(b.ctx, b.head(), b.due)
}
