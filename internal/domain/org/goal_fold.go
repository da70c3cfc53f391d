package org

import (
	"slices"

	"google.golang.org/protobuf/proto"

	statev1 "wheelhouse/gen/wheelhouse/state/v1"
	v1 "wheelhouse/gen/wheelhouse/v1"
)

// keptNotes is how many notes a goal's prompts carry. The oldest go first.
const keptNotes = 12

func (f fold) goal(payload proto.Message) bool {
	switch p := payload.(type) {
	case *v1.ProfileSet:
		f.Profiles[p.Profile.Name] = p.Profile
	case *v1.ProfileDeleted:
		delete(f.Profiles, p.Name)
	case *v1.GoalStarted:
		g := proto.CloneOf(p.Goal)
		g.Status, g.Sequence, g.Chain, g.CreateTime = v1.Goal_running, f.event.Sequence, f.event.Chain, f.event.Time
		f.Goals[g.Id] = &statev1.GoalState{Goal: g, NeedsPlan: true, Confirm: p.Confirm}
		f.tally(g.Chain.Root, func(t *statev1.ChainState) { t.Live++ })
		f.touchGoal(f.Goals[g.Id])
	case interface{ GetId() string }:
		pursuit := f.Goals[p.GetId()]
		if pursuit == nil || !f.goalCourse(pursuit, payload) && !f.goalWork(pursuit, payload) {
			return false
		}
		f.touchGoal(pursuit)
	default:
		return false
	}
	return true
}

// goalCourse folds what starts and stops a goal.
func (f fold) goalCourse(pursuit *statev1.GoalState, payload proto.Message) bool {
	g := pursuit.Goal
	switch p := payload.(type) {
	case *v1.GoalAsked:
		pursuit.Asks, g.Questions = append(pursuit.Asks, &statev1.Ask{Asked: p}), append(g.Questions, p.Question)
		f.Questions[p.Question.Id] = p.Question
	case *v1.GoalQuestionClosed:
		pursuit.Asks = slices.DeleteFunc(pursuit.Asks, func(a *statev1.Ask) bool { return a.Asked.Question.Id == p.Question })
		f.withdraw(pursuit, p.Question)
	case *v1.GoalStopped:
		g.Status, g.Reason = p.Status, p.Reason
	case *v1.GoalResumed:
		g.Status, g.Reason, g.Until, g.Teams, pursuit.ResumeRound = v1.Goal_running, "", p.Until, p.Teams, g.Round
	case *v1.GoalBudgeted:
		g.Budget = p.Budget
	case *v1.GoalRerouted:
		g.Route, g.RouteReason, pursuit.Exits, pursuit.Blocks = p.Route, p.Reason, 0, 0
	case *v1.GoalEnded:
		g.Status, g.Reason = p.Status, p.Reason
		f.tally(g.Chain.Root, func(t *statev1.ChainState) { t.Live-- })
	default:
		return false
	}
	return true
}

// goalWork folds what a goal has found out and done.
func (f fold) goalWork(pursuit *statev1.GoalState, payload proto.Message) bool {
	g := pursuit.Goal
	switch p := payload.(type) {
	case *v1.GoalDefined:
		g.Check, g.OutOfScope = p.Check, p.OutOfScope
	case *v1.GoalExamined:
		switch {
		case !p.Final:
			g.BaseCommit, g.Commit, g.ProvesNothing, pursuit.Examined = p.Commit, p.Commit, p.Passed, true
		case !p.Passed:
			g.FailedExits, g.OutputBlob, pursuit.FailedCommit, pursuit.Exits = g.FailedExits+1, p.OutputBlob, g.Commit, pursuit.Exits+1
		}
	case *v1.GoalNoted:
		if p.Note != "" {
			pursuit.Notes = append(pursuit.Notes[max(0, len(pursuit.Notes)+1-keptNotes):], p.Note)
		}
		if p.FreshStart {
			pursuit.FreshRound, pursuit.Exits, pursuit.Blocks = g.Round, 0, 0
		}
		pursuit.NeedsPlan, pursuit.Scouted = pursuit.NeedsPlan || p.Replan, pursuit.Scouted || p.Scouted
	case *v1.GoalPlanned:
		g.Plan, pursuit.NeedsApproval, pursuit.NeedsPlan, pursuit.Scouted = proto.CloneOf(p).Plan, p.NeedsApproval, false, false
	case *v1.GoalApproved:
		pursuit.NeedsApproval, pursuit.Confirm = false, false
	case *v1.GoalRoundStarted:
		g.Round++
	case *v1.GoalItemReopened:
		item := itemOf(g, p.Item)
		if item.Status, item.Trouble, item.Fixes = v1.PlanItem_pending, p.Trouble, item.Fixes+1; p.Skip {
			item.Status = v1.PlanItem_skipped
		}
	case *v1.GoalMerged:
		item := itemOf(g, p.Item)
		item.Status, item.Proven, g.Commit, g.Branch, pursuit.ProgressRound = v1.PlanItem_merged, p.Proven, p.Commit, p.Branch, g.Round
	default:
		return false
	}
	return true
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

// heldTask folds what a goal does with its tasks' results.
func (f fold) heldTask(payload proto.Message) bool {
	switch p := payload.(type) {
	case *v1.TaskHeld:
		f.changeJob(p.Id, func(job *statev1.TaskState, _ *v1.Task) {
			requeue(job)
			job.Held, job.Handover = p.Result, nil
		})
	case *v1.TaskCleared:
		f.changeJob(p.Id, func(job *statev1.TaskState, _ *v1.Task) {
			if p.Approval {
				job.ApprovedBy = p.By
			} else {
				job.ReviewedBy = p.By
			}
		})
	case *v1.TaskSentBack:
		f.changeJob(p.Id, func(job *statev1.TaskState, t *v1.Task) {
			result := proto.CloneOf(job.Held)
			result.Outcome, result.Detail, result.OutputBlob = v1.Result_rejected, p.Detail, p.OutputBlob
			requeue(job)
			t.Attempts[len(t.Attempts)-1].Result = result
		})
	default:
		return false
	}
	return true
}
