package hub

import (
	"context"
	"time"

	"google.golang.org/protobuf/types/known/timestamppb"

	v1 "wheelhouse/gen/wheelhouse/v1"
	"wheelhouse/internal/domain/org"
	"wheelhouse/internal/support/fault"
)

// moment names an event by its sequence, or else a time. With neither it is now.
type moment interface {
	GetSequence() int64
	GetTime() *timestamppb.Timestamp
}

// stateAt returns a copy of an org's state as it was.
func (h *Hub) stateAt(ctx context.Context, ref string, at moment) (*org.State, error) {
	var now *org.State
	orgID, err := h.view(ctx, ref, func(s *org.State, _ org.Caller) error {
		switch created := s.Org.CreateTime.AsTime(); {
		case at.GetSequence() > s.Sequence:
			return fault.New(fault.NotFound, "there is no event %d yet; the latest is %d", at.GetSequence(), s.Sequence)
		case at.GetTime() != nil && at.GetTime().AsTime().Before(created):
			return fault.New(fault.NotFound, "the org did not exist then; it was created at %s", created.Format(time.RFC3339Nano))
		case at.GetTime() == nil && at.GetSequence() == 0:
			now = s.Clone()
		}
		return nil
	})
	if err != nil || now != nil {
		return now, err
	}
	return h.log.Before(ctx, orgID, func(e *v1.Event) bool {
		if at.GetTime() != nil {
			return e.Time.AsTime().After(at.GetTime().AsTime())
		}
		return e.Sequence > at.GetSequence()
	})
}

func (h historyService) Diff(ctx context.Context, req *v1.DiffRequest) (*v1.DiffResponse, error) {
	since := req.From
	if _, err := h.view(ctx, req.Org, func(s *org.State, _ org.Caller) error {
		// All that a younger org has done was done since then.
		if at := since.GetTime(); at != nil && at.AsTime().Before(s.Org.CreateTime.AsTime()) {
			since = &v1.Moment{At: &v1.Moment_Sequence{Sequence: 1}}
		}
		return nil
	}); err != nil {
		return nil, err
	}
	from, err := h.stateAt(ctx, req.Org, since)
	if err != nil {
		return nil, err
	}
	to, err := h.stateAt(ctx, req.Org, req.To)
	if err != nil {
		return nil, err
	}
	return org.Diff(from, to), nil
}
