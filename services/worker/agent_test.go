package worker

import (
	"fmt"
	"net/http"
	"strings"
	"testing"
	"time"

	v1 "wheelhouse/gen/wheelhouse/v1"
	"wheelhouse/internal/domain/settings"
	"wheelhouse/internal/execution/git/gittest"
	"wheelhouse/internal/execution/llm/llmtest"
	"wheelhouse/internal/support/money"
)

// Each call to the model writes all that it may, stepTokens, and costs stepNanos.
const (
	stepNanos  = money.Dollar / 10
	stepTokens = 1000
)

// employ makes ada an agent of a metered model, under a budget for the org.
func (o *org) employ(server *llmtest.Server, limit int64) {
	model := server.Model("metered", v1.Model_anthropic)
	model.Lane, model.MaxOutputTokens, model.PricedOn = v1.Model_metered, stepTokens, time.Now().UTC().Format(time.DateOnly)
	model.PerMillion = &v1.Prices{InputNanos: new(int64(0)), OutputNanos: new(stepNanos * 1e6 / stepTokens)}
	o.chart.Models, o.chart.Budget = []*v1.Model{model}, &v1.Budget{LimitNanos: &limit, Per: v1.Budget_total}
	o.chart.Workers[0].Runtime = &v1.Worker_Model{Model: &v1.Agent{Model: "metered"}}
	o.chart.Settings = map[string]string{settings.Concurrency.Name: "20"}
	_, err := o.hub.Operator.Orgs.Apply(o.ctx, &v1.ApplyRequest{Chart: o.chart})
	must(o.t, err)
	consents, err := o.hub.Operator.Spend.ListConsents(o.ctx, &v1.ListConsentsRequest{Org: acme})
	must(o.t, err)
	for _, consent := range consents.GetConsents() {
		_, err = o.hub.Operator.Spend.SetConsent(o.ctx, &v1.SetConsentRequest{Org: acme, Provider: consent.GetProvider(), Given: true})
		must(o.t, err)
	}
}

func costly(turn llmtest.Turn) llmtest.Turn {
	turn.Usage = &v1.Usage{Input: 10, Output: stepTokens}
	return turn
}

func waitsFor(reason string) func(*v1.Task) bool {
	return func(task *v1.Task) bool {
		return task.GetActivation() == "" && strings.Contains(task.GetReason(), reason)
	}
}

func TestTwentyAgentsStayUnderOneDollar(t *testing.T) {
	t.Parallel()
	server := llmtest.Serve(t, func(request llmtest.Request) llmtest.Turn {
		return costly(llmtest.Use("run", "command", fmt.Sprint("echo ", request.Number)))
	})
	o := startOrg(t, 0, &v1.Shell{Run: "true"})
	o.chart.Pods[0].Repo, o.chart.Pods[0].Gate, o.slots = "", "", 32
	o.employ(server, money.Dollar)
	var tasks []string
	for i := range 20 {
		tasks = append(tasks, o.submit(fmt.Sprint("Task ", i)))
	}
	stop := o.serve(gittest.TempDir(t), nil)
	for _, id := range tasks {
		if task := o.await(id, waitsFor("budget")); len(task.GetAttempts()) > 0 {
			t.Errorf("waiting for money used an attempt: %v", task)
		}
	}
	stop()
	spend, err := o.hub.Operator.Spend.GetSpend(o.ctx, &v1.GetSpendRequest{Org: acme})
	must(t, err)
	if calls, spent := len(server.Requests()), spend.GetTotal().GetCostNanos(); calls != 10 || spent != money.Dollar {
		t.Errorf("the provider had %d calls, and %s is charged", calls, money.Format(spent))
	}
}

func TestWorkThatABudgetBreaksOffGoesOn(t *testing.T) {
	t.Parallel()
	server := llmtest.Start(t, costly(llmtest.Use("run", "command", fix+`; echo half > $WHEELHOUSE_NOTES/n`)),
		costly(llmtest.Use("run", "command", `cp $WHEELHOUSE_NOTES/n note`)), costly(llmtest.Say("Done.")))
	o := startOrg(t, 0, &v1.Shell{Run: "true"})
	o.employ(server, stepNanos)
	o.serve(gittest.TempDir(t), nil)
	id := o.submit("Make it add")
	o.await(id, waitsFor("budget"))
	o.repo.Commit(map[string]string{"moved": "The base has moved."})
	o.employ(server, money.Dollar)
	o.done(id)
	if note := o.repo.Git("show", "wheelhouse/"+id+":note"); note != "half" {
		t.Errorf("the note was %q", note)
	}
}

func TestProbes(t *testing.T) {
	t.Parallel()
	o := startOrg(t, 0, &v1.Shell{Run: "sh work.sh"})
	o.serve(gittest.TempDir(t), nil)
	probe := func(request *v1.ProbeRequest, outcome v1.Result_Outcome, detail string) {
		t.Helper()
		request.Org = acme
		reply, err := o.hub.Operator.Hosts.Probe(o.ctx, request)
		must(t, err)
		if got := reply.GetActivation().GetResult(); got.GetOutcome() != outcome || !strings.Contains(got.GetDetail(), detail) {
			t.Errorf("%v found %v", request, got)
		}
	}
	probe(&v1.ProbeRequest{Worker: "ada"}, v1.Result_passed, "was not run")
	probe(&v1.ProbeRequest{Pod: "backend"}, v1.Result_passed, "a branch can be delivered; the gate passes")
	if branches := o.repo.Git("branch", "--list", "wheelhouse/*"); branches != "" {
		t.Errorf("a probe left %s", branches)
	}
	o.repo.Commit(map[string]string{"tests/red.sh": "exit 1"})
	probe(&v1.ProbeRequest{Pod: "backend"}, v1.Result_gate_red, "the gate already fails")
	o.employ(llmtest.Start(t, llmtest.Turn{Status: http.StatusUnauthorized, Text: "bad key"}), money.Dollar)
	probe(&v1.ProbeRequest{Worker: "ada"}, v1.Result_unavailable, "bad key")
}
