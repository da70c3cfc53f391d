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

func (h ChartService) CreateStream(ctx context.Context, req *v1.CreateStreamRequest) (*v1.CreateStreamResponse, error) {
	stream, warnings, err := chartStreams.create(ctx, h.Orgs, req, req.Stream)
	return &v1.CreateStreamResponse{Stream: stream, Warnings: warnings}, err
}

func (h ChartService) GetStream(ctx context.Context, req *v1.GetStreamRequest) (*v1.GetStreamResponse, error) {
	stream, err := chartStreams.get(ctx, h.Orgs, req.Org, req.Name)
	return &v1.GetStreamResponse{Stream: stream}, err
}

func (h ChartService) ListStreams(ctx context.Context, req *v1.ListStreamsRequest) (*v1.ListStreamsResponse, error) {
	c, err := readChart(ctx, h.Orgs, req.Org)
	return &v1.ListStreamsResponse{Streams: c.GetStreams()}, err
}

func (h ChartService) UpdateStream(ctx context.Context, req *v1.UpdateStreamRequest) (*v1.UpdateStreamResponse, error) {
	stream, warnings, err := chartStreams.update(ctx, h.Orgs, req, req.Stream)
	return &v1.UpdateStreamResponse{Stream: stream, Warnings: warnings}, err
}

func (h ChartService) DeleteStream(ctx context.Context, req *v1.DeleteStreamRequest) (*v1.DeleteStreamResponse, error) {
	changes, err := chartStreams.delete(ctx, h.Orgs, req)
	return &v1.DeleteStreamResponse{Changes: changes}, err
}
