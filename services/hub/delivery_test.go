package hub_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"connectrpc.com/connect/v2"

	v1 "wheelhouse/gen/wheelhouse/v1"
	"wheelhouse/internal/domain/org/orgtest"
)

func TestWorkersWhoAlwaysAnswerStopAtTheCap(t *testing.T) {
	o := startTenant(t)
	defer o.rescue()
	o.edit(orgtest.Subscribing("lead", "dev"))
	o.set("chain_max_depth", "4")
	o.dm("boss", "Start.")
	var speakers []string
	for a := o.tryClaim(); a != nil && len(speakers) < 9; a = o.tryClaim() {
		speakers = append(speakers, a.Worker.Name)
		o.with(a.Token).publish(fmt.Sprint("Reply ", len(speakers)))
		o.finish(a, v1.Result_passed)
	}
	o.same("who spoke", speakers, []string{"boss", "coder", "boss", "coder"})
	o.review()
	o.dm("boss", "From a person.")
	o.same("the next messages", bodiesOf(o.handle().Trigger.Messages), []string{"From a person."})
	o.review()
	o.same("open risks", len(o.report().Risks), 1)

	capped := o.status().CappedChains[0]
	o.same("held messages", capped.HeldMessages, int32(1))
	must(o.Orgs.ResumeChain(o.ctx, &v1.ResumeChainRequest{Root: capped.Root}))
	o.same("the messages on resuming", bodiesOf(o.handle().Trigger.Messages), []string{"Reply 4"})
	o.review()
	o.same("open risks", len(o.report().Risks), 0)
}

func TestMessagesThatArriveMeanwhileComeInOrderAndInFewBatches(t *testing.T) {
	const batchBytes = 10_000
	o := startTenant(t)
	defer o.rescue()
	o.edit(orgtest.Subscribing("dev"))
	o.set("batch_bytes", fmt.Sprint(batchBytes))
	o.publish("first")
	busy := o.claim()
	var sent, got []string
	for i := range 500 {
		sent = append(sent, fmt.Sprintf("%0100d", i))
	}
	sent = append(sent, strings.Repeat("é", batchBytes), "last")
	o.publish(sent...)
	o.nothingDue()
	o.finish(busy, v1.Result_passed)
	var sizes []int
	for a := o.tryClaim(); a != nil; a = o.tryClaim() {
		got, sizes = append(got, bodiesOf(a.Trigger.Messages)...), append(sizes, len(a.Trigger.Messages))
		o.finish(a, v1.Result_passed)
	}
	o.same("the messages", got, sent)
	o.same("the batches, where one over the cap goes alone", sizes, []int{100, 100, 100, 100, 100, 1, 1})
}

func TestAMessageReachesOnlyThoseItIsFor(t *testing.T) {
	o := startTenant(t)
	defer o.rescue()
	o.edit(func(c *v1.Chart) {
		c.Workers = append(c.Workers, orgtest.Shell("mate", "dev"))
	})
	o.edit(func(c *v1.Chart) {
		orgtest.Subscribing("lead", "dev")(c)
		orgtest.Named(c.Positions, "lead").Subscribes[0].Filter = `message.body.contains("urgent")`
	})
	woken := func(want ...string) {
		t.Helper()
		var got []string
		for a := o.tryClaim(); a != nil; a = o.tryClaim() {
			m := a.Trigger.Messages[0]
			got = append(got, fmt.Sprint(a.Worker.Name, " by ", m.FromKind))
			o.transcribe(a, "urgent, but a transcript wakes nobody")
			o.finish(a, v1.Result_passed)
		}
		slices.Sort(got)
		o.same("who woke", got, want)
	}
	o.publish("routine")
	woken("coder by human", "mate by human")
	o.as("coder").publish("urgent")
	woken("boss by ai")
	o.dm("mate", "private")
	woken("mate by human")
	o.same("mate's direct messages", bodiesOf(o.as("mate").read("direct.mate")), []string{"private"})
	o.refused(connect.CodePermissionDenied, "only its own")(o.as("coder").Streams.ListMessages(o.ctx, onStream("direct.mate")))
	o.refused(connect.CodeNotFound, "general")(o.Streams.Publish(o.ctx, &v1.PublishRequest{Stream: "transcript.boss", Message: &v1.Draft{Body: "forged"}}))
}

func TestASuccessorTakesOverWorkAndMessages(t *testing.T) {
	o := startTenant(t)
	defer o.rescue()
	o.edit(orgtest.Subscribing("dev"))
	finished := o.submit("coder")
	o.publish("handled")
	o.handle()
	o.handle()
	running := o.submit("coder")
	o.publish("being read")
	stopped := []*v1.Assignment{o.claim(), o.claim()}
	queued, coder := o.submit("coder"), o.as("coder")
	o.dm("coder", "unread")

	must(o.Charts.FireWorker(o.ctx, &v1.FireWorkerRequest{Name: "coder"}))
	o.publish("while vacant")
	o.nothingDue()
	o.says(o.task(running).Reason, "dev is vacant")
	o.same("vacancies", o.status().Vacancies, []*v1.Vacancy{{Position: "dev", HasUnread: true}})
	for _, token := range []string{coder.token, stopped[0].Token, stopped[1].Token} {
		o.refused(connect.CodeUnauthenticated, "token")(o.with(token).Access.GetCaller(o.ctx, &v1.GetCallerRequest{}))
	}
	for _, a := range stopped {
		o.same("a fired worker's result is accepted", o.finish(a, v1.Result_passed), false)
	}

	must(o.Charts.HireWorker(o.ctx, &v1.HireWorkerRequest{Worker: orgtest.Shell("heir", "dev")}))
	o.edit(func(c *v1.Chart) { c.Roles[0].Description = "As of now." })
	var got []string
	for range 4 {
		trigger := o.handle().Trigger
		o.same("the worker and its role", trigger.Worker+": "+trigger.Role.Description, "heir: As of now.")
		got = append(got, trigger.Cause.String()+" "+trigger.Task.GetId()+strings.Join(bodiesOf(trigger.Messages), ", "))
	}
	o.same("the heir's activations", got, []string{"attempt " + running, "attempt " + queued, "hire ", "messages being read, unread, while vacant"})
	o.nothingDue()
	o.says(o.task(finished).Branch, "wheelhouse/")
}

func TestAQuestionWaitsInTheInboxUntilAnswered(t *testing.T) {
	o := startTenant(t)
	defer o.rescue()
	ann := o.as("ann")
	inbox := func() *v1.GetInboxResponse { return must(ann.Streams.GetInbox(o.ctx, &v1.GetInboxRequest{})) }
	o.dm("coder", "Tidy up.")
	asking := o.claim()
	coder := o.with(asking.Token)
	question := must(coder.Streams.Ask(o.ctx, &v1.AskRequest{Text: "Delete it?"})).Question
	coder.dm("ann", "I have asked.")
	answer := &v1.AnswerRequest{Id: question.Id, Answer: "Yes."}
	viewer := o.with(must(o.Access.CreateToken(o.ctx, &v1.CreateTokenRequest{Level: v1.Access_viewer})).Value)
	for _, other := range []tenant{coder, viewer} {
		o.refused(connect.CodePermissionDenied, "may answer")(other.Streams.Answer(o.ctx, answer))
	}
	o.finish(asking, v1.Result_passed)
	o.nothingDue()

	waiting := inbox()
	o.same("who was asked", question.To, "ann")
	o.same("the questions", waiting.Questions, []*v1.Question{question})
	o.dm("ann", "Later.")
	must(ann.Streams.MarkRead(o.ctx, &v1.MarkReadRequest{Through: waiting.Unread[0].Through}))
	o.same("still unread", bodiesOf(inbox().Unread[0].Messages), []string{"Later."})

	must(ann.Streams.Answer(o.ctx, answer))
	o.refused(connect.CodeNotFound, "open question")(ann.Streams.Answer(o.ctx, answer))
	o.same("open questions", len(inbox().Questions), 0)
	m := o.handle().Trigger.Messages[0]
	o.same("the answer", []any{m.From, m.Body, m.Thread, m.Chain.Depth}, []any{"ann", "Yes.", question.Id, int32(0)})
}

func TestPausedWorkWaitsAndSaysWhy(t *testing.T) {
	o := startTenant(t)
	defer o.rescue()
	o.edit(func(c *v1.Chart) { c.Pods[0].Budget = nil })
	for _, scope := range []*v1.Scope{nil, {Pod: "backend"}, {Worker: "coder"}} {
		o.submit("coder")
		running, id := o.claim(), o.submit("coder")
		o.dm("coder", "hello")
		must(o.Orgs.Pause(o.ctx, &v1.PauseRequest{Scope: scope}))
		o.same("running work may finish", o.finish(running, v1.Result_passed), true)
		o.nothingDue()
		o.says(o.task(id).Reason, "wheelhouse resume")
		must(o.Orgs.Resume(o.ctx, &v1.ResumeRequest{Scope: scope}))
		o.handle()
		o.handle()
		o.same("the task", o.task(id).Status, v1.Task_done)
	}
}
