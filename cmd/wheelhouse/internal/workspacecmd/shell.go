// Package workspacecmd is `wheelhouse worker shell`.
package workspacecmd

import (
	"context"
	"errors"
	"fmt"
	"os"
	"time"

	"github.com/spf13/cobra"
	"golang.org/x/term"

	"wheelhouse/cmd/wheelhouse/internal/cli"
	v1 "wheelhouse/gen/wheelhouse/v1"
	"wheelhouse/internal/wire/workspace"
)

// Shell joins this terminal to a shell in a worker's sandbox.
func Shell(app *cli.App) *cobra.Command {
	return cli.Verb("shell NAME", "Open a shell in an AI worker's sandbox\n"+
		"It has the worker's home and notes and a fresh working copy, and no secrets. As with ssh, what it prints reaches your\n"+
		"terminal as it is. Opening it is recorded in the org's log.",
		func(ctx context.Context, args []string) error {
			keyboard, _ := app.IO.In.(*os.File)
			screen, _ := app.IO.Out.(*os.File)
			if keyboard == nil || screen == nil || !term.IsTerminal(int(keyboard.Fd())) || !term.IsTerminal(int(screen.Fd())) {
				return cli.Usagef("it needs a terminal; to have a worker run something from a script, use `wheelhouse task submit`")
			}
			hub, err := app.Client()
			if err != nil {
				return err
			}
			settings, err := app.Settings()
			if err != nil {
				return err
			}
			opened, err := hub.Workspace.OpenWorkspace(ctx, &v1.OpenWorkspaceRequest{Org: settings.Org, Worker: args[0]})
			if err != nil {
				return err
			}
			carrier, err := settings.HTTP()
			if err != nil {
				return err
			}
			socket, err := workspace.Dial(ctx, carrier, settings.Server, opened.GetTicket())
			if err != nil {
				return err
			}
			defer socket.Close()
			ctx, cancel := context.WithCancel(ctx)
			defer cancel()
			context.AfterFunc(ctx, socket.Close)
			return (&session{app: app, socket: socket, keyboard: keyboard, screen: screen}).run(ctx)
		})
}

type session struct {
	app              *cli.App
	socket           *workspace.Socket
	keyboard, screen *os.File
}

func (s *session) run(ctx context.Context) error {
	for raw := false; ; {
		frame, err := s.socket.Receive()
		if ctx.Err() != nil {
			return ctx.Err()
		} else if err != nil {
			return fmt.Errorf("the connection to the hub was lost: %w", err)
		}
		switch progress, ended := frame.GetProgress(), frame.GetEnded(); {
		case ended != nil && ended.ExitCode != nil && ended.GetExitCode() == 0:
			return nil
		case ended != nil:
			return errors.New(ended.GetReason())
		case frame.GetWarning() != "":
			s.app.Warn(frame.GetWarning())
		case progress.GetStep() == v1.WorkspaceFrame_Progress_ready && !raw:
			before, err := term.MakeRaw(int(s.keyboard.Fd()))
			if raw = true; err != nil {
				return err
			}
			defer func() { _ = term.Restore(int(s.keyboard.Fd()), before) }()
			go s.forward(ctx)
		case progress.GetStep() == v1.WorkspaceFrame_Progress_copy:
			s.app.Hint("Making a working copy.")
		case progress.GetStep() == v1.WorkspaceFrame_Progress_host && progress.GetDetail() != "":
			s.app.Hint("Waiting: " + progress.GetDetail() + ".")
		case frame.GetTerminal() != nil:
			n, err := s.screen.Write(frame.GetTerminal())
			if err != nil {
				return err
			}
			_ = s.socket.Send(&v1.WorkspaceFrame{Kind: &v1.WorkspaceFrame_Shown{Shown: uint32(n)}}) //nolint:gosec // A frame is small.
		}
	}
}

// forward sends the window's size and the keys. It asks for the size again and again, since Windows has no signal for it.
func (s *session) forward(ctx context.Context) {
	var columns, rows int
	resize := func() {
		if c, r, err := term.GetSize(int(s.screen.Fd())); err == nil && (c != columns || r != rows) {
			columns, rows = c, r
			size := &v1.WorkspaceFrame_Size{Columns: uint32(c), Rows: uint32(r)} //nolint:gosec // Sizes are small.
			_ = s.socket.Send(&v1.WorkspaceFrame{Kind: &v1.WorkspaceFrame_Size_{Size: size}})
		}
	}
	resize()
	// The read ends with the process.
	go workspace.Pump(s.keyboard, func(keys []byte) error { return s.socket.Send(workspace.Terminal(keys)) }) //nolint:errcheck // run reports a lost socket.
	for ticks := time.Tick(250 * time.Millisecond); ; resize() {
		select {
		case <-ticks:
		case <-ctx.Done():
			return
		}
	}
}
