// Package ceo is the service that looks across an org's pods and keeps its register of risks.
package ceo

import (
	"context"
	"fmt"
	"log/slog"

	v1 "wheelhouse/gen/wheelhouse/v1"
	"wheelhouse/internal/domain/risks"
	"wheelhouse/internal/support/telemetry"
	"wheelhouse/internal/wire/client"
	"wheelhouse/internal/wire/react"
)

// Run keeps every org's risks current until ctx ends. Any number of processes may run it at once.
func Run(ctx context.Context, cfg react.Config) error {
	return react.Run(ctx, cfg, "ceo", risks.Topics(), reviewer{cfg.Hub, cfg.Logger})
}

type reviewer struct {
	hub    *client.Client
	logger *slog.Logger
}

func (r reviewer) Pending(ctx context.Context) ([]string, error) {
	reply, err := r.hub.Ceo.ListReviewOrgs(ctx, &v1.ListReviewOrgsRequest{})
	return reply.GetOrgIds(), err
}

func (r reviewer) Handle(ctx context.Context, org string) error {
	return r.review(ctx, org, risks.Review)
}

// Isolate reviews an org without the rules that panic.
func (r reviewer) Isolate(ctx context.Context, org string) error {
	return r.review(ctx, org, func(evidence *v1.Evidence) *v1.RecordReviewRequest {
		return risks.ReviewWith(evidence, func(rule string, apply func()) bool {
			err := telemetry.Guard(func() error { apply(); return nil })
			if err != nil {
				telemetry.Parked.Rule.Add(1)
				r.logger.Error("parked a risk rule that keeps failing", "org", org, "rule", rule, "error", err)
			}
			return err == nil
		})
	})
}

func (r reviewer) Report(ctx context.Context, org string) error {
	_, err := r.hub.Ceo.ParkReview(ctx, &v1.ParkReviewRequest{Org: org})
	return err
}

func (r reviewer) review(ctx context.Context, org string, applyRules func(*v1.Evidence) *v1.RecordReviewRequest) error {
	reply, err := r.hub.Ceo.GetEvidence(ctx, &v1.GetEvidenceRequest{Org: org})
	if err != nil {
		return fmt.Errorf("get the evidence: %w", err)
	}
	review := applyRules(reply.GetEvidence())
	review.Org = org
	if _, err = r.hub.Ceo.RecordReview(ctx, review); err != nil {
		return fmt.Errorf("record the review: %w", err)
	}
	return nil
}
