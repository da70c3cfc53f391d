package router

import (
	"context"
	"fmt"
	"slices"

	v1 "wheelhouse/gen/wheelhouse/v1"
	"wheelhouse/internal/domain/routing"
	"wheelhouse/internal/domain/sentinel"
)

// page is what was pending in an org at one sequence of its log.
type page struct {
	sequence   int64
	goals      []string
	reviewsDue bool
	cases      []*v1.RoutingCase
	// models has the model of each case's pod, equal to the hub's at that sequence.
	models map[string]*routing.Model
	// unreadable is set if the cases of some pod have been left out. That is no fault of theirs, so they are never parked.
	unreadable error
}

// page lists what is pending. If events cannot bring a pod's model to the version that the page names, it lists again and
// asks for that model too. A model comes with a page, and not by a call of its own, so that the two always agree.
func (r router) page(ctx context.Context, org string, held *orgModels) (page, error) {
	request := &v1.ListRoutingCasesRequest{Org: org}
	for {
		reply, err := r.hub.Router.ListRoutingCases(ctx, request)
		if err != nil {
			return page{}, fmt.Errorf("list the tasks to route: %w", err)
		}
		p, missing := r.withModels(ctx, reply, held)
		if len(missing) == 0 {
			return p, nil
		}
		for _, pod := range missing {
			if slices.Contains(request.FetchSentinels, pod) {
				return page{}, fmt.Errorf("the hub did not send what pod %s has learned; is the router the same version as the hub?", pod)
			}
		}
		r.logger.Debug("fetching models from the hub", "org", org, "pods", missing)
		request.FetchSentinels = append(request.FetchSentinels, missing...)
	}
}

// withModels joins a reply to its models. The page is complete only if no pod's model is missing.
func (r router) withModels(ctx context.Context, reply *v1.ListRoutingCasesResponse, held *orgModels) (p page, missing []string) {
	ctx, cancel := context.WithTimeout(ctx, r.patience)
	defer cancel()
	p = page{sequence: reply.GetSequence(), goals: reply.GetDueGoals(), reviewsDue: reply.GetReviewsDue(), models: map[string]*routing.Model{}}
	versions := map[string]sentinel.Version{}
	for _, c := range reply.GetCases() {
		versions[c.GetPod()] = sentinel.Version{Revision: c.GetSentinelRevision(), Digest: reply.GetSentinelDigests()[c.GetPod()]}
	}
	for pod, version := range versions {
		if encoded, fetched := reply.GetSentinels()[pod]; fetched {
			if err := held.install(pod, encoded, version); err != nil {
				p.unreadable = fmt.Errorf("read what pod %s has learned (is the router the same version as the hub?): %w", pod, err)
				continue
			}
		} else if !held.reach(ctx, pod, version) {
			missing = append(missing, pod)
			continue
		}
		p.models[pod] = held.pods[pod].model
	}
	for _, c := range reply.GetCases() {
		if p.models[c.GetPod()] != nil {
			p.cases = append(p.cases, c)
		}
	}
	return p, missing
}
