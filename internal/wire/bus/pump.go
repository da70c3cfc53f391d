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
	// After a round of at least busyRound events the pump lingers, so that under load it reads
	// the log in fewer, larger batches. A lone event is never delayed.
	busyRound = 16
	linger    = 10 * time.Millisecond
)

// sink is where a pump sends events. Its methods are called from one goroutine.
type sink interface {
	// sweep compares the sink with the log, and notifies the pump of each org that is behind.
	sweep(ctx context.Context) error
	// advance copies one batch of an org's events, and returns how many there were.
	advance(ctx context.Context, orgID string) (int, error)
}

// pump gives each org with new events one batch in turn, so that none can starve another.
type pump struct {
	interval time.Duration
	notified chan struct{}
	sweepNow chan struct{}

	mu      sync.Mutex
	waiting map[string]struct{}
}

func newPump() *pump {
	return &pump{interval: sweepInterval, notified: make(chan struct{}, 1), sweepNow: make(chan struct{}, 1), waiting: map[string]struct{}{}}
}

func (p *pump) notify(orgID string) {
	p.mu.Lock()
	p.waiting[orgID] = struct{}{}
	p.mu.Unlock()
	chans.Signal(p.notified)
}

// run returns when ctx ends. Every error is retried, beginning with a sweep.
func (p *pump) run(ctx context.Context, to sink, logger *slog.Logger) {
	ticker := time.NewTicker(p.interval)
	defer ticker.Stop()
	retry := backoff{logger: logger}
	chans.Signal(p.sweepNow)
	for ctx.Err() == nil {
		select {
		case <-ctx.Done():
		case <-ticker.C:
			chans.Signal(p.sweepNow)
		case <-p.notified:
			p.round(ctx, to, logger)
		case <-p.sweepNow:
			if err := to.sweep(ctx); err != nil {
				retry.wait(ctx, "cannot copy events to NATS; still trying", err)
				chans.Signal(p.sweepNow)
			} else {
				retry.reset()
			}
		}
	}
}

// round leaves an org that fails to the next sweep, so that it holds up no other.
func (p *pump) round(ctx context.Context, to sink, logger *slog.Logger) {
	p.mu.Lock()
	orgs := p.waiting
	p.waiting = map[string]struct{}{}
	p.mu.Unlock()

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
			p.notify(orgID)
		}
	}
	if total >= busyRound && !behind {
		pause(ctx, linger)
	}
}
