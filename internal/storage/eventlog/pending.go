package eventlog

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"time"

	"google.golang.org/protobuf/proto"

	v1 "wheelhouse/gen/wheelhouse/v1"
	"wheelhouse/internal/domain/org"
	"wheelhouse/internal/storage/store"
)

// These read what is stored together with what the batch has decided. Unlike Turn.Tx they write nothing out, so a burst
// of commands is still stored in groups.

// Taken is the org.Taken of the batch.
func (t *Turn) Taken(key org.DeliveryKey) (*v1.DeliveryOutcome, error) {
	if outcome := t.batch.rows.Taken[key]; outcome != nil {
		return outcome, nil
	}
	return t.batch.tx.Taken(t.batch.ctx, key)
}

// Mail is the org.Mail of the batch.
func (t *Turn) Mail(position string, after int64, limit int) (entries []org.MailboxMessage, err error) {
	if stored, known := t.batch.rows.MailBefore[position]; !known || stored > after {
		entries, err = t.batch.tx.MailboxMessages(t.batch.ctx, position, after, limit)
	}
	for _, d := range t.batch.rows.Mailboxes {
		if err == nil && len(entries) < limit && d.Position == position && d.Sequence > after {
			var found []*v1.Message
			if found, err = t.Reader().MessagesAt(t.batch.ctx, d.Message); len(found) > 0 {
				entries = append(entries, org.MailboxMessage{Entry: d, Message: found[0]})
			}
		}
	}
	return entries, err
}

// Blob is the org.Blobs of the batch.
func (t *Turn) Blob(hash string) (string, error) {
	blobs, err := t.Reader().Blobs(t.batch.ctx, hash)
	return string(blobs[hash]), err
}

// Message returns the message with an id, as its event holds it, or nil if there is none.
func (t *Turn) Message(id string) (*v1.Message, error) {
	found, err := t.Reader().MessagesAt(t.batch.ctx, org.MessageSequence(id))
	if len(found) == 0 || found[0].Id != id {
		return nil, err
	}
	return found[0], err
}

// Lease gives an activation to its host for a time, when the batch commits. claimKey may be nil.
func (t *Turn) Lease(a *v1.Activation, claimKey []byte, place int, length time.Duration) {
	t.batch.leases = append(t.batch.leases, store.Lease{Activation: a.Id, Fence: a.Sequence, Host: a.Host, ClaimKey: claimKey, Place: place, Length: length})
}

// Context is that of the batch's transaction.
func (t *Turn) Context() context.Context { return t.batch.ctx }

// Reader returns the batch as a store.Reader.
func (t *Turn) Reader() store.Reader { return pending{t} }

type pending struct{ turn *Turn }

func (p pending) Secret(ctx context.Context, name string) ([]byte, error) {
	return p.turn.batch.tx.Secret(ctx, name)
}

func (p pending) Blobs(ctx context.Context, hashes ...string) (map[string][]byte, error) {
	blobs := map[string][]byte{}
	var others []string
	for _, hash := range hashes {
		if content, ok := p.turn.batch.blobs[hash]; ok {
			blobs[hash] = content
		} else if content, ok := p.turn.Blobs[hash]; ok {
			blobs[hash] = content
		} else {
			others = append(others, hash)
		}
	}
	stored, err := p.turn.batch.tx.Blobs(ctx, others...)
	maps.Copy(blobs, stored)
	return blobs, err
}

func (p pending) MessagesAt(ctx context.Context, sequences ...int64) ([]*v1.Message, error) {
	decided := p.turn.batch.rows.Messages
	var found []*v1.Message
	var others []int64
	for _, sequence := range slices.Sorted(slices.Values(sequences)) {
		if i, ok := slices.BinarySearchFunc(decided, sequence, func(m *v1.Message, s int64) int { return cmp.Compare(m.Sequence, s) }); ok {
			found = append(found, proto.CloneOf(decided[i]))
		} else {
			others = append(others, sequence)
		}
	}
	stored, err := p.turn.batch.tx.MessagesAt(ctx, others...)
	return append(stored, found...), err
}
