package lookingcmd

import (
	"context"
	"fmt"
	"strconv"
	"strings"

	"github.com/spf13/cobra"

	"wheelhouse/cmd/wheelhouse/internal/cli"
	"wheelhouse/cmd/wheelhouse/internal/term"
	"wheelhouse/cmd/wheelhouse/internal/view"
	v1 "wheelhouse/gen/wheelhouse/v1"
	"wheelhouse/internal/support/phrase"
)

func whyCommand(a *cli.App) *cobra.Command {
	return cli.HubVerb(a, cli.Help{
		Use:     "why ID",
		Short:   "Explain a task, goal, message, activation or risk",
		Long:    "It prints the chain from first cause to outcome, with each decision, its reason and\nits cost, and what waiting work waits for. ID may also be an event's sequence.",
		Example: "wheelhouse why task_8c1v0q2m7hxa\nwheelhouse why 1204",
	}, func(ctx context.Context, args []string) error {
		explanation, err := a.Hub().History.Why(ctx, &v1.WhyRequest{Org: a.Org(), Id: args[0]})
		if err == nil {
			a.Show(explanation, func() { printExplanation(a, explanation) })
		}
		return err
	})
}

func printExplanation(a *cli.App, explanation *v1.WhyResponse) {
	a.Out.Printf("%v  %s\n", term.Bold(explanation.GetId()), explanation.GetTitle())
	width := 0
	shown := map[string]bool{explanation.GetId(): true}
	for _, step := range explanation.GetSteps() {
		width = max(width, len(strconv.FormatInt(step.GetSequence(), 10)))
	}
	rail := term.Faint(strings.Repeat(" ", width+22) + " │")
	for _, step := range explanation.GetSteps() {
		if step.GetAfterGap() {
			a.Out.Printf("%v %v", rail, term.Faint(fmt.Sprintf("… `wheelhouse why %d` shows the causes in between", step.GetSequence())))
		}
		mark := term.Accent("●")
		if step.GetIsCause() {
			mark = term.Faint("○")
		}
		// An id is given once, unless the steps of several tasks are mixed.
		subject := phrase.If(!shown[step.GetSubject()] || step.GetSubject() != explanation.GetId() && strings.HasPrefix(step.GetTopic(), "task."), step.GetSubject())
		shown[step.GetSubject()] = true
		spent := phrase.If(step.CostNanos != nil, ", "+view.Cost(step.GetCostNanos(), step.GetUnpriced()))
		a.Out.Printf("%v %v %s%v  %v", term.Faint(fmt.Sprintf("%*d  %s ", width, step.GetSequence(), view.Time(step.GetTime()))),
			mark, step.GetText(), term.Bold(spent), term.Faint(subject))
		if step.GetReason() != "" {
			a.Out.Printf("%v   %s", rail, step.GetReason())
		}
		for _, finding := range step.GetFindings() {
			mark := "•"
			for line := range strings.Lines(finding) {
				a.Out.Printf("%v   %v %s", rail, term.Faint(mark), line)
				mark = " "
			}
		}
		if len(step.GetConsidered()) > 1 {
			a.Out.Printf("%v   %v", rail, term.Faint(strings.Join(step.GetConsidered(), " · ")))
		}
	}
	if explanation.GetMore() {
		a.Out.Printf("%v %v", rail, term.Faint("… it led to more; ask why of a step's sequence to follow that step"))
	}
	a.Out.Blank()
	fields := []any{"Status", phrase.Join(": ", explanation.GetStatus(), explanation.GetReason()), "Cost", view.Cost(explanation.GetCostNanos(), explanation.GetUnpriced())}
	for _, wait := range explanation.GetWaits() {
		fields = append(fields, "Waits", wait)
	}
	a.Out.Fields(fields...)
}
