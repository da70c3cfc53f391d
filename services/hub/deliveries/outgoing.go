package deliveries

import (
	"context"
	"fmt"
	"slices"

	v1 "wheelhouse/gen/wheelhouse/v1"
	"wheelhouse/internal/domain/org"
	"wheelhouse/internal/integrations/transport"
	"wheelhouse/internal/storage/store"
	"wheelhouse/internal/support/fault"
)

// loadMessage reads what goes with a delivery. The stream's messages begin after the sequence start.
func loadMessage(ctx context.Context, tx *store.Tx, out *transport.Outgoing, start int64) error {
	messages, err := tx.MessagesAt(ctx, org.MessageSequence(out.Delivery.Message))
	if err != nil {
		return err
	} else if len(messages) == 0 {
		return fmt.Errorf("message %s is missing from the log", out.Delivery.Message)
	}
	m := messages[0]
	var hashes []string
	for _, attachment := range m.Attachments {
		hashes = append(hashes, attachment.Blob)
	}
	if out.Files, err = tx.Blobs(ctx, hashes...); err != nil {
		return err
	}
	out.Message = m
	if m.Thread != "" {
		if out.Answers, err = answered(ctx, tx, m, start); err != nil {
			return err
		}
	}
	return store.FillBodies(ctx, tx, messages)
}

func answered(ctx context.Context, tx *store.Tx, reply *v1.Message, start int64) (*v1.Message, error) {
	named, err := tx.MessagesAt(ctx, org.MessageSequence(reply.InReplyTo))
	if err != nil {
		return nil, err
	}
	thread, err := tx.Messages(ctx, store.MessageQuery{Stream: reply.Stream, Thread: reply.Thread, After: start, Limit: threadDepth, Last: true})
	for _, m := range slices.Backward(append(thread, named...)) {
		if m.FromKind == v1.Message_outside && m.Stream == reply.Stream && start < m.Sequence && m.Sequence < reply.Sequence {
			return m, err
		}
	}
	return nil, err
}

// CheckResendable refuses to send a message again without a part that has expired.
func CheckResendable(ctx context.Context, tx *store.Tx, delivery *v1.Delivery) error {
	messages, err := tx.MessagesAt(ctx, org.MessageSequence(delivery.Message))
	if err != nil || len(messages) == 0 {
		return err
	}
	hashes := []string{messages[0].BodyBlob}
	for _, attachment := range messages[0].Attachments {
		hashes = append(hashes, attachment.Blob)
	}
	kept, err := tx.Blobs(ctx, hashes...)
	for _, hash := range hashes {
		if _, ok := kept[hash]; err == nil && !ok && hash != "" {
			return fault.New(fault.Refused, "the body or an attachment of message %s has expired; publish it again", delivery.Message)
		}
	}
	return err
}
