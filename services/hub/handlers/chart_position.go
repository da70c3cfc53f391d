package handlers

import (
	"context"

	v1 "wheelhouse/gen/wheelhouse/v1"
	"wheelhouse/internal/domain/chart"
)

var chartPositions = chartList[*v1.Position]{
	noun:   "position",
	in:     func(c *v1.Chart) *[]*v1.Position { return &c.Positions },
	remove: chart.DeletePosition,
	permit: permitSubscribes,
}

// CreatePosition is for an admin, or a worker with create_position, who for any subscriptions also needs what Subscribe
// asks. It returns Exists if the name is taken.
func (h ChartService) CreatePosition(ctx context.Context, req *v1.CreatePositionRequest) (*v1.CreatePositionResponse, error) {
	position, warnings, err := chartPositions.create(ctx, h.Orgs, req, req.Position)
	return &v1.CreatePositionResponse{Position: position, Warnings: warnings}, err
}

// GetPosition is for a viewer, or a worker with read_chart. It returns NotFound for an unknown name.
func (h ChartService) GetPosition(ctx context.Context, req *v1.GetPositionRequest) (*v1.GetPositionResponse, error) {
	position, err := chartPositions.get(ctx, h.Orgs, req.Org, req.Name)
	return &v1.GetPositionResponse{Position: position}, err
}

// UpdatePosition is for an admin, or a worker with update_position, who to change subscriptions also needs what
// Subscribe and Unsubscribe ask. It returns NotFound for an unknown name.
func (h ChartService) UpdatePosition(ctx context.Context, req *v1.UpdatePositionRequest) (*v1.UpdatePositionResponse, error) {
	position, warnings, err := chartPositions.update(ctx, h.Orgs, req, req.Position)
	return &v1.UpdatePositionResponse{Position: position, Warnings: warnings}, err
}

// DeletePosition is for an admin, or a worker with delete_position. It returns NotFound for an unknown name.
func (h ChartService) DeletePosition(ctx context.Context, req *v1.DeletePositionRequest) (*v1.DeletePositionResponse, error) {
	changes, err := chartPositions.delete(ctx, h.Orgs, req)
	return &v1.DeletePositionResponse{Changes: changes}, err
}
