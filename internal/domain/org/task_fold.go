package org

import (
	"slices"

	"google.golang.org/protobuf/proto"

	statev1 "wheelhouse/gen/wheelhouse/state/v1"
	v1 "wheelhouse/gen/wheelhouse/v1"
)

// handoverTries is how often a kept result is looked for before its task is done again.
const handoverTries = 10

func (f fold) taskSubmitted(p *v1.TaskSubmitted) {
	task := proto.CloneOf(p.Task)
	task.Sequence, task.Chain, task.CreateTime = f.event.Sequence, f.event.Chain, f.event.Time
	f.Tasks[task.Id] = &statev1.TaskState{Task: task, Handover: p.Handover}
	if p.Handover != nil {
		task.Worker = seatPlatform
	}
	if task.Part != nil {
		f.joinGoal(task)
	}
	f.changeJob(task.Id, func(_ *statev1.TaskState, t *v1.Task) { t.Status = v1.Task_queued })
	f.tally(task.Chain.Root, func(t *statev1.ChainState) { t.Live++ })
}

func (f fold) taskRouted(p *v1.TaskRouted) {
	f.changeJob(p.Id, func(job *statev1.TaskState, t *v1.Task) {
		job.Routed, t.Worker, t.RouteReason, t.Routes = true, p.Route.Worker, p.Route.Reason, withRoute(t.Routes, p.Route)
	})
}

func (f fold) taskHandedOver(p *v1.TaskHandedOver) {
	f.changeJob(p.Id, func(job *statev1.TaskState, t *v1.Task) {
		requeue(job)
		job.Handover, t.Worker, t.RouteReason = p.Handover, p.Worker, "handed over by "+p.Worker
	})
}

func (f fold) taskBlocked(p *v1.TaskBlocked) {
	f.changeJob(p.Id, func(job *statev1.TaskState, t *v1.Task) {
		requeue(job)
		t.Status, t.Reason, t.OutputBlob, t.Routes = v1.Task_blocked, p.Reason, p.OutputBlob, withRoute(t.Routes, p.Route)
		if pursuit := f.Goals[t.Part.GetGoal()]; pursuit != nil {
			pursuit.Blocks++
		}
	})
}

func (f fold) taskRetried(p *v1.TaskRetried) {
	f.changeJob(p.Id, func(job *statev1.TaskState, t *v1.Task) {
		requeue(job)
		job.EarlierAttempts, t.MendGate = int32(len(t.Attempts)), t.MendGate || p.MendGate
	})
}

func (f fold) taskJudged(p *v1.TaskJudged) {
	task := proto.CloneOf(p.Task)
	if f.rows.Tasks[task.Id] = task; f.Tasks[task.Id] != nil {
		f.Tasks[task.Id].Task = task
	}
}

func (f fold) taskEnded(p *v1.TaskEnded) {
	f.tally(f.Tasks[p.Id].Task.Chain.Root, func(t *statev1.ChainState) { t.Live-- })
	f.changeJob(p.Id, func(job *statev1.TaskState, t *v1.Task) {
		requeue(job)
		t.Status, t.Reason, t.Repo = p.Status, p.Reason, p.Repo
		if r := p.Result; r != nil {
			t.Branch, t.Commit, t.BaseCommit, t.Proof, t.AnswerBlob = r.Branch, r.Commit, r.BaseCommit, r.Proof, r.AnswerBlob
		}
	})
}

// requeue clears all that belongs to one stay in the queue.
func requeue(job *statev1.TaskState) {
	job.Routed, job.Backoff, job.RefusedWorker = false, nil, ""
	job.Held, job.ReviewedBy, job.ApprovedBy = nil, "", ""
	t := job.Task
	t.Status, t.Reason, t.OutputBlob, t.Interruptions, t.RetryTime = v1.Task_queued, "", "", 0, nil
}

// changeJob is the one way in which an event moves a task on. It keeps the index and the projection in step.
func (f fold) changeJob(id string, change func(*statev1.TaskState, *v1.Task)) {
	job := f.Tasks[id]
	task := job.Task
	f.cached.remove(job)
	change(job, task)
	f.cached.add(job)
	task.Revision, task.UpdateTime = f.event.Sequence, f.event.Time
	if f.event.GetTaskBudgeted() == nil {
		job.MoveSequence = f.event.Sequence
	}
	f.keepJob(job)
}

// keepJob projects a task, and drops it from the state once nothing can change it.
func (f fold) keepJob(job *statev1.TaskState) {
	f.rows.Tasks[job.Task.Id] = job.Task
	if !isOpen(job.Task) && job.Activations == 0 {
		delete(f.Tasks, job.Task.Id)
		delete(f.Accounts, taskScope(job.Task.Id))
		if pursuit := f.Goals[job.Task.Part.GetGoal()]; pursuit != nil {
			pursuit.TaskIds = slices.DeleteFunc(pursuit.TaskIds, func(id string) bool { return id == job.Task.Id })
			f.keepGoal(pursuit)
		}
	}
}

func (f fold) startAttempt(a *v1.Activation) {
	f.changeJob(a.Task, func(job *statev1.TaskState, t *v1.Task) {
		job.Activations++
		job.Routed, t.Status, t.Activation, t.RetryTime = false, v1.Task_running, a.Id, nil
		// An attempt that a firing cut short gives its number to the one that replaces it.
		if last := len(t.Attempts) - 1; last >= int(job.EarlierAttempts) && t.Attempts[last].Result.GetOutcome() == v1.Result_cancelled {
			t.Attempts = t.Attempts[:last]
		}
		if !isRedelivery(job) {
			t.Attempts = append(t.Attempts, &v1.Attempt{
				Number: int32(len(t.Attempts)) + 1, Worker: t.Worker, Activation: a.Id, RouteReason: t.RouteReason,
				HandedOver: job.Handover != nil,
			})
		}
	})
}

// isRedelivery reports whether a task's next activation only delivers the result of its last attempt.
func isRedelivery(job *statev1.TaskState) bool { return job.Handover.GetCommit() != "" }

func (f fold) endAttempt(a *v1.Activation, p *v1.ActivationEnded) {
	f.changeJob(a.Task, func(job *statev1.TaskState, t *v1.Task) {
		last, redelivery := len(t.Attempts)-1, isRedelivery(job)
		t.Activation = ""
		if p.Status != v1.Activation_interrupted {
			requeue(job)
			job.Handover, t.Attempts[last].Result = nil, p.Result
			return
		}
		job.Backoff, job.RefusedWorker = f.backedOff(job.Backoff, a, p), a.Worker
		t.Status, t.Interruptions, t.RetryTime = v1.Task_queued, job.Backoff.Failures, job.Backoff.RetryTime
		switch {
		case p.Result.Outcome == v1.Result_undelivered:
			t.Attempts[last].Result = p.Result
			job.Handover = &v1.Handover{Commit: p.Result.Commit, BaseCommit: p.Result.BaseCommit, AnswerBlob: p.Result.AnswerBlob}
		case !redelivery:
			t.Attempts = t.Attempts[:last]
		case job.Backoff.Failures >= handoverTries && !isStep(t):
			job.Handover = nil
		}
	})
}
