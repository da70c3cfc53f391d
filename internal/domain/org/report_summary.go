package org

import (
	"fmt"
	"time"

	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/types/known/timestamppb"

	v1 "wheelhouse/gen/wheelhouse/v1"
	"wheelhouse/internal/domain/settings"
)

// narrativeTimeout is how long a summary waits for its narrative.
const narrativeTimeout = 15 * time.Minute

// summaryTime is when summaries next need attention. Zero means never.
func (s *State) summaryTime(now time.Time) time.Time {
	switch status := s.Tasks[s.SummaryDraft.GetTask()].GetTask().GetStatus(); {
	case s.SummaryDraft != nil && (status == v1.Task_queued || status == v1.Task_running):
		return s.SummaryDraft.Deadline.AsTime()
	case s.SummaryDraft != nil || s.summaryNeedsPlan():
		return now
	case s.SummaryPlan.GetUntil() == nil:
		return time.Time{}
	}
	return s.SummaryPlan.Until.AsTime()
}

// DueSummary returns the summary that is to be drafted or published now, or nil. One summary covers all that were missed.
func (s *State) DueSummary(now time.Time) *v1.DueSummary {
	at := s.summaryTime(now)
	if s.Dormant || at.IsZero() || at.After(now) || s.summaryNeedsPlan() {
		return nil
	}
	plan := s.SummaryPlan
	if draft := s.SummaryDraft; draft != nil {
		return &v1.DueSummary{Since: plan.Since, Until: draft.Until, Task: draft.Task}
	}
	summary := &v1.DueSummary{Since: plan.Since, Until: plan.Until}
	if next, err := settings.NextSummary(plan.Schedule, plan.Until.AsTime()); err == nil && !next.After(now) {
		summary.Until = timestamppb.New(now.Truncate(time.Second))
	}
	return summary
}

// isStillDue reports whether what DueSummary once returned has been neither drafted nor published since.
func (d *Decision) isStillDue(summary *v1.DueSummary) bool {
	due := d.DueSummary(d.Now)
	if due == nil || !proto.Equal(summary.GetSince(), due.Since) || summary.GetTask() != due.Task {
		return false
	}
	// The period of a summary that is overdue grows with time.
	until := summary.GetUntil().AsTime()
	return !until.Before(d.SummaryPlan.Until.AsTime()) && !until.After(due.Until.AsTime())
}

// summaryNeedsPlan reports whether the schedule has changed. A summary that has been drafted is published first.
func (s *State) summaryNeedsPlan() bool {
	return s.SummaryDraft == nil && s.SummaryPlan.GetSchedule() != settings.SummarySchedule.Text(s.Settings)
}

// followSummarySchedule plans the next summary if the schedule has changed. A period that has begun keeps its start.
func (d *Decision) followSummarySchedule() {
	switch {
	case !d.summaryNeedsPlan():
	case d.SummaryPlan.GetUntil() != nil:
		d.planSummary(d.SummaryPlan.Since.AsTime())
	default:
		d.planSummary(d.Now.Truncate(time.Second))
	}
}

func (d *Decision) planSummary(since time.Time) {
	plan := &v1.SummaryPlanned{Schedule: settings.SummarySchedule.Text(d.Settings), Since: timestamppb.New(since)}
	if next, _ := settings.NextSummary(plan.Schedule, d.Now); !next.IsZero() {
		plan.Until = timestamppb.New(next)
	}
	d.emit(plan)
}

// DraftSummary asks the org's writer for a narrative, as an answer-only task, unless the summary is no longer due.
// The reply says to publish it at once if the org wants no narrative, or the writer cannot be asked.
func (d *Decision) DraftSummary(req *v1.DraftSummaryRequest) *v1.DraftSummaryResponse {
	if !d.isStillDue(req.Summary) {
		return new(v1.DraftSummaryResponse)
	}
	name := settings.SummaryWriter.Text(d.Settings)
	if name == "" || d.SummaryDraft != nil || d.Streams[settings.NotifyStream.Text(d.Settings)] == nil {
		return &v1.DraftSummaryResponse{Publish: true}
	}
	if worker := d.Workers[name]; worker == nil || isPerson(worker) {
		trouble := fmt.Sprintf("the setting %s names %.80q, which is no AI worker", settings.SummaryWriter.Name, name)
		return &v1.DraftSummaryResponse{Publish: true, Trouble: trouble}
	}
	task, err := d.draftTask(&v1.SubmitTaskRequest{Worker: name, AnswerOnly: true, Text: req.Text})
	if err != nil {
		return &v1.DraftSummaryResponse{Publish: true, Trouble: err.Error()}
	}
	task.SubmittedBy = NoticeSender
	d.emit(&v1.TaskSubmitted{Task: task})
	d.emit(&v1.SummaryDrafted{Task: task.Id, Until: req.Summary.Until, Deadline: timestamppb.New(d.Now.Add(narrativeTimeout))})
	return new(v1.DraftSummaryResponse)
}

// isNarrative reports whether a task is one of DraftSummary's, which are no part of the work that reports tell of.
func isNarrative(task *v1.Task) bool { return task.SubmittedBy == NoticeSender && task.AnswerOnly }

// PublishSummary publishes a summary, gives up on any narrative that is late, and plans the next. It does nothing if the
// summary is no longer due.
func (d *Decision) PublishSummary(req *v1.PublishSummaryRequest) {
	if !d.isStillDue(req.Summary) {
		return
	}
	if taskState, err := d.openTask(d.SummaryDraft.GetTask()); err == nil {
		d.cancelTask(taskState.Task, "the summary was published without it")
	}
	d.Notify("summary", req.Subject, req.Markdown)
	d.planSummary(req.Summary.Until.AsTime())
}

func (f fold) summaryPlanned(p *v1.SummaryPlanned) {
	f.SummaryPlan, f.SummaryDraft = p, nil
}

func (f fold) summaryDrafted(p *v1.SummaryDrafted) {
	f.SummaryDraft = p
}
