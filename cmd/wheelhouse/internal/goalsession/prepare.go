package goalsession

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"connectrpc.com/connect/v2"

	"wheelhouse/cmd/wheelhouse/internal/cli"
	"wheelhouse/cmd/wheelhouse/internal/screen"
	"wheelhouse/cmd/wheelhouse/internal/setup"
	v1 "wheelhouse/gen/wheelhouse/v1"
	"wheelhouse/internal/domain/plan"
	"wheelhouse/internal/execution/launcher"
	"wheelhouse/internal/support/phrase"
)

// Prepare completes a request for Start. A new project's first goal is told to build the gate. A person at the terminal is
// asked for any key, consent or trust that the pod's workers lack; otherwise the commands that give them are printed.
func (s *Session) Prepare(ctx context.Context, req *v1.StartGoalRequest) error {
	advised := req.GetSeats().GetAdvisor() != "" || slices.ContainsFunc(s.Workers(), (*v1.Worker).GetAdvisor)
	if text, first := setup.FirstGoal(ctx, s.App.IO.Getenv, req.GetText()); first && s.IsHere(s.Pod.GetRepo()) {
		req.Text, req.Check = text, cmp.Or(req.GetCheck(), phrase.If(!advised || len(req.GetPlan()) > 0, setup.GateScript))
	}
	if s.asked {
		return nil
	}
	opts := setup.Options{Say: s.View.Say}
	if settings, _ := s.App.Settings(); cli.IsLoopback(settings.Server) && s.IsHere(s.Pod.GetRepo()) {
		opts.Sandbox = launcher.Available()
	}
	var unanswered error
	if s.Screen.Interactive() && !req.GetDryRun() {
		opts.Ask = func(ctx context.Context, question string, _ bool) (yes bool) {
			if unanswered == nil {
				yes, unanswered = s.askYesNo(ctx, question)
			}
			return yes
		}
	}
	var models []*v1.Model
	for _, worker := range s.Workers() {
		models = append(models, s.ModelOf(worker))
	}
	left, err := setup.AskForMissing(ctx, s.App, s.Org, s.OrgFlag, models, opts)
	if connect.CodeOf(err) == connect.CodePermissionDenied {
		err = nil // It is for an admin to give, and the goal says so if it comes to that.
	}
	if len(left) > 0 && unanswered == nil {
		s.App.Warn(s.View.Say.Word("Some workers cannot run until you do this:"))
		s.App.Err.Block("  ", strings.Join(left, "\n"))
	}
	s.asked = unanswered == nil && err == nil
	return cmp.Or(unanswered, err)
}

// askYesNo asks a question to which Enter alone says no.
func (s *Session) askYesNo(ctx context.Context, question string) (bool, error) {
	no := s.View.Say.Word("no")
	yes := s.View.Say.Word("yes")
	reply := <-s.Screen.Ask(ctx, screen.Prompt{Title: question, Options: []string{no, yes}})
	if reply.Err != nil {
		return false, screen.ErrInterrupted
	}
	agreed := plan.IsYes(reply.Text)
	s.App.Err.Printf("%s → %s", question, cmp.Or(phrase.If(agreed, yes), no))
	return agreed, nil
}
