package cli

import (
	"cmp"
	"fmt"
	"strings"
	"time"

	"google.golang.org/protobuf/types/known/timestamppb"

	"wheelhouse/cmd/wheelhouse/internal/term"
	v1 "wheelhouse/gen/wheelhouse/v1"
	"wheelhouse/internal/domain/ledger"
	"wheelhouse/internal/formats/orgfile"
	"wheelhouse/internal/support/money"
	"wheelhouse/internal/support/phrase"
)

// tones colours the statuses of tasks, activations, workers and risks, and the outcomes of attempts.
var tones = map[string]term.Style{
	"done": term.Good, "succeeded": term.Good, "passed": term.Good, "complete": term.Good, "merged": term.Good,
	"running":    term.Accent,
	"unverified": term.Warn, "interrupted": term.Warn, "waiting": term.Warn, "paused": term.Warn, "open": term.Warn,
	"unavailable": term.Warn, "over_budget": term.Warn,
	"published": term.Good, "handled": term.Good, "sent": term.Good, "pending": term.Accent, "unmatched": term.Warn, "parked": term.Bad,
	"blocked": term.Bad, "failed": term.Bad,
	"worker_failed": term.Bad, "timed_out": term.Bad, "no_change": term.Bad, "check_failed": term.Bad, "gate_failed": term.Bad,
	"cancelled": term.Faint, "closed": term.Faint, "idle": term.Faint,
}

func toned(status fmt.Stringer) term.Styled {
	words := strings.ReplaceAll(status.String(), "_", " ")
	if tone, ok := tones[status.String()]; ok {
		return tone(words)
	}
	return term.Plain(words)
}

// when writes a moment in local time, or nothing for an unset one.
func when(t *timestamppb.Timestamp) string {
	if t == nil {
		return ""
	}
	return t.AsTime().Local().Format(time.DateTime)
}

func ago(t *timestamppb.Timestamp) string {
	if t == nil {
		return ""
	}
	return brief(time.Since(t.AsTime())) + " ago"
}

// brief writes a length of time in its largest unit.
func brief(d time.Duration) string {
	switch {
	case d >= 48*time.Hour:
		return fmt.Sprintf("%dd", d/(24*time.Hour))
	case d >= 2*time.Hour:
		d = d.Truncate(time.Hour)
	case d >= 2*time.Minute:
		d = d.Truncate(time.Minute)
	}
	return orgfile.FormatDuration(max(0, d.Truncate(time.Second)))
}

func commas(items []string) string { return strings.Join(items, ", ") }

// labelled puts a label before a value that is not empty.
func labelled(label, value string) string { return phrase.If(value != "", label+" "+value) }

// excerpt gives the beginning of a text's first line.
func excerpt(text string) string {
	first, rest, _ := strings.Cut(strings.TrimSpace(text), "\n")
	short := fmt.Sprintf("%.80s", first)
	return short + phrase.If(rest != "" || short != first, "…")
}

func budgetText(budget *v1.Budget) string {
	if budget == nil || budget.LimitNanos == nil && budget.Tokens == nil {
		return ""
	}
	limits := phrase.Join(" and ", phrase.If(budget.LimitNanos != nil, money.Format(budget.GetLimitNanos())),
		phrase.If(budget.Tokens != nil, cmp.Or(tokens(budget.GetTokens()), "0")+" tokens"))
	if budget.GetPer() == v1.Budget_day || budget.GetPer() == v1.Budget_month {
		return limits + " a " + budget.GetPer().String()
	}
	return limits + " in total"
}

// tokens writes a count in groups of three digits, and leaves zero blank.
func tokens(count int64) string {
	if count < 1000 {
		return phrase.If(count != 0, fmt.Sprint(count))
	}
	return fmt.Sprintf("%s,%03d", tokens(count/1000), count%1000)
}

func cost(nanos int64) string { return phrase.If(nanos != 0, money.Format(nanos)) }

// knownCost marks a cost from which something of unknown price is missing, and leaves zero blank.
func knownCost(nanos int64, unpriced bool) string {
	return phrase.If(nanos != 0 || unpriced, costText(nanos, unpriced))
}

// costText is knownCost for work that has run, where zero means free.
func costText(nanos int64, unpriced bool) string {
	return ledger.Cost(nanos, unpriced, false)
}

// spendText sets what a pod has spent against its budget.
func spendText(pod *v1.PodStatus) string {
	budget := pod.GetBudget()
	capsTokens := budget != nil && budget.Tokens != nil
	spent := phrase.Join(" and ", phrase.If(!capsTokens || budget.LimitNanos != nil, money.Format(pod.GetSpentNanos())),
		phrase.If(capsTokens, cmp.Or(tokens(pod.GetSpentTokens()), "0")+" tokens"))
	return phrase.Join(" ", spent, labelled("of", budgetText(budget)),
		phrase.If(pod.GetReservedNanos() > 0, "(and "+money.Format(pod.GetReservedNanos())+" reserved)"))
}

// heading starts a part of a longer view.
func (a *App) heading(title string) { a.Out.Printf("\n%v", term.Bold(title)) }
