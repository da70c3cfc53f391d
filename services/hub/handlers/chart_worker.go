package handlers

import (
	"context"

	"google.golang.org/protobuf/proto"

	v1 "wheelhouse/gen/wheelhouse/v1"
	"wheelhouse/internal/domain/chart"
	"wheelhouse/internal/domain/org"
	"wheelhouse/internal/support/fault"
)

var chartWorkers = chartList[*v1.Worker]{
	noun:   "worker",
	in:     func(c *v1.Chart) *[]*v1.Worker { return &c.Workers },
	remove: chart.FireWorker,
	permit: permitWorkerFields,
}

// HireWorker is for an admin, or a worker with hire_worker. It returns Exists if the name is taken.
func (h ChartService) HireWorker(ctx context.Context, req *v1.HireWorkerRequest) (*v1.HireWorkerResponse, error) {
	worker, warnings, err := chartWorkers.create(ctx, h.Orgs, req, req.Worker)
	return &v1.HireWorkerResponse{Worker: worker, Warnings: warnings}, err
}

// GetWorker is for a viewer, or a worker with read_chart or read_runtime. It returns NotFound for an unknown name.
func (h ChartService) GetWorker(ctx context.Context, req *v1.GetWorkerRequest) (*v1.GetWorkerResponse, error) {
	worker, err := chartWorkers.get(ctx, h.Orgs, req.Org, req.Name)
	return &v1.GetWorkerResponse{Worker: worker}, err
}

// UpdateWorker is for an admin, or a worker with update_identity or update_startup, who is Denied any other change. It
// returns NotFound for an unknown name.
func (h ChartService) UpdateWorker(ctx context.Context, req *v1.UpdateWorkerRequest) (*v1.UpdateWorkerResponse, error) {
	worker, warnings, err := chartWorkers.update(ctx, h.Orgs, req, req.Worker)
	return &v1.UpdateWorkerResponse{Worker: worker, Warnings: warnings}, err
}

// FireWorker is for an admin, or a worker with fire_worker. It returns NotFound for an unknown name.
func (h ChartService) FireWorker(ctx context.Context, req *v1.FireWorkerRequest) (*v1.FireWorkerResponse, error) {
	changes, err := chartWorkers.delete(ctx, h.Orgs, req)
	return &v1.FireWorkerResponse{Changes: changes}, err
}

// permitWorkerFields lets update_identity change an identity and update_startup a start-up script. It judges by what
// differs, so a caller may send back the whole worker that it read.
func permitWorkerFields(by org.Caller, was, is *v1.Worker) error {
	if was == nil {
		return nil
	}
	allowed := proto.CloneOf(was)
	if by.Holds("update_identity") {
		allowed.Identity = is.Identity
	}
	if by.Holds("update_startup") {
		allowed.Startup = is.Startup
	}
	if proto.Equal(allowed, is) {
		return nil
	}
	return fault.New(fault.Denied,
		"worker %s may change only an identity, with update_identity, and a start-up script, with update_startup; ask an admin", by.Worker)
}
