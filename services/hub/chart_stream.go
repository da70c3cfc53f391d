package hub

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

func (s chartService) CreateStream(ctx context.Context, req *v1.CreateStreamRequest) (*v1.CreateStreamResponse, error) {
	stream, warnings, err := chartStreams.create(ctx, s.Hub, req, req.Stream)
	return &v1.CreateStreamResponse{Stream: stream, Warnings: warnings}, err
}

func (s chartService) GetStream(ctx context.Context, req *v1.GetStreamRequest) (*v1.GetStreamResponse, error) {
	stream, err := chartStreams.get(ctx, s.Hub, req.Org, req.Name)
	return &v1.GetStreamResponse{Stream: stream}, err
}

func (s chartService) ListStreams(ctx context.Context, req *v1.ListStreamsRequest) (*v1.ListStreamsResponse, error) {
	c, err := s.readChart(ctx, req.Org)
	return &v1.ListStreamsResponse{Streams: c.GetStreams()}, err
}

func (s chartService) UpdateStream(ctx context.Context, req *v1.UpdateStreamRequest) (*v1.UpdateStreamResponse, error) {
	stream, warnings, err := chartStreams.update(ctx, s.Hub, req, req.Stream)
	return &v1.UpdateStreamResponse{Stream: stream, Warnings: warnings}, err
}

func (s chartService) DeleteStream(ctx context.Context, req *v1.DeleteStreamRequest) (*v1.DeleteStreamResponse, error) {
	changes, err := chartStreams.delete(ctx, s.Hub, req)
	return &v1.DeleteStreamResponse{Changes: changes}, err
}
