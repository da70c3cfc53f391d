package messagescmd

import (
	"context"
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"wheelhouse/cmd/wheelhouse/internal/cli"
	"wheelhouse/cmd/wheelhouse/internal/term"
	"wheelhouse/cmd/wheelhouse/internal/view"
	v1 "wheelhouse/gen/wheelhouse/v1"
	"wheelhouse/internal/support/phrase"
)

func streamRead(a *cli.App) *cobra.Command {
	req := &v1.ListMessagesRequest{}
	var limit int
	cmd := cli.HubVerb(a, cli.Help{
		Use:     "read STREAM",
		Short:   "Print a stream's messages, oldest first",
		Example: "wheelhouse stream read general -n 10\nwheelhouse stream read general --after 120 --wait 1m -o json",
	}, func(ctx context.Context, args []string) error {
		if limit > cli.PageSize {
			return cli.Usagef("--limit is at most %d; leave it out to read everything", cli.PageSize)
		}
		req.Source, req.Latest = &v1.ListMessagesRequest_Stream{Stream: args[0]}, limit > 0
		req.PageSize = cli.NextPageSize(limit, 0)
		return view.ReadMessages(ctx, a, req, printMessage)
	})
	cmd.Flags().Int64Var(&req.After, "after", 0, "only messages after this `SEQ`")
	cmd.Flags().Int64Var(&req.Before, "before", 0, "only messages before this `SEQ`")
	cmd.Flags().StringVar(&req.Thread, "thread", "", "only this `THREAD`")
	cli.DurationFlag(cmd, &req.Wait, "wait", "if there is nothing yet, wait this long (at most 5m)")
	cli.LimitFlag(cmd, &limit)
	return cmd
}

func streamTail(a *cli.App) *cobra.Command {
	req := &v1.TailMessagesRequest{}
	var after int64
	var cmd *cobra.Command
	cmd = cli.HubVerb(a, cli.Help{
		Use:   "tail STREAM",
		Short: "Print a stream's messages as they come",
		Long:  "It starts from now, or from --after. If the hub restarts, it goes on with no gap or repeat.",
	}, func(ctx context.Context, args []string) error {
		req.Source = &v1.TailMessagesRequest_Stream{Stream: args[0]}
		if cmd.Flags().Changed("after") {
			req.After = &after
		}
		return view.TailMessages(ctx, a, req, printMessage)
	})
	cmd.Flags().Int64Var(&after, "after", 0, "start after this `SEQ`; 0 is the beginning")
	cmd.Flags().StringVar(&req.Thread, "thread", "", "only this `THREAD`")
	return cmd
}

// printMessage indents all that the sender wrote, so that it cannot pose as another message.
func printMessage(a *cli.App, m *v1.Message) {
	about := phrase.Join(" · ", view.Time(m.GetTime()), m.GetFromKind().String(), view.Labelled("to", view.Commas(m.GetTo())), m.GetStream(),
		fmt.Sprint("#", m.GetSequence()), m.GetId(), view.Labelled("thread", m.GetThread()))
	a.Out.Printf("%v  %v", term.Accent(m.GetFrom()), term.Faint(about))
	if m.GetSubject() != "" {
		a.Out.Printf("  %v", term.Bold(m.GetSubject()))
	}
	body := m.GetBody()
	// A GitHub message's body stands alone, and so begins with the subject.
	if rest, repeats := strings.CutPrefix(body, m.GetSubject()+"\n"); repeats && m.GetSubject() != "" {
		body = rest
	}
	a.Out.Block("  ", body)
	for _, file := range m.GetAttachments() {
		a.Out.Printf("  Attached: %s (%s)  %v", file.GetName(), phrase.Count(file.GetBytes(), "byte"), term.Faint("wheelhouse blob get "+file.GetBlob()))
	}
	a.Out.Blank()
}
