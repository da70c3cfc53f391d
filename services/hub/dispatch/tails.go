package dispatch

import (
	"context"
	"time"

	"google.golang.org/protobuf/types/known/durationpb"

	v1 "wheelhouse/gen/wheelhouse/v1"
	"wheelhouse/internal/storage/eventlog"
	"wheelhouse/internal/support/chans"
	"wheelhouse/internal/support/fault"
	"wheelhouse/internal/support/ratelimit"
	"wheelhouse/services/hub/auth"
	"wheelhouse/services/hub/require"
)

// RecheckEvery bounds how long an idle tail outlives its token's expiry, or misses a lost announcement.
const RecheckEvery = 5 * time.Second

// ErrDraining ends the tails of a hub that is stopping.
var ErrDraining = fault.New(fault.Unavailable, "the hub is shutting down; resume from your cursor")

// TailsConfig is what Tails needs.
type TailsConfig struct {
	Orgs *Orgs
	Log  *eventlog.Log
	// Limits counts each org's open tails.
	Limits *ratelimit.Orgs
	// Draining ends when the hub starts to stop.
	Draining context.Context
}

// Tails serves the calls that wait for an org's events: tails, watches and long polls. It is safe for concurrent use.
type Tails struct{ cfg TailsConfig }

// NewTails fails if cfg lacks a field.
func NewTails(cfg TailsConfig) (*Tails, error) {
	if err := require.Fields(cfg); err != nil {
		return nil, err
	}
	return &Tails{cfg: cfg}, nil
}

// changesAccess reports whether an event can change what a token may do.
func changesAccess(e *v1.Event) bool {
	switch e.Payload.(type) {
	case *v1.Event_TokenRevoked, *v1.Event_WorkerUpdated, *v1.Event_WorkerFired, *v1.Event_PositionUpdated, *v1.Event_StreamDeleted:
		return true
	}
	return false
}

func concerns(c auth.Credential, e *v1.Event) bool {
	return changesAccess(e) || c.Activation != "" && e.GetActivationEnded().GetId() == c.Activation
}

// Follow calls step now and after each event that matches, until step is done or fails. Since each step admits the
// call again, a revoked token or grant ends it. If timeout is not nil, Follow also returns, with no error, when that
// signals. It returns TooMany if the org is at its limit of tails, and ErrDraining when the hub stops.
func (t *Tails) Follow(ctx context.Context, ref string, match func(*v1.Event) bool, timeout <-chan time.Time, step func(orgID string) (done bool, err error)) error {
	orgID, err := t.cfg.Orgs.View(ctx, ref, nil)
	if err != nil {
		return err
	}
	cred := auth.CallOf(ctx).Credential
	closeTail, err := t.openTail(cred)
	if err != nil {
		return err
	}
	defer closeTail()
	watcher, err := t.cfg.Log.Watch(orgID, func(e *v1.Event) bool { return match(e) || concerns(cred, e) })
	if err != nil {
		return err
	}
	defer watcher.Close()
	recheck := time.NewTicker(RecheckEvery)
	defer recheck.Stop()
	for {
		if done, err := step(orgID); done || err != nil {
			return err
		}
		select {
		case <-watcher.C:
		case <-recheck.C:
		case <-timeout:
			return nil
		case <-t.cfg.Draining.Done():
			return ErrDraining
		case <-ctx.Done():
			return ctx.Err()
		}
	}
}

// LongPoll is Follow for a request with a `wait`, which may be unset.
func (t *Tails) LongPoll(ctx context.Context, ref string, wait *durationpb.Duration, match func(*v1.Event) bool, step func(ref string) (done bool, err error)) error {
	if wait.AsDuration() <= 0 {
		_, err := step(ref)
		return err
	}
	return t.Follow(ctx, ref, match, time.After(wait.AsDuration()), step)
}

// AccessChanges signals whenever what a token may do could have changed. It closes the channel when it stops.
func (t *Tails) AccessChanges(ctx context.Context, cred auth.Credential) (<-chan struct{}, error) {
	closeTail, err := t.openTail(cred)
	if err != nil {
		return nil, err
	}
	changes := make(chan struct{}, 1)
	var events <-chan struct{}
	stop := func() {}
	if cred.Org.OrgID != "" {
		if watcher, err := t.cfg.Log.Watch(cred.Org.OrgID, func(e *v1.Event) bool { return concerns(cred, e) }); err == nil {
			events, stop = watcher.C, watcher.Close
		}
	}
	go func() {
		defer close(changes)
		defer closeTail()
		defer stop()
		recheck := time.NewTicker(RecheckEvery)
		defer recheck.Stop()
		for {
			select {
			case <-events:
			case <-recheck.C:
			case <-t.cfg.Draining.Done():
				return
			case <-ctx.Done():
				return
			}
			chans.Signal(changes)
		}
	}()
	return changes, nil
}

// openTail counts a tail of an org's token until done is called.
func (t *Tails) openTail(cred auth.Credential) (done func(), _ error) {
	if cred.Org.OrgID == "" {
		return func() {}, nil
	}
	counts := t.cfg.Limits.Of(cred.Org.OrgID)
	return counts.CloseTail, counts.OpenTail()
}
