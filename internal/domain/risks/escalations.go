package risks

import (
	"fmt"

	v1 "wheelhouse/gen/wheelhouse/v1"
	"wheelhouse/internal/domain/settings"
	"wheelhouse/internal/support/phrase"
)

// escalations finds a pod that still solves its tasks, but more often only after paying for a failure.
var escalations = rule{
	name: "escalations",
	find: func(r *review) []*v1.Risk {
		return each(r.GetPods(), func(pod *v1.Evidence_Pod) *v1.Risk {
			name := pod.GetName()
			solved := r.recentOutcomes(pod, func(o *v1.Evidence_Outcome) bool { return o.GetStatus() == v1.Task_done })
			x := findRise(solved, (*v1.Evidence_Outcome).GetEscalated,
				int(settings.RiskWindow.Number(r.Settings)), settings.RiskEscalationRise.Share(r.Settings), r.present(name))
			if x == nil {
				return nil
			}
			return &v1.Risk{
				Subject: name, Pod: name, Likelihood: v1.Risk_high, Impact: v1.Risk_low,
				Title: fmt.Sprintf("Pod %s escalates more of its tasks", name),
				Detail: fmt.Sprintf("%d of the last %d tasks that it solved (%s) took more than one attempt, against %s before.",
					len(x.bad), x.of, phrase.Percent(x.share()), phrase.Percent(x.before)),
				Action:   fmt.Sprintf("See who has begun to fail, and at what, with `wheelhouse sentinel show --pod %s`.", name),
				Evidence: x.bad.latest(10).sequences(), Condition: &v1.Risk_Condition{Baseline: x.before},
			}
		})
	},
}
