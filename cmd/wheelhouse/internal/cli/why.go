package cli

import (
	"context"
	"fmt"
	"strconv"
	"strings"

	"github.com/spf13/cobra"

	"wheelhouse/cmd/wheelhouse/internal/term"
	v1 "wheelhouse/gen/wheelhouse/v1"
	"wheelhouse/internal/support/phrase"
)

func (a *App) why() *cobra.Command {
	return a.verb(help{
		use: "why ID", short: "Explain a task, goal, message, activation or risk",
		long:    "It prints the chain from first cause to outcome, with each decision, its reason and\nits cost, and what waiting work waits for. ID may also be an event's sequence.",
		example: "wheelhouse why task_8c1v0q2m7hxa\nwheelhouse why 1204",
	}, func(ctx context.Context, args []string) error {
		story, err := a.hub.History.Why(ctx, &v1.WhyRequest{Org: a.org(), Id: args[0]})
		if err == nil {
			a.Show(story, func() { a.printStory(story) })
		}
		return err
	})
}

func (a *App) printStory(story *v1.WhyResponse) {
	a.Out.Printf("%v  %s\n", term.Bold(story.GetId()), story.GetTitle())
	width, told := 0, map[string]bool{story.GetId(): true}
	for _, step := range story.GetSteps() {
		width = max(width, len(strconv.FormatInt(step.GetSequence(), 10)))
	}
	rail := term.Faint(strings.Repeat(" ", width+22) + " │")
	for _, step := range story.GetSteps() {
		if step.GetAfterGap() {
			a.Out.Printf("%v %v", rail, term.Faint(fmt.Sprintf("… `wheelhouse why %d` shows the causes in between", step.GetSequence())))
		}
		mark := term.Accent("●")
		if step.GetIsCause() {
			mark = term.Faint("○")
		}
		// An id is given once, unless the steps of several tasks are mixed.
		subject := phrase.If(!told[step.GetSubject()] || step.GetSubject() != story.GetId() && strings.HasPrefix(step.GetTopic(), "task."), step.GetSubject())
		told[step.GetSubject()] = true
		spent := phrase.If(step.CostNanos != nil, ", "+costText(step.GetCostNanos(), step.GetUnpriced()))
		a.Out.Printf("%v %v %s%v  %v", term.Faint(fmt.Sprintf("%*d  %s ", width, step.GetSequence(), when(step.GetTime()))),
			mark, step.GetText(), term.Bold(spent), term.Faint(subject))
		if step.GetReason() != "" {
			a.Out.Printf("%v   %s", rail, step.GetReason())
		}
		if len(step.GetConsidered()) > 1 {
			a.Out.Printf("%v   %v", rail, term.Faint(strings.Join(step.GetConsidered(), " · ")))
		}
	}
	if story.GetMore() {
		a.Out.Printf("%v %v", rail, term.Faint("… it led to more; ask why of a step's sequence to follow that step"))
	}
	a.Out.Blank()
	fields := []any{"Status", phrase.Join(": ", story.GetStatus(), story.GetReason()), "Cost", costText(story.GetCostNanos(), story.GetUnpriced())}
	for _, wait := range story.GetWaits() {
		fields = append(fields, "Waits", wait)
	}
	a.Out.Fields(fields...)
}
