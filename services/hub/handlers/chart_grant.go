package handlers

import (
	"context"
	"slices"

	v1 "wheelhouse/gen/wheelhouse/v1"
	"wheelhouse/internal/domain/chart"
	"wheelhouse/internal/domain/org"
	"wheelhouse/internal/support/fault"
)

func (h ChartService) GrantTool(ctx context.Context, req *v1.GrantToolRequest) (*v1.GrantToolResponse, error) {
	_, err := editChart(ctx, h.Orgs, req, false, func(c *v1.Chart, _ org.Caller) error {
		worker, err := chart.Find("worker", c.Workers, req.Worker)
		if err == nil {
			worker.Grants = append(worker.Grants, req.Tool)
		}
		return err
	})
	return &v1.GrantToolResponse{}, err
}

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

func (h ChartService) RevokeTool(ctx context.Context, req *v1.RevokeToolRequest) (*v1.RevokeToolResponse, error) {
	reply, err := editChart(ctx, h.Orgs, req, req.DryRun, func(c *v1.Chart, _ org.Caller) error {
		worker, err := chart.Find("worker", c.Workers, req.Worker)
		if err != nil {
			return err
		}
		at := slices.Index(worker.Grants, req.Tool)
		if at < 0 {
			return fault.New(fault.NotFound, "among %s's grants %s", worker.Name, fault.Unknown("tool", req.Tool, worker.Grants))
		}
		worker.Grants = slices.Delete(worker.Grants, at, at+1)
		return nil
	})
	return &v1.RevokeToolResponse{Changes: reply.GetChanges()}, err
}
