package ceo

import (
	"context"
	"fmt"
	"log/slog"

	v1 "wheelhouse/gen/wheelhouse/v1"
	"wheelhouse/internal/domain/risks"
	"wheelhouse/internal/support/telemetry"
	"wheelhouse/internal/wire/bus"
	"wheelhouse/internal/wire/client"
)

// reviewer keeps the register of risks.
type reviewer struct {
	hub    *client.Client
	bus    *bus.Conn
	logger *slog.Logger
}

// events wakes the reviewer for those that call for a review at once. The ceo processes share them.
func (r reviewer) events(ctx context.Context, wake func(*v1.Event)) error {
	return r.bus.ConsumeEvents(ctx, "ceo", risks.Topics(), func(event *v1.Event) {
		if risks.CallsForReview(event) {
			wake(event)
		}
	})
}

func (r reviewer) Pending(ctx context.Context) ([]string, error) {
	reply, err := r.hub.Ceo.ListReviewOrgs(ctx, &v1.ListReviewOrgsRequest{})
	return reply.GetOrgIds(), err
}

func (r reviewer) Handle(ctx context.Context, org string) (seen int64, err error) {
	return r.review(ctx, org, risks.Review)
}

// Isolate reviews an org without the rules that panic.
func (r reviewer) Isolate(ctx context.Context, org string) error {
	_, err := r.review(ctx, org, func(evidence *v1.Evidence) *v1.RecordReviewRequest {
		return risks.ReviewWith(evidence, func(rule string, apply func()) bool {
			err := telemetry.Guard(func() error { apply(); return nil })
			if err != nil {
				telemetry.Parked.Rule.Add(1)
				r.logger.Error("parked a risk rule that keeps failing", "org", org, "rule", rule, "error", err)
			}
			return err == nil
		})
	})
	return err
}

func (r reviewer) Report(ctx context.Context, org string) error {
	_, err := r.hub.Ceo.ParkReview(ctx, &v1.ParkReviewRequest{Org: org})
	return err
}

// review returns the revision of the evidence that it has reviewed.
func (r reviewer) review(ctx context.Context, org string, applyRules func(*v1.Evidence) *v1.RecordReviewRequest) (int64, error) {
	reply, err := r.hub.Ceo.GetEvidence(ctx, &v1.GetEvidenceRequest{Org: org})
	if err != nil {
		return 0, fmt.Errorf("get the evidence: %w", err)
	}
	review := applyRules(reply.GetEvidence())
	review.Org = org
	if _, err = r.hub.Ceo.RecordReview(ctx, review); err != nil {
		return 0, fmt.Errorf("record the review: %w", err)
	}
	return review.GetRevision(), nil
}
