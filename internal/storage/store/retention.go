package store

import (
	"context"
	"maps"
	"math"
	"slices"
	"time"

	"wheelhouse/gen/db"
	"wheelhouse/internal/domain/org"
)

const retentionPage = 1000

// ExpireBlobs deletes the org's blobs of exactly this use that were last stored before a time, apart from the needed
// ones, which it asks for only if there is something to delete. Each page has a transaction of its own.
func (s *Store) ExpireBlobs(ctx context.Context, orgID string, use org.BlobUse, before time.Time, needed func() (map[string]bool, error)) error {
	page := db.ListOldBlobsParams{OrgID: orgID, Uses: int32(use), Before: before, PageSize: retentionPage}
	for {
		var old []db.ListOldBlobsRow
		if err := s.In(ctx, orgID, func(tx *Tx) (err error) {
			old, err = tx.queries.ListOldBlobs(ctx, page)
			return err
		}); err != nil || len(old) == 0 {
			return err
		}
		kept, err := needed()
		if err != nil {
			return err
		}
		var hashes []string
		for _, blob := range old {
			page.AfterTime, page.AfterHash = blob.CreateTime, blob.Hash
			if !kept[blob.Hash] {
				hashes = append(hashes, blob.Hash)
			}
		}
		if err := s.In(ctx, orgID, func(tx *Tx) error { return tx.queries.DeleteOldBlobs(ctx, orgID, hashes, before) }); err != nil {
			return err
		}
	}
}

// Complete adds to n.Blobs the blobs of all the stored work, transcripts, deliveries and messages that n names.
func (t *Tx) Complete(ctx context.Context, n *org.Needs) error {
	for _, follow := range []func(context.Context, *org.Needs) error{t.needWork, t.needTranscripts, t.needUndelivered} {
		if err := follow(ctx, n); err != nil {
			return err
		}
	}
	for sequences := range slices.Chunk(slices.Collect(maps.Keys(n.Messages)), retentionPage) {
		messages, err := t.MessagesAt(ctx, sequences...)
		if err != nil {
			return err
		}
		for _, m := range messages {
			n.Add(m)
		}
	}
	return nil
}

func (t *Tx) needWork(ctx context.Context, n *org.Needs) error {
	for _, goal := range n.Goals {
		tasks, err := t.GoalTasks(ctx, goal)
		if err != nil {
			return err
		}
		for _, task := range tasks {
			n.Add(task)
			n.Tasks = append(n.Tasks, task.Id)
		}
	}
	for _, task := range n.Tasks {
		activations, err := t.Activations(ctx, "", task, 0, Page{Before: math.MaxInt64, Size: math.MaxInt32})
		if err != nil {
			return err
		}
		n.Activations = append(n.Activations, activations...)
	}
	return nil
}

func (t *Tx) needTranscripts(ctx context.Context, n *org.Needs) error {
	for _, a := range n.Activations {
		n.Add(a)
		for q, more := (MessageQuery{Stream: org.TranscriptStream(a.Worker), Thread: a.Id, Limit: retentionPage}), true; more; {
			entries, err := t.Messages(ctx, q)
			if err != nil {
				return err
			}
			for _, entry := range entries {
				n.Add(entry)
				q.After = entry.Sequence
			}
			more = len(entries) == retentionPage
		}
	}
	return nil
}

func (t *Tx) needUndelivered(ctx context.Context, n *org.Needs) error {
	for _, id := range n.Parked {
		delivery, err := t.Delivery(ctx, id)
		if err != nil {
			return err
		}
		n.Add(delivery)
	}
	for position, after := range n.Unread {
		for more := true; more; {
			rows, err := t.queries.ListMailbox(ctx, t.orgID, position, after, retentionPage)
			if err != nil {
				return translate(err)
			}
			for _, row := range rows {
				n.Messages[row.Message], after = true, row.Sequence
			}
			more = len(rows) == retentionPage
		}
	}
	return nil
}
