// Package ledger works out what goals cost and how their models did, from their tasks and activations alone.
package ledger

import (
	"cmp"
	"fmt"
	"slices"

	v1 "wheelhouse/gen/wheelhouse/v1"
	"wheelhouse/internal/support/money"
)

const (
	// Overhead is the assumed ratio of the tokens used by delegating to those that the advisor alone would use.
	Overhead = 1.4
	// savingsRatio is how many times cheaper than the advisor the builders of a savings run are.
	savingsRatio = 2
)

// Record is a goal with its tasks and activations, oldest first.
type Record struct {
	Goal        *v1.Goal
	Tasks       []*v1.Task
	Activations []*v1.Activation
}

// entry is a ledger row with its token usage and its prices, which are nil if it made no priced model call.
type entry struct {
	*v1.LedgerRow
	usage  *v1.Usage
	prices *v1.Prices
}

func (e entry) name() string  { return cmp.Or(e.Model, e.Worker) }
func (e entry) advises() bool { return e.Seat == "advisor" || e.Seat == "strong" }
func (e entry) builds() bool  { return e.Kind == v1.Part_build && e.Worker != "" }

// Of returns a goal's ledger.
func Of(r Record) *v1.Ledger {
	entries := r.entries()
	l := &v1.Ledger{Goal: r.Goal, Economics: economics(r.Goal, entries)}
	for _, e := range entries {
		l.Rows = append(l.Rows, e.LedgerRow)
	}
	return l
}

func (r Record) entries() (entries []entry) {
	parts, attempts := map[string]*v1.Part{}, map[string]*v1.Attempt{}
	for _, task := range r.Tasks {
		parts[task.Id] = task.Part
		for _, attempt := range task.Attempts {
			attempts[attempt.Activation] = attempt
		}
	}
	for _, a := range r.Activations {
		// The attempt's result overrides the activation's, since a review may have rejected what passed its check.
		result := cmp.Or(attempts[a.Id].GetResult(), a.Result)
		e := entry{usage: a.Usage, LedgerRow: &v1.LedgerRow{
			Activation: a.Id, Task: a.Task, Kind: parts[a.Task].GetKind(), Item: parts[a.Task].GetItem(), Seat: a.Seat,
			Worker: a.Worker, Model: a.Model, Attempt: attempts[a.Id].GetNumber(), Outcome: result.GetOutcome(), Detail: result.GetDetail(),
			CostNanos: a.CostNanos, CostUsd: money.USD(a.CostNanos), Unpriced: a.Unpriced, StartTime: a.StartTime,
		}}
		for _, reservation := range a.Reservations {
			e.Tokens += reservation.ChargedTokens
			e.Notional = e.Notional || reservation.Lane == v1.Model_subscription
			e.prices = cmp.Or(reservation.PerMillion, e.prices)
		}
		entries = append(entries, e)
	}
	return entries
}

// advisor returns the latest entry that used tokens in the advisor's seat or else in the strong one, if there is any.
func advisor(entries []entry) (entry, bool) {
	for _, seat := range []string{"advisor", "strong"} {
		for _, e := range slices.Backward(entries) {
			if e.Seat == seat && e.Tokens > 0 {
				return e, true
			}
		}
	}
	return entry{}, false
}

// costAt returns what a usage would cost at the prices, in nano-dollars. It is for estimates, and so does not round.
func costAt(p *v1.Prices, u *v1.Usage) float64 {
	return (float64(u.GetInput())*float64(p.GetInputNanos()) + float64(u.GetOutput())*float64(p.GetOutputNanos()) +
		float64(u.GetCacheRead())*float64(p.GetCacheReadNanos()) + float64(u.GetCacheWrite())*float64(p.GetCacheWriteNanos())) / 1e6
}

func economics(g *v1.Goal, entries []entry) *v1.Economics {
	total := &v1.Economics{Kind: v1.Economics_quality, Overhead: Overhead}
	top, advised := advisor(entries)
	var advice, built, building int64
	var allAtTop, builtAtTop float64
	for _, e := range entries {
		total.Tokens += e.Tokens
		total.CostNanos += e.CostNanos
		total.Unpriced = total.Unpriced || e.Unpriced
		allAtTop += costAt(top.prices, e.usage)
		if e.Notional {
			total.NotionalNanos += e.CostNanos
		}
		if e.advises() {
			advice += e.Tokens
		} else if e.builds() {
			built += e.Tokens
			building += e.CostNanos
			builtAtTop += costAt(top.prices, e.usage)
		}
	}
	if advised {
		total.Advisor = top.name()
		total.AdvisorShare = float64(advice) / float64(total.Tokens)
	}
	switch {
	case !advised:
		total.Reason = "no model has advised on it"
	case built == 0:
		total.Reason = "no model but the advisor has built any of it"
	case total.Unpriced || top.prices == nil:
		total.Reason = "some of its prices are unknown"
	case builtAtTop == 0 || builtAtTop < savingsRatio*float64(building):
		total.Reason = "its builders were not twice as cheap as " + total.Advisor
	default:
		total.Kind = v1.Economics_savings
		total.Reason = "its builders cost nothing"
		if building > 0 {
			total.Reason = fmt.Sprintf("its builders were %.1f times as cheap as %s", builtAtTop/float64(building), total.Advisor)
		}
		total.SoloNanos = new(int64(min(allAtTop/Overhead+0.5, float64(money.Max))))
		if g.Status == v1.Goal_complete || g.Status == v1.Goal_unverified {
			total.SavingNanos = new(*total.SoloNanos - total.CostNanos)
		}
	}
	return total
}
