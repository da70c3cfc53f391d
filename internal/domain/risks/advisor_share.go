package risks

import (
	"fmt"

	v1 "wheelhouse/gen/wheelhouse/v1"
	"wheelhouse/internal/domain/settings"
	"wheelhouse/internal/support/money"
	"wheelhouse/internal/support/phrase"
)

const (
	// leastAdvisedRuns keeps one goal's planning from being taken for a habit.
	leastAdvisedRuns = 30
	// slack is how far a share must fall below its threshold for its condition to be over.
	slack = 0.1
)

// advisorShare finds a pod that pays more for planning and reviewing than it should beside the work itself.
var advisorShare = rule{
	name: "advisor-share",
	find: func(r *review) []*v1.Risk {
		return each(r.GetPods(), func(pod *v1.Evidence_Pod) *v1.Risk {
			var runs int32
			var all, advice int64
			var evidence []int64
			for _, day := range pod.GetRecord().GetDays() {
				if r.isRecent(day.GetLast()) {
					runs += day.GetRuns()
					all += day.GetCostNanos()
					advice += day.GetAdvisorNanos()
					evidence = []int64{day.GetLast().GetSequence()}
				}
			}
			name := pod.GetName()
			most := settings.RiskAdvisorShare.Share(r.Settings)
			least := int32(leastAdvisedRuns)
			if r.present(name) != nil {
				most, least = max(most-slack, most/2), least/2
			}
			// With no spend by anybody else, the advisors are the builders, or the builders are free.
			if runs < least || advice == all || float64(advice) <= most*float64(all) {
				return nil
			}
			return &v1.Risk{
				Subject: name, Pod: name, Likelihood: v1.Risk_high, Impact: v1.Risk_low,
				Title: fmt.Sprintf("Advice takes much of the spend of pod %s", name),
				Detail: fmt.Sprintf("In the last week its advisors cost %s of %s (%s).",
					money.Format(advice), money.Format(all), phrase.Percent(float64(advice)/float64(all))),
				Action:   fmt.Sprintf("Compare the workers of pod %s in `wheelhouse spend --since 7d`. Plan larger tasks, or give the advisor a cheaper model.", name),
				Evidence: evidence,
			}
		})
	},
}
