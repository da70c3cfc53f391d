package hub

import (
	"cmp"
	"context"
	"errors"
	"sync"
	"time"

	v1 "wheelhouse/gen/wheelhouse/v1"
	"wheelhouse/internal/domain/org"
	"wheelhouse/internal/domain/settings"
	"wheelhouse/internal/storage/eventlog"
	"wheelhouse/internal/storage/store"
	"wheelhouse/internal/support/fault"
)

// retention returns the chore that expires blobs. It loads every org, so its first pass keeps clear of the hub's start.
// Hubs that do it at the same time do no harm.
func (h *Hub) retention() chore {
	sweep := cmp.Or(h.cfg.SweepEvery, time.Minute)
	return chore{"expire old blobs", 55 * sweep, func(ctx context.Context) error {
		select {
		case <-ctx.Done():
			return nil
		case <-time.After(5 * sweep):
		}
		orgs, err := h.store.Heads(ctx)
		for _, o := range orgs {
			if failure := h.expireBlobs(ctx, o.OrgID); !errors.Is(failure, eventlog.ErrNoOrg) && !isUnserved(failure) {
				err = errors.Join(err, failure)
			}
		}
		return err
	}}
}

func (h *Hub) expireBlobs(ctx context.Context, orgID string) error {
	// What is stored from here on is too new to go, so it does not matter that the needs are read a little later.
	now := time.Now()
	var transcripts, others time.Duration
	if err := h.log.View(ctx, orgID, func(s *org.State) error {
		if !s.Dormant {
			transcripts, others = settings.TranscriptRetention.Duration(s.Settings), settings.BlobRetention.Duration(s.Settings)
		}
		return nil
	}); err != nil {
		return err
	}
	ages := map[org.BlobUse]time.Duration{org.InTranscript: transcripts, org.Elsewhere: others}
	if min(transcripts, others) > 0 {
		ages[org.InTranscript|org.Elsewhere] = max(transcripts, others)
	}
	needed := sync.OnceValues(func() (map[string]bool, error) { return h.neededBlobs(ctx, orgID) })
	for use, age := range ages {
		if age > 0 {
			if err := h.store.ExpireBlobs(ctx, orgID, use, now.Add(-age), needed); err != nil {
				return err
			}
		}
	}
	return nil
}

func (h *Hub) neededBlobs(ctx context.Context, orgID string) (map[string]bool, error) {
	var needs *org.Needs
	if err := h.log.View(ctx, orgID, func(s *org.State) error {
		needs = s.Needs()
		return nil
	}); err != nil {
		return nil, err
	}
	return needs.Blobs, h.store.In(ctx, orgID, func(tx *store.Tx) error { return tx.Complete(ctx, needs) })
}

// checkResendable refuses to send a message again without a part that has expired.
func checkResendable(ctx context.Context, tx *store.Tx, delivery *v1.Delivery) error {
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
