package orgcmd

import (
	"context"
	"errors"
	"fmt"
	"os"
	"time"

	"github.com/spf13/cobra"
	xterm "golang.org/x/term"

	"wheelhouse/cmd/wheelhouse/internal/cli"
	v1 "wheelhouse/gen/wheelhouse/v1"
	"wheelhouse/internal/wire/workspace"
)

// workerShell joins this terminal to a shell in a worker's sandbox.
func workerShell(a *cli.App) *cobra.Command {
	return cli.Verb(cli.Help{
		Use:   "shell NAME",
		Short: "Open a shell in an AI worker's sandbox",
		Long: "It has the worker's home and notes and a fresh working copy, and no secrets. As with ssh, what it prints reaches your\n" +
			"terminal as it is. Opening it is recorded in the org's log.",
	}, func(ctx context.Context, args []string) error {
		keyboard, _ := a.IO.In.(*os.File)
		screen, _ := a.IO.Out.(*os.File)
		if keyboard == nil || screen == nil || !xterm.IsTerminal(int(keyboard.Fd())) || !xterm.IsTerminal(int(screen.Fd())) {
			return cli.Usagef("it needs a terminal; to have a worker run something from a script, use `wheelhouse task submit`")
		}
		hub, err := a.Client()
		if err != nil {
			return err
		}
		settings, err := a.Settings()
		if err != nil {
			return err
		}
		opened, err := hub.Workspace.OpenWorkspace(ctx, &v1.OpenWorkspaceRequest{Org: settings.Org, Worker: args[0]})
		if err != nil {
			return err
		}
		httpClient, err := settings.HTTP()
		if err != nil {
			return err
		}
		socket, err := workspace.Dial(ctx, httpClient, settings.Server, opened.GetTicket())
		if err != nil {
			return err
		}
		defer socket.Close()
		ctx, cancel := context.WithCancel(ctx)
		defer cancel()
		context.AfterFunc(ctx, socket.Close)
		return (&terminalSession{app: a, socket: socket, keyboard: keyboard, screen: screen}).run(ctx)
	})
}

type terminalSession struct {
	app              *cli.App
	socket           *workspace.Socket
	keyboard, screen *os.File
}

func (s *terminalSession) run(ctx context.Context) error {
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
			before, err := xterm.MakeRaw(int(s.keyboard.Fd()))
			raw = true
			if err != nil {
				return err
			}
			defer func() { _ = xterm.Restore(int(s.keyboard.Fd()), before) }()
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
func (s *terminalSession) forward(ctx context.Context) {
	var columns, rows int
	resize := func() {
		if c, r, err := xterm.GetSize(int(s.screen.Fd())); err == nil && (c != columns || r != rows) {
			columns, rows = c, r
			size := &v1.WorkspaceFrame_Size{Columns: uint32(c), Rows: uint32(r)} //nolint:gosec // Sizes are small.
			_ = s.socket.Send(&v1.WorkspaceFrame{Kind: &v1.WorkspaceFrame_Size_{Size: size}})
		}
	}
	resize()
	// The read ends with the process.
	go workspace.Forward(s.keyboard, func(keys []byte) error { return s.socket.Send(workspace.Terminal(keys)) }) //nolint:errcheck // run reports a lost socket.
	for ticks := time.Tick(250 * time.Millisecond); ; resize() {
		select {
		case <-ticks:
		case <-ctx.Done():
			return
		}
	}
}
