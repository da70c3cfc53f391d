// Package shell is the interactive prompt of `wheelhouse shell`: plain text starts a goal, and slash commands steer it.
package shell

import (
	"cmp"
	"context"
	"errors"
	"io"
	"strings"

	"github.com/charmbracelet/x/ansi"
	"google.golang.org/protobuf/proto"

	"wheelhouse/cmd/wheelhouse/internal/cli"
	"wheelhouse/cmd/wheelhouse/internal/goalsession"
	"wheelhouse/cmd/wheelhouse/internal/goalview"
	"wheelhouse/cmd/wheelhouse/internal/screen"
	"wheelhouse/cmd/wheelhouse/internal/term"
	"wheelhouse/cmd/wheelhouse/internal/words"
	v1 "wheelhouse/gen/wheelhouse/v1"
)

// errQuit ends the shell.
var errQuit = errors.New("quit")

type shell struct {
	*goalsession.Session
	saved *savedState
	// next has the settings for the goals that the shell starts.
	next *v1.StartGoalRequest
	// goal is the one that commands act on. Empty means the pod's newest.
	goal string
}

// Run reads and runs lines until the user leaves or the input ends. An empty pod means that of the current repository, and
// an empty language the last one chosen. If it read from a pipe and any line failed, the error is [cli.ErrReported].
func Run(ctx context.Context, a *cli.App, pod, language string) error {
	if a.JSON() {
		return cli.Usagef("the shell prints no JSON; scripts can use `wheelhouse do -o json`")
	}
	sh := &shell{saved: loadSavedState(a.IO.Getenv), next: &v1.StartGoalRequest{Confirm: true, Seats: &v1.Seats{}}}
	locale := cmp.Or(a.IO.Getenv("LC_ALL"), a.IO.Getenv("LC_MESSAGES"), a.IO.Getenv("LANG"))
	say, known := words.Parse(cmp.Or(language, sh.saved.language(), locale))
	if language != "" && !known {
		return cli.Usagef("--language: write en or zh")
	}
	sh.Session = &goalsession.Session{App: a, Screen: screen.Open(a), View: goalview.View{Say: say, InShell: true}}
	defer sh.Screen.Close()
	if err := sh.Interruptibly(ctx, func(ctx context.Context) error { return sh.Enter(ctx, pod, false) }); err != nil {
		return err
	}
	return sh.loop(ctx)
}

func (sh *shell) say() words.Language { return sh.View.Say }

// printLine prints one line of the shell's own.
func (sh *shell) printLine(text string) { sh.App.Out.Printf("  %s", text) }

// fields prints labels and values, given in turn. It leaves out a label whose value is empty.
func (sh *shell) fields(pairs ...string) {
	var cells []any
	for i := 0; i < len(pairs); i += 2 {
		cells = append(cells, "  "+pairs[i], pairs[i+1])
	}
	sh.App.Out.Fields(cells...)
}

func (sh *shell) header() {
	say := sh.say()
	out := sh.App.Out
	rows := [][2]string{{say.Word("org"), sh.Org}, {say.Word("pod"), sh.Pod.GetName()}, {say.Word("repository"), goalview.Short(sh.Pod.GetRepo())}}
	labels := ansi.StringWidth(rows[2][0])
	out.Printf("%v %v", term.Accent("╭"), term.Bold("Wheelhouse"))
	for _, row := range rows {
		out.Printf("%v %v  %s", term.Accent("│"), term.Faint(screen.Pad(row[0], labels)), row[1])
	}
	out.Printf("%v %v", term.Accent("╰"), term.Faint(say.Word("Say what you want done. /help lists the commands, and Ctrl-D leaves.")))
}

func (sh *shell) loop(ctx context.Context) (failure error) {
	sh.header()
	for {
		reply := <-sh.Screen.Ask(ctx, screen.Prompt{
			Hint: sh.say().Word("Describe a goal, or type / for a command"), History: sh.saved.history, Complete: sh.complete, TypeAhead: true,
		})
		switch {
		case errors.Is(reply.Err, screen.ErrInterrupted):
			sh.App.Hint(sh.say().Word("Ctrl-D or /quit leaves. Goals go on without the shell."))
			continue
		case errors.Is(reply.Err, io.EOF):
			return failure
		case reply.Err != nil:
			return reply.Err
		case reply.Text == "":
			continue
		}
		sh.App.Err.Printf("\n%v %s", term.Faint("❯"), reply.Text)
		if sh.Screen.Interactive() {
			sh.saved.addToHistory(reply.Text)
		}
		err := sh.Interruptibly(ctx, func(ctx context.Context) error { return sh.execute(ctx, reply.Text) })
		switch {
		case errors.Is(err, errQuit):
			return failure
		case errors.Is(err, goalsession.ErrNoGoal):
			sh.printLine(sh.say().Word("There is no goal here yet."))
		case err != nil && !errors.Is(err, cli.ErrReported):
			sh.App.Fail(err)
		}
		if err != nil && !sh.Screen.Interactive() {
			failure = cli.ErrReported
		}
	}
}

func (sh *shell) execute(ctx context.Context, line string) error {
	name, argument, isCommand := split(line)
	switch {
	case isCommand:
	case line == "exit" || line == "quit" || line == "退出" || line == "help" || line == "帮助" || line == "clear":
		name = line // Nobody means these as a goal, and a goal costs money.
	default:
		return sh.start(ctx, line, v1.Goal_never)
	}
	c, err := sh.find(name)
	if err != nil {
		return err
	}
	return c.run(sh, ctx, argument)
}

// split parts a command from its argument. A path such as /api/users is no command, and a Chinese keyboard's slash is one.
func split(line string) (name, argument string, isCommand bool) {
	line = strings.ReplaceAll(line, "\u3000", " ")
	for _, slash := range []string{"/", "／", "、"} {
		if rest, found := strings.CutPrefix(line, slash); found {
			name, argument, _ = strings.Cut(rest, " ")
			return strings.ToLower(name), strings.TrimSpace(argument), !strings.Contains(name, "/")
		}
	}
	return "", "", false
}

func (sh *shell) start(ctx context.Context, text string, until v1.Goal_Stop) error {
	req := proto.CloneOf(sh.next)
	req.Text, req.Until = text, until
	// The platform may have been stopped, or the org changed, since the last goal.
	if err := sh.Refresh(ctx); err != nil {
		return err
	}
	if err := sh.Prepare(ctx, req); err != nil {
		return err
	}
	goal, err := sh.Start(ctx, req)
	if err != nil {
		return err
	}
	sh.goal = goal.GetId()
	sh.next.Check = ""
	return sh.Watch(ctx, sh.goal)
}
