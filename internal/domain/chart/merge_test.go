package chart_test

import (
	"testing"

	"google.golang.org/protobuf/proto"

	v1 "wheelhouse/gen/wheelhouse/v1"
	"wheelhouse/internal/domain/chart"
)

func TestEqualMeaningIsEqual(t *testing.T) {
	mustEqual(t, parse(t, `
		roles [{name: "b", tools: ["dm", "ask_person", "dm"]}, {name: "a"}]
		positions {name: "p", subscribes [{stream: "b", filter: "true\n"}, {stream: "a"}, {stream: "b", filter: "true"}]}
		workers {name: "w", grants: ["publish", "dm", "publish"]}
		streams {name: "s", github {events: ["push", "issues"]}}`,
	), parse(t, `
		roles [{name: "a"}, {name: "b", tools: ["ask_person", "dm"]}]
		positions {name: "p", subscribes [{stream: "a"}, {stream: "b", filter: "true"}]}
		workers {name: "w", kind: ai, grants: ["dm", "publish"]}
		streams {name: "s", github {events: ["issues", "push"]}}`))
}

func TestMerge(t *testing.T) {
	const (
		current = `org: "o" description: "old" pods [{name: "a", gate: "old"}, {name: "b"}]
			settings [{key: "x", value: "1"}, {key: "y", value: "1"}]`
		given = `org: "its-id" pods [{name: "c"}, {name: "a", base: "new"}] settings {key: "y", value: "2"}`
	)
	for prune, want := range map[bool]string{
		false: `org: "o" description: "old" pods [{name: "a", base: "new"}, {name: "b"}, {name: "c"}]
			settings [{key: "x", value: "1"}, {key: "y", value: "2"}]`,
		true: `org: "o" pods [{name: "a", base: "new"}, {name: "c"}] settings {key: "y", value: "2"}`,
	} {
		a, b := parse(t, current), parse(t, given)
		merged := chart.Merge(a, b, prune)
		mustEqual(t, merged, parse(t, want))
		mustEqual(t, chart.Merge(merged, b, prune), merged)
		for _, pod := range merged.Pods {
			proto.Reset(pod)
		}
		clear(merged.Settings)
		mustEqual(t, a, parse(t, current))
		mustEqual(t, b, parse(t, given))
	}
}

func TestOwner(t *testing.T) {
	withPerson, starter := parse(t, acme), chart.Starter("acme", nil)
	mustEqual(t, chart.Names(starter.Workers), []string{"owner"})
	mustEqual(t, chart.Starter("acme", withPerson), &v1.Chart{Org: "acme"})
	mustEqual(t, chart.Starter("acme", parse(t, `workers {name: "bot"}`)), starter)
	mustEqual(t, chart.Merge(starter, &v1.Chart{}, true), starter)
	mustEqual(t, chart.Merge(starter, withPerson, true), withPerson)

	moved := acmeWith(t, `workers {name: "owner", kind: human, position: "lead"}`)
	pruned := chart.Merge(moved, parse(t, `streams {name: "general"}`), true)
	mustEqual(t, pruned, parse(t, `org: "acme" roles {name: "lead"} streams {name: "general"}
		positions {name: "lead", role: "lead", subscribes {stream: "general"}}
		workers {name: "owner", kind: human, position: "lead"}`))
	mustEqual(t, moved, acmeWith(t, `workers {name: "owner", kind: human, position: "lead"}`))
}
