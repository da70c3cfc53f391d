package store

import (
	"cmp"
	"context"
	"math"
	"slices"

	"wheelhouse/gen/db"
	v1 "wheelhouse/gen/wheelhouse/v1"
	"wheelhouse/internal/domain/org"
	"wheelhouse/internal/support/lists"
)

// MessageQuery asks for the first or the last Limit messages of a stream, or of one of its threads, after a sequence.
type MessageQuery struct {
	Stream, Thread string
	// After and Before bound the sequences, and are not included. A Before of zero is no bound.
	After, Before int64
	Limit         int32
	Last          bool
}

// Messages returns messages in order, as their events hold them.
func (t *Tx) Messages(ctx context.Context, q MessageQuery) ([]*v1.Message, error) {
	var sequences []int64
	var err error
	before := cmp.Or(q.Before, math.MaxInt64)
	stream := db.FirstMessagesParams{OrgID: t.orgID, Stream: q.Stream, After: q.After, Before: before, PageSize: q.Limit}
	thread := db.FirstOfThreadParams{OrgID: t.orgID, Stream: q.Stream, Thread: []byte(q.Thread), After: q.After, Before: before, PageSize: q.Limit}
	switch {
	case q.Thread != "" && q.Last:
		sequences, err = t.queries.LastOfThread(ctx, db.LastOfThreadParams(thread))
	case q.Thread != "":
		sequences, err = t.queries.FirstOfThread(ctx, thread)
	case q.Last:
		sequences, err = t.queries.LastMessages(ctx, db.LastMessagesParams(stream))
	default:
		sequences, err = t.queries.FirstMessages(ctx, stream)
	}
	if err != nil {
		return nil, translate(err)
	}
	return t.MessagesAt(ctx, sequences...)
}

// MessagesAt returns the messages that the events with these sequences published, in the order of those events.
func (t *Tx) MessagesAt(ctx context.Context, sequences ...int64) ([]*v1.Message, error) {
	events, err := t.Events(ctx, sequences)
	messages := lists.Map(events, func(e *v1.Event) *v1.Message { return e.GetMessagePublished().GetMessage() })
	return slices.DeleteFunc(messages, func(m *v1.Message) bool { return m == nil }), err
}

// MailboxMessages reads a position's mailbox as org.Mail describes.
func (t *Tx) MailboxMessages(ctx context.Context, position string, after int64, limit int) ([]org.MailboxMessage, error) {
	rows, err := t.queries.ListMailbox(ctx, t.orgID, position, after, int32(limit))
	if err != nil {
		return nil, translate(err)
	}
	messages, err := t.MessagesAt(ctx, lists.Map(rows, func(r db.ListMailboxRow) int64 { return r.Message })...)
	if err != nil {
		return nil, err
	}
	bySequence := make(map[int64]*v1.Message, len(messages))
	for _, m := range messages {
		bySequence[m.Sequence] = m
	}
	return lists.Map(rows, func(r db.ListMailboxRow) org.MailboxMessage {
		return org.MailboxMessage{
			Entry:   org.MailboxEntry{Position: position, Worker: r.Worker, Sequence: r.Sequence, Message: r.Message},
			Message: bySequence[r.Message],
		}
	}), nil
}

// FillBodies gives messages their whole bodies. One whose blob has expired keeps what its event holds, and says so.
func FillBodies(ctx context.Context, from Reader, messages []*v1.Message) error {
	blobs, err := from.Blobs(ctx, lists.Map(messages, (*v1.Message).GetBodyBlob)...)
	for _, m := range messages {
		if body, ok := blobs[m.BodyBlob]; ok {
			m.Body = string(body)
		} else if m.BodyBlob != "" {
			m.Body, m.BodyExpired = org.Expired(m.Body), true
		}
	}
	return err
}
