package handlers

import (
	"context"
	"time"

	v1 "wheelhouse/gen/wheelhouse/v1"
	"wheelhouse/internal/domain/org"
	"wheelhouse/internal/storage/eventlog"
	"wheelhouse/internal/storage/store"
	"wheelhouse/services/hub/dispatch"
)

// CeoService is what the ceo service calls to review orgs and publish their summaries.
type CeoService struct {
	Orgs  *dispatch.Orgs
	Log   *eventlog.Log
	Store *store.Store
	Now   func() time.Time
}

// ListReviewOrgs is for the ceo service alone, and covers every org.
func (h CeoService) ListReviewOrgs(ctx context.Context, _ *v1.ListReviewOrgsRequest) (*v1.ListReviewOrgsResponse, error) {
	ids, err := h.Store.OrgsToReview(ctx, h.Now())
	return &v1.ListReviewOrgsResponse{OrgIds: ids}, err
}

// GetEvidence is for the ceo service alone.
func (h CeoService) GetEvidence(ctx context.Context, req *v1.GetEvidenceRequest) (*v1.GetEvidenceResponse, error) {
	return dispatch.Read(ctx, h.Orgs, req.Org, func(s *org.State, _ org.Caller) (*v1.GetEvidenceResponse, error) {
		return &v1.GetEvidenceResponse{Evidence: s.Evidence(h.Now())}, nil
	})
}

// RecordReview is for the ceo service alone.
func (h CeoService) RecordReview(ctx context.Context, req *v1.RecordReviewRequest) (*v1.RecordReviewResponse, error) {
	return dispatch.Write(ctx, h.Orgs, req, func(turn *eventlog.Turn) (*v1.RecordReviewResponse, error) {
		return nil, turn.Tx(func(ctx context.Context, tx *store.Tx) error {
			if isLatest, err := tx.MarkReviewed(ctx, req.Revision, req.Time.AsTime()); err != nil || !isLatest {
				return err
			}
			return tx.PlanReview(ctx, turn.RecordReview(req))
		})
	})
}

// ParkReview is for the ceo service alone.
func (h CeoService) ParkReview(ctx context.Context, req *v1.ParkReviewRequest) (*v1.ParkReviewResponse, error) {
	return dispatch.Write(ctx, h.Orgs, req, func(turn *eventlog.Turn) (*v1.ParkReviewResponse, error) {
		turn.ParkReview()
		return nil, nil
	})
}
