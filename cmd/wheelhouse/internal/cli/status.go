package cli

import (
	"context"
	"fmt"
	"slices"
	"strconv"

	"github.com/spf13/cobra"
	"google.golang.org/protobuf/proto"

	"wheelhouse/cmd/wheelhouse/internal/term"
	v1 "wheelhouse/gen/wheelhouse/v1"
	"wheelhouse/internal/support/phrase"
)

func (a *App) status() *cobra.Command {
	return a.verb(help{use: "status", short: "Show what every pod and worker is doing"}, func(ctx context.Context, _ []string) error {
		res, err := a.hub.Orgs.GetStatus(ctx, &v1.GetStatusRequest{Org: a.org()})
		if err == nil {
			a.Show(res, func() { a.printStatus(res) })
		}
		return err
	})
}

func (a *App) printStatus(status *v1.GetStatusResponse) {
	a.Out.Printf("%v  %v", term.Bold(status.GetOrg().GetName()), term.Faint(phrase.Count(status.GetSequence(), "event")))
	if len(status.GetPods()) > 0 {
		a.Out.Blank()
		listing[*v1.PodStatus]{"POD,QUEUED,RUNNING,BLOCKED,SPENT", func(pod *v1.PodStatus) term.Row {
			return term.Row{pod.GetName(), pod.GetQueued(), pod.GetRunning(), pod.GetBlocked(), spendText(pod)}
		}, ""}.print(a, status.GetPods())
	}
	if len(status.GetWorkers()) > 0 {
		a.Out.Blank()
		listing[*v1.WorkerStatus]{"WORKER,KIND,POSITION,STATUS,NOTE", func(w *v1.WorkerStatus) term.Row {
			note := phrase.Join("; ", w.GetReason(), phrase.If(w.GetHasUnread(), "unread messages"))
			return term.Row{w.GetName(), w.GetKind(), w.GetPosition(), toned(w.GetStatus()), note}
		}, ""}.print(a, status.GetWorkers())
	}
	a.printWaits(status.GetPods())
	for i, need := range needs(status) {
		if i == 0 {
			a.heading("Needs a person")
		}
		a.Out.Printf("%v %s  %v", term.Warn("!"), need.what, term.Faint("wheelhouse "+need.command))
	}
}

// printWaits says why queued tasks do not start.
func (a *App) printWaits(pods []*v1.PodStatus) {
	if slices.ContainsFunc(pods, func(pod *v1.PodStatus) bool { return len(pod.GetWaits()) > 0 }) {
		a.heading("Waiting")
	}
	for _, pod := range pods {
		for _, wait := range pod.GetWaits() {
			a.Out.Printf("%v %s in pod %s: %s", term.Warn("!"), phrase.Count(wait.GetTasks(), "task"), pod.GetName(), wait.GetReason())
		}
	}
}

type need struct{ what, command string }

func needs(status *v1.GetStatusResponse) []need {
	var all []need
	add := func(condition bool, what, command string) {
		if condition {
			all = append(all, need{what, command})
		}
	}
	add(status.GetPaused(), "The org is paused.", "resume")
	for _, pod := range status.GetPods() {
		add(pod.GetPaused(), "Pod "+pod.GetName()+" is paused.", "resume --pod "+pod.GetName())
	}
	add(status.GetOpenQuestions() > 0, phrase.Count(status.GetOpenQuestions(), "open question")+".", "inbox")
	add(status.GetOpenRisks() > 0, phrase.Count(status.GetOpenRisks(), "open risk")+".", "risk list")
	for _, vacancy := range status.GetVacancies() {
		add(true, "Position "+vacancy.GetPosition()+" is vacant"+phrase.If(vacancy.GetHasUnread(), " and has unread messages")+".",
			"worker hire NAME --position "+vacancy.GetPosition())
	}
	for _, chain := range status.GetCappedChains() {
		add(true, fmt.Sprintf("Chain %d is capped, with %s: %s.", chain.GetRoot(), phrase.Count(chain.GetHeldMessages(), "held message"), chain.GetReason()),
			fmt.Sprint("chain resume ", chain.GetRoot()))
	}
	return all
}

func (a *App) pause() *cobra.Command {
	return a.scopeVerb(help{
		use: "pause", short: "Stop new activations in the org, a pod or a worker",
		long: "Running activations finish. Tasks and messages wait.", example: "wheelhouse pause --pod backend",
	}, "Paused", func(ctx context.Context, scope *v1.Scope) (proto.Message, error) {
		return a.hub.Orgs.Pause(ctx, &v1.PauseRequest{Org: a.org(), Scope: scope})
	})
}

func (a *App) resume() *cobra.Command {
	return a.scopeVerb(help{use: "resume", short: "End a pause"}, "Resumed", func(ctx context.Context, scope *v1.Scope) (proto.Message, error) {
		return a.hub.Orgs.Resume(ctx, &v1.ResumeRequest{Org: a.org(), Scope: scope})
	})
}

func (a *App) scopeVerb(h help, done string, call func(context.Context, *v1.Scope) (proto.Message, error)) *cobra.Command {
	scope := &v1.Scope{}
	var cmd *cobra.Command
	cmd = a.verb(h, func(ctx context.Context, _ []string) error {
		what := phrase.Join("", labelled("pod", scope.GetPod()), labelled("worker", scope.GetWorker()))
		if what == "" {
			if cmd.Flags().Changed("pod") || cmd.Flags().Changed("worker") {
				return Usagef("the name is empty; for the whole org, leave the flag out")
			}
			what = "the org"
		}
		res, err := call(ctx, scope)
		if err == nil {
			a.confirm(res, "%s %s.", done, what)
		}
		return err
	})
	cmd.Flags().StringVar(&scope.Pod, "pod", "", "only this `POD`")
	cmd.Flags().StringVar(&scope.Worker, "worker", "", "only this `WORKER`")
	cmd.MarkFlagsMutuallyExclusive("pod", "worker")
	return cmd
}

func (a *App) chains() *cobra.Command {
	return noun("chain", "Resume a capped chain of causes", a.verb(help{
		use: "resume ROOT", short: "Let a capped chain go on, with its held messages and its counts at zero",
		long: "`wheelhouse status` lists the capped chains.",
	}, func(ctx context.Context, args []string) error {
		root, err := strconv.ParseInt(args[0], 10, 64)
		if err != nil {
			return Usagef("%q is not a chain's root, which is a number; `wheelhouse status` lists the capped chains", args[0])
		}
		res, err := a.hub.Orgs.ResumeChain(ctx, &v1.ResumeChainRequest{Org: a.org(), Root: root})
		if err == nil {
			a.confirm(res, "Resumed chain %d.", root)
		}
		return err
	}))
}
