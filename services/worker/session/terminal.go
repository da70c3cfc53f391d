package session

import (
	"bufio"
	"context"
	"fmt"
	"io"
	"sync"

	v1 "wheelhouse/gen/wheelhouse/v1"
	"wheelhouse/internal/execution/launcher"
	"wheelhouse/internal/execution/runtimes"
	"wheelhouse/internal/execution/tty"
	"wheelhouse/internal/wire/workspace"
)

func (v *session) runTerminal(ctx context.Context, site *runtimes.Site) error {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	command, complaints := site.Command(tty.Args(v.Assignment.GetWorker().GetName())...), runtimes.NewOutput()
	input, toTerminal := io.Pipe()
	fromTerminal, output := io.Pipe()
	command.Stdin, command.Stdout, command.Stderr = input, output, complaints
	process, err := launcher.Start(ctx, command)
	if err != nil {
		return fmt.Errorf("cannot start the terminal: %w", err)
	}
	screen := &screen{session: v, own: site.DisplaySocket}
	var running sync.WaitGroup
	running.Go(func() {
		<-process.Done()
		_, _ = output.Close(), input.Close()
	})
	running.Go(func() {
		defer screen.close()
		v.handle(ctx, func(frame *v1.WorkspaceFrame) {
			if !screen.handle(ctx, frame) {
				_ = tty.Write(toTerminal, frame) // It fails only once the terminal has gone.
			}
		})
	})

	var ended error
	for frames, announcing := bufio.NewReader(fromTerminal), false; ended == nil; {
		frame, err := tty.Read(frames)
		if err != nil {
			break
		}
		switch {
		case frame.GetEnded() != nil:
			ended = workspace.End{WorkspaceFrame_Ended: frame.GetEnded()}
		case frame.GetDisplays() != nil && !announcing:
			announcing = true
			running.Go(func() { screen.announce(ctx, frame.GetDisplays().GetFailure()) })
		case frame.GetProgress().GetStep() == v1.WorkspaceFrame_Progress_ready:
			v.send(workspace.Progress(v1.WorkspaceFrame_Progress_ready, v.Host.ID))
		default:
			v.send(frame)
		}
	}
	_ = fromTerminal.Close()
	cancel()
	running.Wait()
	if exit, _ := process.Wait(); ended == nil {
		return fmt.Errorf("the terminal %s %.500s", runtimes.Describe(exit), complaints.String())
	}
	return ended
}
