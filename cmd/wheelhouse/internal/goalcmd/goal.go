package goalcmd

import (
	"cmp"
	"context"
	"fmt"
	"strings"

	"github.com/spf13/cobra"
	"google.golang.org/protobuf/proto"

	"wheelhouse/cmd/wheelhouse/internal/cli"
	"wheelhouse/cmd/wheelhouse/internal/goalview"
	"wheelhouse/cmd/wheelhouse/internal/term"
	"wheelhouse/cmd/wheelhouse/internal/workplace"
	v1 "wheelhouse/gen/wheelhouse/v1"
	"wheelhouse/internal/support/phrase"
)

const newestHelp = "Without ID it is the newest goal of the current repository."

// Goals returns `wheelhouse goal`.
func Goals(a *cli.App) *cobra.Command {
	cmd := cli.Noun("goal", "Follow and steer goals", list(a), show(a), watchVerb(a), pause(a), resume(a), cancel(a), budget(a), add(a))
	cmd.GroupID = cli.GroupWork
	return cmd
}

// inOrg returns a verb that acts on the org of the current repository, and neither prompts nor starts the platform.
func inOrg(a *cli.App, use, about string, run func(ctx context.Context, s *Session, args []string) error) *cobra.Command {
	return cli.Verb(use, about, func(ctx context.Context, args []string) (err error) {
		s := &Session{App: a}
		if s.Workplace, err = workplace.FindOrg(ctx, a); err != nil {
			return err
		}
		return run(ctx, s, args)
	})
}

// onGoal returns a verb whose first argument, if it has any, is a goal's id.
func onGoal(a *cli.App, use, about string, run func(ctx context.Context, s *Session, state goalview.State, args []string) error) *cobra.Command {
	return inOrg(a, use, about, func(ctx context.Context, s *Session, args []string) error {
		id, err := goalID(args)
		if err != nil {
			return err
		}
		state, err := s.Get(ctx, id)
		if err != nil {
			return err
		}
		return run(ctx, s, state, args)
	})
}

// goalID is empty if the argument was left out. A script's empty variable must not pass for that.
func goalID(args []string) (string, error) {
	if len(args) > 0 && args[0] == "" {
		return "", cli.Usagef("ID is empty")
	}
	return append(args, "")[0], nil
}

// following returns a verb that wakes the platform and takes the terminal.
func following(a *cli.App, use, about string, run func(ctx context.Context, s *Session, id string) error) *cobra.Command {
	return cli.Verb(use, about+"\n"+newestHelp+"\n\n"+followHelp, func(ctx context.Context, args []string) error {
		id, err := goalID(args)
		if _, noHub := a.Settings(); err != nil || noHub != nil {
			return cmp.Or(err, noHub)
		}
		return attend(ctx, a, func(ctx context.Context, s *Session) (err error) {
			if err := workplace.Wake(ctx, a, s.Screen, s.View.Say); err != nil {
				return err
			}
			if s.Workplace, err = workplace.FindOrg(ctx, a); err != nil {
				return err
			}
			return run(ctx, s, id)
		})
	})
}

func (s *Session) confirm(reply proto.Message, err error, format string, args ...any) error {
	if err == nil {
		s.App.Show(reply, func() { s.App.Out.Printf(format, args...) })
	}
	return err
}

func list(a *cli.App) *cobra.Command {
	req := &v1.ListGoalsRequest{}
	var limit int
	cmd := inOrg(a, "list", "List goals, newest first", func(ctx context.Context, s *Session, _ []string) error {
		return cli.PrintPages(a, "ID,STATUS,POD,MERGED,COST,UPDATED,TITLE", "There are no goals. `wheelhouse do TEXT` starts one.", limit,
			func(g *v1.Goal) term.Row {
				return term.Row{
					g.GetId(), status(g), g.GetPod(), progress(g), cli.KnownCost(g.GetCostNanos(), g.GetUnpriced()), cli.Ago(g.GetUpdateTime()), g.GetTitle(),
				}
			}, func(token string, size int32) ([]*v1.Goal, string, error) {
				req.Org, req.PageToken, req.PageSize = s.Org, token, size
				res, err := s.Hub.Goals.ListGoals(ctx, req)
				return res.GetGoals(), res.GetNextPageToken(), err
			})
	})
	cmd.Flags().StringVar(&req.Pod, "pod", "", "only this `POD`")
	cli.EnumFlag(cmd, &req.Status, "status", "only one of")
	cmd.Flags().IntVarP(&limit, "limit", "n", 0, "show only the newest `N`")
	return cmd
}

func status(g *v1.Goal) term.Styled { return cli.Tone(g.GetStatus())(g.GetStatus().String()) }

func progress(g *v1.Goal) string {
	return phrase.If(len(g.GetPlan()) > 0, fmt.Sprintf("%d/%d", goalview.Merged(g), len(g.GetPlan())))
}

func show(a *cli.App) *cobra.Command {
	cmd := onGoal(a, "show [ID]", "Show a goal: its plan, what has happened and how it stands\n"+newestHelp,
		func(ctx context.Context, s *Session, state goalview.State, _ []string) error {
			goal := state.GetGoal()
			a.Show(goal, func() {
				s.View.Header(a.Out, s.Org, goal)
				if text := strings.TrimSpace(goal.GetText()); text != goal.GetTitle() {
					a.Out.Blank()
					a.Out.Block("  ", text)
				}
				goalview.View{Verbose: true}.Plan(a.Out, goal)
				new(goalview.Journal).Events(a.Out, state)
				s.Report(ctx, state)
			})
			return nil
		})
	cmd.Aliases = []string{"get"}
	return cmd
}

func watchVerb(a *cli.App) *cobra.Command {
	return following(a, "watch [ID]", "Follow a goal, and answer its questions", func(ctx context.Context, s *Session, id string) error {
		state, err := s.Get(ctx, id)
		if err != nil {
			return err
		}
		s.View.Header(a.Err, s.Org, state.GetGoal())
		return s.Watch(ctx, state.GetGoal().GetId())
	})
}

func resume(a *cli.App) *cobra.Command {
	var run *running
	cmd := following(a, "resume [ID]", "Run a goal on, to its end or for one round", func(ctx context.Context, s *Session, id string) error {
		id, err := s.Resume(ctx, &v1.ResumeGoalRequest{Id: id, Until: run.until, Teams: run.teamCount(), DryRun: run.dryRun})
		if err != nil {
			return err
		}
		return run.follow(ctx, s, id)
	})
	cmd.Example = "wheelhouse goal resume --until round --teams 2 --dry-run"
	run = runFlags(cmd)
	return cmd
}

func pause(a *cli.App) *cobra.Command {
	return onGoal(a, "pause [ID]", "Let a goal's running work finish, and start no more\n"+newestHelp,
		func(ctx context.Context, s *Session, state goalview.State, _ []string) error {
			id := state.GetGoal().GetId()
			res, err := s.Hub.Goals.PauseGoal(ctx, &v1.PauseGoalRequest{Org: s.Org, Id: id})
			return s.confirm(res, err, "Paused %v. `wheelhouse goal resume` runs it on.", term.Bold(id))
		})
}

func cancel(a *cli.App) *cobra.Command {
	return onGoal(a, "cancel ID", "End a goal and its tasks\nWhat has been merged stays on its branch.",
		func(ctx context.Context, s *Session, _ goalview.State, args []string) error {
			res, err := s.Hub.Goals.CancelGoal(ctx, &v1.CancelGoalRequest{Org: s.Org, Id: args[0]})
			return s.confirm(res, err, "Cancelled %v.", term.Bold(args[0]))
		})
}

func budget(a *cli.App) *cobra.Command {
	var given *v1.Budget
	var unset bool
	cmd := onGoal(a, "budget ID", "Show or change the budget of an open goal\n"+
		"A limit that no flag names stays as it is. A goal that waits for its budget goes on by itself.",
		func(ctx context.Context, s *Session, state goalview.State, _ []string) error {
			goal := state.GetGoal()
			limit := cmp.Or(proto.CloneOf(goal.GetBudget()), &v1.Budget{})
			if given == nil && !unset {
				return s.confirm(limit, nil, "Budget: %s. Spent: %s.", cmp.Or(cli.BudgetText(limit), "none of its own"), s.View.Spent(goal))
			}
			req := &v1.SetGoalBudgetRequest{Org: s.Org, Id: goal.GetId()}
			if !unset {
				proto.Merge(limit, given)
				req.Budget = limit
			}
			res, err := s.Hub.Goals.SetGoalBudget(ctx, req)
			return s.confirm(res, err, "The budget of %v is now %s.", term.Bold(goal.GetId()), cmp.Or(cli.BudgetText(req.GetBudget()), "its pod's alone"))
		})
	cmd.Example = "wheelhouse goal budget ID --usd 5"
	cli.BudgetFlags(cmd, &given, "usd", "tokens")
	cmd.Flags().BoolVar(&unset, "unset", false, "leave it no limit of its own")
	cmd.MarkFlagsMutuallyExclusive("unset", "usd")
	cmd.MarkFlagsMutuallyExclusive("unset", "tokens")
	return cmd
}

func add(a *cli.App) *cobra.Command {
	item := &v1.PlanItem{}
	cmd := onGoal(a, "add ID NAME TEXT", "Add a task to a goal's plan, or replace one that has not started\n"+
		"NAME is its id in the plan. A TEXT of - is read from standard input.",
		func(ctx context.Context, s *Session, _ goalview.State, args []string) (err error) {
			item.Id = args[1]
			if item.Description, err = a.Text(ctx, args[2]); err != nil {
				return err
			}
			res, err := s.Hub.Goals.SetPlanItem(ctx, &v1.SetPlanItemRequest{Org: s.Org, Goal: args[0], Item: item})
			return s.confirm(res, err, "The plan of %s now has %v.", args[0], term.Bold(item.GetId()))
		})
	cmd.Example = `wheelhouse goal add ID docs "Describe the new flag" --files README.md --after parser --check "grep -q comma README.md"`
	flags := cmd.Flags()
	flags.StringVar(&item.Check, "check", "", "a shell `CMD` that fails until the task is done")
	flags.StringVar(&item.Run, "run", "", "a shell `CMD` that does it, in place of a worker")
	flags.StringArrayVar(&item.Files, "files", nil, "a `PATTERN` for the files that it may touch; may be repeated")
	flags.StringSliceVar(&item.After, "after", nil, "the `NAMES` of the tasks that must be merged first, with commas between")
	flags.Int32Var(&item.Priority, "priority", 0, "of the tasks that are ready, the lowest `NUMBER` goes first")
	flags.StringVar(&item.Domain, "domain", "", "the `DOMAIN` of the work, such as frontend")
	flags.BoolVar(&item.Mechanical, "mechanical", false, "it needs no judgement, and goes to the mechanical seat")
	return cmd
}
