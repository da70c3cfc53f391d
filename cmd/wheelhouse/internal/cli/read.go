package cli

import (
	"context"
	"errors"
	"fmt"
	"io"
	"strings"

	"github.com/spf13/cobra"

	"wheelhouse/cmd/wheelhouse/internal/term"
	v1 "wheelhouse/gen/wheelhouse/v1"
	"wheelhouse/internal/support/phrase"
)

func (a *App) streamRead() *cobra.Command {
	req := &v1.ListMessagesRequest{}
	var limit int
	cmd := a.verb(help{
		use: "read STREAM", short: "Print a stream's messages, oldest first",
		example: "wheelhouse stream read general -n 10\nwheelhouse stream read general --after 120 --wait 1m -o json",
	}, func(ctx context.Context, args []string) error {
		if limit > pageSize {
			return Usagef("--limit is at most %d; leave it out to read everything", pageSize)
		}
		req.Source, req.Latest = &v1.ListMessagesRequest_Stream{Stream: args[0]}, limit > 0
		req.PageSize = nextPageSize(limit, 0)
		return a.readMessages(ctx, req, a.printMessage)
	})
	cmd.Flags().Int64Var(&req.After, "after", 0, "only messages after this `SEQ`")
	cmd.Flags().Int64Var(&req.Before, "before", 0, "only messages before this `SEQ`")
	cmd.Flags().StringVar(&req.Thread, "thread", "", "only this `THREAD`")
	durationFlag(cmd, &req.Wait, "wait", "if there is nothing yet, wait this long (at most 5m)")
	limitFlag(cmd, &limit)
	return cmd
}

func (a *App) readMessages(ctx context.Context, req *v1.ListMessagesRequest, forPeople func(*v1.Message)) error {
	req.Org = a.org()
	for seen := 0; a.Out.Err() == nil; {
		res, err := a.hub.Streams.ListMessages(ctx, req)
		if err != nil {
			return err
		}
		for _, message := range res.GetMessages() {
			a.Show(message, func() { forPeople(message) })
		}
		if seen += len(res.GetMessages()); !res.GetMore() || req.GetLatest() {
			if seen == 0 {
				a.hint("There are no messages.")
			}
			break
		}
		req.After, req.Wait = res.GetCursor(), nil
	}
	return nil
}

func (a *App) streamTail() *cobra.Command {
	req := &v1.TailMessagesRequest{}
	var after int64
	var cmd *cobra.Command
	cmd = a.verb(help{
		use: "tail STREAM", short: "Print a stream's messages as they come",
		long: "It starts from now, or from --after. If the hub restarts, it goes on with no gap or repeat.",
	}, func(ctx context.Context, args []string) error {
		req.Source = &v1.TailMessagesRequest_Stream{Stream: args[0]}
		if cmd.Flags().Changed("after") {
			req.After = &after
		}
		return a.tailMessages(ctx, req, a.printMessage)
	})
	cmd.Flags().Int64Var(&after, "after", 0, "start after this `SEQ`; 0 is the beginning")
	cmd.Flags().StringVar(&req.Thread, "thread", "", "only this `THREAD`")
	return cmd
}

func (a *App) tailMessages(ctx context.Context, req *v1.TailMessagesRequest, forPeople func(*v1.Message)) error {
	req.Org = a.org()
	return untilInterrupted(ctx, a.follow(ctx, false, func(heard func()) error {
		tail, err := a.hub.Streams.TailMessages(ctx, req)
		if err != nil {
			return err
		}
		defer tail.Close()
		for a.Out.Err() == nil {
			res, err := tail.Receive()
			switch ended := errors.Is(err, io.EOF); {
			case ended && req.GetActivation() != "":
				return nil
			case ended:
				return errCutShort
			case err != nil:
				return err
			}
			if heard(); req.After == nil {
				a.hint("Waiting for messages on " + req.GetStream() + ". Ctrl-C stops.")
			}
			for _, message := range res.GetMessages() {
				a.Show(message, func() { forPeople(message) })
			}
			req.After = new(res.GetCursor())
		}
		return nil
	}))
}

// printMessage indents all that the sender wrote, so that it cannot pose as another message.
func (a *App) printMessage(m *v1.Message) {
	about := phrase.Join(" · ", when(m.GetTime()), m.GetFromKind().String(), labelled("to", commas(m.GetTo())), m.GetStream(),
		fmt.Sprint("#", m.GetSequence()), m.GetId(), labelled("thread", m.GetThread()))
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

func (a *App) blobs() *cobra.Command {
	return noun("blob", "Fetch a long body, an attachment or a check's output", a.verb(help{
		use: "get HASH", short: "Print a blob",
		long: "A file or a pipe gets its exact bytes, whatever -o says.", example: "wheelhouse blob get HASH > notes.pdf",
	}, func(ctx context.Context, args []string) error {
		res, err := a.hub.Streams.GetBlob(ctx, &v1.GetBlobRequest{Org: a.org(), Hash: args[0]})
		a.Out.Raw(res.GetContent())
		return err
	}))
}
