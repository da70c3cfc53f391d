// Package sweep does what comes due with time alone: it acts on orgs' deadlines, and deletes old blobs and idempotency
// records. Every hub sweeps, and hubs that do so at the same time do no harm.
package sweep

import (
	"context"
	"time"

	"wheelhouse/internal/storage/eventlog"
	"wheelhouse/internal/storage/store"
	"wheelhouse/services/hub/periodic"
	"wheelhouse/services/hub/require"
)

// replyMemory is how long an idempotency key is honoured.
const replyMemory = 8 * 24 * time.Hour

// Config is what the sweeps need.
type Config struct {
	Log   *eventlog.Log
	Store *store.Store
	// Every is how often deadlines are looked for. Blobs are looked at sixty times less often.
	Every time.Duration
	Now   func() time.Time
}

type sweeper struct{ cfg Config }

// Tasks returns the sweeps, for the caller to run. It fails if cfg lacks a field.
func Tasks(cfg Config) ([]periodic.Task, error) {
	if err := require.Fields(cfg); err != nil {
		return nil, err
	}
	sw := &sweeper{cfg: cfg}
	return []periodic.Task{
		{Name: "sweep deadlines", Every: cfg.Every, Do: sw.deadlines},
		{Name: "expire old blobs", Every: 55 * cfg.Every, Do: sw.blobs},
		{Name: "forget old replies", Every: time.Hour, Do: func(ctx context.Context) error { return cfg.Store.ForgetReplies(ctx, replyMemory) }},
	}, nil
}
