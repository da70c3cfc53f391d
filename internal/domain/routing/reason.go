package routing

import (
	"fmt"
	"math"
	"strconv"

	"wheelhouse/internal/support/money"
)

// String names the worker with its estimates, for use inside a sentence.
func (o *option) String() string {
	e := o.estimate()
	cost := "unpriced"
	if e.Cost.Known {
		cost = "about " + money.Format(e.Cost.Nanos)
	}
	return fmt.Sprintf("%s (%.0f%% confidence, %s)", o.Name, clamp(100*e.Confidence, 1, 99), cost)
}

func (s *situation) whyFirst(chosen *option, options []option) string {
	cheapest := &options[0]
	switch {
	case len(options) == 1:
		return fmt.Sprintf("%s is the only eligible worker.", chosen)
	case chosen == cheapest:
		return fmt.Sprintf("%s goes first as the cheapest worker with a fair chance.", chosen)
	}
	record := ""
	if c := s.m.cells[cellKey{cheapest.Name, s.topics[0]}]; c != nil {
		record = fmt.Sprintf(", which has passed %d of %d in %s", c.passes, c.attempts, s.topics[0])
	}
	return fmt.Sprintf("%s is better value than the cheaper %s%s.", chosen, cheapest, record)
}

func percent(rate float64) string {
	return strconv.FormatFloat(math.Round(1000*rate)/10, 'f', -1, 64) + "%"
}
