// Package cli is the `wheelhouse` command line: thin verbs over the hub's Connect API.
//
// A verb is a function from the App to a cobra command, listed in tree.go or passed to Run. Results go to App.Out.
// Progress, warnings and hints go to App.Err, so that a pipe gets only the result.
package cli

import (
	"context"
	"io"
	"os"
	"strings"
	"time"

	"github.com/spf13/cobra"
	"google.golang.org/protobuf/proto"

	"wheelhouse/cmd/wheelhouse/internal/term"
	"wheelhouse/internal/wire/client"
)

// IO is a run's surroundings.
type IO struct {
	// In may be nil, for no input.
	In       io.Reader
	Out, Err io.Writer
	// Getenv may be nil, for the process's environment.
	Getenv func(string) string
}

// App is what the commands of one run share. Its settings are known once a command runs, not while it is being built.
type App struct {
	IO       IO
	Out, Err *term.Printer

	flags    Settings
	output   string
	patience time.Duration
	started  bool

	// Set by Client.
	hub      *client.Client
	settings Settings
}

// Run runs the command that args name, and returns the exit code: 0 for success, 1 for failure and 2 for wrong usage.
// Each extra adds a command. Its GroupID, if it has none, is GroupPlatform.
func Run(ctx context.Context, args []string, stdio IO, extra ...func(*App) *cobra.Command) int {
	a := newApp(stdio)
	root := a.root(extra)
	root.SetArgs(append([]string{}, args...)) // Given nil, cobra would read os.Args.
	cmd, err := root.ExecuteContextC(ctx)
	if err == nil {
		err = a.Out.Err()
	}
	return a.exit(ctx, cmd, err)
}

func newApp(stdio IO) *App {
	if stdio.Getenv == nil {
		stdio.Getenv = os.Getenv
	}
	if stdio.In == nil {
		stdio.In = strings.NewReader("")
	}
	return &App{IO: stdio, Out: term.New(stdio.Out, stdio.Getenv), Err: term.New(stdio.Err, stdio.Getenv)}
}

// JSON reports whether `-o json` was given.
func (a *App) JSON() bool { return a.output == "json" }

// Client returns a client for the hub and token of Settings.
func (a *App) Client() (*client.Client, error) {
	if a.hub == nil {
		settings, err := a.Settings()
		if err != nil {
			return nil, err
		}
		carrier, err := settings.HTTP()
		if err != nil {
			return nil, err
		}
		a.settings = settings
		a.hub = client.New(client.Config{Server: settings.Server, Token: settings.Token, HTTPClient: carrier, Patience: a.patience})
	}
	return a.hub, nil
}

// Show prints a result: the message under `-o json`, and otherwise whatever forPeople prints.
func (a *App) Show(message proto.Message, forPeople func()) {
	if a.JSON() {
		a.Out.JSON(message)
		return
	}
	forPeople()
}

// org is the org of a verb's requests. Empty leaves the choice to the hub.
func (a *App) org() string { return a.settings.Org }

// confirm prints the reply to a write, which for people is one line.
func (a *App) confirm(reply proto.Message, format string, args ...any) {
	a.Show(reply, func() { a.Out.Printf(format, args...) })
}

// hint tells a person what they could do next.
func (a *App) hint(text string) {
	if !a.JSON() {
		a.Err.Printf("%v", term.Faint(text))
	}
}

func (a *App) warn(text string) { a.Err.Printf("%v %s", term.Warn("warning:"), text) }
