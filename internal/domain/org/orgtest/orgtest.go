// Package orgtest has a small org for tests, and random sequences of commands to run on it.
package orgtest

import (
	"flag"
	"strconv"
	"testing"

	"google.golang.org/protobuf/encoding/prototext"
	"pgregory.net/rapid"

	v1 "wheelhouse/gen/wheelhouse/v1"
	"wheelhouse/internal/domain/chart"
	"wheelhouse/internal/support/money"
)

// Price is what one run of a worker from Shell costs.
const Price = money.Dollar / 10

// Chart returns an org in which nothing is due: the person ann above boss above coder, and no subscriptions.
// Pod backend may spend ten runs' worth a day.
func Chart(name string) *v1.Chart {
	c := new(v1.Chart)
	err := prototext.Unmarshal([]byte(`
		roles {name: "engineer"}
		pods {name: "backend", gate: "true", budget {limit_nanos: 1000000000, per: day}}
		positions [
			{name: "chief", role: "engineer"},
			{name: "lead", role: "engineer", pod: "backend", reports_to: "chief"},
			{name: "dev", role: "engineer", pod: "backend", reports_to: "lead"}]
		workers {name: "ann", kind: human, position: "chief"}
		streams [
			{name: "general"},
			{name: "issues", github {repo: "acme/app", events: "issues", secret: "hook"}, tasks {label: "wheelhouse", pod: "backend", check: "false"}}]`), c)
	if err != nil {
		panic(err)
	}
	c.Org, c.Workers = name, append(c.Workers, Shell("boss", "lead"), Shell("coder", "dev"))
	return c
}

// Shell returns an AI worker that has every tool.
func Shell(name, position string) *v1.Worker {
	return &v1.Worker{
		Name: name, Kind: v1.Worker_ai, Position: position, Grants: chart.Tools(),
		Runtime: &v1.Worker_Shell{Shell: &v1.Shell{Run: "true", CostNanos: new(Price)}},
	}
}

// HireAgent adds a worker as an agent, with a model of which a thousand tokens cost Price. To run, it needs the secret
// key and consent for anthropic.
func HireAgent(c *v1.Chart, worker *v1.Worker) {
	each := new(1000 * Price)
	prices := &v1.Prices{InputNanos: each, OutputNanos: each, CacheWriteNanos: each}
	c.Models = put(c.Models, &v1.Model{Name: "sage", Provider: v1.Model_anthropic, Secret: "key", PerMillion: prices})
	worker.Runtime = &v1.Worker_Model{Model: &v1.Agent{Model: "sage"}}
	c.Workers = put(c.Workers, worker)
}

// Route decides a case as a router might: for one of its candidates or, with no attempts left, to block it.
func Route(c *v1.RoutingCase, candidate int) *v1.Route {
	if len(c.Failures) >= int(c.MaxAttempts) {
		return &v1.Route{Case: c, Reason: "No attempts are left."}
	}
	return &v1.Route{Case: c, Worker: c.Candidates[candidate].Worker, Reason: "As the test likes."}
}

// Named returns a thing that is known to be in a list.
func Named[T chart.Named](list []T, name string) T {
	thing, err := chart.Find("thing", list, name)
	if err != nil {
		panic(err)
	}
	return thing
}

// Subscribing returns an edit that subscribes positions to the stream general.
func Subscribing(positions ...string) func(*v1.Chart) {
	return func(c *v1.Chart) {
		for _, name := range positions {
			Named(c.Positions, name).Subscribes = []*v1.Subscription{{Stream: "general"}}
		}
	}
}

// Check runs a property with a fixed seed and number of cases. The flags -rapid.seed and -rapid.checks override them.
// Those flags are global, so t must not be parallel.
func Check(t *testing.T, cases int, property func(*rapid.T)) {
	t.Helper()
	defaults := map[string]string{"rapid.seed": "1", "rapid.checks": strconv.Itoa(cases), "rapid.nofailfile": "true", "rapid.shrinktime": "5s"}
	flag.Visit(func(given *flag.Flag) { delete(defaults, given.Name) })
	for name, value := range defaults {
		if err := flag.Lookup(name).Value.Set(value); err != nil {
			t.Fatal(err)
		}
	}
	rapid.Check(t, property)
}
