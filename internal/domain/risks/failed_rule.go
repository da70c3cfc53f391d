package risks

import (
	"time"

	v1 "wheelhouse/gen/wheelhouse/v1"
)

const retryRuleAfter = 5 * time.Minute

// failedRule is the finding that stands in for those of a rule which could not be applied.
func failedRule(name string) *v1.Risk {
	return &v1.Risk{
		Rule: "failed-rule", Subject: name, Likelihood: v1.Risk_high, Impact: v1.Risk_medium,
		Title:  "The rule " + name + " keeps failing",
		Detail: "Its risks stay as they were, and it finds no new ones. The other rules go on. The operator's log has the cause.",
		Action: "Tell the operator. The rule is tried again at every review.",
	}
}
