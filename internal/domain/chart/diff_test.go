package chart_test

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"

	v1 "wheelhouse/gen/wheelhouse/v1"
	"wheelhouse/internal/domain/chart"
	"wheelhouse/internal/support/fault"
)

func lines(changes []*v1.Change) []string {
	var out []string
	for _, change := range changes {
		parts := []string{fmt.Sprint(change.Action, " ", change.Kind, " ", change.Name)}
		for _, field := range change.Fields {
			parts = append(parts, fmt.Sprintf("%s: %s > %s", field.Name, field.Before, field.After))
		}
		out = append(out, strings.Join(parts, " | "))
	}
	return out
}

func TestDiff(t *testing.T) {
	before := acmeWith(t, `settings [{key: "batch_bytes", value: "2048"}, {key: "concurrency", value: "2"}]`)
	mustEqual(t, lines(chart.Diff(before, before)), []string(nil))
	mustEqual(t, lines(chart.Diff(nil, chart.Starter("o", nil))), []string{"create role owner", "create position owner", "create worker owner"})
	mustEqual(t, lines(chart.Diff(before, acmeWith(t, `
		description: "New."
		settings [{key: "concurrency", value: "3"}, {key: "worker_policy", value: ""}]
		roles {name: "new"}
		pods [{name: "backend", repo: "/srv/app", gate: "make test", budget {limit_nanos: 1500000000, per: month}},
			{name: "frontend", budget {per: day}, check_timeout {seconds: 3600}}]
		positions {name: "qa", role: "engineer", pod: "backend", reports_to: "chief", subscribes {stream: "general", filter: "true"}}
		workers {name: "designer", position: "web", grants: ["dm", "publish"], secrets {key: "K", value: "s"},
			timeout {seconds: 600}, shell {run: "true", cost_nanos: 0}}
		streams {name: "general", github {}}`))), []string{
		"update org acme | description:  > New.",
		"delete setting batch_bytes",
		"update setting concurrency | value: 2 > 3",
		"create setting worker_policy | value:  > ",
		"create role new",
		"update pod backend | budget.usd: $25 > $1.5 | budget.per: day > month",
		"update pod frontend | budget.per:  > day | check_timeout:  > 1h",
		"update position qa | subscribes:  > general if true",
		"update worker designer | grants:  > dm, publish | secrets:  > K: s | timeout:  > 10m | shell.cost_usd:  > $0",
		"update stream general | github:  > {}",
	})
}

func TestDiffShowsWhereLongTextsDiffer(t *testing.T) {
	padding := strings.Repeat("é", 5000)
	field := chart.Diff(&v1.Chart{Description: padding + "cat" + padding}, &v1.Chart{Description: padding + "dog" + padding})[0].Fields[0]
	if !strings.Contains(field.Before, "écaté") || !strings.Contains(field.After, "édogé") || len(field.After) > 1000 {
		t.Errorf("got %v", field)
	}
}

func TestDeleteTakesAlong(t *testing.T) {
	for _, c := range []struct {
		remove func(*v1.Chart, string) error
		name   string
		want   []string
	}{
		{chart.FireWorker, "coder", []string{"delete worker coder", "delete grant coder/publish"}},
		{chart.DeletePosition, "lead", []string{
			"update position dev | reports_to: lead > chief",
			"delete position lead", "delete subscription lead/general", "delete subscription lead/issues",
			"update position ops | reports_to: lead > chief",
			"delete worker manager", "delete grant manager/publish", "delete grant manager/read_transcript",
		}},
		{chart.DeletePod, "backend", []string{
			"delete pod backend",
			"update position dev | pod: backend > ", "update position lead | pod: backend > ",
			"update position ops | pod: backend > ", "update position qa | pod: backend > ",
			"update stream issues | tasks.label: wheelhouse >  | tasks.pod: backend > ",
		}},
		{chart.DeleteStream, "general", []string{
			"update role engineer | streams: general > ",
			"update position dev | subscribes: general > ", "update position lead | subscribes: general, issues > issues",
			"update position ops | subscribes: general > ",
			"delete stream general", "delete subscription dev/general", "delete subscription lead/general", "delete subscription ops/general",
		}},
	} {
		after := parse(t, acme)
		if err := c.remove(after, c.name); err != nil {
			t.Fatal(err)
		}
		mustEqual(t, lines(chart.Diff(parse(t, acme), after)), c.want)
		if err := c.remove(after, c.name); fault.KindOf(err) != fault.NotFound {
			t.Errorf("deleting %s again gave %v", c.name, err)
		}
	}
	if err := chart.DeleteRole(parse(t, acme), "engineer"); fault.KindOf(err) != fault.Refused || !strings.HasSuffix(err.Error(), "dev, qa, web") {
		t.Errorf("deleting a role in use gave %v", err)
	}
}

func TestDeletesInAnyOrderKeepAChartValid(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	removes := []func(*v1.Chart, string) error{chart.DeleteRole, chart.DeletePod, chart.DeletePosition, chart.FireWorker, chart.DeleteStream}
	for range 100 {
		c := parse(t, acme)
		names := [][]string{chart.Names(c.Roles), chart.Names(c.Pods), chart.Names(c.Positions), chart.Names(c.Workers), chart.Names(c.Streams)}
		for range 20 {
			kind, before := random.IntN(len(removes)), chart.Merge(c, nil, false)
			err := removes[kind](c, names[kind][random.IntN(len(names[kind]))])
			mustBeValid(t, c)
			if changes := chart.Diff(before, c); (err == nil) != (len(changes) > 0) {
				t.Fatalf("the delete gave %v and changed %v", err, lines(changes))
			}
		}
	}
}
