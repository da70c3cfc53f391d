package cli

import (
	"cmp"
	"context"

	"github.com/spf13/cobra"

	"wheelhouse/cmd/wheelhouse/internal/term"
	v1 "wheelhouse/gen/wheelhouse/v1"
	"wheelhouse/internal/support/phrase"
)

func (a *App) ask() *cobra.Command {
	req := &v1.AskRequest{}
	var keyed func(context.Context) context.Context
	cmd := a.verb(help{
		use: "ask TEXT", short: "Put a question in a person's inbox", long: "The answer comes back as a direct message.\n" + dashHelp,
		example: `wheelhouse ask "May I drop the old API?" --option yes --option no`,
	}, func(ctx context.Context, args []string) (err error) {
		req.Org = a.org()
		if req.Text, err = a.text(ctx, args[0]); err != nil {
			return err
		}
		res, err := a.hub.Streams.Ask(keyed(ctx), req)
		if q := res.GetQuestion(); err == nil {
			a.confirm(q, "Asked %s. The question is %v.", cmp.Or(q.GetTo(), "anybody"), term.Bold(q.GetId()))
		}
		return err
	})
	cmd.Flags().StringVar(&req.To, "to", "", "ask this `PERSON`, and not the nearest one above")
	cmd.Flags().StringArrayVar(&req.Options, "option", nil, "suggest this `ANSWER`; may be repeated")
	keyed = keyFlag(cmd)
	return cmd
}

func (a *App) answer() *cobra.Command {
	return a.verb(help{use: "answer ID TEXT", short: "Answer a question", long: dashHelp}, func(ctx context.Context, args []string) error {
		text, err := a.text(ctx, args[1])
		if err != nil {
			return err
		}
		res, err := a.hub.Streams.Answer(ctx, &v1.AnswerRequest{Org: a.org(), Id: args[0], Answer: text})
		if err == nil {
			a.confirm(res, "Answered %v.", term.Bold(args[0]))
		}
		return err
	})
}

func (a *App) inbox() *cobra.Command {
	var markRead bool
	cmd := a.verb(help{
		use: "inbox [PERSON]", short: "Show the questions, tasks and messages that wait for a person",
		long: "Without PERSON it is the caller's or, for a token that is nobody's, everybody's.",
	}, func(ctx context.Context, args []string) error {
		res, err := a.hub.Streams.GetInbox(ctx, &v1.GetInboxRequest{Org: a.org(), Worker: optional(args, 0)})
		if err != nil {
			return err
		}
		a.Show(res, func() { a.printInbox(res, markRead) })
		for _, unread := range res.GetUnread() {
			// Zero would mark everything, also what has not been shown.
			if markRead && unread.GetThrough() > 0 && a.Out.Err() == nil {
				req := &v1.MarkReadRequest{Org: a.org(), Worker: unread.GetWorker(), Through: unread.GetThrough()}
				if _, err := a.hub.Streams.MarkRead(ctx, req); err != nil {
					return err
				}
			}
		}
		return nil
	})
	cmd.Flags().BoolVar(&markRead, "mark-read", false, "take the messages shown out of the inbox")
	return cmd
}

func (a *App) printInbox(inbox *v1.GetInboxResponse, markRead bool) {
	for _, q := range inbox.GetQuestions() {
		a.Out.Printf("%v asks %s  %v", term.Accent(q.GetFrom()), cmp.Or(q.GetTo(), "anybody"), term.Faint(ago(q.GetCreateTime())))
		a.Out.Block("  ", q.GetText())
		for _, option := range q.GetOptions() {
			a.Out.Printf("  • %s", option)
		}
		a.Out.Printf("  %v\n", term.Faint("wheelhouse answer "+q.GetId()+" TEXT"))
	}
	if len(inbox.GetTasks()) > 0 {
		a.Out.Printf("%v", term.Bold("Tasks"))
		listing[*v1.Task]{"ID,STATUS,WORKER,TITLE,REASON", func(t *v1.Task) term.Row {
			return term.Row{t.GetId(), toned(t.GetStatus()), t.GetWorker(), t.GetTitle(), t.GetReason()}
		}, ""}.print(a, inbox.GetTasks())
		a.Out.Blank()
	}
	shown := 0
	for _, unread := range inbox.GetUnread() {
		if shown += len(unread.GetMessages()); len(unread.GetMessages()) > 0 {
			a.Out.Printf("%v  %v", term.Bold("Unread by "+unread.GetWorker()), term.Faint(phrase.If(unread.GetMore(), "the oldest; more follow these")))
		}
		for _, message := range unread.GetMessages() {
			a.printMessage(message)
		}
	}
	if shown+len(inbox.GetQuestions())+len(inbox.GetTasks()) == 0 {
		a.hint("Nothing is waiting.")
	} else if shown > 0 && !markRead {
		a.hint("--mark-read takes these messages out of the inbox.")
	}
}
