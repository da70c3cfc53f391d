package store

import (
	"context"

	"wheelhouse/gen/db"
	v1 "wheelhouse/gen/wheelhouse/v1"
	"wheelhouse/internal/domain/org"
	"wheelhouse/internal/support/lists"
)

func (t *Tx) projectTies(ctx context.Context, rows *org.Rows) error {
	if len(rows.Ties) == 0 {
		return nil
	}
	return t.queries.InsertTies(ctx, t.orgID,
		lists.Map(rows.Ties, func(l org.Tie) int64 { return l.Anchor }),
		lists.Map(rows.Ties, func(l org.Tie) int64 { return l.Sequence }))
}

func (t *Tx) projectOutcomes(ctx context.Context, rows *org.Rows) error {
	if len(rows.Outcomes) == 0 {
		return nil
	}
	p := db.InsertOutcomesParams{OrgID: t.orgID}
	for _, o := range rows.Outcomes {
		p.Sequences = append(p.Sequences, o.Sequence)
		p.Times = append(p.Times, o.Time)
		p.Kinds = append(p.Kinds, int32(o.Kind))
		p.Pods = append(p.Pods, o.Pod)
		p.Subjects = append(p.Subjects, o.Subject)
		p.Attempts = append(p.Attempts, o.Attempts)
		p.Costs, p.Baselines = append(p.Costs, o.Cost), append(p.Baselines, o.Baseline)
	}
	return t.queries.InsertOutcomes(ctx, p)
}

// Effects returns an event's sequence and those of the events that it led to, the nearest first, up to a limit.
func (t *Tx) Effects(ctx context.Context, anchor int64, limit int32) ([]int64, error) {
	sequences, err := t.queries.ListEffects(ctx, limit, anchor, t.orgID)
	return sequences, translate(err)
}

// ActivationsByID returns those of the activations that exist.
func (t *Tx) ActivationsByID(ctx context.Context, ids []string) ([]*v1.Activation, error) {
	return decodeAll[v1.Activation](t.queries.PickActivations(ctx, t.orgID, ids))
}

// TasksByID returns those of the tasks that exist, oldest first.
func (t *Tx) TasksByID(ctx context.Context, ids []string) ([]*v1.Task, error) {
	return decodeAll[v1.Task](t.queries.PickTasks(ctx, t.orgID, ids))
}

// GoalsByID returns those of the goals that exist, oldest first.
func (t *Tx) GoalsByID(ctx context.Context, ids []string) ([]*v1.Goal, error) {
	return decodeAll[v1.Goal](t.queries.PickGoals(ctx, t.orgID, ids))
}
