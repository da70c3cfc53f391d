// Package react is the loop of a service that answers events with commands.
//
// An event is the fast path, never the only one: the loop also asks the hub which orgs have work, at start and every
// few seconds. So it makes progress without NATS, and a lost event costs only time.
//
// An outage is waited out. Any other failure, a panic too, gets a few tries, and then its cause is parked.
package react

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"math/bits"
	"sync"
	"time"

	"connectrpc.com/connect/v2"
	"golang.org/x/sync/errgroup"

	"wheelhouse/internal/support/retry"
	"wheelhouse/internal/support/telemetry"
	"wheelhouse/internal/wire/bus"
	"wheelhouse/internal/wire/client"
)

const (
	sweepEvery  = 2 * time.Second
	callTimeout = time.Minute
	// tries are what an org gets before anything is parked. They take three seconds.
	tries = 6
	// parkedPause is how often a parked org is tried.
	parkedPause = 30 * time.Second
)

var retryPauses = retry.Backoff{First: 100 * time.Millisecond, Longest: 6400 * time.Millisecond}

// Reactor is a service's own part of the loop.
type Reactor interface {
	// Pending returns the ids of the orgs that have work.
	Pending(ctx context.Context) ([]string, error)
	// Handle does an org's work, if it has any. It is called for several orgs at once, but for each only once at a time,
	// and again after an error. Another process may be doing the same, so its commands must be idempotent.
	Handle(ctx context.Context, orgID string) error
	// Isolate is called when Handle keeps failing. It does the work piece by piece, and parks each piece that fails.
	// An error means that the fault lies in no one piece.
	Isolate(ctx context.Context, orgID string) error
	// Report tells an org that it has been parked as a whole. It may be told many times.
	Report(ctx context.Context, orgID string) error
}

// Config connects a service to its hub. Every field is required.
type Config struct {
	// Hub carries the service's own token.
	Hub    *client.Client
	Bus    *bus.Conn
	Logger *slog.Logger
}

// Run reacts until ctx ends, and then returns nil. Only what waiting cannot mend, such as a refused token, is an error.
// The name is the service's and its durable consumer's, and the topics are the events that may give an org work.
func Run(ctx context.Context, cfg Config, name string, topics []string, reactor Reactor) error {
	if cfg.Hub == nil || cfg.Bus == nil || cfg.Logger == nil {
		return errors.New(name + ": Hub, Bus and Logger are required")
	}
	return run(ctx, reactor, cfg.Logger, func(ctx context.Context, wake func(string)) error {
		return cfg.Bus.Consume(ctx, name, topics, wake)
	})
}

func run(ctx context.Context, reactor Reactor, logger *slog.Logger, events func(context.Context, func(orgID string)) error) error {
	l := &loop{reactor: reactor, logger: logger, rewoken: map[string]bool{}}
	defer l.handlers.Wait()
	group, ctx := errgroup.WithContext(ctx)
	group.Go(func() error { return events(ctx, func(org string) { l.wake(ctx, org) }) })
	group.Go(func() error { return l.sweep(ctx) })
	return group.Wait()
}

type loop struct {
	reactor  Reactor
	logger   *slog.Logger
	handlers sync.WaitGroup

	mu sync.Mutex
	// rewoken has a key for each org that is being handled, and says whether it must be handled once more.
	rewoken map[string]bool
}

func (l *loop) sweep(ctx context.Context) error {
	var failures uint
	for {
		call, cancel := context.WithTimeout(ctx, callTimeout)
		orgs, err := l.reactor.Pending(call)
		cancel()
		switch code := connect.CodeOf(err); {
		case err == nil:
			failures = 0
		case code == connect.CodeUnauthenticated || code == connect.CodePermissionDenied:
			return fmt.Errorf("the hub refused this service's token: %w", err)
		default:
			failures++
			l.warn(ctx, failures, "cannot ask the hub for pending work; still trying", "error", err)
		}
		for _, org := range orgs {
			l.wake(ctx, org)
		}
		if !pause(ctx, sweepEvery) {
			return nil
		}
	}
}

// wake has an org handled after this moment. It does not wait.
func (l *loop) wake(ctx context.Context, org string) {
	l.mu.Lock()
	defer l.mu.Unlock()
	_, busy := l.rewoken[org]
	l.rewoken[org] = busy
	if !busy {
		l.handlers.Go(func() {
			for l.handle(ctx, org) && l.again(org) {
			}
		})
	}
}

// again takes a wake that came while the org was being handled. Without one, the org is idle from now on.
func (l *loop) again(org string) bool {
	l.mu.Lock()
	defer l.mu.Unlock()
	if !l.rewoken[org] {
		delete(l.rewoken, org)
		return false
	}
	l.rewoken[org] = false
	return true
}

// handle tries until it succeeds or the org has been deleted. It returns false if ctx ends first.
func (l *loop) handle(ctx context.Context, org string) bool {
	faults := 0                                                      // failures that were no outage
	_ = retry.Do(ctx, retryPauses, func(earlierFailures int) error { // It fails only when ctx ends.
		step := l.reactor.Handle
		if faults >= tries-1 {
			step = l.reactor.Isolate
		}
		err := try(ctx, step, org)
		if err == nil || connect.CodeOf(err) == connect.CodeNotFound {
			return nil
		}
		l.warn(ctx, uint(earlierFailures)+1, "cannot handle an org; still trying", "org", org, "error", err)
		if IsOutage(err) {
			return err
		}
		faults++
		if faults < tries {
			return err
		}
		if faults == tries {
			telemetry.ParkedOrgs.Add(1)
			l.logger.Error("parked an org that keeps failing; it is tried again every "+parkedPause.String(), "org", org, "error", err)
		}
		if err := try(ctx, l.reactor.Report, org); err != nil {
			l.logger.Debug("cannot tell an org that it is parked", "org", org, "error", err)
		}
		return retry.After(parkedPause, err)
	})
	if faults >= tries {
		telemetry.ParkedOrgs.Add(-1)
	}
	return ctx.Err() == nil
}

func try(ctx context.Context, step func(context.Context, string) error, org string) error {
	ctx, cancel := context.WithTimeout(ctx, callTimeout)
	defer cancel()
	return telemetry.Guard(func() error { return step(ctx, org) })
}

// IsOutage reports whether an error says nothing against the work that met it.
func IsOutage(err error) bool {
	switch connect.CodeOf(err) {
	case connect.CodeUnavailable, connect.CodeCanceled, connect.CodeDeadlineExceeded, connect.CodeResourceExhausted,
		connect.CodeUnauthenticated, connect.CodePermissionDenied:
		return true
	default:
		return errors.Is(err, context.Canceled) || errors.Is(err, context.DeadlineExceeded)
	}
}

// warn logs the second, fourth, eighth failure in a row and so on, so that neither a blip nor an outage fills the log.
func (l *loop) warn(ctx context.Context, failures uint, message string, args ...any) {
	if ctx.Err() == nil && failures > 1 && bits.OnesCount(failures) == 1 {
		l.logger.Warn(message, append(args, "failures", failures)...)
	}
}

func pause(ctx context.Context, d time.Duration) bool {
	select {
	case <-time.After(d):
		return true
	case <-ctx.Done():
		return false
	}
}
