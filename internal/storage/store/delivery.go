package store

import (
	"context"
	"errors"
	"strings"
	"time"

	"wheelhouse/gen/db"
	v1 "wheelhouse/gen/wheelhouse/v1"
	"wheelhouse/internal/domain/org"
	"wheelhouse/internal/support/lists"
)

// Delivery returns one delivery, or ErrNotFound.
func (t *Tx) Delivery(ctx context.Context, id string) (*v1.Delivery, error) {
	return decode[v1.Delivery](t.queries.GetDelivery(ctx, t.orgID, id))
}

// Deliveries lists deliveries. The stream and the status may be left empty.
func (t *Tx) Deliveries(ctx context.Context, stream string, status v1.Delivery_Status, page Page) ([]*v1.Delivery, error) {
	if stream != "" {
		stream = " " + stream + " "
	}
	if status == v1.Delivery_status_unspecified {
		return decodeAll[v1.Delivery](t.queries.ListDeliveries(ctx, t.orgID, page.Before, stream, page.Size))
	}
	return decodeAll[v1.Delivery](t.queries.ListDeliveriesByStatus(ctx, db.ListDeliveriesByStatusParams{
		OrgID: t.orgID, Status: status.String(), Before: page.Before, Stream: stream, PageSize: page.Size,
	}))
}

// Taken returns what a stream made of a delivery that it took, or nil if it has not.
func (t *Tx) Taken(ctx context.Context, key org.DeliveryKey) (*v1.DeliveryOutcome, error) {
	outcome, err := decode[v1.DeliveryOutcome](t.queries.GetDeliveryKey(ctx, t.orgID, key[:]))
	if errors.Is(err, ErrNotFound) {
		err = nil
	}
	return outcome, err
}

// Hold is one hub's lease on a stream's transport.
type Hold struct{ OrgID, Stream, Holder string }

// HoldDueStreams takes a lease on each stream of any org that is due and that nobody holds.
func (s *Store) HoldDueStreams(ctx context.Context, now time.Time, holder string, length time.Duration) ([]Hold, error) {
	rows, err := s.queries.HoldDueStreams(ctx, now, holder, length)
	return lists.Map(rows, func(r db.HoldDueStreamsRow) Hold { return Hold(r) }), translate(err)
}

// ExtendHold makes a lease end after length, and reports whether it was still the holder's. Zero ends it now.
func (s *Store) ExtendHold(ctx context.Context, hold Hold, length time.Duration) (held bool, _ error) {
	err := s.In(ctx, hold.OrgID, func(t *Tx) error {
		rows, err := t.queries.ExtendHold(ctx, length, hold.OrgID, hold.Stream, hold.Holder)
		held = rows > 0
		return err
	})
	return held, err
}

func (t *Tx) projectDeliveries(ctx context.Context, rows *org.Rows) error {
	if len(rows.Deliveries) == 0 {
		return nil
	}
	p := db.SaveDeliveriesParams{OrgID: t.orgID}
	for _, d := range rows.Deliveries {
		names := append([]string{d.Stream}, lists.Map(d.Outcomes, (*v1.DeliveryOutcome).GetStream)...)
		streams := " " + strings.Join(names, " ") + " "
		p.Ids = append(p.Ids, d.Id)
		p.Sequences = append(p.Sequences, d.Sequence)
		p.Docs = append(p.Docs, encode(d))
		p.Streams, p.Statuses = append(p.Streams, streams), append(p.Statuses, d.Status.String())
	}
	return t.queries.SaveDeliveries(ctx, p)
}

func (t *Tx) projectDeliveryKeys(ctx context.Context, rows *org.Rows) error {
	if len(rows.Taken) == 0 {
		return nil
	}
	var keys, docs [][]byte
	for key, outcome := range rows.Taken {
		keys, docs = append(keys, key[:]), append(docs, encode(outcome))
	}
	return t.queries.SaveDeliveryKeys(ctx, t.orgID, keys, docs)
}

func (t *Tx) projectStreamDues(ctx context.Context, rows *org.Rows) error {
	for stream, due := range rows.StreamDues {
		at := &due
		if due.IsZero() {
			at = nil
		}
		if err := t.queries.SaveStreamDue(ctx, t.orgID, stream, at); err != nil {
			return err
		}
	}
	return nil
}
