package risks

import (
	"fmt"

	v1 "wheelhouse/gen/wheelhouse/v1"
	"wheelhouse/internal/domain/settings"
	"wheelhouse/internal/support/phrase"
)

// unpricedSpend finds a worker whose runs no dollar figure includes.
var unpricedSpend = rule{
	name:   "unpriced-spend",
	topics: []string{"model.*", "worker.updated"},
	find: func(r *review) []*v1.Risk {
		return each(r.GetWorkers(), func(w *v1.Evidence_Worker) *v1.Risk {
			name, streak := w.GetName(), w.GetRecord().GetUnpriced()
			if w.GetPriced() || int64(streak.GetCount()) < settings.RiskUnpricedRuns.Number(r.Settings) || !r.isRecent(streak.GetLast()) {
				return nil
			}
			remedy := "Give it a cost_usd"
			if w.GetProvider() != "" {
				remedy = "Give its model prices"
			}
			return &v1.Risk{
				Subject: name, Pod: w.GetPod(), Owner: w.GetPosition(), Likelihood: v1.Risk_medium, Impact: v1.Risk_low,
				Title: fmt.Sprintf("The runs of %s have no price", name),
				Detail: fmt.Sprintf("Since %s it has had %s that no cost and no dollar budget counts.",
					moment(streak.GetFirst().GetTime()), phrase.Count(streak.GetCount(), "run")),
				Action:   fmt.Sprintf("%s, zero if it is free. `wheelhouse worker show %s` says how it runs.", remedy, name),
				Evidence: ends(streak),
			}
		})
	},
}
