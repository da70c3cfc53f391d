package store

import (
	"context"

	"wheelhouse/gen/db"
	v1 "wheelhouse/gen/wheelhouse/v1"
	"wheelhouse/internal/domain/org"
)

// Goal returns a goal, or ErrNotFound.
func (t *Tx) Goal(ctx context.Context, id string) (*v1.Goal, error) {
	return decode[v1.Goal](t.queries.GetGoal(ctx, t.orgID, id))
}

// Goals lists the goals of a pod or, if pod is empty, of all.
func (t *Tx) Goals(ctx context.Context, pod string, page Page) ([]*v1.Goal, error) {
	return decodeAll[v1.Goal](t.queries.ListGoals(ctx, t.orgID, page.Before, pod, page.Size))
}

// GoalTasks lists a goal's tasks and steps, oldest first.
func (t *Tx) GoalTasks(ctx context.Context, goal string) ([]*v1.Task, error) {
	return decodeAll[v1.Task](t.queries.ListGoalTasks(ctx, t.orgID, goal))
}

// GoalActivations lists a goal's activations, oldest first.
func (t *Tx) GoalActivations(ctx context.Context, goal string) ([]*v1.Activation, error) {
	return decodeAll[v1.Activation](t.queries.ListGoalActivations(ctx, t.orgID, goal))
}

func (t *Tx) projectGoals(ctx context.Context, rows *org.Rows) error {
	if len(rows.Goals) == 0 {
		return nil
	}
	p := db.SaveGoalsParams{OrgID: t.orgID}
	for _, g := range rows.Goals {
		p.Ids = append(p.Ids, g.Id)
		p.Sequences = append(p.Sequences, g.Sequence)
		p.Docs = append(p.Docs, encode(g))
		p.Pods = append(p.Pods, g.Pod)
		p.Statuses = append(p.Statuses, g.Status.String())
		p.UpdateTimes = append(p.UpdateTimes, g.UpdateTime.AsTime())
	}
	return t.queries.SaveGoals(ctx, p)
}
