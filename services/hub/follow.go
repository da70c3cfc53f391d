package hub

import (
	"context"
	"time"

	"google.golang.org/protobuf/types/known/durationpb"

	v1 "wheelhouse/gen/wheelhouse/v1"
	"wheelhouse/internal/support/chans"
	"wheelhouse/internal/support/fault"
)

// recheckEvery bounds how long an idle tail outlives its token's expiry, or misses a lost announcement.
const recheckEvery = 5 * time.Second

var errDraining = fault.New(fault.Unavailable, "the hub is shutting down; resume from your cursor")

// changesAccess reports whether an event can change what a token may do.
func changesAccess(e *v1.Event) bool {
	switch e.Payload.(type) {
	case *v1.Event_TokenRevoked, *v1.Event_WorkerUpdated, *v1.Event_WorkerFired, *v1.Event_PositionUpdated, *v1.Event_StreamDeleted:
		return true
	}
	return false
}

func (c credential) concerns(e *v1.Event) bool {
	return changesAccess(e) || c.Activation != "" && e.GetActivationEnded().GetId() == c.Activation
}

// follow calls step now and after each event that matches, until step is done or fails. Since each step admits the
// call again, a revoked token or grant ends it. If patience is not nil, follow also returns, with no error, when that
// signals.
func (h *Hub) follow(ctx context.Context, ref string, match func(*v1.Event) bool, patience <-chan time.Time, step func(orgID string) (done bool, err error)) error {
	orgID, err := h.view(ctx, ref, nil)
	if err != nil {
		return err
	}
	cred := callOf(ctx).credential
	closeTail, err := h.openTail(cred)
	if err != nil {
		return err
	}
	defer closeTail()
	watcher, err := h.log.Watch(orgID, func(e *v1.Event) bool { return match(e) || cred.concerns(e) })
	if err != nil {
		return err
	}
	defer watcher.Close()
	recheck := time.NewTicker(recheckEvery)
	defer recheck.Stop()
	for {
		if done, err := step(orgID); done || err != nil {
			return err
		}
		select {
		case <-watcher.C:
		case <-recheck.C:
		case <-patience:
			return nil
		case <-h.draining.Done():
			return errDraining
		case <-ctx.Done():
			return ctx.Err()
		}
	}
}

// longPoll is follow for a request with a `wait`, which may be unset.
func (h *Hub) longPoll(ctx context.Context, ref string, wait *durationpb.Duration, match func(*v1.Event) bool, step func(ref string) (done bool, err error)) error {
	if wait.AsDuration() <= 0 {
		_, err := step(ref)
		return err
	}
	return h.follow(ctx, ref, match, time.After(wait.AsDuration()), step)
}

// accessChanges signals whenever what a token may do could have changed. It closes the channel when it stops.
func (h *Hub) accessChanges(ctx context.Context, token string) (<-chan struct{}, error) {
	cred, err := h.authenticate(ctx, token)
	if err != nil {
		return nil, err
	}
	closeTail, err := h.openTail(cred)
	if err != nil {
		return nil, err
	}
	changes := make(chan struct{}, 1)
	var events <-chan struct{}
	stop := func() {}
	if cred.org.OrgID != "" {
		if watcher, err := h.log.Watch(cred.org.OrgID, cred.concerns); err == nil {
			events, stop = watcher.C, watcher.Close
		}
	}
	go func() {
		defer close(changes)
		defer closeTail()
		defer stop()
		recheck := time.NewTicker(recheckEvery)
		defer recheck.Stop()
		for {
			select {
			case <-events:
			case <-recheck.C:
			case <-h.draining.Done():
				return
			case <-ctx.Done():
				return
			}
			chans.Signal(changes)
		}
	}()
	return changes, nil
}
