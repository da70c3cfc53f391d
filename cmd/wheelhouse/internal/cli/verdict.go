package cli

import (
	"cmp"
	"context"

	"github.com/spf13/cobra"

	"wheelhouse/cmd/wheelhouse/internal/term"
	v1 "wheelhouse/gen/wheelhouse/v1"
	"wheelhouse/internal/support/phrase"
)

func (a *App) taskAccept() *cobra.Command {
	return a.verdictVerb(help{
		use: "accept ID", short: "Say that a task's result is good", long: "The task is then done, and the router counts it as a pass.",
	}, true)
}

func (a *App) taskReject() *cobra.Command {
	return a.verdictVerb(help{
		use: "reject ID", short: "Say that a task's result is not good",
		long:    "The task is then unverified, the router counts it as a failure, and the note becomes a lesson.",
		example: `wheelhouse task reject ID --note "Never edit files under gen/; change the .proto and regenerate."`,
	}, false)
}

func (a *App) verdictVerb(h help, accept bool) *cobra.Command {
	var note string
	cmd := a.verb(h, func(ctx context.Context, args []string) error {
		text, err := a.text(ctx, note)
		if err != nil {
			return err
		}
		res, err := a.hub.Tasks.JudgeTask(ctx, &v1.JudgeTaskRequest{Org: a.org(), Id: args[0], Accept: accept, Note: text})
		if task := res.GetTask(); err == nil {
			a.confirm(task, "%v is now %v: %s", term.Bold(task.GetId()), toned(task.GetStatus()), verdictText(task.GetVerdict()))
		}
		return err
	})
	cmd.Flags().StringVar(&note, "note", "", "why, as `TEXT` or - for standard input")
	return cmd
}

func verdictText(v *v1.Verdict) string {
	return phrase.If(v != nil, phrase.Join(": ", cmp.Or(phrase.If(v.GetAccepted(), "accepted"), "rejected")+" by "+v.GetBy(), v.GetNote()))
}
