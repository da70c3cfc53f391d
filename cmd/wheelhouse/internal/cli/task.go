package cli

import (
	"context"
	"fmt"

	"github.com/spf13/cobra"

	"wheelhouse/cmd/wheelhouse/internal/term"
	v1 "wheelhouse/gen/wheelhouse/v1"
	"wheelhouse/internal/support/phrase"
)

func (a *App) tasks() *cobra.Command {
	return noun("task", "Submit work and follow it",
		a.taskSubmit(), a.taskList(), a.taskShow(), a.taskWatch(), a.taskCancel(), a.taskRetry(), a.taskHandOver(),
		a.taskAccept(), a.taskReject(), a.taskBudget())
}

func (a *App) taskSubmit() *cobra.Command {
	req := &v1.SubmitTaskRequest{}
	var wait *waiting
	var keyed func(context.Context) context.Context
	cmd := a.verb(help{
		use: "submit TEXT", short: "Give a task to a pod",
		long: "The task is done only when its check, which fails before, passes on the result.\n" + dashHelp + "\n\n" + waitHelp,
		example: `wheelhouse task submit --pod backend --check "go test ./parser" --wait "Accept trailing commas"` +
			"\nwheelhouse task submit --answer-only --wait --accept-unverified \"Where is the retry limit set?\"",
	}, func(ctx context.Context, args []string) (err error) {
		req.Org = a.org()
		if req.Text, err = a.text(ctx, args[0]); err != nil {
			return err
		}
		res, err := a.hub.Tasks.SubmitTask(keyed(ctx), req)
		if err != nil {
			return err
		}
		task := res.GetTask()
		if uncommitted(ctx, res.GetRepo()) {
			a.warn(res.GetRepo() + " has uncommitted changes, which the worker will not see: it starts from the last commit")
		}
		const submitted = "Submitted %v to pod %s."
		if wait.on {
			a.Err.Printf(submitted, term.Bold(task.GetId()), task.GetPod())
			return wait.until(ctx, task.GetId(), true)
		}
		a.confirm(task, submitted, term.Bold(task.GetId()), task.GetPod())
		a.hint("Follow it with `wheelhouse task watch " + task.GetId() + "`.")
		return nil
	})
	flags := cmd.Flags()
	podFlag(cmd, &req.Pod)
	budgetFlags(cmd, &req.Budget, "budget-usd", "budget-tokens")
	flags.StringSliceVar(&req.Labels, "label", nil, "a `LABEL`, by which workers accept tasks and the router learns; may be repeated")
	flags.StringVar(&req.Check, "check", "", "a shell `CMD` that fails until the task is done")
	flags.StringVar(&req.Domain, "domain", "", "the `DOMAIN` of the work, such as frontend")
	flags.StringVar(&req.Worker, "worker", "", "give it to this `WORKER`, and not to the router's choice")
	flags.BoolVar(&req.AnswerOnly, "answer-only", false, "ask for an answer, not for a change")
	flags.BoolVar(&req.MendGate, "mend-gate", false, "mending the pod's failing gate is the task")
	wait, keyed = a.waitFlags(cmd, true), keyFlag(cmd)
	return cmd
}

func (a *App) taskList() *cobra.Command {
	req := &v1.ListTasksRequest{}
	var limit int
	cmd := a.verb(help{use: "list", short: "List tasks, newest first"}, func(ctx context.Context, _ []string) error {
		return listing[*v1.Task]{"ID,STATUS,POD,WORKER,ATTEMPTS,COST,UPDATED,TITLE,REASON", func(t *v1.Task) term.Row {
			return term.Row{
				t.GetId(), toned(t.GetStatus()), t.GetPod(), t.GetWorker(), len(t.GetAttempts()), knownCost(t.GetCostNanos(), t.GetUnpriced()),
				ago(t.GetUpdateTime()), t.GetTitle(), phrase.If(t.GetStatus() == v1.Task_queued || t.GetStatus() == v1.Task_blocked, t.GetReason()),
			}
		}, "There are no tasks to show."}.printPages(a, limit, func(token string, size int32) ([]*v1.Task, string, error) {
			req.Org, req.PageToken, req.PageSize = a.org(), token, size
			res, err := a.hub.Tasks.ListTasks(ctx, req)
			return res.GetTasks(), res.GetNextPageToken(), err
		})
	})
	cmd.Flags().StringVar(&req.Pod, "pod", "", "only this `POD`")
	enumFlag(cmd, &req.Status, "status", "only one of")
	limitFlag(cmd, &limit)
	return cmd
}

func (a *App) taskShow() *cobra.Command {
	h := help{use: "show ID", short: "Show a task, its attempts and its result", aliases: []string{"get"}}
	return a.verb(h, func(ctx context.Context, args []string) error {
		res, err := a.hub.Tasks.GetTask(ctx, &v1.GetTaskRequest{Org: a.org(), Id: args[0]})
		if err == nil {
			a.Show(res.GetTask(), func() { a.printTask(ctx, res.GetTask()) })
		}
		return err
	})
}

func (a *App) printTask(ctx context.Context, t *v1.Task) {
	a.Out.Printf("%v  %s\n", term.Bold(t.GetId()), t.GetTitle())
	a.Out.Fields("Status", toned(t.GetStatus()), "Reason", t.GetReason(), "Retry at", when(t.GetRetryTime()),
		"Pod", t.GetPod(), "Worker", t.GetWorker(), "Domain", t.GetDomain(), "Labels", commas(t.GetLabels()), "Check", t.GetCheck(),
		"Submitted", phrase.Join(" by ", when(t.GetCreateTime()), t.GetSubmittedBy()), "Source", t.GetSource().GetUrl(),
		"Cost", spentText(t), "Budget", budgetText(t.GetBudget()), "Verdict", verdictText(t.GetVerdict()),
		"Repository", t.GetRepo(), "Branch", t.GetBranch(), "Commit", t.GetCommit())
	if len(t.GetText()) > len(t.GetTitle())+1 {
		a.heading("Text")
		a.Out.Block("  ", t.GetText())
	}
	if len(t.GetAttempts()) > 0 {
		a.Out.Blank()
		listing[*v1.Attempt]{"ATTEMPT,WORKER,OUTCOME,COST,TOKENS,ACTIVATION,DETAIL", func(try *v1.Attempt) term.Row {
			outcome := term.Accent("running")
			if try.GetResult() != nil {
				outcome = toned(try.GetResult().GetOutcome())
			}
			return term.Row{
				try.GetNumber(), try.GetWorker(), outcome, knownCost(try.GetCostNanos(), try.GetUnpriced()), tokens(try.GetTokens()),
				try.GetActivation(), try.GetResult().GetDetail(),
			}
		}, ""}.print(a, t.GetAttempts())
	}
	unexplained := t.GetCostNanos()
	for _, try := range t.GetAttempts() {
		unexplained -= try.GetCostNanos()
	}
	if unexplained > 0 {
		a.Out.Printf("%s went on runs that were interrupted, and count as no attempt.  %v", cost(unexplained), term.Faint("wheelhouse activation list --task "+t.GetId()))
	}
	for _, try := range t.GetAttempts() {
		a.printArtifacts(fmt.Sprint("Artifacts of attempt ", try.GetNumber()), try.GetResult())
	}
	a.printOutcome(ctx, t)
}

func (a *App) taskWatch() *cobra.Command {
	var wait *waiting
	cmd := a.verb(help{use: "watch ID", short: "Follow a task to its end", long: waitHelp}, func(ctx context.Context, args []string) error {
		return wait.until(ctx, args[0], false)
	})
	wait = a.waitFlags(cmd, false)
	return cmd
}

func (a *App) taskCancel() *cobra.Command {
	return a.verb(help{use: "cancel ID", short: "End a task and all of its processes"}, func(ctx context.Context, args []string) error {
		res, err := a.hub.Tasks.CancelTask(ctx, &v1.CancelTaskRequest{Org: a.org(), Id: args[0]})
		if err == nil {
			a.confirm(res, "Cancelled %v.", term.Bold(args[0]))
		}
		return err
	})
}

func (a *App) taskRetry() *cobra.Command {
	req := &v1.RetryTaskRequest{}
	var wait *waiting
	cmd := a.verb(help{use: "retry ID", short: "Queue a blocked task with all its attempts afresh"}, func(ctx context.Context, args []string) error {
		req.Org, req.Id = a.org(), args[0]
		res, err := a.hub.Tasks.RetryTask(ctx, req)
		if err != nil {
			return err
		}
		return wait.after(ctx, res, args[0], fmt.Sprintf("Queued %s again.", args[0]))
	})
	cmd.Flags().BoolVar(&req.MendGate, "mend-gate", false, "make mending the failing gate part of the task")
	wait = a.waitFlags(cmd, true)
	return cmd
}

func (a *App) taskHandOver() *cobra.Command {
	req := &v1.HandOverTaskRequest{}
	var wait *waiting
	cmd := a.verb(help{
		use: "hand-over ID", short: "Give a person's work on a task to the platform to check",
		example: "wheelhouse task hand-over ID --branch fix-parser --wait",
	}, func(ctx context.Context, args []string) (err error) {
		req.Org, req.Id = a.org(), args[0]
		if req.Answer, err = a.text(ctx, req.GetAnswer()); err != nil {
			return err
		}
		res, err := a.hub.Tasks.HandOverTask(ctx, req)
		if err != nil {
			return err
		}
		return wait.after(ctx, res, args[0], fmt.Sprintf("Handed %s over to be checked.", args[0]))
	})
	cmd.Flags().StringVar(&req.Branch, "branch", "", "the `BRANCH` of the pod's repository that holds the work")
	cmd.Flags().StringVar(&req.Answer, "answer", "", "the answer, as `TEXT` or - for standard input")
	wait = a.waitFlags(cmd, true)
	return cmd
}
