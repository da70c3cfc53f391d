package goalsession

import (
	"context"
	"errors"
	"io"
	"slices"
	"strings"
	"time"

	"connectrpc.com/connect/v2"

	"wheelhouse/cmd/wheelhouse/internal/cli"
	"wheelhouse/cmd/wheelhouse/internal/goalview"
	"wheelhouse/cmd/wheelhouse/internal/screen"
	"wheelhouse/cmd/wheelhouse/internal/term"
	"wheelhouse/cmd/wheelhouse/internal/view"
	v1 "wheelhouse/gen/wheelhouse/v1"
	"wheelhouse/internal/domain/evidence"
	"wheelhouse/internal/support/phrase"
	"wheelhouse/internal/wire/client"
)

const (
	reconnectPause = 250 * time.Millisecond
	outputLines    = 15
	testLines      = 80
)

// watch is the state of one call of Watch.
type watch struct {
	*Session
	id      string
	journal goalview.Journal
	state   goalview.State
	lost    bool
	// shownTests is the blob of the advisor's tests, once they have been printed.
	shownTests string

	// question is the one on the screen, if any.
	question       *v1.Question
	replies        <-chan screen.Reply
	cancelQuestion context.CancelFunc
	// answers are by question, and unsent lists those that the hub has yet to take.
	answers map[string]string
	unsent  []string
}

// Watch follows a goal until it can go no further by itself or with the answers given here, and prints how it stands.
// Unless the goal is complete, the error is cli.ErrReported. The end of ctx detaches.
func (s *Session) Watch(ctx context.Context, id string) error {
	w := &watch{Session: s, id: id, journal: goalview.Journal{View: s.View, Starts: !s.Screen.Draws()}, answers: map[string]string{}}
	err := w.follow(ctx)
	w.dropQuestion()
	s.Screen.Show(nil)
	switch detached := ctx.Err() != nil || errors.Is(err, screen.ErrInterrupted); {
	case detached:
		s.App.Err.Printf("\n%s", s.View.Say.Sprintf("Detached. The goal goes on: `wheelhouse goal watch %s` picks it up.", id+s.OrgFlag))
		if s.App.JSON() && w.state != nil {
			s.App.Out.JSON(w.state.GetGoal())
		}
		return cli.ErrReported
	case err != nil:
		return err
	}
	s.Report(ctx, w.state)
	if w.state.GetGoal().GetStatus() != v1.Goal_complete {
		return cli.ErrReported
	}
	return nil
}

// Report prints how a goal stands. Under -o json that is the goal, and what a person must do goes to standard error.
func (s *Session) Report(ctx context.Context, state goalview.State) {
	goal := state.GetGoal()
	out := s.App.Out
	if s.App.JSON() {
		s.App.Out.JSON(goal)
		out = s.App.Err
	}
	if goal.GetStatus() == v1.Goal_blocked && goal.GetOutputBlob() != "" {
		s.ShowOutput(ctx, out, goal.GetOutputBlob())
	}
	s.View.Outcome(out, state, s.OrgFlag)
}

// ShowOutput prints the end of what a failed command printed.
func (s *Session) ShowOutput(ctx context.Context, out *term.Printer, blob string) {
	lines := slices.Collect(strings.Lines(view.StepOutput(ctx, s.Hub, s.Org, blob)))
	if len(lines) > outputLines {
		lines = append([]string{"… wheelhouse blob get " + blob + s.OrgFlag + "\n"}, lines[len(lines)-outputLines:]...)
	}
	out.Block("      │ ", strings.Join(lines, ""))
}

func (w *watch) follow(ctx context.Context) error {
	ctx, stop := context.WithCancel(ctx)
	defer stop()
	states, failed := stream(ctx, w.Hub, w.Org, w.id, 0)
	for w.state == nil || !w.halted() {
		var resend <-chan time.Time
		if len(w.unsent) > 0 {
			resend = time.After(reconnectPause)
		}
		select {
		case <-resend:
		case w.state = <-states:
			w.setLost(false)
			w.journal.Print(w.App.Err, w.state)
		case reply := <-w.replies:
			if err := w.takeReply(reply); err != nil {
				return err
			}
		case err := <-failed:
			if ctx.Err() != nil || !errors.Is(err, io.EOF) && !cli.HubLost(err) {
				return err
			}
			w.setLost(true)
			_ = w.App.Reconnect() // If the settings cannot be read just now, the old ones may yet work.
			w.Hub, _ = w.App.Client()
			states, failed = stream(ctx, w.Hub, w.Org, w.id, reconnectPause)
		case <-ctx.Done():
			return ctx.Err()
		}
		if err := w.sendAnswers(ctx); err != nil {
			return err
		}
		if w.state != nil {
			w.Screen.Show(w.board())
			w.askNextQuestion(ctx)
		}
	}
	return nil
}

// stream sends a goal's states, after a pause, and then why it has ended.
func stream(ctx context.Context, hub *client.Client, org, id string, pause time.Duration) (<-chan goalview.State, <-chan error) {
	states := make(chan goalview.State)
	failed := make(chan error, 1)
	go func() {
		time.Sleep(pause)
		replies, err := hub.Goals.WatchGoal(ctx, &v1.WatchGoalRequest{Org: org, Id: id})
		if err == nil {
			defer replies.Close()
		}
		for err == nil {
			var state *v1.WatchGoalResponse
			if state, err = replies.Receive(); err == nil {
				select {
				case states <- state:
				case <-ctx.Done():
					err = ctx.Err()
				}
			}
		}
		failed <- err
	}()
	return states, failed
}

func (w *watch) lostNote() string {
	return w.View.Say.Word("Lost the hub. Waiting for it to come back (`wheelhouse up` starts it).")
}

func (w *watch) setLost(lost bool) {
	switch {
	case lost == w.lost:
	case !lost:
		w.journal.Note(w.App.Err, term.Faint("·"), w.View.Say.Word("The hub is back."))
	case !w.Screen.Draws() || w.state == nil:
		w.journal.Note(w.App.Err, term.Warn("!"), w.lostNote())
	}
	w.lost = lost
}

// board returns the live area, or nil while the goal waits for a person, so that a plan is shown directly above the
// question about it.
func (w *watch) board() screen.Live {
	if goal := w.state.GetGoal(); !w.lost && goal.GetStatus() != v1.Goal_running {
		return nil
	}
	return w.View.Board(w.state, phrase.If(w.lost, w.lostNote()))
}

// halted reports whether the goal can go no further, by itself or with an answer given here.
func (w *watch) halted() bool {
	goal := w.state.GetGoal()
	switch goal.GetStatus() {
	case v1.Goal_running:
		return false
	case v1.Goal_waiting, v1.Goal_blocked:
		return !w.Screen.Interactive() || len(goal.GetQuestions()) == 0
	default:
		return true
	}
}

// askNextQuestion keeps the goal's first open question on the screen.
func (w *watch) askNextQuestion(ctx context.Context) {
	goal := w.state.GetGoal()
	open := slices.DeleteFunc(slices.Clone(goal.GetQuestions()), func(q *v1.Question) bool { return w.answers[q.GetId()] != "" })
	if w.question != nil && !slices.ContainsFunc(open, func(q *v1.Question) bool { return q.GetId() == w.question.GetId() }) {
		w.dropQuestion()
		w.journal.Note(w.App.Err, term.Faint("·"), w.View.Say.Word("The question was settled elsewhere."))
	}
	if w.question != nil || len(open) == 0 || w.halted() && !goalview.IsAboutPlan(goal, open[0]) {
		return
	}
	if goalview.IsAboutPlan(goal, open[0]) {
		w.journal.ShowPlan(w.App.Err, goal)
		w.showAdvisorTests(ctx)
	}
	if w.halted() || !w.Screen.Interactive() {
		return
	}
	w.question = open[0]
	lead, ask := w.View.Question(goal, w.question)
	if lead != "" {
		w.App.Err.Blank()
		w.App.Err.Block("  ", lead)
	}
	if goalview.IsAboutPlan(goal, w.question) {
		w.App.Err.Printf("\n  %v", term.Faint(w.View.Say.Word("To go ahead with another completion check, answer `check: COMMAND`.")))
	}
	prompt := screen.Prompt{Title: ask, Hint: w.View.Say.Word("Type your answer")}
	for _, option := range w.question.GetOptions() {
		prompt.Options = append(prompt.Options, w.View.Say.Word(option))
		prompt.Hint = w.View.Say.Word("or type what you want instead")
	}
	ctx, w.cancelQuestion = context.WithCancel(ctx)
	w.replies = w.Screen.Ask(ctx, prompt)
}

// showAdvisorTests prints, once, the tests that the advisor wrote for the completion check, which a person approves with the plan.
func (w *watch) showAdvisorTests(ctx context.Context) {
	blob := advisorPatch(w.state)
	if blob == "" || blob == w.shownTests {
		return
	}
	w.shownTests = blob
	lines := slices.Collect(strings.Lines(view.StepOutput(ctx, w.Hub, w.Org, blob)))
	if len(lines) > testLines {
		lines = append(lines[:testLines], "… wheelhouse blob get "+blob+w.OrgFlag)
	}
	w.App.Err.Printf("\n%v", term.Bold(w.View.Say.Word("The advisor's tests")))
	w.App.Err.Block("  │ ", strings.Join(lines, ""))
}

// advisorPatch returns the blob of the patch that adds a goal's locked tests, or "".
func advisorPatch(state goalview.State) string {
	tests := state.GetGoal().GetAdvisorTests()
	for _, task := range state.GetTasks() {
		for _, try := range task.GetAttempts() {
			for _, artifact := range try.GetResult().GetArtifacts() {
				if len(tests.GetLocked()) > 0 && try.GetResult().GetCommit() == tests.GetCommit() && artifact.GetContentType() == evidence.PatchType {
					return artifact.GetBlob()
				}
			}
		}
	}
	return ""
}

func (w *watch) dropQuestion() {
	if w.question != nil {
		w.cancelQuestion()
		if w.replies != nil {
			<-w.replies
		}
		w.question, w.replies = nil, nil
	}
}

func (w *watch) takeReply(reply screen.Reply) error {
	q := w.question
	w.replies = nil
	w.dropQuestion()
	if reply.Err != nil {
		return screen.ErrInterrupted
	}
	if reply.Text == "" {
		return nil
	}
	w.answers[q.GetId()] = reply.Text
	w.unsent = append(w.unsent, q.GetId())
	for _, option := range q.GetOptions() {
		if w.View.Say.Word(option) == reply.Text {
			w.answers[q.GetId()] = option
		}
	}
	_, ask := w.View.Question(w.state.GetGoal(), q)
	w.journal.Note(w.App.Err, term.Accent("?"), ask+" → "+reply.Text)
	return nil
}

// sendAnswers sends the answers that the hub has yet to take. If the hub cannot be reached, they stay for the next call.
func (w *watch) sendAnswers(ctx context.Context) error {
	for len(w.unsent) > 0 && !w.lost {
		id := w.unsent[0]
		_, err := w.Hub.Streams.Answer(ctx, &v1.AnswerRequest{Org: w.Org, Id: id, Answer: w.answers[id]})
		switch code := connect.CodeOf(err); {
		case err == nil || code == connect.CodeNotFound: // Somebody else was quicker, or this is a repeat.
		case cli.HubLost(err):
			return ctx.Err()
		case code == connect.CodeInvalidArgument:
			w.App.Fail(err)
			delete(w.answers, id)
		default:
			return err
		}
		w.unsent = w.unsent[1:]
	}
	return nil
}
