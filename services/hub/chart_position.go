package hub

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

func (s chartService) CreatePosition(ctx context.Context, req *v1.CreatePositionRequest) (*v1.CreatePositionResponse, error) {
	position, warnings, err := chartPositions.create(ctx, s.Hub, req, req.Position)
	return &v1.CreatePositionResponse{Position: position, Warnings: warnings}, err
}

func (s chartService) GetPosition(ctx context.Context, req *v1.GetPositionRequest) (*v1.GetPositionResponse, error) {
	position, err := chartPositions.get(ctx, s.Hub, req.Org, req.Name)
	return &v1.GetPositionResponse{Position: position}, err
}

func (s chartService) ListPositions(ctx context.Context, req *v1.ListPositionsRequest) (*v1.ListPositionsResponse, error) {
	c, err := s.readChart(ctx, req.Org)
	return &v1.ListPositionsResponse{Positions: c.GetPositions()}, err
}

func (s chartService) UpdatePosition(ctx context.Context, req *v1.UpdatePositionRequest) (*v1.UpdatePositionResponse, error) {
	position, warnings, err := chartPositions.update(ctx, s.Hub, req, req.Position)
	return &v1.UpdatePositionResponse{Position: position, Warnings: warnings}, err
}

func (s chartService) DeletePosition(ctx context.Context, req *v1.DeletePositionRequest) (*v1.DeletePositionResponse, error) {
	changes, err := chartPositions.delete(ctx, s.Hub, req)
	return &v1.DeletePositionResponse{Changes: changes}, err
}
