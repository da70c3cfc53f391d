package risks

import (
	"fmt"

	v1 "wheelhouse/gen/wheelhouse/v1"
)

// blockedGoal finds a goal that a rule, a budget or a missing credential has stopped.
var blockedGoal = rule{
	name:   "blocked-goal",
	topics: []string{"goal.stopped", "goal.resumed", "goal.ended"},
	find: func(r *review) []*v1.Risk {
		return each(r.GetBlockedGoals(), func(goal *v1.Goal) *v1.Risk {
			return &v1.Risk{
				Subject: goal.GetId(), Pod: goal.GetPod(), Likelihood: v1.Risk_high, Impact: v1.Risk_medium,
				Title:    "Goal blocked: " + goal.GetTitle(),
				Detail:   fmt.Sprintf("Goal %s in pod %s is blocked%s: %s", goal.GetId(), goal.GetPod(), afterSpending(goal.GetCostNanos()), goal.GetReason()),
				Action:   fmt.Sprintf("See what it needs with `wheelhouse goal show %s`, and its questions with `wheelhouse inbox`.", goal.GetId()),
				Evidence: []int64{goal.GetSequence(), goal.GetRevision()},
			}
		})
	},
}
