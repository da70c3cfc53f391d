package deliveries

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"runtime/debug"
	"slices"
	"sync"
	"time"

	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/types/known/emptypb"

	"wheelhouse/internal/domain/org"
	"wheelhouse/internal/integrations/transport"
	"wheelhouse/internal/storage/eventlog"
	"wheelhouse/internal/storage/store"
	"wheelhouse/internal/support/fault"
	"wheelhouse/internal/support/netguard"
	"wheelhouse/services/hub/dispatch"
	"wheelhouse/services/hub/periodic"
	"wheelhouse/services/hub/require"
	"wheelhouse/services/hub/secrets"
)

const (
	// lookEvery is how often a hub looks for due streams.
	lookEvery = 250 * time.Millisecond
	// maxHold is the longest that a stream waits for a hub that has died.
	maxHold  = 10 * time.Second
	sendTime = 30 * time.Second
	// threadDepth is how far back in its thread a reply looks for a message from outside.
	threadDepth = 200
)

// OutboxConfig is what an Outbox needs.
type OutboxConfig struct {
	Transports Transports
	Log        *eventlog.Log
	Store      *store.Store
	Secrets    *secrets.Manager
	// Lease is the length of the lease on a stream, up to ten seconds.
	Lease  time.Duration
	Logger *slog.Logger
	Now    func() time.Time
}

// Outbox sends streams' outbound deliveries and fires their schedules. Every hub runs one.
type Outbox struct{ cfg OutboxConfig }

// NewOutbox fails if cfg lacks a field.
func NewOutbox(cfg OutboxConfig) (*Outbox, error) {
	if err := require.Fields(cfg); err != nil {
		return nil, err
	}
	return &Outbox{cfg: cfg}, nil
}

// Run takes a lease on each stream that is due, and serves each in a goroutine of its own, until ctx ends.
func (o *Outbox) Run(ctx context.Context) error {
	var serving sync.WaitGroup
	defer serving.Wait()
	length := min(maxHold, o.cfg.Lease)
	random := eventlog.NewRandom()
	periodic.Task{Name: "find the streams that are due", Every: lookEvery, Do: func(ctx context.Context) error {
		holds, err := o.cfg.Store.HoldDueStreams(ctx, o.cfg.Now(), org.NewID(random, "hold", 16), length)
		for _, hold := range holds {
			serving.Go(func() { o.hold(ctx, hold, length) })
		}
		return err
	}}.Run(ctx, o.cfg.Logger)
	return nil
}

// hold serves a stream while it keeps the lease. After a failure it lets the lease run out, which spaces the tries.
func (o *Outbox) hold(running context.Context, hold store.Hold, length time.Duration) {
	ctx, cancel := context.WithCancel(running)
	// Sending stops before the lease can run out, however long a renewal takes.
	lapse := time.AfterFunc(length*9/10, cancel)
	var renewing sync.WaitGroup
	renewing.Go(func() {
		defer func() { lapse.Stop() }()
		for {
			select {
			case <-ctx.Done():
				return
			case <-time.After(length / 4):
			}
			next := time.AfterFunc(length*9/10, cancel)
			if held, err := o.cfg.Store.ExtendHold(ctx, hold, length); err == nil && held {
				lapse.Stop()
				lapse = next
			} else {
				next.Stop()
			}
		}
	})
	err := o.serveStream(ctx, hold)
	stopped := ctx.Err() != nil
	cancel()
	renewing.Wait()
	if err != nil && !stopped {
		if !errors.Is(err, eventlog.ErrNoOrg) && !dispatch.IsUnserved(err) {
			o.cfg.Logger.Warn("cannot serve a stream; trying again", "org", hold.OrgID, "stream", hold.Stream, "error", err)
		}
		return
	}
	brief, done := context.WithTimeout(context.WithoutCancel(running), 2*time.Second)
	defer done()
	_, _ = o.cfg.Store.ExtendHold(brief, hold, 0) // If this fails, the lease runs out.
}

// serveStream sends a stream's deliveries in order until none is due, or fires its schedule.
func (o *Outbox) serveStream(ctx context.Context, hold store.Hold) error {
	var allowed []string
	client := netguard.Client(allowed)
	defer func() { client.CloseIdleConnections() }()
	for {
		out := &transport.Outgoing{OrgID: hold.OrgID}
		var hosts []string
		var start int64
		var scheduled bool
		if err := o.cfg.Log.View(ctx, hold.OrgID, func(s *org.State) error {
			out.OrgName = s.Org.Name
			out.Stream = s.Streams[hold.Stream]
			out.Delivery = s.NextOut(hold.Stream, o.cfg.Now())
			hosts = slices.Clone(s.Allowance.GetEndpoints())
			start = s.StreamStarts[hold.Stream]
			scheduled = s.ScheduleIsDue(hold.Stream, o.cfg.Now())
			return nil
		}); err != nil {
			return err
		}
		if scheduled {
			return o.asTransport(ctx, hold.OrgID, "cron", func(turn *eventlog.Turn) { turn.FireSchedule(hold.Stream) })
		} else if out.Delivery == nil {
			return nil
		}
		if !slices.Equal(hosts, allowed) {
			client.CloseIdleConnections()
			allowed, client = hosts, netguard.Client(hosts)
		}
		out.HTTP = client
		out.Secret = func(name string) ([]byte, error) { return o.cfg.Secrets.Read(ctx, hold.OrgID, name) }
		var externalID string
		var failure *org.SendFailure
		switch err := o.cfg.Store.In(ctx, hold.OrgID, func(tx *store.Tx) error { return loadMessage(ctx, tx, out, start) }); {
		case err == nil:
			externalID, failure = o.send(ctx, out)
		case ctx.Err() != nil, fault.KindOf(err) == fault.Unavailable:
			return err
		default:
			o.cfg.Logger.Error("cannot read a delivery's message", "org", hold.OrgID, "delivery", out.Delivery.Id, "error", err)
			failure = &org.SendFailure{Reason: "its message cannot be read; the hub's log has the cause"}
		}
		if ctx.Err() != nil {
			return ctx.Err()
		}
		record := func(turn *eventlog.Turn) { turn.RecordAttempt(out.Delivery, externalID, failure) }
		if err := o.asTransport(ctx, hold.OrgID, out.Delivery.Transport, record); err != nil {
			return err
		}
	}
}

func (o *Outbox) asTransport(ctx context.Context, orgID, name string, decide func(*eventlog.Turn)) error {
	return o.cfg.Log.Submit(ctx, orgID, eventlog.Command{
		Admit:  dispatch.AdmitAs(org.Caller{Transport: name}),
		Decide: func(turn *eventlog.Turn) (proto.Message, error) { decide(turn); return nil, nil },
	}, new(emptypb.Empty))
}

func (o *Outbox) send(ctx context.Context, out *transport.Outgoing) (externalID string, failure *org.SendFailure) {
	defer func() {
		if cause := recover(); cause != nil {
			o.cfg.Logger.Error("a transport panicked", "transport", out.Delivery.Transport, "cause", cause, "stack", string(debug.Stack()))
			failure = &org.SendFailure{Reason: "the hub failed; its log has the cause"}
		}
	}()
	ctx, cancel := context.WithTimeout(ctx, sendTime)
	defer cancel()
	externalID, err := o.cfg.Transports.Named(out.Delivery.Transport).Send(ctx, out)
	if failure, ok := errors.AsType[*org.SendFailure](err); ok || err == nil {
		return externalID, failure
	}
	if ctx.Err() != nil {
		err = fmt.Errorf("there was no answer within %s", sendTime)
	}
	return "", &org.SendFailure{Reason: err.Error()}
}
