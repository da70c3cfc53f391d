package handlers

import (
	"context"

	v1 "wheelhouse/gen/wheelhouse/v1"
	"wheelhouse/internal/domain/ledger"
	"wheelhouse/internal/storage/store"
	"wheelhouse/services/hub/dispatch"
)

// LedgerService accounts for what goals did and cost.
type LedgerService struct {
	Orgs  *dispatch.Orgs
	Goals GoalService
}

// GetLedger is for a viewer, or a worker with read_goals. It returns NotFound for an unknown goal.
func (h LedgerService) GetLedger(ctx context.Context, req *v1.GetLedgerRequest) (*v1.GetLedgerResponse, error) {
	found, err := h.Goals.goal(ctx, req.Org, req.Goal)
	if err != nil {
		return nil, err
	}
	record, err := h.record(ctx, req.Org, found.Goal)
	if err != nil {
		return nil, err
	}
	reply := &v1.GetLedgerResponse{Ledger: ledger.Of(record)}
	if req.Markdown {
		reply.Markdown = ledger.Markdown(reply.Ledger)
	}
	return reply, nil
}

// Evaluate is for a viewer, or a worker with read_goals. It takes the goals that are named or else the newest, and
// returns NotFound for an unknown goal or pod.
func (h LedgerService) Evaluate(ctx context.Context, req *v1.EvaluateRequest) (*v1.EvaluateResponse, error) {
	chosen, err := h.chosenGoals(ctx, req)
	if err != nil {
		return nil, err
	}
	var evaluation ledger.Evaluation
	for _, goal := range chosen.Goals {
		record, err := h.record(ctx, req.Org, goal)
		if err != nil {
			return nil, err
		}
		evaluation.Add(record)
	}
	reply := evaluation.Result()
	reply.More = chosen.NextPageToken != ""
	return reply, nil
}

func (h LedgerService) chosenGoals(ctx context.Context, req *v1.EvaluateRequest) (*v1.ListGoalsResponse, error) {
	if len(req.Goals) == 0 {
		return h.Goals.ListGoals(ctx, &v1.ListGoalsRequest{Org: req.Org, Pod: req.Pod, PageSize: req.Limit})
	}
	list := new(v1.ListGoalsResponse)
	for _, id := range req.Goals {
		found, err := h.Goals.goal(ctx, req.Org, id)
		if err != nil {
			return nil, err
		}
		list.Goals = append(list.Goals, found.Goal)
	}
	return list, nil
}

// record reads the activations before the tasks, so that every activation's task is among them.
func (h LedgerService) record(ctx context.Context, ref string, goal *v1.Goal) (ledger.Record, error) {
	return dispatch.Query(ctx, h.Orgs, ref, func(tx *store.Tx) (ledger.Record, error) {
		activations, err := tx.GoalActivations(ctx, goal.Id)
		if err != nil {
			return ledger.Record{}, err
		}
		tasks, err := tx.GoalTasks(ctx, goal.Id)
		return ledger.Record{Goal: goal, Tasks: tasks, Activations: activations}, err
	})
}
