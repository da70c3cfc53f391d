package hub_test

import (
	"io"
	"math"
	"net/http"
	"os"
	"strconv"
	"strings"
	"testing"
	"time"

	v1 "wheelhouse/gen/wheelhouse/v1"
	"wheelhouse/internal/support/ratelimit"
)

// scrape returns the hub's own metrics, without their prefix.
func (o tenant) scrape() map[string]float64 {
	request := must(http.NewRequestWithContext(o.ctx, http.MethodGet, o.hub.URL+"/metrics", nil))
	request.Header.Set("Authorization", "Bearer "+o.hub.OperatorToken)
	request.Close = true
	reply := must(http.DefaultClient.Do(request))
	defer reply.Body.Close()
	values := map[string]float64{}
	for line := range strings.Lines(string(must(io.ReadAll(reply.Body)))) {
		if rest, ours := strings.CutPrefix(strings.TrimSpace(line), "wheelhouse_"); ours {
			series, value, _ := strings.Cut(rest, " ")
			values[series] = must(strconv.ParseFloat(value, 64))
		}
	}
	return values
}

func TestMetricsAreRightWithSeveralHubs(t *testing.T) {
	first := startTenant(t)
	defer first.rescue()
	second := first.secondHub(true)
	first.submit("")
	first.handle()
	second.submit("")
	second.finish(second.claim(), v1.Result_gate_red)
	second.neighbour("rival").submit("")
	second.handle()
	first.submit("")
	first.claim()
	first.submit("")
	_, err := first.Tasks.GetTask(first.ctx, &v1.GetTaskRequest{Id: "task_absent"})
	first.says(err.Error(), "task_absent")

	counts := ratelimit.New(&v1.RateLimits{Mcp: 1}).Of(first.id)
	for counts.Take(ratelimit.MCP, time.Now()) == nil {
	}

	a, b := first.scrape(), second.scrape()
	spent := math.Round((a["spend_usd_total"]+b["spend_usd_total"])*1e9) / 1e9
	for series, want := range map[string]float64{
		`tasks{status="queued"}`: 1, `tasks{status="running"}`: 1, `tasks{status="blocked"}`: 1, "running_activations": 1, "orgs": 2,
		`due_orgs{service="router"}`: 1, "spend_last_hour_usd": spent, `source_up{source="postgres"}`: 1, `source_up{source="jetstream"}`: 1,
	} {
		first.same(series+" on each hub", []float64{a[series], b[series]}, []float64{want, want})
	}
	for series, want := range map[string][]float64{
		`activations_total{outcome="passed"}`: {1, 1}, `activations_total{outcome="gate_red"}`: {0, 1}, `task_outcomes_total{status="blocked"}`: {0, 1},
		`call_duration_seconds_count{code="not_found",procedure="/wheelhouse.v1.TaskService/GetTask"}`: {1, 0},
	} {
		first.same(series+" on each hub", []float64{a[series], b[series]}, want)
	}
	if spent == 0 || a[`rate_limited_total{limit="mcp"}`] == 0 || a["queue_age_seconds"] <= 0 || b["queue_age_seconds"] < a["queue_age_seconds"] {
		t.Errorf("the spend is %v, and the queue's age %v and then %v, in %v", spent, a["queue_age_seconds"], b["queue_age_seconds"], a)
	}
	manual := string(must(os.ReadFile("../../docs/operations/monitoring.md")))
	for series := range a {
		if name, _, _ := strings.Cut(series, "{"); !strings.HasPrefix(name, "call_duration") && !strings.Contains(manual, "`"+name+"`") {
			t.Errorf("docs/operations/monitoring.md does not list %s", name)
		}
	}
}
