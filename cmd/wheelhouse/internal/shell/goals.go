package shell

import (
	"cmp"
	"context"
	"errors"
	"strings"

	"wheelhouse/cmd/wheelhouse/internal/goalsession"
	"wheelhouse/cmd/wheelhouse/internal/term"
	"wheelhouse/cmd/wheelhouse/internal/view"
	v1 "wheelhouse/gen/wheelhouse/v1"
)

func (sh *shell) current(ctx context.Context) (*v1.GetGoalResponse, error) {
	if err := sh.Refresh(ctx); err != nil {
		return nil, err
	}
	return sh.Get(ctx, sh.goal)
}

func (sh *shell) run(ctx context.Context, text string) (err error) {
	if text != "" {
		return sh.start(ctx, text, v1.Goal_never)
	}
	if err := sh.Refresh(ctx); err != nil {
		return err
	}
	id, err := sh.Resume(ctx, &v1.ResumeGoalRequest{Id: sh.goal, Teams: sh.next.GetTeams()})
	if err != nil {
		return err
	}
	sh.goal = id
	return sh.Watch(ctx, id)
}

func (sh *shell) plan(ctx context.Context, text string) error {
	if text != "" {
		return sh.start(ctx, text, v1.Goal_planned)
	}
	state, err := sh.current(ctx)
	if err == nil {
		sh.View.Header(sh.App.Out, sh.Org, state.GetGoal())
		sh.View.Plan(sh.App.Out, state.GetGoal())
	}
	return err
}

func (sh *shell) tasks(ctx context.Context, _ string) error {
	state, err := sh.current(ctx)
	if err == nil {
		sh.App.Out.Printf("%v %v\n", term.Accent("◆"), term.Bold(state.GetGoal().GetTitle()))
		sh.View.Tasks(sh.App.Out, state)
	}
	return err
}

func (sh *shell) cancel(ctx context.Context, _ string) error {
	state, err := sh.current(ctx)
	if err == nil {
		_, err = sh.Hub.Goals.CancelGoal(ctx, &v1.CancelGoalRequest{Org: sh.Org, Id: state.GetGoal().GetId()})
	}
	if err == nil {
		sh.printLine(sh.say().Sprintf("Cancelled: %s", state.GetGoal().GetTitle()))
	}
	return err
}

func (sh *shell) status(ctx context.Context, _ string) error {
	say := sh.say()
	sh.fields(say.Word("pod"), sh.Org+"/"+sh.Pod.GetName(), say.Word("Route"), sh.route(), say.Word("Seats"), sh.View.Seats(sh.next.GetSeats()),
		say.Word("Check"), sh.next.GetCheck(), "/auto", sh.onOff(!sh.next.GetConfirm()), "/verbose", sh.onOff(sh.View.Verbose))
	state, err := sh.current(ctx)
	if errors.Is(err, goalsession.ErrNoGoal) {
		return nil
	}
	if err == nil {
		sh.App.Out.Blank()
		sh.View.Header(sh.App.Out, sh.Org, state.GetGoal())
		sh.Report(ctx, state)
	}
	return err
}

func (sh *shell) policy(ctx context.Context, _ string) error {
	if err := sh.Refresh(ctx); err != nil {
		return err
	}
	say := sh.say()
	pod := sh.Pod
	orNone := func(text string) string { return cmp.Or(text, say.Word("none")) }
	sh.fields(
		say.Word("Gate"), orNone(pod.GetGate()),
		say.Word("Protected paths"), orNone(strings.Join(pod.GetProtected(), ", ")),
		say.Word("Required files"), orNone(strings.Join(pod.GetRequiredFiles(), ", ")),
		say.Word("Approve plans"), sh.onOff(pod.GetApprovePlans() || sh.next.GetConfirm()),
		say.Word("Approve merges"), sh.onOff(pod.GetApproveMerges()),
		say.Word("Review"), pod.GetReview().String(),
		say.Word("Org's budget"), orNone(view.Budget(sh.Chart.GetBudget())),
		say.Word("Pod's budget"), orNone(view.Budget(pod.GetBudget())),
		say.Word("Each task's budget"), orNone(view.Budget(pod.GetTaskBudget())),
	)
	sh.printLine(say.Word("`wheelhouse policy` shows what every agent reads, and the org's limits."))
	return nil
}
