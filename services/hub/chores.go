package hub

import (
	"cmp"
	"context"
	"errors"
	"time"

	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/types/known/emptypb"

	"wheelhouse/internal/domain/org"
	"wheelhouse/internal/storage/eventlog"
	"wheelhouse/internal/storage/store"
	"wheelhouse/internal/support/fault"
)

// replyMemory is how long an idempotency key is honoured.
const replyMemory = 8 * 24 * time.Hour

// chore is something that every hub does from time to time.
type chore struct {
	name  string
	every time.Duration
	do    func(context.Context) error
}

func (h *Hub) chores() []chore {
	return []chore{
		{"relay events", 500 * time.Millisecond, func(ctx context.Context) error { return h.store.Lead(ctx, "relay", h.relay.Run) }},
		{"tend streams", time.Second, h.tendStreams},
		{"keep up with GitHub", time.Second, h.syncGitHub},
		{"expire leases", min(time.Second, h.cfg.Lease/4), h.leaseSweeper()},
		{"sweep deadlines", cmp.Or(h.cfg.SweepEvery, time.Minute), h.sweep},
		h.retention(),
		{"keep up with the secrets keys", time.Second, h.keyReporter()},
		{"forget old replies", time.Hour, func(ctx context.Context) error { return h.store.ForgetReplies(ctx, replyMemory) }},
	}
}

// repeat does a chore until ctx ends. Of a run of failures it logs the first.
func (h *Hub) repeat(ctx context.Context, c chore) {
	for failing := false; ; {
		err := c.do(ctx)
		if err != nil && !failing && ctx.Err() == nil {
			h.logger.Warn("cannot "+c.name+"; trying again", "error", err)
		}
		failing = err != nil
		select {
		case <-ctx.Done():
			return
		case <-time.After(c.every):
		}
	}
}

// leaseSweeper expires leases only once the database has been in reach for a whole lease, so that hosts get the chance
// to renew after an outage that was not theirs.
func (h *Hub) leaseSweeper() func(context.Context) error {
	inReachSince := time.Now()
	return func(ctx context.Context) error {
		orgs, err := h.store.OrgsWithLostLeases(ctx, "")
		if err != nil {
			inReachSince = time.Now()
		}
		if time.Since(inReachSince) < h.cfg.Lease {
			return err
		}
		return h.endLeases(ctx, orgs, "", "its worker service stopped renewing its lease")
	}
}

// endLeases ends the activations of a host or, if host is empty, those whose leases have expired.
func (h *Hub) endLeases(ctx context.Context, orgs []string, host, detail string) error {
	return h.maintain(ctx, orgs, func(turn *eventlog.Turn) error {
		return turn.Tx(func(ctx context.Context, tx *store.Tx) error {
			activations, err := tx.TakeLostLeases(ctx, host)
			for _, id := range activations {
				turn.Expire(id, detail)
			}
			return err
		})
	})
}

func (h *Hub) sweep(ctx context.Context) error {
	orgs, err := h.dueOrgs(ctx, store.Sweeping)
	if err != nil {
		return err
	}
	return h.maintain(ctx, orgs, func(turn *eventlog.Turn) error {
		turn.Sweep()
		return summarise(turn)
	})
}

func (h *Hub) dueOrgs(ctx context.Context, kind store.Attention) ([]string, error) {
	due, err := h.store.Due(ctx, kind, time.Now())
	ids := make([]string, len(due))
	for i, o := range due {
		ids[i] = o.OrgID
	}
	return ids, err
}

// maintain runs a command of the hub's own in each org. One that fails does not stop the rest.
func (h *Hub) maintain(ctx context.Context, orgs []string, decide func(*eventlog.Turn) error) error {
	var failures []error
	for _, id := range orgs {
		err := h.log.Submit(ctx, id, eventlog.Command{
			Admit:  admitAs(org.Caller{Service: "hub"}),
			Decide: func(turn *eventlog.Turn) (proto.Message, error) { return nil, decide(turn) },
		}, new(emptypb.Empty))
		if !errors.Is(err, eventlog.ErrNoOrg) && !isUnserved(err) {
			failures = append(failures, err)
		}
	}
	return errors.Join(failures...)
}

// isUnserved reports that an org's log cannot be read by this hub, which has logged that. Other orgs go on.
func isUnserved(err error) bool {
	return errors.Is(err, org.ErrUnknownEvent) || fault.KindOf(err) == fault.Corrupt
}

func admitAs(by org.Caller) func(*org.State, time.Time) (org.Caller, error) {
	return func(*org.State, time.Time) (org.Caller, error) { return by, nil }
}
