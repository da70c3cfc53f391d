package risks

import (
	"fmt"

	v1 "wheelhouse/gen/wheelhouse/v1"
	"wheelhouse/internal/domain/settings"
	"wheelhouse/internal/support/phrase"
)

// ageingWork finds a pod with tasks that have been open for too long.
var ageingWork = rule{
	name: "ageing-work",
	find: func(r *review) []*v1.Risk {
		return each(r.GetPods(), func(pod *v1.Evidence_Pod) *v1.Risk {
			if pod.GetAgeTime() != nil {
				r.reached(pod.GetAgeTime(), 0)
			}
			if pod.GetAgeing() == 0 {
				return nil
			}
			name, oldest := pod.GetName(), pod.GetOldest()[0]
			isLong := r.reached(oldest.GetCreateTime(), 3*settings.RiskTaskAge.Duration(r.Settings))
			finding := &v1.Risk{
				Subject: name, Pod: name, Owner: oldest.GetPosition(), Likelihood: v1.Risk_high, Impact: raisedIf(isLong || pod.GetAgeing() >= 10, v1.Risk_low),
				Title: fmt.Sprintf("Work in pod %s is ageing", name),
				Detail: fmt.Sprintf("It has %s open for longer than %s allows. The oldest, %q, dates from %s, and is %s.",
					phrase.Count(pod.GetAgeing(), "task"), settings.RiskTaskAge.Name, oldest.GetTitle(), moment(oldest.GetCreateTime()), oldest.GetStatus()),
				Action:    fmt.Sprintf("See what each waits for with `wheelhouse task list --pod %s --status queued`.", name),
				Condition: sized(pod.GetAgeing()),
			}
			if reason := oldest.GetReason(); reason != "" {
				finding.Detail += " Why: " + reason
			}
			for _, task := range pod.GetOldest() {
				finding.Evidence = append(finding.Evidence, task.GetSequence())
			}
			return finding
		})
	},
}
