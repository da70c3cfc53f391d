package cli

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"wheelhouse/cmd/wheelhouse/internal/term"
	v1 "wheelhouse/gen/wheelhouse/v1"
	"wheelhouse/internal/support/phrase"
)

func (a *App) activations() *cobra.Command {
	cancel := a.verb(help{use: "cancel ID", short: "End a running activation, and cancel its task"}, func(ctx context.Context, args []string) error {
		res, err := a.hub.Tasks.CancelActivation(ctx, &v1.CancelActivationRequest{Org: a.org(), Id: args[0]})
		if err == nil {
			a.confirm(res, "Cancelled %v.", term.Bold(args[0]))
		}
		return err
	})
	return noun("activation", "Look at the runs of AI workers", a.activationList(), a.activationShow(), a.activationLog(), cancel)
}

func (a *App) activationList() *cobra.Command {
	req := &v1.ListActivationsRequest{}
	var limit int
	cmd := a.verb(help{use: "list", short: "List activations, newest first"}, func(ctx context.Context, _ []string) error {
		return listing[*v1.Activation]{"ID,WORKER,STATUS,CAUSE,TASK,COST,STARTED,TOOK", func(run *v1.Activation) term.Row {
			return term.Row{
				run.GetId(), run.GetWorker(), toned(run.GetStatus()), run.GetCause(), run.GetTask(), activationCost(run),
				ago(run.GetStartTime()), took(run),
			}
		}, "There are no activations to show."}.printPages(a, limit, func(token string, size int32) ([]*v1.Activation, string, error) {
			req.Org, req.PageToken, req.PageSize = a.org(), token, size
			res, err := a.hub.Tasks.ListActivations(ctx, req)
			return res.GetActivations(), res.GetNextPageToken(), err
		})
	})
	cmd.Flags().StringVar(&req.Worker, "worker", "", "only those of this `WORKER`")
	cmd.Flags().StringVar(&req.Task, "task", "", "only those of the task with this `ID`")
	enumFlag(cmd, &req.Status, "status", "only one of")
	limitFlag(cmd, &limit)
	return cmd
}

func activationCost(run *v1.Activation) string {
	notional := slices.ContainsFunc(run.GetReservations(), func(r *v1.Reservation) bool { return r.GetLane() == v1.Model_subscription })
	return costText(run.GetCostNanos(), run.GetUnpriced()) + phrase.If(notional && run.GetCostNanos() > 0, " (notional)")
}

func usageText(u *v1.Usage) string {
	return phrase.Join(", ", labelled("input", tokens(u.GetInput())), labelled("output", tokens(u.GetOutput())),
		labelled("cache read", tokens(u.GetCacheRead())), labelled("cache write", tokens(u.GetCacheWrite())))
}

func (a *App) printArtifacts(title string, result *v1.Result) {
	for i, artifact := range result.GetArtifacts() {
		if i == 0 {
			a.heading(title)
		}
		a.Out.Printf("  %s (%s)  %v", artifact.GetName(), phrase.Count(artifact.GetBytes(), "byte"), term.Faint("wheelhouse blob get "+artifact.GetBlob()))
	}
}

func took(run *v1.Activation) string {
	return phrase.If(run.GetEndTime() != nil, brief(run.GetEndTime().AsTime().Sub(run.GetStartTime().AsTime())))
}

func (a *App) activationShow() *cobra.Command {
	return a.verb(help{use: "show ID", short: "Show an activation", aliases: []string{"get"}}, func(ctx context.Context, args []string) error {
		res, err := a.hub.Tasks.GetActivation(ctx, &v1.GetActivationRequest{Org: a.org(), Id: args[0]})
		if run := res.GetActivation(); err == nil {
			a.Show(run, func() {
				a.Out.Fields("Id", term.Bold(run.GetId()), "Status", toned(run.GetStatus()), "Detail", run.GetResult().GetDetail(),
					"Worker", run.GetWorker(), "Position", run.GetPosition(), "Pod", run.GetPod(), "Cause", run.GetCause(), "Task", run.GetTask(),
					"Triggers", strings.Trim(fmt.Sprint(run.GetTriggers()), "[]"),
					"Chain", fmt.Sprintf("%d, at depth %d", run.GetChain().GetRoot(), run.GetChain().GetDepth()),
					"Host", run.GetHost(), "Started", when(run.GetStartTime()), "Took", took(run), "Cost", activationCost(run),
					"Model", run.GetModel(), "Tokens", usageText(run.GetUsage()),
					"Branch", run.GetResult().GetBranch(), "Output", labelled("wheelhouse blob get", run.GetResult().GetOutputBlob()))
				a.printArtifacts("Artifacts", run.GetResult())
			})
		}
		return err
	})
}

func (a *App) activationLog() *cobra.Command {
	var follow bool
	cmd := a.verb(help{use: "log ID", short: "Print an activation's transcript"}, func(ctx context.Context, args []string) error {
		if follow {
			source := &v1.TailMessagesRequest_Activation{Activation: args[0]}
			return a.tailMessages(ctx, &v1.TailMessagesRequest{Source: source, After: new(int64)}, a.printTranscript)
		}
		source := &v1.ListMessagesRequest_Activation{Activation: args[0]}
		return a.readMessages(ctx, &v1.ListMessagesRequest{Source: source, PageSize: pageSize}, a.printTranscript)
	})
	cmd.Flags().BoolVarP(&follow, "follow", "f", false, "go on until the activation ends")
	return cmd
}

func (a *App) printTranscript(m *v1.Message) {
	margin := fmt.Sprintf("%s %-11s", m.GetTime().AsTime().Local().Format(time.TimeOnly), m.GetSubject())
	a.Out.Hanging(term.Faint(margin+" "), m.GetBody())
}
