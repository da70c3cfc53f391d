package monitor

import (
	"context"
	"errors"
	"strings"
	"time"

	v1 "wheelhouse/gen/wheelhouse/v1"
	"wheelhouse/internal/domain/org"
	"wheelhouse/internal/storage/eventlog"
	"wheelhouse/internal/storage/store"
	"wheelhouse/internal/support/money"
	"wheelhouse/internal/support/telemetry"
)

// endingsWaiting is how many batches' endings may wait to be read. Beyond that their spans are dropped.
const endingsWaiting = 4096

// endings are the tasks and activations that one batch has ended.
type endings struct {
	orgID              string
	tasks, activations []string
}

// Tracer makes spans from events, after their commit, so a command that is tried twice gives one. A task's span and an
// activation's are made when they end, from their stored times, so it does not matter which hub saw them begin.
type Tracer struct {
	store   *store.Store
	endings chan endings
}

// NewTracer fails without a store.
func NewTracer(db *store.Store) (*Tracer, error) {
	if db == nil {
		return nil, errors.New("a monitor.Tracer needs a store")
	}
	return &Tracer{store: db, endings: make(chan endings, endingsWaiting)}, nil
}

// Trace makes the spans of a batch that this hub has committed, or queues them for Run. It never blocks.
func (tr *Tracer) Trace(c eventlog.Commit) {
	if !telemetry.Tracing() {
		return
	}
	ended := endings{orgID: c.OrgID}
	for _, e := range c.Events {
		switch p := e.Payload.(type) {
		case *v1.Event_ActivationEnded:
			ended.activations = append(ended.activations, p.ActivationEnded.Id)
		case *v1.Event_TaskEnded:
			ended.tasks = append(ended.tasks, p.TaskEnded.Id)
		}
		if name, task := taskStep(e); task != "" {
			at := e.Time.AsTime()
			telemetry.Task(c.OrgID, task).ChildAt(name, at).Set("org.id", c.OrgID).Set("task.id", task).SetNumber("sequence", float64(e.Sequence)).EndAt(at)
		}
	}
	if n := len(ended.tasks) + len(ended.activations); n > 0 {
		select {
		case tr.endings <- ended:
		default:
			telemetry.LoseSpans(n)
		}
	}
}

// taskStep names an event that moves a task on, and its task. Routing and attempts have spans of their own.
func taskStep(e *v1.Event) (name, task string) {
	switch p := org.Payload(e).(type) {
	case *v1.TaskSubmitted:
		task = p.Task.Id
	case *v1.TaskBlocked, *v1.TaskRetried, *v1.TaskHandedOver, *v1.TaskHeld, *v1.TaskSentBack, *v1.TaskEnded:
		identified, _ := p.(interface{ GetId() string })
		task = identified.GetId()
	default:
		return "", ""
	}
	return strings.TrimPrefix(org.Topic(e), "task."), task
}

// Run makes the spans of ended tasks and activations until ctx ends, and then for up to a second more.
func (tr *Tracer) Run(ctx context.Context) error {
	for {
		select {
		case ended := <-tr.endings:
			tr.traceEnded(ctx, ended)
		case <-ctx.Done():
			grace, cancel := context.WithTimeout(context.WithoutCancel(ctx), time.Second)
			defer cancel()
			for len(tr.endings) > 0 && grace.Err() == nil {
				tr.traceEnded(ctx, <-tr.endings)
			}
			return nil
		}
	}
}

func (tr *Tracer) traceEnded(ctx context.Context, ended endings) {
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), scrapeTime)
	defer cancel()
	var tasks []*v1.Task
	var activations []*v1.Activation
	err := tr.store.In(ctx, ended.orgID, func(tx *store.Tx) (err error) {
		activations, err = tx.ActivationsByID(ctx, ended.activations)
		if err == nil && len(ended.tasks) > 0 {
			tasks, err = tx.TasksByID(ctx, ended.tasks)
		}
		return err
	})
	if err != nil {
		telemetry.LoseSpans(len(ended.tasks) + len(ended.activations))
		return
	}
	for _, a := range activations {
		outcome := a.Result.GetOutcome().String()
		span := telemetry.Activation(ended.orgID, a.Task, a.Id).Begin(a.Cause.String(), a.StartTime.AsTime()).
			Set("org.id", ended.orgID).Set("task.id", a.Task).Set("activation.id", a.Id).Set("pod", a.Pod).Set("worker", a.Worker).
			Set("outcome", outcome).SetNumber("cost_usd", money.USD(a.CostNanos))
		if a.Status == v1.Activation_failed || a.Status == v1.Activation_interrupted {
			span.Fail(outcome)
		}
		span.EndAt(a.EndTime.AsTime())
	}
	for _, t := range tasks {
		telemetry.Task(ended.orgID, t.Id).Begin("task", t.CreateTime.AsTime()).
			Set("org.id", ended.orgID).Set("task.id", t.Id).Set("goal.id", t.Part.GetGoal()).Set("pod", t.Pod).
			Set("status", t.Status.String()).SetNumber("cost_usd", money.USD(t.CostNanos)).EndAt(t.UpdateTime.AsTime())
	}
}
