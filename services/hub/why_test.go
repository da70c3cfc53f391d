package hub_test

import (
	"strconv"
	"strings"
	"testing"

	"connectrpc.com/connect/v2"

	v1 "wheelhouse/gen/wheelhouse/v1"
	"wheelhouse/internal/domain/org/orgtest"
	"wheelhouse/internal/domain/why"
)

func (o tenant) why(id string) *v1.WhyResponse {
	return must(o.History.Why(o.ctx, &v1.WhyRequest{Id: id}))
}

func topicsOf(story *v1.WhyResponse) string {
	var topics []string
	for _, step := range story.Steps {
		if !strings.HasPrefix(step.Topic, "lesson") {
			topics = append(topics, step.Topic)
		}
	}
	return strings.Join(topics, " ")
}

func TestWhyFollowsAMessageToTheTaskThatItLedTo(t *testing.T) {
	o := startTenant(t)
	defer o.rescue()
	o.edit(orgtest.Subscribing("lead"))
	must(o.Orgs.Pause(o.ctx, &v1.PauseRequest{Scope: &v1.Scope{Worker: "boss"}}))
	o.publish("The bell is broken.", "So is the door.")
	first, second := o.read("general")[0].Id, o.read("general")[1].Id
	o.says(o.why(first).Waits[0], "boss is paused")
	must(o.Orgs.Resume(o.ctx, &v1.ResumeRequest{Scope: &v1.Scope{Worker: "boss"}}))
	reading := o.claim()
	o.says(o.why(first).Waits[0], "boss is working on it")
	o.transcribe(reading, "thinking")
	task := o.with(reading.Token).submit("coder")
	o.finish(reading, v1.Result_passed)
	o.says(o.why(task).Waits[0], "waiting for the router")
	failed := o.claim()
	o.finish(failed, v1.Result_check_failed)
	o.handle()
	o.submit("ann") // It has nothing to do with any of this.

	const attempt = " task.routed activation.started activation.ended"
	const read = "message.published.general activation.started task.submitted"
	story := o.why(task)
	o.same("the task's story", topicsOf(story), read+attempt+attempt+" task.ended")
	o.same("its status, cost and waits", []any{story.Status, story.CostNanos, len(story.Waits)}, []any{"done", 2 * orgtest.Price, 0})
	o.same("a decision's reason", story.Steps[3].Reason, "As the test likes.")
	o.same("an attempt", []any{story.Steps[5].Text, story.Steps[5].GetCostNanos()}, []any{"coder: check failed", orgtest.Price})
	for _, id := range []string{first, second} {
		told := o.why(id)
		o.same("a message's story", topicsOf(told), read+" activation.ended"+attempt+attempt+" task.ended")
		o.same("its cost and waits", []any{told.CostNanos, len(told.Waits)}, []any{3 * orgtest.Price, 0})
	}
	o.same("an activation's story", topicsOf(o.why(failed.Activation.Id)), read+attempt)

	must(o.Log.RebuildLog(o.ctx, &v1.RebuildLogRequest{}))
	o.same("the story after a rebuild", o.why(task), story)
	for _, id := range []string{"task_absent", "msg_zzzzzz" + first[10:], "risk_absent", "99999"} {
		o.refused(connect.CodeNotFound, "there is nothing with the id")(o.History.Why(o.ctx, &v1.WhyRequest{Id: id}))
	}
	o.refused(connect.CodeInvalidArgument, "is not an id")(o.History.Why(o.ctx, &v1.WhyRequest{Id: "bell"}))
	o.refused(connect.CodeNotFound, "nothing")(o.neighbour("other").History.Why(o.ctx, &v1.WhyRequest{Id: task}))
}

func TestWhyFindsTheFirstCauseOfALongChainAndOfItsRisk(t *testing.T) {
	o := startTenant(t)
	defer o.rescue()
	o.edit(func(c *v1.Chart) {
		orgtest.Subscribing("lead", "dev")(c)
		c.Pods[0].Budget = nil
	})
	o.set("chain_max_depth", strconv.Itoa(why.MaxCauses/2+3))
	o.dm("boss", "Talk it over.")
	for a := o.tryClaim(); a != nil; a = o.tryClaim() {
		o.with(a.Token).publish("Your turn.")
		o.finish(a, v1.Result_passed)
	}
	messages := o.read("general")
	story := o.why(messages[len(messages)-1].Id)
	o.says(story.Steps[0].Text, "Talk it over.")
	o.same("the gap", []bool{story.Steps[0].AfterGap, story.Steps[1].AfterGap}, []bool{false, true})
	o.says(story.Waits[0], "wheelhouse chain resume")
	o.says(topicsOf(o.why(strconv.FormatInt(story.Steps[0].Sequence, 10))), "chain.capped")

	o.review()
	risk := o.why(o.report().Risks[0].Id)
	o.same("the risk", []string{risk.Kind, risk.Status}, []string{"risk", "open"})
	o.says(risk.Steps[0].Text, "Talk it over.")
	o.says(topicsOf(risk), "chain.capped risk.opened")
}
