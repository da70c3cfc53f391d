package risks

import (
	"fmt"

	v1 "wheelhouse/gen/wheelhouse/v1"
	"wheelhouse/internal/support/phrase"
)

// failingTransport finds a stream whose messages keep failing to go out, or have been given up, or whose repository
// cannot be kept in step.
var failingTransport = rule{
	name:   "failing-transport",
	topics: []string{"repository.failed", "repository.recovered"},
	find: func(r *review) []*v1.Risk {
		return each(r.GetFailingTransports(), func(t *v1.FailingTransport) *v1.Risk {
			name := t.GetStream()
			risk := &v1.Risk{
				Subject: name, Likelihood: v1.Risk_high, Impact: v1.Risk_medium,
				Title:    fmt.Sprintf("Stream %s cannot send by %s", name, t.GetTransport()),
				Detail:   fmt.Sprintf("It has %s waiting and %d given up. The last failure: %s", phrase.Count(t.GetPending(), "message"), t.GetParked(), t.GetReason()),
				Action:   fmt.Sprintf("Mend the cause, then replay or drop what `wheelhouse delivery list --stream %s` shows as parked.", name),
				Evidence: []int64{t.GetSequence()}, Condition: sized(t.GetPending() + t.GetParked()),
			}
			if t.GetDuty() != "" {
				risk.Title, risk.Impact = fmt.Sprintf("Stream %s keeps failing on GitHub", name), v1.Risk_high
				risk.Detail = fmt.Sprintf("What fails is %s: %s", t.GetDuty(), t.GetReason())
				risk.Action = "Mend what `wheelhouse github status` shows. The hub goes on trying by itself."
			}
			return risk
		})
	},
}
