package hub

import (
	"context"
	"errors"
	"fmt"
	"runtime/debug"
	"slices"
	"sync"
	"time"

	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/types/known/emptypb"

	v1 "wheelhouse/gen/wheelhouse/v1"
	"wheelhouse/internal/domain/org"
	"wheelhouse/internal/integrations/transport"
	"wheelhouse/internal/storage/eventlog"
	"wheelhouse/internal/storage/store"
	"wheelhouse/internal/support/fault"
	"wheelhouse/internal/support/netguard"
)

const (
	// tendEvery is how often a hub looks for due streams.
	tendEvery = 250 * time.Millisecond
	// maxHold is the longest that a stream waits for a hub that has died.
	maxHold  = 10 * time.Second
	sendTime = 30 * time.Second
	// threadDepth is how far back in its thread a reply looks for a message from outside.
	threadDepth = 200
)

// tendStreams takes a lease on each stream that is due, and tends each in a goroutine of its own, until ctx ends.
func (h *Hub) tendStreams(ctx context.Context) error {
	var tending sync.WaitGroup
	defer tending.Wait()
	length, random := min(maxHold, h.cfg.Lease), eventlog.NewRandom()
	h.repeat(ctx, chore{"find the streams that are due", tendEvery, func(ctx context.Context) error {
		holds, err := h.store.HoldDueStreams(ctx, time.Now(), org.NewID(random, "hold", 16), length)
		for _, hold := range holds {
			tending.Go(func() { h.hold(ctx, hold, length) })
		}
		return err
	}})
	return nil
}

// hold tends a stream while it keeps the lease. After a failure it lets the lease run out, which spaces the tries.
func (h *Hub) hold(hubLife context.Context, hold store.Hold, length time.Duration) {
	ctx, cancel := context.WithCancel(hubLife)
	// Sending stops before the lease can run out, however long a renewal takes.
	lapse := time.AfterFunc(length*9/10, cancel)
	defer lapse.Stop()
	var renewing sync.WaitGroup
	renewing.Go(func() {
		for {
			select {
			case <-ctx.Done():
				return
			case <-time.After(length / 4):
			}
			asked := time.Now()
			if held, err := h.store.ExtendHold(ctx, hold, length); err == nil && held {
				lapse.Reset(length*9/10 - time.Since(asked))
			}
		}
	})
	err := h.tend(ctx, hold)
	stopped := ctx.Err() != nil
	cancel()
	renewing.Wait()
	if err != nil && !stopped {
		if !errors.Is(err, eventlog.ErrNoOrg) && !isUnserved(err) {
			h.logger.Warn("cannot tend a stream; trying again", "org", hold.OrgID, "stream", hold.Stream, "error", err)
		}
		return
	}
	brief, done := context.WithTimeout(context.WithoutCancel(hubLife), 2*time.Second)
	defer done()
	_, _ = h.store.ExtendHold(brief, hold, 0) // If this fails, the lease runs out.
}

// tend sends a stream's deliveries in order until none is due, or fires its schedule.
func (h *Hub) tend(ctx context.Context, hold store.Hold) error {
	var allowed []string
	client := netguard.Client(allowed)
	defer func() { client.CloseIdleConnections() }()
	for {
		out := &transport.Outgoing{OrgID: hold.OrgID}
		var hosts []string
		var start int64
		var scheduled bool
		if err := h.log.View(ctx, hold.OrgID, func(s *org.State) error {
			out.OrgName, out.Stream, out.Delivery = s.Org.Name, s.Streams[hold.Stream], s.NextOut(hold.Stream, time.Now())
			hosts, start = slices.Clone(s.Allowance.GetEndpoints()), s.StreamStarts[hold.Stream]
			scheduled = s.ScheduleIsDue(hold.Stream, time.Now())
			return nil
		}); err != nil {
			return err
		}
		if scheduled {
			return h.asTransport(ctx, hold.OrgID, "cron", func(turn *eventlog.Turn) { turn.FireSchedule(hold.Stream) })
		} else if out.Delivery == nil {
			return nil
		}
		if !slices.Equal(hosts, allowed) {
			client.CloseIdleConnections()
			allowed, client = hosts, netguard.Client(hosts)
		}
		out.HTTP, out.Secret = client, func(name string) ([]byte, error) { return h.sendSecret(ctx, hold.OrgID, name) }
		var externalID string
		var failure *org.SendFailure
		switch err := h.store.In(ctx, hold.OrgID, func(tx *store.Tx) error { return pack(ctx, tx, out, start) }); {
		case err == nil:
			externalID, failure = h.send(ctx, out)
		case ctx.Err() != nil, fault.KindOf(err) == fault.Unavailable:
			return err
		default:
			h.logger.Error("cannot read a delivery's message", "org", hold.OrgID, "delivery", out.Delivery.Id, "error", err)
			failure = &org.SendFailure{Reason: "its message cannot be read; the hub's log has the cause"}
		}
		if ctx.Err() != nil {
			return ctx.Err()
		}
		record := func(turn *eventlog.Turn) { turn.RecordAttempt(out.Delivery, externalID, failure) }
		if err := h.asTransport(ctx, hold.OrgID, out.Delivery.Transport, record); err != nil {
			return err
		}
	}
}

func (h *Hub) asTransport(ctx context.Context, orgID, name string, decide func(*eventlog.Turn)) error {
	return h.log.Submit(ctx, orgID, eventlog.Command{
		Admit:  admitAs(org.Caller{Transport: name}),
		Decide: func(turn *eventlog.Turn) (proto.Message, error) { decide(turn); return nil, nil },
	}, new(emptypb.Empty))
}

func (h *Hub) send(ctx context.Context, out *transport.Outgoing) (externalID string, failure *org.SendFailure) {
	defer func() {
		if cause := recover(); cause != nil {
			h.logger.Error("a transport panicked", "transport", out.Delivery.Transport, "cause", cause, "stack", string(debug.Stack()))
			failure = &org.SendFailure{Reason: "the hub failed; its log has the cause"}
		}
	}()
	ctx, cancel := context.WithTimeout(ctx, sendTime)
	defer cancel()
	externalID, err := h.transportNamed(out.Delivery.Transport).Send(ctx, out)
	if failure, ok := errors.AsType[*org.SendFailure](err); ok || err == nil {
		return externalID, failure
	}
	if ctx.Err() != nil {
		err = fmt.Errorf("there was no answer within %s", sendTime)
	}
	return "", &org.SendFailure{Reason: err.Error()}
}

func (h *Hub) sendSecret(ctx context.Context, orgID, name string) ([]byte, error) {
	value, err := fetch(ctx, h, orgID, func(tx *store.Tx) ([]byte, error) { return h.secret(ctx, tx, orgID, name) })
	if errors.Is(err, store.ErrNotFound) {
		err = fmt.Errorf("the secret %s is not set; run `wheelhouse secret set %[1]s`", name)
	}
	return value, err
}

// pack reads what goes with a delivery. The stream's messages begin after the sequence start.
func pack(ctx context.Context, tx *store.Tx, out *transport.Outgoing, start int64) error {
	messages, err := tx.MessagesAt(ctx, org.MessageSequence(out.Delivery.Message))
	if err != nil {
		return err
	} else if len(messages) == 0 {
		return fmt.Errorf("message %s is missing from the log", out.Delivery.Message)
	}
	m := messages[0]
	var hashes []string
	for _, attachment := range m.Attachments {
		hashes = append(hashes, attachment.Blob)
	}
	if out.Files, err = tx.Blobs(ctx, hashes...); err != nil {
		return err
	}
	if out.Message = m; m.Thread != "" {
		if out.Answers, err = answered(ctx, tx, m, start); err != nil {
			return err
		}
	}
	return store.FillBodies(ctx, tx, messages)
}

func answered(ctx context.Context, tx *store.Tx, reply *v1.Message, start int64) (*v1.Message, error) {
	named, err := tx.MessagesAt(ctx, org.MessageSequence(reply.InReplyTo))
	if err != nil {
		return nil, err
	}
	thread, err := tx.Messages(ctx, store.MessageQuery{Stream: reply.Stream, Thread: reply.Thread, After: start, Limit: threadDepth, Last: true})
	for _, m := range slices.Backward(append(thread, named...)) {
		if m.FromKind == v1.Message_outside && m.Stream == reply.Stream && start < m.Sequence && m.Sequence < reply.Sequence {
			return m, err
		}
	}
	return nil, err
}
