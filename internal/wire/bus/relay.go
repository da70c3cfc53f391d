package bus

import (
	"context"
	"log/slog"

	"github.com/nats-io/nats.go/jetstream"

	"wheelhouse/internal/support/chans"
)

const (
	// streamBytes bounds the services' stream, which drops its oldest events to stay within it.
	streamBytes = 256 << 20
	// refillEvents is how many of the latest events are copied for the orgs that the stream has none of, between them.
	// Each gets at least leastRefill. The services need no more: they ask the hub for whatever they have missed.
	refillEvents = 20_000
	leastRefill  = 16
)

// Relay copies every org's log into the services' stream, in order. The stream holds an unbroken run of each org's
// latest events, or none of them.
type Relay struct {
	conn   *Conn
	source Source
	logger *slog.Logger
	copier *copier
	unsent unsent

	// The rest belongs to Run. writer is nil until the cursors have been read from the stream.
	writer  *writer
	cursors map[string]*cursor // by org id
	// seen is the stream when it was last known to be right.
	seen          jetstream.StreamState
	writeFailures failures
}

// NewRelay returns a relay that does nothing until Run.
func NewRelay(conn *Conn, source Source, logger *slog.Logger) *Relay {
	return &Relay{conn: conn, source: source, logger: logger, copier: newCopier(), writeFailures: failures{logger: logger}}
}

// Run relays until ctx ends, and then returns nil; it retries every error. Only one relay may run
// at a time, across all hubs. Run may be called again once it has returned.
func (r *Relay) Run(ctx context.Context) error {
	r.writer = nil
	r.unsent.reset(true)
	defer r.unsent.reset(false)
	r.copier.run(ctx, r, r.logger)
	return nil
}

// Notify says that an org has new events. It never blocks, and may be called while the relay is not running.
func (r *Relay) Notify(orgID string) {
	r.unsent.invalidate(orgID)
	r.copier.notify(orgID)
}

// Offer is Notify with the new events themselves, which saves reading them back. They must not be changed afterwards.
func (r *Relay) Offer(orgID string, records []Record) {
	r.unsent.add(orgID, records)
	r.copier.notify(orgID)
}

func (r *Relay) advance(ctx context.Context, orgID string) (int, error) {
	org, records := r.cursors[orgID], r.unsent.take(orgID)
	if org == nil || r.writer == nil {
		chans.Signal(r.copier.sweepNow)
		return 0, nil
	}
	if len(records) == 0 || records[0].Sequence != org.Sequence+1 {
		var err error
		if records, err = readBatch(ctx, r.source, org); err != nil {
			return 0, err
		}
	}
	if err := r.writer.write(ctx, org, records); err != nil {
		// A stream that cannot be written fails every org, so all may wait.
		r.writer = nil
		r.writeFailures.wait(ctx, "cannot write to JetStream; still trying", err)
		chans.Signal(r.copier.sweepNow)
		return 0, nil
	}
	r.writeFailures.reset()
	return len(records), nil
}

func (r *Relay) sweep(ctx context.Context) error {
	resuming := !r.intact(ctx)
	if resuming {
		if err := r.resume(ctx); err != nil {
			r.writer = nil
			return err
		}
	}
	heads, err := readHeads(ctx, r.source)
	if err != nil {
		return err
	}
	for orgID, org := range r.cursors {
		// A stream that is ahead of the log was filled before the database was restored from a backup.
		if head := heads[orgID]; head.OrgName != org.OrgName || head.Sequence < org.Sequence {
			if err := r.purge(ctx, org.OrgName); err != nil {
				return err
			}
			delete(r.cursors, orgID)
		}
	}
	refill := int64(refillEvents)
	if resuming {
		refill = max(refill/int64(max(len(heads), 1)), leastRefill)
	}
	for orgID, head := range heads {
		if r.cursors[orgID] == nil {
			r.cursors[orgID] = &cursor{OrgID: orgID, OrgName: head.OrgName, Sequence: max(head.Sequence-refill, 0)}
		}
		if r.cursors[orgID].Sequence < head.Sequence {
			r.Notify(orgID)
		}
	}
	return nil
}
