package handlers

import (
	"context"
	"slices"

	v1 "wheelhouse/gen/wheelhouse/v1"
	"wheelhouse/internal/domain/chart"
	"wheelhouse/internal/domain/org"
	"wheelhouse/internal/support/fault"
)

// GrantTool is for an admin, or a worker with grant_tool, who can grant only tools that it holds. It returns NotFound
// for an unknown worker.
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

// RevokeTool is for an admin, or a worker with revoke_tool. It returns NotFound for an unknown worker, or a tool that
// the worker does not hold.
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
