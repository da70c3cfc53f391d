package org

import (
	"slices"

	"google.golang.org/protobuf/proto"

	statev1 "wheelhouse/gen/wheelhouse/state/v1"
	v1 "wheelhouse/gen/wheelhouse/v1"
)

// keptNotes is how many notes a goal's prompts carry. The oldest go first.
const keptNotes = 12

func (f fold) profileSet(p *v1.ProfileSet) {
	f.Profiles[p.Profile.Name] = p.Profile
}

func (f fold) profileDeleted(p *v1.ProfileDeleted) {
	delete(f.Profiles, p.Name)
}

func (f fold) goalStarted(p *v1.GoalStarted) {
	g := proto.CloneOf(p.Goal)
	g.Status, g.Sequence, g.Chain, g.CreateTime = v1.Goal_running, f.event.Sequence, f.event.Chain, f.event.Time
	f.Goals[g.Id] = &statev1.GoalState{Goal: g, NeedsPlan: true, Confirm: p.Confirm}
	f.tally(g.Chain.Root, func(t *statev1.ChainState) { t.Live++ })
	f.touchGoal(f.Goals[g.Id])
}

func (f fold) goalAsked(p *v1.GoalAsked) {
	pursuit := f.Goals[p.Id]
	g := pursuit.Goal
	pursuit.Asks, g.Questions = append(pursuit.Asks, &statev1.Ask{Asked: p}), append(g.Questions, p.Question)
	f.Questions[p.Question.Id] = p.Question
}

func (f fold) goalQuestionClosed(p *v1.GoalQuestionClosed) {
	pursuit := f.Goals[p.Id]
	pursuit.Asks = slices.DeleteFunc(pursuit.Asks, func(a *statev1.Ask) bool { return a.Asked.Question.Id == p.Question })
	f.withdraw(pursuit, p.Question)
}

func (f fold) goalStopped(p *v1.GoalStopped) {
	g := f.Goals[p.Id].Goal
	g.Status, g.Reason = p.Status, p.Reason
}

func (f fold) goalResumed(p *v1.GoalResumed) {
	pursuit := f.Goals[p.Id]
	g := pursuit.Goal
	g.Status, g.Reason, g.Until, g.Teams, pursuit.ResumeRound = v1.Goal_running, "", p.Until, p.Teams, g.Round
}

func (f fold) goalBudgeted(p *v1.GoalBudgeted) {
	g := f.Goals[p.Id].Goal
	g.Budget = p.Budget
}

func (f fold) goalRerouted(p *v1.GoalRerouted) {
	pursuit := f.Goals[p.Id]
	g := pursuit.Goal
	g.Route, g.RouteReason, pursuit.Exits, pursuit.Blocks = p.Route, p.Reason, 0, 0
}

func (f fold) goalEnded(p *v1.GoalEnded) {
	g := f.Goals[p.Id].Goal
	g.Status, g.Reason = p.Status, p.Reason
	f.tally(g.Chain.Root, func(t *statev1.ChainState) { t.Live-- })
}

func (f fold) goalDefined(p *v1.GoalDefined) {
	g := f.Goals[p.Id].Goal
	g.Check, g.OutOfScope = p.Check, p.OutOfScope
}

func (f fold) goalExamined(p *v1.GoalExamined) {
	pursuit := f.Goals[p.Id]
	g := pursuit.Goal
	switch {
	case !p.Final:
		g.BaseCommit, g.Commit, g.ProvesNothing, pursuit.Examined = p.Commit, p.Commit, p.Passed, true
	case !p.Passed:
		g.FailedExits, g.OutputBlob, pursuit.FailedCommit, pursuit.Exits = g.FailedExits+1, p.OutputBlob, g.Commit, pursuit.Exits+1
	}
}

func (f fold) goalNoted(p *v1.GoalNoted) {
	pursuit := f.Goals[p.Id]
	g := pursuit.Goal
	if p.Note != "" {
		pursuit.Notes = append(pursuit.Notes[max(0, len(pursuit.Notes)+1-keptNotes):], p.Note)
	}
	if p.FreshStart {
		pursuit.FreshRound, pursuit.Exits, pursuit.Blocks = g.Round, 0, 0
	}
	pursuit.NeedsPlan, pursuit.Scouted = pursuit.NeedsPlan || p.Replan, pursuit.Scouted || p.Scouted
}

func (f fold) goalPlanned(p *v1.GoalPlanned) {
	pursuit := f.Goals[p.Id]
	g := pursuit.Goal
	g.Plan, pursuit.NeedsApproval, pursuit.NeedsPlan, pursuit.Scouted = proto.CloneOf(p).Plan, p.NeedsApproval, false, false
}

func (f fold) goalApproved(p *v1.GoalApproved) {
	pursuit := f.Goals[p.Id]
	pursuit.NeedsApproval, pursuit.Confirm = false, false
}

func (f fold) goalRoundStarted(p *v1.GoalRoundStarted) {
	g := f.Goals[p.Id].Goal
	g.Round++
}

func (f fold) goalItemReopened(p *v1.GoalItemReopened) {
	g := f.Goals[p.Id].Goal
	item := itemOf(g, p.Item)
	if item.Status, item.Trouble, item.Fixes = v1.PlanItem_pending, p.Trouble, item.Fixes+1; p.Skip {
		item.Status = v1.PlanItem_skipped
	}
}

func (f fold) goalMerged(p *v1.GoalMerged) {
	pursuit := f.Goals[p.Id]
	g := pursuit.Goal
	item := itemOf(g, p.Item)
	item.Status, item.Proven, g.Commit, g.Branch, pursuit.ProgressRound = v1.PlanItem_merged, p.Proven, p.Commit, p.Branch, g.Round
}

// withdraw takes a goal's question out of the inbox, and lets the goal look again at what it can do.
func (f fold) withdraw(pursuit *statev1.GoalState, question string) {
	g := pursuit.Goal
	delete(f.Questions, question)
	g.Questions = slices.DeleteFunc(g.Questions, func(q *v1.Question) bool { return q.Id == question })
	f.wake(g)
}

func (f fold) wake(g *v1.Goal) {
	if g.Status == v1.Goal_waiting || g.Status == v1.Goal_blocked {
		g.Status, g.Reason = v1.Goal_running, ""
	}
}

func (f fold) answerGoal(question *v1.Question, p *v1.QuestionAnswered) {
	pursuit := f.Goals[question.Goal]
	for _, ask := range pursuit.Asks {
		if ask.Asked.Question.Id == p.Id {
			ask.Answer, ask.AnsweredBy = new(p.Answer), p.By
		}
	}
	f.withdraw(pursuit, p.Id)
	f.touchGoal(pursuit)
}

func (f fold) joinGoal(task *v1.Task) {
	pursuit := f.Goals[task.Part.Goal]
	pursuit.TaskIds = append(pursuit.TaskIds, task.Id)
	if !isStep(task) {
		item := itemOf(pursuit.Goal, task.Part.Item)
		item.Status, item.Task = v1.PlanItem_started, task.Id
	}
	f.wake(pursuit.Goal)
	f.touchGoal(pursuit)
}

// reviseGoal is touchGoal as the last step of an event that names a goal.
func reviseGoal[P interface{ GetId() string }](f fold, p P) { f.touchGoal(f.Goals[p.GetId()]) }

// touchGoal makes the event a goal's latest revision.
func (f fold) touchGoal(pursuit *statev1.GoalState) {
	pursuit.Goal.Revision, pursuit.Goal.UpdateTime = f.event.Sequence, f.event.Time
	f.keepGoal(pursuit)
}

// keepGoal projects a goal, and drops it from the state once nothing can change it.
func (f fold) keepGoal(pursuit *statev1.GoalState) {
	g := pursuit.Goal
	f.rows.Goals[g.Id] = g
	if !GoalIsOpen(g) && len(pursuit.TaskIds) == 0 {
		delete(f.Goals, g.Id)
		delete(f.Accounts, goalScope(g.Id))
	}
}

func (f fold) taskHeld(p *v1.TaskHeld) {
	f.changeJob(p.Id, func(job *statev1.TaskState, _ *v1.Task) {
		requeue(job)
		job.Held, job.Handover = p.Result, nil
	})
}

func (f fold) taskCleared(p *v1.TaskCleared) {
	f.changeJob(p.Id, func(job *statev1.TaskState, _ *v1.Task) {
		if p.Approval {
			job.ApprovedBy = p.By
		} else {
			job.ReviewedBy = p.By
		}
	})
}

func (f fold) taskSentBack(p *v1.TaskSentBack) {
	f.changeJob(p.Id, func(job *statev1.TaskState, t *v1.Task) {
		result := proto.CloneOf(job.Held)
		result.Outcome, result.Detail, result.OutputBlob = v1.Result_rejected, p.Detail, p.OutputBlob
		requeue(job)
		t.Attempts[len(t.Attempts)-1].Result = result
	})
}
