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

// RiskService keeps the register of risks.
type RiskService struct {
	Orgs *dispatch.Orgs
}

// ListRisks is for a viewer, or a worker with read_risks. It returns NotFound for a pod or an owner that does not exist
// and has no risks to show.
func (h RiskService) ListRisks(ctx context.Context, req *v1.ListRisksRequest) (*v1.ListRisksResponse, error) {
	page, err := dispatch.Query(ctx, h.Orgs, req.Org, func(tx *store.Tx) (*v1.ListRisksResponse, error) {
		risks, next, err := newestFirst(req, func(page store.Page) ([]*v1.Risk, error) { return tx.Risks(ctx, req, page) })
		return &v1.ListRisksResponse{Risks: risks, NextPageToken: next}, err
	})
	if err != nil {
		return nil, err
	}
	return page, checkFilters(ctx, h.Orgs, req.Org, len(page.Risks), org.Filters{Pod: req.Pod, Position: req.Owner})
}

// GetRisk is for a viewer, or a worker with read_risks. It returns NotFound for an unknown id.
func (h RiskService) GetRisk(ctx context.Context, req *v1.GetRiskRequest) (*v1.GetRiskResponse, error) {
	return dispatch.Query(ctx, h.Orgs, req.Org, func(tx *store.Tx) (*v1.GetRiskResponse, error) {
		risk, err := findRisk(ctx, tx, req.Id)
		return &v1.GetRiskResponse{Risk: risk}, err
	})
}

// RaiseRisk is for a member, or a worker with write_risk. It returns Invalid without a title, Exists if a risk has that
// title, NotFound for an unknown owner, and TooLarge at the limit of raised risks.
func (h RiskService) RaiseRisk(ctx context.Context, req *v1.RaiseRiskRequest) (*v1.RaiseRiskResponse, error) {
	return dispatch.Write(ctx, h.Orgs, req, func(turn *eventlog.Turn) (*v1.RaiseRiskResponse, error) {
		risk, err := turn.RaiseRisk(req.Risk)
		return &v1.RaiseRiskResponse{Risk: risk}, err
	})
}

// UpdateRisk is for a member, or a worker with write_risk. It returns NotFound for an unknown id or owner, and Refused
// for reopening a risk whose subject has gone.
func (h RiskService) UpdateRisk(ctx context.Context, req *v1.UpdateRiskRequest) (*v1.UpdateRiskResponse, error) {
	return dispatch.Write(ctx, h.Orgs, req, func(turn *eventlog.Turn) (*v1.UpdateRiskResponse, error) {
		reply := new(v1.UpdateRiskResponse)
		return reply, turn.Tx(func(ctx context.Context, tx *store.Tx) error {
			old, err := findRisk(ctx, tx, req.Id)
			if err == nil {
				reply.Risk, err = turn.UpdateRisk(old, req)
			}
			return err
		})
	})
}

func findRisk(ctx context.Context, tx *store.Tx, id string) (*v1.Risk, error) {
	if org.IsID(id) {
		if risk, err := tx.Risk(ctx, id); !errors.Is(err, store.ErrNotFound) {
			return risk, err
		}
	}
	return nil, fault.New(fault.NotFound, "there is no risk %.80q; `wheelhouse risk list` shows them", id)
}
