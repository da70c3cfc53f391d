package cli

import (
	"strings"

	"github.com/spf13/cobra"
	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/reflect/protoreflect"

	"wheelhouse/cmd/wheelhouse/internal/term"
	v1 "wheelhouse/gen/wheelhouse/v1"
	"wheelhouse/internal/domain/chart"
	"wheelhouse/internal/support/money"
	"wheelhouse/internal/support/phrase"
)

func (a *App) chart() *cobra.Command {
	return a.chartVerb(help{use: "chart", short: "Draw the tree of positions and their workers"}, func(chart *v1.Chart) {
		t := orgTree{a.Out, map[string][]*v1.Position{}, map[string][]*v1.Worker{}}
		for _, position := range chart.GetPositions() {
			t.below[position.GetReportsTo()] = append(t.below[position.GetReportsTo()], position)
		}
		for _, worker := range chart.GetWorkers() {
			t.seated[worker.GetPosition()] = append(t.seated[worker.GetPosition()], worker)
		}
		a.Out.Printf("%v  %v", term.Bold(chart.GetOrg()), term.Faint(excerpt(chart.GetDescription())))
		t.draw("", "")
	})
}

type orgTree struct {
	out    *term.Printer
	below  map[string][]*v1.Position
	seated map[string][]*v1.Worker
}

func (t orgTree) draw(parent, indent string) {
	for i, position := range t.below[parent] {
		fork, inner := "├─", indent+"│  "
		if i == len(t.below[parent])-1 {
			fork, inner = "└─", indent+"   "
		}
		about := phrase.Join(" · ", position.GetRole(), labelled("pod", position.GetPod()), labelled("reads", subscriptions(position)))
		t.out.Printf("%v %v  %v", term.Faint(indent+fork), term.Bold(position.GetName()), term.Faint(about))

		rail := term.Faint(inner + "  ")
		if len(t.below[position.GetName()]) > 0 {
			rail = term.Faint(inner + "│ ")
		}
		for _, worker := range t.seated[position.GetName()] {
			t.out.Printf("%v%v  %v", rail, term.Accent(worker.GetName()), term.Faint(phrase.Join(" · ", runtimeOf(worker), priceOf(worker))))
		}
		if len(t.seated[position.GetName()]) == 0 {
			t.out.Printf("%v%v", rail, term.Warn("vacant"))
		}
		t.draw(position.GetName(), inner)
	}
}

func subscriptions(position *v1.Position) string {
	var names []string
	for _, subscription := range position.GetSubscribes() {
		names = append(names, subscription.GetStream()+phrase.If(subscription.GetFilter() != "", " (filtered)"))
	}
	return strings.Join(names, ", ")
}

func runtimeOf(worker *v1.Worker) string {
	if worker.GetKind() == v1.Worker_human {
		return "person"
	}
	return chosen(worker, "runtime")
}

// priceOf names the model of an agent, whose price is that of its calls.
func priceOf(worker *v1.Worker) string {
	switch agent, cost := chart.AgentOf(worker), chart.FixedCost(worker); {
	case worker.GetKind() == v1.Worker_human:
		return ""
	case agent != nil:
		return agent.GetModel()
	case cost == nil:
		return "unpriced"
	default:
		return money.Format(*cost) + " a run"
	}
}

// chosen names the field of a oneof that is set.
func chosen(message proto.Message, oneof protoreflect.Name) string {
	m := message.ProtoReflect()
	if field := m.WhichOneof(m.Descriptor().Oneofs().ByName(oneof)); field != nil {
		return string(field.Name())
	}
	return ""
}
