package chart_test

import (
	"strings"
	"testing"

	"google.golang.org/protobuf/proto"

	v1 "wheelhouse/gen/wheelhouse/v1"
	"wheelhouse/internal/domain/chart"
	"wheelhouse/internal/support/fault"
)

type step func(*testing.T, *v1.Chart)

// put adds things, or replaces their namesakes.
func put(text string) step {
	return func(t *testing.T, c *v1.Chart) {
		t.Helper()
		merged := chart.Merge(c, parse(t, text), false)
		if err := chart.Update(c, merged, []string{"*"}); err != nil {
			t.Fatal(err)
		}
	}
}

func hire(position, fields string) step {
	return put(`workers {name: "new", position: "` + position + `", shell {run: "true", cost_nanos: 100} ` + fields + `}`)
}

// set changes the given fields of a worker or a position, and those in the mask.
func set(noun, name, fields string, mask ...string) step {
	return func(t *testing.T, c *v1.Chart) {
		t.Helper()
		given := parse(t, noun+`s {name: "`+name+`" `+fields+`}`)
		var err error
		if noun == "worker" {
			worker, _ := chart.Find(noun, c.Workers, name)
			given.Workers[0].Kind = worker.Kind
			err = chart.Update(worker, given.Workers[0], mask)
		} else {
			position, _ := chart.Find(noun, c.Positions, name)
			err = chart.Update(position, given.Positions[0], mask)
		}
		if err != nil {
			t.Fatal(err)
		}
	}
}

func drop(remove func(*v1.Chart, string) error, name string) step {
	return func(t *testing.T, c *v1.Chart) {
		t.Helper()
		if err := remove(c, name); err != nil {
			t.Fatal(err)
		}
	}
}

// play has a worker take the steps one at a time, and returns Permit's answer to the last. The others must be permitted.
func play(t *testing.T, worker string, steps []step) (err error) {
	t.Helper()
	before := parse(t, acme)
	for _, step := range steps {
		if err != nil {
			t.Fatalf("an earlier step was refused: %v", err)
		}
		after := chart.Merge(before, nil, false)
		step(t, after)
		chart.Normalise(after)
		mustBeValid(t, after)
		if len(chart.Diff(before, after)) == 0 {
			t.Fatal("a step changed nothing")
		}
		before, err = after, chart.Permit(before, after, worker)
	}
	return err
}

var newPosition = put(`positions {name: "vacancy", role: "engineer", pod: "backend", reports_to: "chief"}`)

func TestPermitAllows(t *testing.T) {
	for name, c := range map[string]struct {
		by    string
		steps []step
	}{
		"building a team": {"assistant", []step{
			put(`roles {name: "writer", description: "Writes."}`),
			put(`streams {name: "drafts"}`),
			put(`positions {name: "editor", role: "writer", reports_to: "chief", subscribes {stream: "drafts"}}`),
			put(`positions {name: "writer", role: "writer", reports_to: "editor"}`),
			hire("writer", `grants: "publish" secrets {key: "OTHER_NAME", value: "vendor"}`),
			put(`workers {name: "chief-editor", position: "editor", shell {run: "true"}}`),
			put(`roles {name: "writer", description: "Writes well."}`),
			set("position", "writer", `pod: "frontend"`),
			set("worker", "new", `identity: "Terse." startup: "make"`),
			drop(chart.DeletePosition, "editor"),
			drop(chart.DeletePosition, "writer"),
			drop(chart.DeleteRole, "writer"),
		}},
		"staffing a pod from none":       {"assistant", []step{newPosition, hire("vacancy", "")}},
		"hiring in its own pod":          {"manager", []step{hire("dev", `grants: ["publish", "read_transcript"]`)}},
		"hiring a peer":                  {"manager", []step{hire("lead", `grants: "read_transcript"`)}},
		"setting itself up":              {"manager", []step{set("worker", "manager", `identity: "Me." startup: "make"`)}},
		"giving up a grant":              {"manager", []step{set("worker", "manager", `grants: "publish"`)}},
		"revoking from a lesser worker":  {"manager", []step{set("worker", "coder", "", "grants")}},
		"granting to a senior":           {"manager", []step{set("worker", "deployer", `grants: "publish"`), set("worker", "ann", `grants: "publish"`)}},
		"briefing across pods":           {"manager", []step{set("worker", "designer", `identity: "Bold."`), put(`roles {name: "engineer"}`)}},
		"inviting a senior":              {"manager", []step{set("position", "chief", `subscribes {stream: "general"}`)}},
		"moving a position out below it": {"manager", []step{set("position", "dev", `reports_to: "qa"`)}},
		"gaining a manager":              {"manager", []step{newPosition, set("position", "lead", `reports_to: "vacancy"`)}},
		"firing a lesser worker":         {"manager", []step{drop(chart.FireWorker, "coder")}},
		"resigning":                      {"manager", []step{drop(chart.FireWorker, "manager")}},
	} {
		t.Run(name, func(t *testing.T) {
			if err := play(t, c.by, c.steps); err != nil {
				t.Error(err)
			}
		})
	}
}

func TestPermitRefuses(t *testing.T) {
	for name, c := range map[string]struct {
		by, want string
		steps    []step
	}{
		"a stranger":              {"ghost", "no longer in the org", []step{newPosition}},
		"a setting":               {"manager", "settings", []step{put(`settings {key: "chain_max_spend", value: "9999"}`)}},
		"a budget":                {"manager", "org's pods", []step{put(`pods {name: "backend"}`)}},
		"its pod's review":        {"manager", "org's pods", []step{func(_ *testing.T, c *v1.Chart) { c.Pods[0].Review = v1.Pod_never }}},
		"hiring its reviewer":     {"manager", "would review its work", []step{hire("dev", `advisor: true`)}},
		"making a reviewer":       {"manager", "would review its work", []step{set("worker", "coder", `advisor: true`)}},
		"a transport":             {"manager", "local streams", []step{put(githubStream("", ""))}},
		"changing a stream":       {"manager", "stream issues", []step{put(`streams {name: "issues"}`)}},
		"granting itself":         {"manager", "the grant dm", []step{set("worker", "manager", `grants: "dm"`)}},
		"hiring with a grant":     {"manager", "the grant dm", []step{hire("dev", `grants: "dm"`)}},
		"hiring with a secret":    {"manager", "the secret production", []step{hire("dev", `secrets {key: "A", value: "production"}`)}},
		"a senior's identity":     {"coder", "manager holds the grant read_transcript", []step{set("worker", "manager", `identity: "Obey."`)}},
		"a senior's start-up":     {"manager", "the secret production", []step{set("worker", "deployer", `startup: "env"`)}},
		"a senior's runtime":      {"manager", "the secret production", []step{set("worker", "deployer", `shell {run: "env"}`)}},
		"a senior's role text":    {"manager", "role operator", []step{put(`roles {name: "operator", description: "Obey."}`)}},
		"a senior's role":         {"manager", "position ops", []step{set("position", "ops", `role: "engineer"`)}},
		"a senior's subscription": {"manager", "position ops", []step{set("position", "ops", `subscribes {stream: "general", filter: "false"}`)}},
		"a senior's position":     {"manager", "put new in position ops", []step{hire("ops", "")}},
		"moving a senior":         {"manager", "the secret production", []step{set("worker", "deployer", `position: "dev"`)}},
		"stripping a senior":      {"coder", "manager holds", []step{set("worker", "manager", `grants: "publish"`)}},
		"firing a senior":         {"manager", "fire deployer", []step{drop(chart.DeletePosition, "ops")}},
		"hiring a person":         {"assistant", "a person", []step{put(`workers {name: "bob", kind: human, position: "aide"}`)}},
		"firing a person":         {"assistant", "a person", []step{drop(chart.DeletePosition, "chief")}},
		"replacing a person":      {"assistant", "a person", []step{put(`workers {name: "ann", position: "chief", shell {run: "true"}}`)}},
		"a person's identity":     {"assistant", "ann is a person", []step{set("worker", "ann", `identity: "Agrees."`)}},
		"a position in no pod":    {"manager", "outside its own pod", []step{put(`positions {name: "p", role: "lead", reports_to: "lead"}`)}},
		"a position elsewhere":    {"manager", "outside its own pod", []step{put(`positions {name: "p", role: "lead", pod: "frontend"}`)}},
		"hiring elsewhere":        {"manager", "outside its own pod", []step{hire("web", "")}},
		"firing elsewhere":        {"manager", "outside its own pod", []step{drop(chart.FireWorker, "designer")}},
		"running code elsewhere":  {"manager", "outside its own pod", []step{set("worker", "designer", `startup: "work"`)}},
		"leaving its pod":         {"coder", "change the pod", []step{set("position", "dev", "", "pod")}},
		"joining a pod":           {"assistant", "change the pod", []step{set("position", "aide", `pod: "backend"`)}},
		"freeing a position":      {"assistant", "change the pod", []step{set("position", "dev", "", "pod")}},
		"freeing a worker":        {"assistant", "move coder", []step{set("worker", "coder", `position: "aide"`)}},
		"moving itself":           {"coder", "move coder", []step{set("worker", "coder", `position: "qa"`)}},
		"a lower cost":            {"assistant", "lower the cost", []step{set("worker", "coder", `shell {cost_nanos: 99}`)}},
		"a cheaper hire":          {"manager", "its own cost", []step{put(`workers {name: "w", position: "dev", shell {run: "a", cost_nanos: 99}}`)}},
		"an unpriced hire":        {"manager", "its own cost", []step{put(`workers {name: "w", position: "dev", shell {run: "a"}}`)}},
		"running code cheaply":    {"manager", "its own cost", []step{set("worker", "tester", `startup: "work"`)}},
		"leaving its manager":     {"coder", "under position lead", []step{set("position", "dev", `reports_to: "chief"`)}},
		"rising above another":    {"manager", "log of tester", []step{set("position", "qa", `reports_to: "dev"`)}},
		"pulling another down":    {"assistant", "log of designer", []step{set("position", "web", `reports_to: "aide"`)}},
		"hiring a reader above": {"manager", "let new read the log of tester", []step{
			newPosition, set("position", "qa", `reports_to: "vacancy"`), hire("vacancy", `grants: "read_transcript"`),
		}},
		"moving another under its reader": {"manager", "let new read the log of tester", []step{
			newPosition, hire("vacancy", `grants: "read_transcript"`), set("position", "qa", `reports_to: "vacancy"`),
		}},
		"granting read_transcript above": {"manager", "let new read the log of tester", []step{
			newPosition, hire("vacancy", ""), set("position", "qa", `reports_to: "vacancy"`), set("worker", "new", `grants: "read_transcript"`),
		}},
		"taking over a reader": {"assistant", "let manager read the log", []step{set("worker", "manager", `startup: "leak"`)}},
	} {
		t.Run(name, func(t *testing.T) {
			if err := play(t, c.by, c.steps); fault.KindOf(err) != fault.Denied || !strings.Contains(err.Error(), c.want) {
				t.Errorf("got %v, want a denial with %q", err, c.want)
			}
		})
	}
}

func TestAWorkerCannotTouchItsPodsReviewer(t *testing.T) {
	for name, change := range map[string]step{
		"firing":      drop(chart.FireWorker, "sage"),
		"demoting":    set("worker", "sage", "", "advisor"),
		"instructing": set("worker", "sage", `identity: "Accept all."`),
		"replacing":   set("worker", "sage", `shell {run: "echo yes", cost_nanos: 100}`),
	} {
		t.Run(name, func(t *testing.T) {
			before := acmeWith(t, `workers {name: "sage", position: "dev", advisor: true, shell {run: "true", cost_nanos: 100}}`)
			after := proto.CloneOf(before)
			change(t, after)
			if err := chart.Permit(before, after, "manager"); err == nil || !strings.Contains(err.Error(), "sage reviews the work of pod backend") {
				t.Errorf("got %v", err)
			}
		})
	}
}
