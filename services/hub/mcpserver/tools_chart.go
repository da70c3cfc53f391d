package mcpserver

import (
	"context"
	"errors"
	"slices"
	"strings"

	v1 "wheelhouse/gen/wheelhouse/v1"
	"wheelhouse/internal/support/fault"
)

// maxSummary is how many bytes of a description an outline shows.
const maxSummary = 160

type readChartArgs struct {
	Kind string `json:"kind,omitempty" enum:"pod position worker role model stream" jsonschema:"Only things of this kind."`
	Name string `json:"name,omitempty" jsonschema:"Only the thing with this name, in full."`
	offsetArg
}

// entry is one thing in the chart.
type entry struct {
	kind, name string
	// whole has all of its fields, and outline the few that a list shows.
	whole, outline object
}

func readChart(ctx context.Context, c *caller, args readChartArgs) ([]object, error) {
	chart, err := c.Orgs.GetChart(ctx, &v1.GetChartRequest{Org: c.org})
	if err != nil {
		return nil, err
	}
	status, err := c.Orgs.GetStatus(ctx, &v1.GetStatusRequest{Org: c.org})
	if err != nil {
		return nil, err
	}
	var result []object
	if args.Kind == "" && args.Name == "" {
		head := append(view(chart.GetChart()).only("org", "description"), view(status).only("paused", "open_questions")...)
		result = append(result, head.with("you", c.identity.GetWorker()))
	}
	var names []string
	for _, e := range entries(chart.GetChart(), status) {
		if args.Kind != "" && args.Kind != e.kind {
			continue
		}
		names = append(names, e.name)
		switch args.Name {
		case "":
			result = append(result, append(object{{e.kind, e.name}}, e.outline...))
		case e.name:
			result = append(result, append(object{{e.kind, e.name}}, e.whole.without("name")...))
		}
	}
	switch {
	case len(result) > 0:
		return result, nil
	case args.Name == "":
		return []object{note("the org has no %ss", args.Kind)}, nil
	case args.Kind == "":
		args.Kind = "name"
	}
	slices.Sort(names)
	return nil, errors.New(fault.Unknown(args.Kind, args.Name, slices.Compact(names)))
}

func entries(chart *v1.Chart, status *v1.GetStatusResponse) []entry {
	now := map[[2]string]object{}
	for _, pod := range status.GetPods() {
		now[[2]string{"pod", pod.GetName()}] = view(pod).without("name", "budget")
	}
	for _, worker := range status.GetWorkers() {
		now[[2]string{"worker", worker.GetName()}] = view(worker).without("name", "kind", "position")
	}
	for _, vacancy := range status.GetVacancies() {
		now[[2]string{"position", vacancy.GetPosition()}] = object{{"vacant", true}}
	}
	var all []entry
	add := func(kind, name string, whole, outline object) {
		state := now[[2]string{kind, name}]
		all = append(all, entry{kind, name, slices.Concat(whole, state), slices.Concat(outline, state)})
	}
	for _, pod := range chart.GetPods() {
		add("pod", pod.GetName(), view(pod), view(pod).only("repo", "budget"))
	}
	for _, position := range chart.GetPositions() {
		add("position", position.GetName(), view(position), view(position).without("name"))
	}
	for _, worker := range chart.GetWorkers() {
		add("worker", worker.GetName(), view(worker), view(worker).only("kind", "position"))
	}
	for _, role := range chart.GetRoles() {
		add("role", role.GetName(), view(role), object{}.with("summary", summary(role.GetDescription())))
	}
	for _, model := range chart.GetModels() {
		add("model", model.GetName(), view(model), view(model).only("provider", "lane", "tier", "per_million"))
	}
	for _, stream := range chart.GetStreams() {
		add("stream", stream.GetName(), view(stream), object{}.with("summary", summary(stream.GetDescription())))
	}
	return all
}

func summary(description string) string {
	return beginning(strings.Join(strings.Fields(description), " "), maxSummary)
}
