package bus

import (
	"context"
	"log/slog"
	"sync"
	"time"

	"wheelhouse/internal/support/chans"
)

const (
	// sweepInterval bounds the delay when a notification is lost.
	sweepInterval = 2 * time.Second
	// After a round of at least busyRound events the copier pauses, so that under load it reads
	// the log in fewer, larger batches. A lone event is never delayed.
	busyRound  = 16
	batchPause = 10 * time.Millisecond
)

// destination is where a copier sends events. Its methods are called from one goroutine.
type destination interface {
	// sweep compares the destination with the log, and notifies the copier of each org that is behind.
	sweep(ctx context.Context) error
	// advance copies one batch of an org's events, and returns how many there were.
	advance(ctx context.Context, orgID string) (int, error)
}

// copier gives each org with new events one batch in turn, so that none can starve another.
type copier struct {
	interval time.Duration
	notified chan struct{}
	sweepNow chan struct{}

	mu      sync.Mutex
	waiting map[string]struct{}
}

func newCopier() *copier {
	return &copier{interval: sweepInterval, notified: make(chan struct{}, 1), sweepNow: make(chan struct{}, 1), waiting: map[string]struct{}{}}
}

func (c *copier) notify(orgID string) {
	c.mu.Lock()
	c.waiting[orgID] = struct{}{}
	c.mu.Unlock()
	chans.Signal(c.notified)
}

// run returns when ctx ends. Every error is retried, beginning with a sweep.
func (c *copier) run(ctx context.Context, to destination, logger *slog.Logger) {
	ticker := time.NewTicker(c.interval)
	defer ticker.Stop()
	failed := failures{logger: logger}
	chans.Signal(c.sweepNow)
	for ctx.Err() == nil {
		select {
		case <-ctx.Done():
		case <-ticker.C:
			chans.Signal(c.sweepNow)
		case <-c.notified:
			c.round(ctx, to, logger)
		case <-c.sweepNow:
			if err := to.sweep(ctx); err != nil {
				failed.wait(ctx, "cannot copy events to NATS; still trying", err)
				chans.Signal(c.sweepNow)
			} else {
				failed.reset()
			}
		}
	}
}

// round leaves an org that fails to the next sweep, so that it holds up no other.
func (c *copier) round(ctx context.Context, to destination, logger *slog.Logger) {
	c.mu.Lock()
	orgs := c.waiting
	c.waiting = map[string]struct{}{}
	c.mu.Unlock()

	total, behind := 0, false
	for orgID := range orgs {
		n, err := to.advance(ctx, orgID)
		if ctx.Err() != nil {
			return
		}
		if err != nil {
			logger.Warn("could not copy events to NATS; will try again", "org", orgID, "error", err)
		}
		total += n
		if n >= batchSize {
			behind = true
			c.notify(orgID)
		}
	}
	if total >= busyRound && !behind {
		pause(ctx, batchPause)
	}
}
