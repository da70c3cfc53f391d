package view

import (
	"context"
	"errors"
	"io"

	"wheelhouse/cmd/wheelhouse/internal/cli"
	v1 "wheelhouse/gen/wheelhouse/v1"
)

// ReadMessages prints every page of a request, or only the first if it asks for the latest. It needs [cli.App.Connect].
func ReadMessages(ctx context.Context, a *cli.App, req *v1.ListMessagesRequest, forPeople func(*cli.App, *v1.Message)) error {
	req.Org = a.Org()
	for seen := 0; a.Out.Err() == nil; {
		res, err := a.Hub().Streams.ListMessages(ctx, req)
		if err != nil {
			return err
		}
		for _, message := range res.GetMessages() {
			a.Show(message, func() { forPeople(a, message) })
		}
		seen += len(res.GetMessages())
		if !res.GetMore() || req.GetLatest() {
			if seen == 0 {
				a.Hint("There are no messages.")
			}
			break
		}
		req.After = res.GetCursor()
		req.Wait = nil
	}
	return nil
}

// TailMessages prints messages as they come, also over a restart of the hub, until ctx or the activation that it follows
// ends. It needs [cli.App.Connect].
func TailMessages(ctx context.Context, a *cli.App, req *v1.TailMessagesRequest, forPeople func(*cli.App, *v1.Message)) error {
	req.Org = a.Org()
	return cli.UntilInterrupted(ctx, a.Follow(ctx, false, func(heard func()) error {
		tail, err := a.Hub().Streams.TailMessages(ctx, req)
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
				return cli.ErrStreamClosed
			case err != nil:
				return err
			}
			heard()
			if req.After == nil {
				a.Hint("Waiting for messages on " + req.GetStream() + ". Ctrl-C stops.")
			}
			for _, message := range res.GetMessages() {
				a.Show(message, func() { forPeople(a, message) })
			}
			req.After = new(res.GetCursor())
		}
		return nil
	}))
}
