package handlers

import (
	"context"
	"errors"

	v1 "wheelhouse/gen/wheelhouse/v1"
	"wheelhouse/internal/domain/org"
	"wheelhouse/internal/storage/eventlog"
	"wheelhouse/internal/storage/store"
	"wheelhouse/internal/support/fault"
	"wheelhouse/services/hub/dispatch"
)

// GetActivation is for a viewer. It returns NotFound for an unknown id.
func (h TaskService) GetActivation(ctx context.Context, req *v1.GetActivationRequest) (*v1.GetActivationResponse, error) {
	activation, err := getActivation(ctx, h.Orgs, req.Org, req.Id)
	return &v1.GetActivationResponse{Activation: activation}, err
}

func getActivation(ctx context.Context, orgs *dispatch.Orgs, ref, id string) (*v1.Activation, error) {
	activation, err := dispatch.Query(ctx, orgs, ref, func(tx *store.Tx) (*v1.Activation, error) { return tx.Activation(ctx, id) })
	if errors.Is(err, store.ErrNotFound) {
		return nil, fault.New(fault.NotFound, "there is no activation %.80q; `wheelhouse activation list` shows them", id)
	}
	return activation, err
}

// ListActivations is for a viewer. It returns NotFound for a task or a worker that does not exist and has no
// activations to show.
func (h TaskService) ListActivations(ctx context.Context, req *v1.ListActivationsRequest) (*v1.ListActivationsResponse, error) {
	page, err := dispatch.Query(ctx, h.Orgs, req.Org, func(tx *store.Tx) (*v1.ListActivationsResponse, error) {
		activations, next, err := newestFirst(req, func(page store.Page) ([]*v1.Activation, error) {
			return tx.Activations(ctx, req.Worker, req.Task, req.Status, page)
		})
		if err == nil && len(activations) == 0 && req.Task != "" {
			_, err = storedTask(ctx, tx, req.Task)
		}
		return &v1.ListActivationsResponse{Activations: activations, NextPageToken: next}, err
	})
	if err != nil {
		return nil, err
	}
	return page, checkFilters(ctx, h.Orgs, req.Org, len(page.Activations), org.Filters{Worker: req.Worker})
}

// CancelActivation is for a member. It returns NotFound unless the activation is running, and Refused if its task
// belongs to a goal.
func (h TaskService) CancelActivation(ctx context.Context, req *v1.CancelActivationRequest) (*v1.CancelActivationResponse, error) {
	return dispatch.Write(ctx, h.Orgs, req, func(turn *eventlog.Turn) (*v1.CancelActivationResponse, error) {
		return nil, turn.CancelActivation(req.Id)
	})
}
