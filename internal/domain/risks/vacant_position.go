package risks

import (
	"fmt"

	v1 "wheelhouse/gen/wheelhouse/v1"
	"wheelhouse/internal/domain/settings"
)

// vacantPosition finds messages that wait where nobody sits.
var vacantPosition = rule{
	name:   "vacant-position",
	topics: []string{"worker.hired", "position.*"},
	find: func(r *review) []*v1.Risk {
		return each(r.GetVacancies(), func(v *v1.Evidence_Vacancy) *v1.Risk {
			if !r.reached(v.GetSince().GetTime(), settings.RiskVacancyAge.Duration(r.Settings)) {
				return nil
			}
			name := v.GetPosition()
			return &v1.Risk{
				Subject: name, Pod: v.GetPod(), Owner: name, Likelihood: v1.Risk_high, Impact: v1.Risk_medium,
				Title:    fmt.Sprintf("Messages wait in the vacant position %s", name),
				Detail:   fmt.Sprintf("They have had nobody to read them since %s. They are kept for whoever sits there next.", moment(v.GetSince().GetTime())),
				Action:   fmt.Sprintf("Hire a worker into it, or delete it. `wheelhouse position show %s` says what it is subscribed to.", name),
				Evidence: []int64{v.GetSince().GetSequence()},
			}
		})
	},
}
