package chart

import (
	"slices"

	v1 "wheelhouse/gen/wheelhouse/v1"
	"wheelhouse/internal/support/money"
)

// budget checks a budget, which may be nil.
func (k *checker) budget(at path, budget *v1.Budget) {
	if budget == nil {
		return
	}
	k.amount(at.to("usd"), budget.GetLimitNanos())
	k.tokens(at.to("tokens"), budget.GetTokens())
	switch {
	case budget.LimitNanos == nil && budget.Tokens == nil:
		k.fail(at, "the budget has no amount; add usd, tokens or both, such as usd: 25, or remove the budget for no limit")
	case budget.Per == v1.Budget_period_unspecified:
		k.fail(at.to("per"), "the budget has no period; set per to day, month or total")
	case budget.LimitNanos != nil && *budget.LimitNanos == 0:
		k.warn(at.to("usd"), "the budget is zero, so nothing that costs money will run; remove the budget for no limit")
	case budget.Tokens != nil && *budget.Tokens == 0:
		k.warn(at.to("tokens"), "the budget is zero, so no model will be called; remove tokens for no limit")
	}
}

// limit is a budget that a worker's runs are charged to.
type limit struct {
	*v1.Budget
	name string
}

// limitsOn lists a worker's budgets, from the narrowest.
func (x *index) limitsOn(worker *v1.Worker) []limit {
	pod := x.podOf(worker)
	return slices.DeleteFunc([]limit{
		{worker.GetBudget(), "its own budget"},
		{pod.GetTaskBudget(), "the task budget of pod " + pod.GetName()},
		{pod.GetBudget(), "the budget of pod " + pod.GetName()},
		{x.orgBudget, "the org's budget"},
	}, func(l limit) bool { return l.Budget == nil })
}

// fixedCost checks the price of each run of a worker that is no agent.
func (k *checker) fixedCost(at path, worker *v1.Worker) {
	cost := FixedCost(worker)
	k.amount(at.to("cost_usd"), declaredCost(worker))
	for _, l := range k.limitsOn(worker) {
		switch {
		case cost == nil:
			k.warn(at, "it has no cost_usd, so %s cannot count what it spends; give what one run costs, or 0", l.name)
			return
		case l.LimitNanos != nil && *cost > *l.LimitNanos:
			k.warn(at.to("cost_usd"), "one run costs %s, more than %s, which is %s in all, so it will never run; raise the budget",
				money.Format(*cost), l.name, money.Format(*l.LimitNanos))
			return
		}
	}
}

func (k *checker) unpriced(at path, worker *v1.Worker, model *v1.Model) {
	limits := k.limitsOn(worker)
	if model.PerMillion == nil && len(limits) > 0 && !slices.ContainsFunc(limits, func(l limit) bool { return l.Tokens != nil }) {
		k.warn(at, "model %s is unpriced, so %s cannot count what it uses; add tokens to the budget, or per_million to the model (0 means free)",
			model.Name, limits[0].name)
	}
}
