// Package router is the service that decides who does a task, and what follows a failure.
package router

import (
	"cmp"
	"context"
	"fmt"
	"log/slog"

	v1 "wheelhouse/gen/wheelhouse/v1"
	"wheelhouse/internal/domain/routing"
	"wheelhouse/internal/domain/sentinel"
	"wheelhouse/internal/support/telemetry"
	"wheelhouse/internal/wire/client"
	"wheelhouse/internal/wire/react"
)

// topics are the events after which a task may need a decision.
var topics = []string{"task.*", "goal.*", "question.answered", "activation.*", "worker.*", "position.*", "pod.*", "model.*", "work.resumed", "secret.set", "consent.given"}

// Run routes tasks until ctx ends. Any number of processes may run it at once.
func Run(ctx context.Context, cfg react.Config) error {
	return react.Run(ctx, cfg, "router", topics, router{cfg.Hub, cfg.Logger, sentinel.Decide})
}

type router struct {
	hub    *client.Client
	logger *slog.Logger
	decide func(*routing.Model, *v1.RoutingCase) *v1.Route
}

func (r router) Pending(ctx context.Context) ([]string, error) {
	reply, err := r.hub.Router.ListRoutingOrgs(ctx, &v1.ListRoutingOrgsRequest{})
	return reply.GetOrgIds(), err
}

// Handle decides one page of cases. The events that this causes bring the org back for the next.
func (r router) Handle(ctx context.Context, org string) error {
	p, err := r.page(ctx, org)
	if err != nil {
		return err
	}
	if len(p.goals) > 0 {
		err = r.advance(ctx, org, "")
	}
	return cmp.Or(err, r.route(ctx, org, p.models, p.cases...), p.unreadable)
}

// page is what is pending in an org.
type page struct {
	goals  []string
	cases  []*v1.RoutingCase
	models map[string]*routing.Model
	// unreadable is set if the cases of some pod have been left out. That is no fault of theirs, so they are never parked.
	unreadable error
}

func (r router) page(ctx context.Context, org string) (page, error) {
	reply, err := r.hub.Router.ListRoutingCases(ctx, &v1.ListRoutingCasesRequest{Org: org})
	if err != nil {
		return page{}, fmt.Errorf("list the tasks to route: %w", err)
	}
	p := page{goals: reply.GetDueGoals(), models: map[string]*routing.Model{}}
	for pod, learned := range reply.GetSentinels() {
		model := new(routing.Model)
		if err := model.UnmarshalBinary(learned); err != nil {
			p.unreadable = fmt.Errorf("read what pod %s has learned (is the router the same version as the hub?): %w", pod, err)
			continue
		}
		p.models[pod] = model
	}
	for _, c := range reply.GetCases() {
		if p.models[c.GetPod()] != nil {
			p.cases = append(p.cases, c)
		}
	}
	return p, nil
}

// advance moves one goal on or, with no id, all.
func (r router) advance(ctx context.Context, org, goal string) error {
	if _, err := r.hub.Router.AdvanceGoals(ctx, &v1.AdvanceGoalsRequest{Org: org, Goal: goal}); err != nil {
		return fmt.Errorf("advance goals: %w", err)
	}
	return nil
}

// route records a decision for every case on which it can make one.
func (r router) route(ctx context.Context, org string, models map[string]*routing.Model, cases ...*v1.RoutingCase) (failure error) {
	request := &v1.RouteTasksRequest{Org: org}
	var spans []telemetry.Span
	for _, c := range cases {
		span := telemetry.Task(org, c.GetTask()).Child("route")
		err := telemetry.Guard(func() error {
			route := r.decide(models[c.GetPod()], c)
			request.Routes = append(request.Routes, route)
			span.Set("worker", route.GetWorker())
			return nil
		})
		if err != nil {
			failure = fmt.Errorf("decide on %s: %w", c.GetTask(), err)
			span.Fail("panic")
		}
		spans = append(spans, span)
	}
	var err error
	if len(request.Routes) > 0 {
		_, err = r.hub.Router.RouteTasks(ctx, request)
	}
	for _, span := range spans {
		if err != nil {
			span.Fail("not recorded")
		}
		span.End()
	}
	if err != nil {
		return fmt.Errorf("route tasks: %w", err)
	}
	return failure
}
