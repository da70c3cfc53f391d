package ledger

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	v1 "wheelhouse/gen/wheelhouse/v1"
	"wheelhouse/internal/support/money"
	"wheelhouse/internal/support/phrase"
)

const (
	maxAdvisorShare = 0.3
	// minEvidence is how many first attempts a model needs before anything is concluded from them.
	minEvidence = 5
)

// Evaluation gathers goals one at a time, so that their activations need not be held together. The zero value is ready.
type Evaluation struct {
	goals  []*v1.GoalEvaluation
	models map[string]*v1.ModelEvaluation
	advice []*v1.Advice
}

// Add counts one goal, and notes any advice about it.
func (v *Evaluation) Add(r Record) {
	g, entries := r.Goal, r.entries()
	total := economics(g, entries)
	v.goals = append(v.goals, &v1.GoalEvaluation{Id: g.Id, Title: g.Title, Status: g.Status, Route: g.Route, Economics: total})
	delegated := slices.ContainsFunc(entries, func(e entry) bool { return e.builds() && !e.advises() && e.Tokens > 0 })
	if delegated && total.AdvisorShare > maxAdvisorShare {
		suggestion := "Give such a goal a check and a plan, or take the route solo if it is one small change."
		if g.Route == v1.Goal_full {
			suggestion = "If such work is routine, take the route lite, where a cheaper worker plans and reviews."
		}
		v.advice = append(v.advice, &v1.Advice{
			Kind: v1.Advice_advisor_share, Subject: g.Id, Suggestion: suggestion,
			Evidence: fmt.Sprintf("Advice took %s of its %s tokens, which is over %s.", phrase.Percent(total.AdvisorShare), Count(total.Tokens), phrase.Percent(maxAdvisorShare)),
		})
	}
	v.judgeScouts(g, entries)
	v.countBuilders(r, entries)
}

func (v *Evaluation) judgeScouts(g *v1.Goal, entries []entry) {
	top, _ := advisor(entries)
	var runs, cost int64
	for _, e := range entries {
		if rate := costAt(top.prices, e.usage); e.Kind == v1.Part_scout && rate > 0 && costAt(e.prices, e.usage) >= rate {
			runs++
			cost += e.CostNanos
		}
	}
	if runs > 0 {
		v.advice = append(v.advice, &v1.Advice{
			Kind: v1.Advice_dear_scouts, Subject: g.Id, Suggestion: "Hire a worker with a small model into pod " + g.Pod + ".",
			Evidence: fmt.Sprintf("%d of its look-ups ran at the rate of %s or above, for %s.", runs, top.name(), money.Format(cost)),
		})
	}
}

var failures = []v1.Result_Outcome{
	v1.Result_worker_failed, v1.Result_timed_out, v1.Result_no_change, v1.Result_check_failed, v1.Result_gate_failed, v1.Result_rejected,
	v1.Result_gave_up,
}

func (v *Evaluation) countBuilders(r Record, entries []entry) {
	if v.models == nil {
		v.models = map[string]*v1.ModelEvaluation{}
	}
	tasks := map[string]*v1.Task{}
	for _, task := range r.Tasks {
		tasks[task.Id] = task
	}
	for _, e := range entries {
		if !e.builds() {
			continue
		}
		m := v.models[e.name()]
		if m == nil {
			m = &v1.ModelEvaluation{Name: e.name()}
			v.models[m.Name] = m
		}
		m.CostNanos += e.CostNanos
		m.Unpriced = m.Unpriced || e.Unpriced
		m.Notional = m.Notional || e.Notional
		task := tasks[e.Task]
		index := slices.IndexFunc(task.GetAttempts(), func(a *v1.Attempt) bool { return a.Activation == e.Activation })
		if index < 0 {
			continue
		}
		m.Attempts++
		later, failed := task.Attempts[index+1:], slices.Contains(failures, e.Outcome)
		accepted := e.merged && task.Status == v1.Task_done
		givenUp := task.Status == v1.Task_blocked || task.Status == v1.Task_cancelled && r.Goal.Status != v1.Goal_cancelled
		m.FirstAttempts += countIf(index == 0 && (failed || accepted))
		m.FirstAccepted += countIf(index == 0 && accepted)
		m.Escalations += countIf(failed && len(later) > 0 && later[0].Worker != e.Worker)
		m.Blocks += countIf(failed && len(later) == 0 && givenUp)
	}
}

func countIf(condition bool) int32 {
	if condition {
		return 1
	}
	return 0
}

// Result returns the goals in the order in which they were added, the models by name, and the advice.
func (v *Evaluation) Result() *v1.EvaluateResponse {
	models := slices.SortedFunc(maps.Values(v.models), func(a, b *v1.ModelEvaluation) int { return strings.Compare(a.Name, b.Name) })
	return &v1.EvaluateResponse{Goals: v.goals, Models: models, Advice: slices.Concat(v.advice, seatAdvice(models))}
}

func acceptance(m *v1.ModelEvaluation) float64 {
	return float64(m.FirstAccepted) / float64(m.FirstAttempts)
}

func costPerAttempt(m *v1.ModelEvaluation) int64 { return m.CostNanos / int64(m.Attempts) }

func describeRecord(m *v1.ModelEvaluation) string {
	return fmt.Sprintf("%s had %d of %d first attempts accepted, at %s an attempt", m.Name, m.FirstAccepted, m.FirstAttempts, Cost(costPerAttempt(m), m.Unpriced, m.Notional))
}

func seatAdvice(models []*v1.ModelEvaluation) (advice []*v1.Advice) {
	known := slices.DeleteFunc(slices.Clone(models), func(m *v1.ModelEvaluation) bool { return m.FirstAttempts < minEvidence })
	slices.SortStableFunc(known, func(a, b *v1.ModelEvaluation) int { return cmp.Compare(costPerAttempt(a), costPerAttempt(b)) })
	for _, m := range known {
		weak := acceptance(m) < 0.5
		rival := slices.IndexFunc(known, func(other *v1.ModelEvaluation) bool {
			if weak {
				return acceptance(other) >= 0.5
			}
			// Notional dollars are not saved by moving to a model that is billed.
			return acceptance(other) >= acceptance(m) && !other.Unpriced && !m.Unpriced && (other.Notional || !m.Notional) &&
				costPerAttempt(m) > 0 && savingsRatio*costPerAttempt(other) <= costPerAttempt(m)
		})
		a := &v1.Advice{Kind: v1.Advice_dear_builder, Subject: m.Name, Evidence: describeRecord(m) + "."}
		if weak {
			a.Kind = v1.Advice_weak_builder
			a.Suggestion = "Seat a stronger builder, and keep " + m.Name + " for the mechanical seat."
		}
		if rival >= 0 {
			a.Evidence = describeRecord(m) + "; " + describeRecord(known[rival]) + "."
			a.Suggestion = fmt.Sprintf("Try %s in the builder's seat in place of %s.", known[rival].Name, m.Name)
		}
		if a.Suggestion != "" {
			advice = append(advice, a)
		}
	}
	return advice
}
