package org

import (
	"time"

	"google.golang.org/protobuf/proto"

	v1 "wheelhouse/gen/wheelhouse/v1"
)

// OutcomeKind says what happened. The numbers are stored.
type OutcomeKind int32

// The kinds of outcome. Those up to TaskRejected are a task's.
const (
	TaskDone OutcomeKind = iota + 1
	TaskUnverified
	TaskCancelled
	TaskBlocked
	// TaskRejected is a person's no to a result, which leaves the task unverified.
	TaskRejected
	GoalEnded
	LessonLearned
)

// NoBaseline marks an outcome from which no saving can be estimated.
const NoBaseline = -1

// Outcome is an event that reports count.
type Outcome struct {
	Sequence int64
	Time     time.Time
	Kind     OutcomeKind
	Pod      string
	// Subject is the id of the task, goal or lesson.
	Subject  string
	Attempts int32
	// Cost is what the task had cost by then, and Baseline what it is set against to estimate a saving.
	Cost, Baseline int64
}

var endings = map[v1.Task_Status]OutcomeKind{v1.Task_done: TaskDone, v1.Task_unverified: TaskUnverified, v1.Task_cancelled: TaskCancelled}

// outcome projects an event that has just been folded, if reports count it.
func (f fold) outcome(payload proto.Message) {
	o := Outcome{Sequence: f.event.Sequence, Baseline: NoBaseline}
	var task *v1.Task
	switch p := payload.(type) {
	case *v1.TaskEnded:
		task, o.Kind = f.rows.Tasks[p.Id], endings[p.Status]
	case *v1.TaskBlocked:
		task, o.Kind = f.rows.Tasks[p.Id], TaskBlocked
	case *v1.TaskJudged:
		// Accepting what a check has proven changes nothing.
		if task = p.Task; !task.Verdict.GetAccepted() {
			o.Kind = TaskRejected
		} else if task.Proof == v1.Result_review && task.Part == nil {
			o.Kind = TaskDone
		}
	case *v1.GoalEnded:
		o.Kind, o.Pod, o.Subject = GoalEnded, f.rows.Goals[p.Id].GetPod(), p.Id
	case *v1.LessonLearned:
		if p.Lesson.GetCount() == 1 {
			o.Kind, o.Pod, o.Subject = LessonLearned, p.Pod, p.Lesson.Id
		}
	}
	if o.Kind == 0 || task != nil && (isStep(task) || isNarrative(task)) {
		return
	}
	if o.Time = f.event.Time.AsTime(); task != nil {
		o.Pod, o.Subject, o.Attempts, o.Cost, o.Baseline = task.Pod, task.Id, int32(len(task.Attempts)), task.CostNanos, baselineOf(task, o.Kind)
	}
	f.rows.Outcomes = append(f.rows.Outcomes, o)
}

// baselineOf is the router's estimate of one attempt by the dearest candidate. There is none where the router had no
// choice, a price is unknown, or a goal's ledger tells the story. Work that no AI worker proved never counts as a saving.
func baselineOf(task *v1.Task, kind OutcomeKind) int64 {
	if task.Unpriced || task.Part != nil || len(task.Routes) == 0 || len(task.Attempts) == 0 {
		return NoBaseline
	}
	estimates := task.Routes[0].Estimates
	if len(estimates) < 2 || estimates[len(estimates)-1].CostNanos == nil {
		return NoBaseline
	}
	dearest := *estimates[len(estimates)-1].CostNanos
	if kind != TaskDone || task.Attempts[len(task.Attempts)-1].HandedOver {
		return min(dearest, task.CostNanos)
	}
	return dearest
}
