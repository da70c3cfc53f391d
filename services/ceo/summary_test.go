package ceo

import (
	"strings"
	"testing"
	"time"

	"google.golang.org/protobuf/proto"

	v1 "wheelhouse/gen/wheelhouse/v1"
	"wheelhouse/services/hub/hubtest"
)

const published = "message.published.notifications"

// awaitSummary returns the body of the next summary. Other notices share its stream.
func (o *tenant) awaitSummary() string {
	for {
		if event := o.await(published); isSummary(event) {
			return event.GetMessagePublished().Message.Body
		}
	}
}

func isSummary(e *v1.Event) bool {
	return e.GetMessagePublished().Message.Extra.GetFields()["kind"].GetStringValue() == "summary"
}

func (o *tenant) countSummaries() (count int) {
	for _, event := range o.events(published) {
		if isSummary(event) {
			count++
		}
	}
	return count
}

// awaitDue polls, since no event says that a summary has become due.
func (o *tenant) awaitDue() *v1.DueSummary {
	for tick := time.Tick(20 * time.Millisecond); ; <-tick {
		if due := must(o.hub.Service("ceo").Ceo.GetDueSummary(o.ctx, &v1.GetDueSummaryRequest{Org: orgName})).Summary; due != nil {
			return due
		}
	}
}

func TestSummariesArePublishedOnceWithOnlyATruthfulNarrative(t *testing.T) {
	o := startTenant(t)
	second := hubtest.Start(t, sweepOften, func(c *hubtest.Config) { c.DatabaseURL, c.NATS.URL = o.hub.DatabaseURL, o.hub.NATSURL })
	o.startCeo(configOf(o.hub))
	o.startCeo(configOf(second))
	o.set("summary_writer", "boss")
	o.set("summary_schedule", "@every 1s")
	for _, c := range []struct{ answer, want string }{
		{"A quiet time.", "> **Written by the AI worker boss, not computed:** A quiet time."},
		{"We saved $4,000.", "There is no narrative: it quoted a figure that is not in the data."},
	} {
		o.await("summary.drafted")
		writing := o.claim()
		o.says(must(o.Tasks.GetTask(o.ctx, &v1.GetTaskRequest{Id: writing.Activation.Task})).Task.Text, "## Spend and outcomes")
		o.finish(writing, c.answer)
		body := o.awaitSummary()
		o.says(body, c.want)
		o.says(body, "## Top risks")
		if strings.Contains(body, "4,000") {
			t.Errorf("the false figure is in %q", body)
		}
	}
	task := o.await("summary.drafted").GetSummaryDrafted().Task
	if summaries, drafts := o.countSummaries(), len(o.events("summary.drafted")); summaries != 2 || drafts != 3 {
		t.Errorf("two processes on two hubs made %d summaries and %d drafts", summaries, drafts)
	}
	must(o.Tasks.CancelTask(o.ctx, &v1.CancelTaskRequest{Id: task}))
	o.says(o.awaitSummary(), "its task did not finish")
}

func TestASummaryIsPublishedWithoutEventsOrAWriter(t *testing.T) {
	o := startTenant(t)
	cfg := configOf(o.hub)
	cfg.Bus = o.silentBus()
	o.startCeo(cfg)
	o.set("summary_schedule", "@every 1s")
	if body := o.awaitSummary(); !strings.Contains(body, "## Spend and outcomes") || strings.Contains(body, "narrative") {
		t.Errorf("the summary is %q", body)
	}
	o.set("summary_writer", "ann")
	o.cursor = must(o.Orgs.GetStatus(o.ctx, &v1.GetStatusRequest{})).Sequence
	o.await("summary.planned") // That summary may have been composed before the setting.
	o.says(o.awaitSummary(), `There is no narrative: the setting summary_writer names "ann", which is no AI worker.`)
}

func TestTheEndOfItsNarrativePublishesASummaryWithoutASweep(t *testing.T) {
	o := startTenant(t)
	cfg := configOf(o.hub)
	cfg.Hub.Ceo = noSweeps{cfg.Hub.Ceo}
	o.startCeo(cfg)
	o.set("summary_writer", "boss")
	o.set("summary_schedule", "@every 1s")
	draft := func() {
		o.awaitDue()
		must(summariser{hub: cfg.Hub}.Handle(o.ctx, orgName))
	}

	draft()
	writing := o.claim()
	o.finish(writing, "A quiet time.")
	o.says(o.awaitSummary(), "A quiet time.")
	status := must(o.Tasks.GetTask(o.ctx, &v1.GetTaskRequest{Id: writing.Activation.Task})).Task.Status
	if shipped := must(o.Reports.GetReport(o.ctx, &v1.GetReportRequest{})).Shipped; status != v1.Task_unverified || shipped.GetTotal() != 0 {
		t.Errorf("the narrative is %s, and the report has shipped %v", status, shipped)
	}

	draft()
	o.block()
	o.says(o.awaitSummary(), "its task did not finish")
}

func TestTheHubRecordsOnlyTheSummaryThatIsDue(t *testing.T) {
	o := startTenant(t)
	hub := o.hub.Service("ceo").Ceo
	listed := func() int { return len(must(hub.ListSummaryOrgs(o.ctx, &v1.ListSummaryOrgsRequest{})).OrgIds) }
	publish := func(summary *v1.DueSummary) {
		must(hub.PublishSummary(o.ctx, &v1.PublishSummaryRequest{Org: orgName, Summary: summary, Subject: "Summary", Markdown: "All is well."}))
	}
	expect := func(when string, orgs, drafts, summaries int) {
		t.Helper()
		got := [3]int{listed(), len(o.events("summary.drafted")), o.countSummaries()}
		if want := [3]int{orgs, drafts, summaries}; got != want {
			t.Fatalf("%s: the orgs listed, drafts and summaries are %d, want %d", when, got, want)
		}
	}
	publish(nil)
	expect("with no schedule", 0, 0, 0)

	o.set("summary_writer", "boss")
	o.set("summary_schedule", "@every 1s")
	undrafted := o.awaitDue()
	future := proto.CloneOf(undrafted)
	future.Until.Seconds += 3600
	publish(nil)
	publish(future)
	expect("with no ceo service", 1, 0, 0)

	for range 2 {
		if must(hub.DraftSummary(o.ctx, &v1.DraftSummaryRequest{Org: orgName, Summary: undrafted, Text: "Write it."})).Publish {
			t.Error("the summary is not to wait for its narrative")
		}
	}
	publish(undrafted)
	expect("while the narrative is written", 0, 1, 0)

	o.finish(o.claim(), "A quiet time.")
	drafted := o.awaitDue()
	publish(undrafted)
	expect("once it is written", 1, 1, 0)

	publish(drafted)
	next := o.awaitDue()
	publish(drafted)
	publish(undrafted)
	expect("when the next is due", 1, 1, 1)
	if !proto.Equal(next.Since, drafted.Until) {
		t.Errorf("the period %v follows %v", next, drafted)
	}
}
