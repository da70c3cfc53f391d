package whatif

import (
	"time"

	v1 "wheelhouse/gen/wheelhouse/v1"
)

// simulatedBudget follows a scenario's budget through its periods.
type simulatedBudget struct {
	Scenario
	renewal time.Time
	spent   float64
	periods int
}

// spend charges an attempt that is wanted at a time, moving on to the next period if this one cannot pay and the next
// begins before Until. It reports whether the attempt could be paid for.
func (b *simulatedBudget) spend(nanos float64, wanted time.Time) bool {
	if b.Budget == nil {
		return true
	}
	limit, renews := float64(b.Budget.GetLimitNanos()), b.Budget.Per == v1.Budget_day || b.Budget.Per == v1.Budget_month
	switch {
	case renews && !wanted.Before(b.renewal):
		b.begin(wanted)
	case renews && b.spent+nanos > limit && b.renewal.Before(b.Until):
		b.begin(b.renewal)
	}
	b.spent += nanos
	return b.spent <= limit
}

func (b *simulatedBudget) begin(at time.Time) {
	b.periods++
	year, month, day := at.UTC().Date()
	b.spent, b.renewal = 0, time.Date(year, month, day+1, 0, 0, 0, 0, time.UTC)
	if b.Budget.Per == v1.Budget_month {
		b.renewal = time.Date(year, month+1, 1, 0, 0, 0, 0, time.UTC)
	}
}
