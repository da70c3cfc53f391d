package risks

import (
	"cmp"
	"fmt"
	"time"

	v1 "wheelhouse/gen/wheelhouse/v1"
	"wheelhouse/internal/domain/settings"
	"wheelhouse/internal/support/phrase"
)

const (
	// leastFailures in a row tell an outage from a blip.
	leastFailures = 3
	// outageMemory is how long an outage is believed in when nothing tries again, as when the work has moved on.
	outageMemory = 24 * time.Hour
)

// failingProvider finds a provider that keeps refusing its workers, or a worker without one that cannot be started.
var failingProvider = rule{
	name: "failing-provider",
	find: func(r *review) []*v1.Risk {
		var subjects []string
		down := map[string][]*v1.Evidence_Worker{}
		for _, w := range r.GetWorkers() {
			if subject := cmp.Or(w.GetProvider(), w.GetName()); r.isDown(w) {
				if down[subject] == nil {
					subjects = append(subjects, subject)
				}
				down[subject] = append(down[subject], w)
			}
		}
		return each(subjects, func(subject string) *v1.Risk {
			workers := down[subject]
			first, streak := workers[0], workers[0].GetRecord().GetUnavailable()
			finding := &v1.Risk{
				Subject: subject, Owner: first.GetPosition(), Likelihood: v1.Risk_high, Impact: v1.Risk_medium, Condition: sized(len(workers)),
				Title: fmt.Sprintf("Provider %s is failing", subject),
				Detail: fmt.Sprintf("It keeps %s from working. %s has been unavailable since %s: %s",
					phrase.Count(len(workers), "worker"), first.GetName(), moment(streak.GetFirst().GetTime()), streak.GetDetail()),
				Action: fmt.Sprintf("Check the key, limits and status of %s, then try it with `wheelhouse doctor`. Meanwhile tasks go to other workers, if there are any.", subject),
			}
			if first.GetProvider() == "" {
				finding.Title, finding.Pod = fmt.Sprintf("Worker %s cannot run", subject), first.GetPod()
				finding.Detail = fmt.Sprintf("It has been unavailable since %s: %s", moment(streak.GetFirst().GetTime()), streak.GetDetail())
				finding.Action = fmt.Sprintf("Mend what %s lacks, then try it with `wheelhouse doctor`.", subject)
			}
			for _, w := range workers {
				finding.Evidence = append(finding.Evidence, ends(w.GetRecord().GetUnavailable())...)
			}
			return finding
		})
	},
}

// isDown is true if a worker has kept failing for long enough, or has been told to stay away for that long.
func (r *review) isDown(w *v1.Evidence_Worker) bool {
	streak, long := w.GetRecord().GetUnavailable(), settings.RiskOutageTime.Duration(r.Settings)
	if streak == nil {
		return false
	}
	first, last := streak.GetFirst().GetTime().AsTime(), streak.GetLast().GetTime()
	if rest := w.GetRestTime(); rest != nil && rest.AsTime().Sub(last.AsTime()) > long && !r.reached(rest, 0) {
		return true
	}
	return streak.GetCount() >= leastFailures && last.AsTime().Sub(first) >= long && !r.reached(last, outageMemory)
}
