package handlers

import (
	"context"

	v1 "wheelhouse/gen/wheelhouse/v1"
	"wheelhouse/internal/domain/chart"
	"wheelhouse/internal/domain/org"
	"wheelhouse/services/hub/dispatch"
)

// readChart returns a copy of an org's chart.
func readChart(ctx context.Context, orgs *dispatch.Orgs, ref string) (*v1.Chart, error) {
	return dispatch.Read(ctx, orgs, ref, func(s *org.State, _ org.Caller) (*v1.Chart, error) { return s.Chart(), nil })
}

// ListGrants is for a viewer, or a worker with read_chart. It lists one worker's grants or all, and returns NotFound
// for an unknown worker.
func (h ChartService) ListGrants(ctx context.Context, req *v1.ListGrantsRequest) (*v1.ListGrantsResponse, error) {
	c, err := readChart(ctx, h.Orgs, req.Org)
	if err != nil {
		return nil, err
	}
	workers := c.Workers
	if req.Worker != "" {
		worker, err := chart.Find("worker", workers, req.Worker)
		if err != nil {
			return nil, err
		}
		workers = []*v1.Worker{worker}
	}
	reply := &v1.ListGrantsResponse{}
	for _, worker := range workers {
		for _, tool := range worker.Grants {
			reply.Grants = append(reply.Grants, &v1.Grant{Worker: worker.Name, Tool: tool})
		}
	}
	return reply, nil
}

// ListPods is for a viewer, or a worker with read_chart.
func (h ChartService) ListPods(ctx context.Context, req *v1.ListPodsRequest) (*v1.ListPodsResponse, error) {
	c, err := readChart(ctx, h.Orgs, req.Org)
	return &v1.ListPodsResponse{Pods: c.GetPods()}, err
}

// ListPositions is for a viewer, or a worker with read_chart.
func (h ChartService) ListPositions(ctx context.Context, req *v1.ListPositionsRequest) (*v1.ListPositionsResponse, error) {
	c, err := readChart(ctx, h.Orgs, req.Org)
	return &v1.ListPositionsResponse{Positions: c.GetPositions()}, err
}

// ListRoles is for a viewer, or a worker with read_chart.
func (h ChartService) ListRoles(ctx context.Context, req *v1.ListRolesRequest) (*v1.ListRolesResponse, error) {
	c, err := readChart(ctx, h.Orgs, req.Org)
	return &v1.ListRolesResponse{Roles: c.GetRoles()}, err
}

// ListStreams is for a viewer, or a worker with read_chart or read_messages.
func (h ChartService) ListStreams(ctx context.Context, req *v1.ListStreamsRequest) (*v1.ListStreamsResponse, error) {
	c, err := readChart(ctx, h.Orgs, req.Org)
	return &v1.ListStreamsResponse{Streams: c.GetStreams()}, err
}

// ListMembers is for a viewer, or a worker with list_members. It lists the positions subscribed to a stream, with their
// workers, and returns NotFound for an unknown stream.
func (h ChartService) ListMembers(ctx context.Context, req *v1.ListMembersRequest) (*v1.ListMembersResponse, error) {
	c, err := readChart(ctx, h.Orgs, req.Org)
	if err != nil {
		return nil, err
	}
	if _, err := chart.Find("stream", c.Streams, req.Stream); err != nil {
		return nil, err
	}
	seated := map[string][]string{}
	for _, worker := range c.Workers {
		seated[worker.Position] = append(seated[worker.Position], worker.Name)
	}
	reply := &v1.ListMembersResponse{}
	for _, position := range c.Positions {
		if subscription := chart.SubscriptionTo(position, req.Stream); subscription != nil {
			reply.Members = append(reply.Members, &v1.Member{Position: position.Name, Workers: seated[position.Name], Filter: subscription.Filter})
		}
	}
	return reply, nil
}

// ListWorkers is for a viewer, or a worker with read_chart.
func (h ChartService) ListWorkers(ctx context.Context, req *v1.ListWorkersRequest) (*v1.ListWorkersResponse, error) {
	c, err := readChart(ctx, h.Orgs, req.Org)
	return &v1.ListWorkersResponse{Workers: c.GetWorkers()}, err
}
