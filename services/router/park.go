package router

import (
	"context"
	"fmt"

	v1 "wheelhouse/gen/wheelhouse/v1"
	"wheelhouse/internal/support/telemetry"
	"wheelhouse/internal/wire/react"
)

// Isolate gives each goal and each case a call of its own, and parks those that fail.
func (r router) Isolate(ctx context.Context, org string) error {
	held := r.models.acquire(org)
	defer r.models.release(org)
	p, err := r.page(ctx, org, held)
	if err != nil {
		return err
	}
	for _, goal := range p.goals {
		if err := r.parkIfFailed(ctx, r.advance(ctx, org, goal), &v1.ParkRoutingRequest{Org: org, Goal: goal}); err != nil {
			return err
		}
	}
	for _, c := range p.cases {
		task := &v1.ParkRoutingRequest{Org: org, Task: c.GetTask(), Revision: c.GetRevision()}
		if err := r.parkIfFailed(ctx, r.route(ctx, org, p.models, c), task); err != nil {
			return err
		}
	}
	return p.unreadable
}

func (r router) parkIfFailed(ctx context.Context, cause error, what *v1.ParkRoutingRequest) error {
	if cause == nil || react.IsOutage(cause) {
		return cause
	}
	id := what.GetTask() + what.GetGoal()
	if _, err := r.hub.Router.ParkRouting(ctx, what); err != nil {
		return fmt.Errorf("park %s: %w", id, err)
	}
	telemetry.Parked.Routing.Add(1)
	r.logger.Error("parked a task or goal that keeps failing", "org", what.GetOrg(), "id", id, "error", cause)
	return nil
}

func (r router) Report(ctx context.Context, org string) error {
	_, err := r.hub.Router.ParkRouting(ctx, &v1.ParkRoutingRequest{Org: org})
	return err
}
