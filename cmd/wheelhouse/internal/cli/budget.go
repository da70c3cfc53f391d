package cli

import (
	"cmp"
	"context"
	"fmt"

	"github.com/spf13/cobra"
	"google.golang.org/protobuf/proto"

	"wheelhouse/cmd/wheelhouse/internal/term"
	v1 "wheelhouse/gen/wheelhouse/v1"
	"wheelhouse/internal/formats/orgfile"
	"wheelhouse/internal/support/money"
	"wheelhouse/internal/support/phrase"
)

func (a *App) budgets() *cobra.Command {
	return noun("budget", "See how much of each budget is used", a.verb(help{
		use: "list", short: "List the org's, the pods' and the workers' budgets",
		long: "Set them in the org file, or with `org update`, `pod update` and `worker update`. See also `task budget` and `goal budget`.",
	}, func(ctx context.Context, _ []string) error {
		res, err := a.hub.Spend.ListBudgets(ctx, &v1.ListBudgetsRequest{Org: a.org()})
		if err != nil {
			return err
		}
		listing[*v1.BudgetStatus]{"SCOPE,BUDGET,SPENT,RESERVED,USED,RENEWS", func(b *v1.BudgetStatus) term.Row {
			tone := term.Plain
			if b.GetUsed() >= 0.8 {
				tone = term.Warn
			}
			return term.Row{
				b.GetScope(), budgetText(b.GetBudget()), amountText(b.GetSpentNanos(), b.GetSpentTokens()),
				amountText(b.GetReservedNanos(), b.GetReservedTokens()), tone(fmt.Sprintf("%d%%", int64(100*b.GetUsed()+1e-9))), when(b.GetRenewTime()),
			}
		}, "There are no budgets, so nothing limits spending. Set one with `budget: {usd: 25, per: day}` in the org file."}.print(a, res.GetBudgets())
		return nil
	}))
}

func amountText(nanos, count int64) string {
	return phrase.Join(" and ", cost(nanos), phrase.If(count > 0, tokens(count)+" tokens"))
}

// budgetFlags fill in a budget, which stays nil unless one of them is given.
func budgetFlags(cmd *cobra.Command, target **v1.Budget, usd, count string) {
	budget := &v1.Budget{}
	amount := func(field **int64, parse func(string) (int64, error)) func(string) error {
		return func(text string) error {
			value, err := parse(text)
			*field, *target = &value, budget
			return err
		}
	}
	cmd.Flags().Var(parsed{"USD", amount(&budget.LimitNanos, money.Parse)}, usd, "the most dollars to spend on it, in total")
	cmd.Flags().Var(parsed{"NUMBER", amount(&budget.Tokens, orgfile.ParseCount)}, count, "the most tokens to use on it, in total, such as 2M")
}

func (a *App) taskBudget() *cobra.Command {
	var given *v1.Budget
	var unset bool
	cmd := a.verb(help{
		use: "budget ID", short: "Show or change the budget of an open task",
		long:    "A limit that no flag names stays as it is. A task that waits for its budget goes on by itself.",
		example: "wheelhouse task budget ID --usd 5",
	}, func(ctx context.Context, args []string) error {
		task, budget, err := a.budgetOfTask(ctx, args[0])
		if err != nil {
			return err
		}
		if given == nil && !unset {
			a.confirm(budget, "Budget: %s. Spent: %s.", cmp.Or(budgetText(budget), "none of its own"), cmp.Or(spentText(task), "nothing"))
			a.hint("Change it with --usd or --tokens.")
			return nil
		}
		req, said := &v1.SetTaskBudgetRequest{Org: a.org(), Id: task.GetId()}, "its pod's task budget, if any"
		if !unset {
			proto.Merge(budget, given)
			req.Budget, said = budget, "a budget of "+budgetText(budget)
		}
		res, err := a.hub.Tasks.SetTaskBudget(ctx, req)
		if err == nil {
			a.confirm(res, "%v now has %s.", term.Bold(task.GetId()), said)
		}
		return err
	})
	budgetFlags(cmd, &given, "usd", "tokens")
	cmd.Flags().BoolVar(&unset, "unset", false, "return it to its pod's task_budget")
	cmd.MarkFlagsMutuallyExclusive("unset", "usd")
	cmd.MarkFlagsMutuallyExclusive("unset", "tokens")
	return cmd
}

// budgetOfTask returns a task and the budget that applies to it, which may be empty.
func (a *App) budgetOfTask(ctx context.Context, id string) (*v1.Task, *v1.Budget, error) {
	res, err := a.hub.Tasks.GetTask(ctx, &v1.GetTaskRequest{Org: a.org(), Id: id})
	task := res.GetTask()
	budget := task.GetBudget()
	if err == nil && budget == nil && task.GetPod() != "" {
		var pod *v1.GetPodResponse
		pod, err = a.hub.Charts.GetPod(ctx, &v1.GetPodRequest{Org: a.org(), Name: task.GetPod()})
		budget = pod.GetPod().GetTaskBudget()
	}
	return task, cmp.Or(budget, &v1.Budget{}), err
}

func spentText(t *v1.Task) string {
	return phrase.Join(", ", knownCost(t.GetCostNanos(), t.GetUnpriced()), phrase.If(t.GetTokens() > 0, tokens(t.GetTokens())+" tokens"))
}
