package hub

import (
	"context"
	"time"

	v1 "wheelhouse/gen/wheelhouse/v1"
	"wheelhouse/internal/domain/org"
	"wheelhouse/internal/storage/eventlog"
	"wheelhouse/internal/storage/store"
)

type ceoService struct{ *Hub }

func (h ceoService) ListReviewOrgs(ctx context.Context, _ *v1.ListReviewOrgsRequest) (*v1.ListReviewOrgsResponse, error) {
	ids, err := h.store.OrgsToReview(ctx, time.Now())
	return &v1.ListReviewOrgsResponse{OrgIds: ids}, err
}

func (h ceoService) GetEvidence(ctx context.Context, req *v1.GetEvidenceRequest) (*v1.GetEvidenceResponse, error) {
	return read(ctx, h.Hub, req.Org, func(s *org.State, _ org.Caller) (*v1.GetEvidenceResponse, error) {
		return &v1.GetEvidenceResponse{Evidence: s.Evidence(time.Now())}, nil
	})
}

func (h ceoService) RecordReview(ctx context.Context, req *v1.RecordReviewRequest) (*v1.RecordReviewResponse, error) {
	return write(ctx, h.Hub, req, func(turn *eventlog.Turn) (*v1.RecordReviewResponse, error) {
		return nil, turn.Tx(func(ctx context.Context, tx *store.Tx) error {
			if isLatest, err := tx.MarkReviewed(ctx, req.Revision, req.Time.AsTime()); err != nil || !isLatest {
				return err
			}
			return tx.PlanReview(ctx, turn.RecordReview(req))
		})
	})
}

func (h ceoService) ParkReview(ctx context.Context, req *v1.ParkReviewRequest) (*v1.ParkReviewResponse, error) {
	return write(ctx, h.Hub, req, func(turn *eventlog.Turn) (*v1.ParkReviewResponse, error) {
		turn.ParkReview()
		return nil, nil
	})
}
