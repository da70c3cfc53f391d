package org

import (
	"time"

	"google.golang.org/protobuf/types/known/timestamppb"

	v1 "wheelhouse/gen/wheelhouse/v1"
	"wheelhouse/internal/domain/settings"
	"wheelhouse/internal/support/fault"
)

// narrativeTimeout is how long a summary waits for its narrative.
const narrativeTimeout = 15 * time.Minute

// summaryTime is when summaries next need attention. Zero means never.
func (s *State) summaryTime(now time.Time) time.Time {
	switch status := s.Tasks[s.SummaryDraft.GetTask()].GetTask().GetStatus(); {
	case s.SummaryDraft != nil && (status == v1.Task_queued || status == v1.Task_running):
		return s.SummaryDraft.Deadline.AsTime()
	case s.SummaryDraft != nil || s.SummaryPlan.GetSchedule() != settings.SummarySchedule.Text(s.Settings):
		return now
	case s.SummaryPlan.GetUntil() == nil:
		return time.Time{}
	}
	return s.SummaryPlan.Until.AsTime()
}

// DueSummary follows a change of the schedule, and returns the period of the summary that is due, if one is. It must
// then be drafted or published. One summary covers all that were missed while no hub ran.
func (d *Decision) DueSummary() (since, until time.Time, due bool) {
	plan := d.SummaryPlan
	switch at := d.summaryTime(d.Now); {
	case at.IsZero() || at.After(d.Now):
		return since, until, false
	case d.SummaryDraft != nil:
		return plan.Since.AsTime(), d.SummaryDraft.Until.AsTime(), true
	case plan.GetSchedule() == settings.SummarySchedule.Text(d.Settings):
		until = plan.Until.AsTime()
		if next, err := settings.NextSummary(plan.Schedule, until); err == nil && !next.After(d.Now) {
			until = d.Now.Truncate(time.Second)
		}
		return plan.Since.AsTime(), until, true
	case plan.GetUntil() != nil:
		d.planSummary(plan.Since.AsTime())
	default:
		d.planSummary(d.Now.Truncate(time.Second))
	}
	return since, until, false
}

func (d *Decision) planSummary(since time.Time) {
	plan := &v1.SummaryPlanned{Schedule: settings.SummarySchedule.Text(d.Settings), Since: timestamppb.New(since)}
	if next, _ := settings.NextSummary(plan.Schedule, d.Now); !next.IsZero() {
		plan.Until = timestamppb.New(next)
	}
	d.emit(plan)
}

// DraftSummary asks the org's writer for a narrative, as an answer-only task. It reports whether the summary is to wait.
func (d *Decision) DraftSummary(until time.Time, text string) (bool, error) {
	name := settings.SummaryWriter.Text(d.Settings)
	if name == "" || d.SummaryDraft != nil || d.Streams[settings.NotifyStream.Text(d.Settings)] == nil {
		return false, nil
	}
	if worker := d.Workers[name]; worker == nil || isPerson(worker) {
		return false, fault.New(fault.Invalid, "the setting %s names %.80q, which is no AI worker", settings.SummaryWriter.Name, name)
	}
	task, err := d.draftTask(&v1.SubmitTaskRequest{Worker: name, AnswerOnly: true, Text: text})
	if err != nil {
		return false, err
	}
	task.SubmittedBy = NoticeSender
	d.emit(&v1.TaskSubmitted{Task: task})
	d.emit(&v1.SummaryDrafted{Task: task.Id, Until: timestamppb.New(until), Deadline: timestamppb.New(d.Now.Add(narrativeTimeout))})
	return true, nil
}

// isNarrative reports whether a task is one of DraftSummary's, which are no part of the work that reports tell of.
func isNarrative(task *v1.Task) bool { return task.SubmittedBy == NoticeSender && task.AnswerOnly }

// PublishSummary publishes the summary that is due, gives up on any narrative that is late, and plans the next.
func (d *Decision) PublishSummary(until time.Time, subject, markdown string) {
	if taskState, err := d.openTask(d.SummaryDraft.GetTask()); err == nil {
		d.cancelTask(taskState.Task, "the summary was published without it")
	}
	d.Notify("summary", subject, markdown)
	d.planSummary(until)
}

func (f fold) summaryPlanned(p *v1.SummaryPlanned) {
	f.SummaryPlan, f.SummaryDraft = p, nil
}

func (f fold) summaryDrafted(p *v1.SummaryDrafted) {
	f.SummaryDraft = p
}
