package workcmd

import (
	"context"

	"github.com/spf13/cobra"
	"google.golang.org/protobuf/proto"

	"wheelhouse/cmd/wheelhouse/internal/cli"
	"wheelhouse/cmd/wheelhouse/internal/view"
	v1 "wheelhouse/gen/wheelhouse/v1"
	"wheelhouse/internal/support/phrase"
)

func pauseCommand(a *cli.App) *cobra.Command {
	return scopeVerb(a, cli.Help{
		Use:     "pause",
		Short:   "Stop new activations in the org, a pod or a worker",
		Long:    "Running activations finish. Tasks and messages wait.",
		Example: "wheelhouse pause --pod backend",
	}, "Paused", func(ctx context.Context, scope *v1.Scope) (proto.Message, error) {
		return a.Hub().Orgs.Pause(ctx, &v1.PauseRequest{Org: a.Org(), Scope: scope})
	})
}

func resumeCommand(a *cli.App) *cobra.Command {
	return scopeVerb(a, cli.Help{Use: "resume", Short: "End a pause"}, "Resumed", func(ctx context.Context, scope *v1.Scope) (proto.Message, error) {
		return a.Hub().Orgs.Resume(ctx, &v1.ResumeRequest{Org: a.Org(), Scope: scope})
	})
}

func scopeVerb(a *cli.App, h cli.Help, done string, call func(context.Context, *v1.Scope) (proto.Message, error)) *cobra.Command {
	scope := &v1.Scope{}
	var cmd *cobra.Command
	cmd = cli.HubVerb(a, h, func(ctx context.Context, _ []string) error {
		what := phrase.Join("", view.Labelled("pod", scope.GetPod()), view.Labelled("worker", scope.GetWorker()))
		if what == "" {
			if cmd.Flags().Changed("pod") || cmd.Flags().Changed("worker") {
				return cli.Usagef("the name is empty; for the whole org, leave the flag out")
			}
			what = "the org"
		}
		res, err := call(ctx, scope)
		if err == nil {
			a.Confirm(res, "%s %s.", done, what)
		}
		return err
	})
	cmd.Flags().StringVar(&scope.Pod, "pod", "", "only this `POD`")
	cmd.Flags().StringVar(&scope.Worker, "worker", "", "only this `WORKER`")
	cmd.MarkFlagsMutuallyExclusive("pod", "worker")
	return cmd
}
