package handlers

import (
	"context"

	v1 "wheelhouse/gen/wheelhouse/v1"
	"wheelhouse/internal/domain/org"
)

// Diff is for a viewer. A start before the org's creation counts as its creation. It returns NotFound for an end before
// that, or a sequence that the log has not reached.
func (h HistoryService) Diff(ctx context.Context, req *v1.DiffRequest) (*v1.DiffResponse, error) {
	since := req.From
	if _, err := h.Orgs.View(ctx, req.Org, func(s *org.State, _ org.Caller) error {
		// All that a younger org has done was done since then.
		if at := since.GetTime(); at != nil && at.AsTime().Before(s.Org.CreateTime.AsTime()) {
			since = &v1.Moment{At: &v1.Moment_Sequence{Sequence: 1}}
		}
		return nil
	}); err != nil {
		return nil, err
	}
	from, err := h.Orgs.StateAt(ctx, req.Org, since)
	if err != nil {
		return nil, err
	}
	to, err := h.Orgs.StateAt(ctx, req.Org, req.To)
	if err != nil {
		return nil, err
	}
	return org.Diff(from, to), nil
}
