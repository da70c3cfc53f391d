package handlers

import (
	"context"

	v1 "wheelhouse/gen/wheelhouse/v1"
	"wheelhouse/internal/domain/chart"
)

var chartPods = chartList[*v1.Pod]{
	noun:   "pod",
	in:     func(c *v1.Chart) *[]*v1.Pod { return &c.Pods },
	remove: chart.DeletePod,
}

// CreatePod is for an admin. It returns Exists if the name is taken.
func (h ChartService) CreatePod(ctx context.Context, req *v1.CreatePodRequest) (*v1.CreatePodResponse, error) {
	pod, warnings, err := chartPods.create(ctx, h.Orgs, req, req.Pod)
	return &v1.CreatePodResponse{Pod: pod, Warnings: warnings}, err
}

// GetPod is for a viewer, or a worker with read_chart. It returns NotFound for an unknown name.
func (h ChartService) GetPod(ctx context.Context, req *v1.GetPodRequest) (*v1.GetPodResponse, error) {
	pod, err := chartPods.get(ctx, h.Orgs, req.Org, req.Name)
	return &v1.GetPodResponse{Pod: pod}, err
}

// UpdatePod is for an admin. It returns NotFound for an unknown name.
func (h ChartService) UpdatePod(ctx context.Context, req *v1.UpdatePodRequest) (*v1.UpdatePodResponse, error) {
	pod, warnings, err := chartPods.update(ctx, h.Orgs, req, req.Pod)
	return &v1.UpdatePodResponse{Pod: pod, Warnings: warnings}, err
}

// DeletePod is for an admin. It returns NotFound for an unknown name.
func (h ChartService) DeletePod(ctx context.Context, req *v1.DeletePodRequest) (*v1.DeletePodResponse, error) {
	changes, err := chartPods.delete(ctx, h.Orgs, req)
	return &v1.DeletePodResponse{Changes: changes}, err
}
