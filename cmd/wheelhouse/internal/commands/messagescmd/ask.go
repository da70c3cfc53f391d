package messagescmd

import (
	"cmp"
	"context"

	"github.com/spf13/cobra"

	"wheelhouse/cmd/wheelhouse/internal/cli"
	"wheelhouse/cmd/wheelhouse/internal/term"
	v1 "wheelhouse/gen/wheelhouse/v1"
)

func askCommand(a *cli.App) *cobra.Command {
	req := &v1.AskRequest{}
	var keyed func(context.Context) context.Context
	cmd := cli.HubVerb(a, cli.Help{
		Use:     "ask TEXT",
		Short:   "Put a question in a person's inbox",
		Long:    "The answer comes back as a direct message.\n" + cli.DashHelp,
		Example: `wheelhouse ask "May I drop the old API?" --option yes --option no`,
	}, func(ctx context.Context, args []string) (err error) {
		req.Org = a.Org()
		if req.Text, err = a.Text(ctx, args[0]); err != nil {
			return err
		}
		res, err := a.Hub().Streams.Ask(keyed(ctx), req)
		if q := res.GetQuestion(); err == nil {
			a.Confirm(q, "Asked %s. The question is %v.", cmp.Or(q.GetTo(), "anybody"), term.Bold(q.GetId()))
		}
		return err
	})
	cmd.Flags().StringVar(&req.To, "to", "", "ask this `PERSON`, and not the nearest one above")
	cmd.Flags().StringArrayVar(&req.Options, "option", nil, "suggest this `ANSWER`; may be repeated")
	keyed = cli.KeyFlag(cmd)
	return cmd
}

func answerCommand(a *cli.App) *cobra.Command {
	return cli.HubVerb(a, cli.Help{
		Use:   "answer ID TEXT",
		Short: "Answer a question",
		Long:  cli.DashHelp,
	}, func(ctx context.Context, args []string) error {
		text, err := a.Text(ctx, args[1])
		if err != nil {
			return err
		}
		res, err := a.Hub().Streams.Answer(ctx, &v1.AnswerRequest{Org: a.Org(), Id: args[0], Answer: text})
		if err == nil {
			a.Confirm(res, "Answered %v.", term.Bold(args[0]))
		}
		return err
	})
}
