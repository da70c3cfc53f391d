package handlers

import (
	"context"

	v1 "wheelhouse/gen/wheelhouse/v1"
	"wheelhouse/internal/domain/chart"
)

var chartStreams = chartList[*v1.Stream]{
	noun:   "stream",
	in:     func(c *v1.Chart) *[]*v1.Stream { return &c.Streams },
	remove: chart.DeleteStream,
}

// CreateStream is for an admin, or a worker with create_stream. It returns Exists if the name is taken.
func (h ChartService) CreateStream(ctx context.Context, req *v1.CreateStreamRequest) (*v1.CreateStreamResponse, error) {
	stream, warnings, err := chartStreams.create(ctx, h.Orgs, req, req.Stream)
	return &v1.CreateStreamResponse{Stream: stream, Warnings: warnings}, err
}

// GetStream is for a viewer, or a worker with read_chart. It returns NotFound for an unknown name.
func (h ChartService) GetStream(ctx context.Context, req *v1.GetStreamRequest) (*v1.GetStreamResponse, error) {
	stream, err := chartStreams.get(ctx, h.Orgs, req.Org, req.Name)
	return &v1.GetStreamResponse{Stream: stream}, err
}

// UpdateStream is for an admin. It returns NotFound for an unknown name.
func (h ChartService) UpdateStream(ctx context.Context, req *v1.UpdateStreamRequest) (*v1.UpdateStreamResponse, error) {
	stream, warnings, err := chartStreams.update(ctx, h.Orgs, req, req.Stream)
	return &v1.UpdateStreamResponse{Stream: stream, Warnings: warnings}, err
}

// DeleteStream is for an admin. It returns NotFound for an unknown name.
func (h ChartService) DeleteStream(ctx context.Context, req *v1.DeleteStreamRequest) (*v1.DeleteStreamResponse, error) {
	changes, err := chartStreams.delete(ctx, h.Orgs, req)
	return &v1.DeleteStreamResponse{Changes: changes}, err
}
