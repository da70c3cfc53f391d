package ceo

import (
	"context"
	"fmt"

	"github.com/hashicorp/golang-lru/v2/simplelru"

	v1 "wheelhouse/gen/wheelhouse/v1"
	"wheelhouse/internal/domain/report"
	"wheelhouse/internal/wire/bus"
	"wheelhouse/internal/wire/client"
)

const (
	// summaryItems keeps a summary to what fits in a chat message or an email.
	summaryItems = 5
	// maxAwaited bounds the narratives that a process watches for. The sweep finds the rest, a little later.
	maxAwaited = 10_000
)

var summaryTopics = []string{"summary.drafted", "summary.planned", "task.blocked", "task.ended"}

// summariser composes the summaries that are due. The hub gives it the figures, and records the first result that it gets.
type summariser struct {
	hub *client.Client
	bus *bus.Conn
}

// events wakes the summariser when the task that a summary waits for has ended. Every process watches for that, since it
// takes two events to tell. A summary that becomes due with time alone has no event, and is found by the sweep.
func (s summariser) events(ctx context.Context, wake func(*v1.Event)) error {
	awaited, err := simplelru.NewLRU[string, string](maxAwaited, nil) // task ids, by org
	if err != nil {
		return err
	}
	return s.bus.WatchEvents(ctx, summaryTopics, func(event *v1.Event) {
		var task string
		switch p := event.Payload.(type) {
		case *v1.Event_SummaryDrafted:
			awaited.Add(event.OrgId, p.SummaryDrafted.GetTask())
		case *v1.Event_SummaryPlanned:
			awaited.Remove(event.OrgId)
		case *v1.Event_TaskBlocked:
			task = p.TaskBlocked.GetId()
		case *v1.Event_TaskEnded:
			task = p.TaskEnded.GetId()
		}
		if narrative, waits := awaited.Peek(event.OrgId); waits && task == narrative {
			wake(event)
		}
	})
}

func (s summariser) Pending(ctx context.Context) ([]string, error) {
	reply, err := s.hub.Ceo.ListSummaryOrgs(ctx, &v1.ListSummaryOrgsRequest{})
	return reply.GetOrgIds(), err
}

func (s summariser) Handle(ctx context.Context, org string) (seen int64, err error) {
	return 0, s.summarise(ctx, org)
}

// Isolate only tries again, since a summary has no pieces.
func (s summariser) Isolate(ctx context.Context, org string) error { return s.summarise(ctx, org) }

func (s summariser) Report(ctx context.Context, org string) error {
	_, err := s.hub.Ceo.ParkReview(ctx, &v1.ParkReviewRequest{Org: org})
	return err
}

// summarise takes the summary that is due, if any, one step on: it asks for its narrative, or publishes it.
func (s summariser) summarise(ctx context.Context, org string) error {
	due, err := s.hub.Ceo.GetDueSummary(ctx, &v1.GetDueSummaryRequest{Org: org})
	if err != nil {
		return fmt.Errorf("get the summary's figures: %w", err)
	}
	summary := due.GetSummary()
	if summary == nil {
		return nil
	}
	page := report.Compose(due.GetReport(), summaryItems, summary.GetUntil().AsTime())
	var narrative *report.Narrative
	var trouble string
	if task := due.GetNarrative(); task != nil {
		narrative, trouble = narrativeOf(task, page)
	} else {
		draft, err := s.hub.Ceo.DraftSummary(ctx, &v1.DraftSummaryRequest{Org: org, Summary: summary, Text: page.Request()})
		if err != nil {
			return fmt.Errorf("ask for the summary's narrative: %w", err)
		}
		if !draft.GetPublish() {
			return nil
		}
		trouble = draft.GetTrouble()
	}
	body := page.Markdown(narrative)
	if trouble != "" {
		body += "\nThere is no narrative: " + trouble + ".\n"
	}
	request := &v1.PublishSummaryRequest{Org: org, Summary: summary, Subject: page.Title + ": " + page.Headline, Markdown: body}
	if _, err := s.hub.Ceo.PublishSummary(ctx, request); err != nil {
		return fmt.Errorf("publish the summary: %w", err)
	}
	return nil
}

// narrativeOf returns the narrative that a task has written for a page, or else why there is none.
func narrativeOf(task *v1.Task, page *report.Page) (_ *report.Narrative, trouble string) {
	if task.GetStatus() != v1.Task_done && task.GetStatus() != v1.Task_unverified {
		return nil, "its task did not finish; see `wheelhouse why " + task.GetId() + "`"
	}
	if err := page.Check(task.GetAnswer()); err != nil {
		return nil, err.Error()
	}
	return &report.Narrative{Worker: task.GetWorker(), Text: task.GetAnswer()}, ""
}
