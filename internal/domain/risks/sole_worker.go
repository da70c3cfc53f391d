package risks

import (
	"fmt"

	v1 "wheelhouse/gen/wheelhouse/v1"
	"wheelhouse/internal/domain/settings"
)

// soleWorker finds a pod in regular use that has nobody to escalate to or fall back on.
var soleWorker = rule{
	name: "sole-worker",
	find: func(r *review) []*v1.Risk {
		return each(r.GetPods(), func(pod *v1.Evidence_Pod) *v1.Risk {
			if len(pod.GetWorkers()) != 1 {
				return nil
			}
			tasks := r.recentOutcomes(pod, func(*v1.Evidence_Outcome) bool { return true })
			if int64(len(tasks)) < settings.RiskSoleWorkerTasks.Number(r.Settings) {
				return nil
			}
			name, worker := pod.GetName(), pod.GetWorkers()[0]
			return &v1.Risk{
				Subject: name, Pod: name, Likelihood: v1.Risk_low, Impact: v1.Risk_high,
				Title:    fmt.Sprintf("Pod %s depends on one worker", name),
				Detail:   fmt.Sprintf("%s is its only AI worker. A task that it fails has nobody to go to, and all work stops while it is unavailable.", worker),
				Action:   fmt.Sprintf("Hire a second worker, best on another provider. `wheelhouse pod show %s` describes the pod.", name),
				Evidence: tasks.latest(1).sequences(),
			}
		})
	},
}
