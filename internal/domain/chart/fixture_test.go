package chart_test

import (
	"fmt"
	"testing"

	"github.com/google/go-cmp/cmp"
	"google.golang.org/protobuf/encoding/prototext"
	"google.golang.org/protobuf/testing/protocmp"

	v1 "wheelhouse/gen/wheelhouse/v1"
	"wheelhouse/internal/domain/chart"
)

// acme is valid and has no warnings. Its tree, with the pod and the workers of each position:
//
//	chief (ann, a person)
//	├── aide (assistant)
//	├── lead [backend] (manager)
//	│   ├── dev [backend] (coder)
//	│   └── ops [backend] (deployer)
//	├── qa [backend] (tester)
//	└── web [frontend] (designer)
const acme = `
	org: "acme"
	roles [{name: "chief"}, {name: "engineer", tools: "publish", streams: "general"}, {name: "lead"}, {name: "operator"}]
	pods [{name: "backend", repo: "/srv/app", gate: "make test", budget {limit_nanos: 25000000000, per: day}}, {name: "frontend"}]
	positions [
		{name: "chief", role: "chief"},
		{name: "aide", role: "lead", reports_to: "chief"},
		{name: "lead", role: "lead", pod: "backend", reports_to: "chief", subscribes [{stream: "general"}, {stream: "issues"}]},
		{name: "dev", role: "engineer", pod: "backend", reports_to: "lead", subscribes {stream: "general"}},
		{name: "ops", role: "operator", pod: "backend", reports_to: "lead", subscribes {stream: "general"}},
		{name: "qa", role: "engineer", pod: "backend", reports_to: "chief"},
		{name: "web", role: "engineer", pod: "frontend", reports_to: "chief"}]
	workers [
		{name: "ann", kind: human, position: "chief"},
		{name: "assistant", position: "aide", grants: ["publish", "read_transcript"], secrets {key: "A", value: "vendor"}, shell {run: "true"}},
		{name: "manager", position: "lead", grants: ["publish", "read_transcript"], secrets {key: "A", value: "vendor"}, shell {run: "true", cost_nanos: 100}},
		{name: "coder", position: "dev", grants: "publish", shell {run: "true", cost_nanos: 100}},
		{name: "deployer", position: "ops", secrets {key: "KEY", value: "production"}, shell {run: "true", cost_nanos: 100}},
		{name: "tester", position: "qa", shell {run: "true", cost_nanos: 1}},
		{name: "designer", position: "web", shell {run: "true"}}]
	streams [
		{name: "general"},
		{name: "issues", github {repo: "acme/app", events: "issues"}, tasks {label: "wheelhouse", pod: "backend"}}]`

func parse(t testing.TB, text string) *v1.Chart {
	t.Helper()
	c := &v1.Chart{}
	if err := prototext.Unmarshal([]byte(text), c); err != nil {
		t.Fatal(err)
	}
	chart.Normalise(c)
	return c
}

// acmeWith returns acme after the things in text have been added, or have replaced their namesakes.
func acmeWith(t testing.TB, text string) *v1.Chart {
	t.Helper()
	return chart.Merge(parse(t, acme), parse(t, text), false)
}

func mustBeValid(t testing.TB, c *v1.Chart) {
	t.Helper()
	if _, err := chart.Check(c); err != nil {
		t.Fatal(err)
	}
}

func mustEqual(t testing.TB, got, want any) {
	t.Helper()
	if diff := cmp.Diff(want, got, protocmp.Transform()); diff != "" {
		t.Errorf("(-want +got)\n%s", diff)
	}
}

// large has 500 positions in one line, each with a filter of its own, and 2,000 workers.
func large() *v1.Chart {
	c := &v1.Chart{Org: "large", Roles: []*v1.Role{{Name: "role"}}, Streams: []*v1.Stream{{Name: "all"}}}
	parent := ""
	for i := range 500 {
		name := fmt.Sprint("position-", i)
		c.Positions = append(c.Positions, &v1.Position{
			Name: name, Role: "role", ReportsTo: parent,
			Subscribes: []*v1.Subscription{{Stream: "all", Filter: fmt.Sprintf("message.subject == %q", name)}},
		})
		for j := range 4 {
			c.Workers = append(c.Workers, &v1.Worker{
				Name: fmt.Sprint("worker-", 4*i+j), Position: name, Grants: []string{"publish", "read_transcript"},
				Runtime: &v1.Worker_Shell{Shell: &v1.Shell{Run: "true"}},
			})
		}
		parent = name
	}
	chart.Normalise(c)
	return c
}
