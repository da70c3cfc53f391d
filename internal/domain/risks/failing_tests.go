package risks

import (
	"fmt"
	"strings"

	v1 "wheelhouse/gen/wheelhouse/v1"
	"wheelhouse/internal/support/phrase"
)

// namedTests is how many tests of each kind a finding names.
const namedTests = 20

// failingTests finds a pod whose gate has tests that fail or vary on its base.
var failingTests = rule{
	name:  "failing-tests",
	exact: true,
	find: func(r *review) []*v1.Risk {
		return each(r.GetPods(), func(pod *v1.Evidence_Pod) *v1.Risk {
			name, tests := pod.GetName(), pod.GetRecord().GetBaseTests()
			count := len(tests.GetFailing()) + len(tests.GetFlaky())
			if count == 0 {
				return nil
			}
			return &v1.Risk{
				Subject: name, Pod: name, Likelihood: v1.Risk_high, Impact: v1.Risk_low,
				Title: fmt.Sprintf("Pod %s has %s", name, phrase.Count(count, "failing or flaky test")),
				Detail: phrase.Join(" ", testList("Failing on its base", tests.GetFailing()), testList("Flaky on its base", tests.GetFlaky()),
					"Such tests block no work and blame nobody, but a break in what they cover can go unseen."),
				Action: fmt.Sprintf("Mend them on the base%s. The risk closes when work next starts from a base where they pass, or `wheelhouse doctor %s` finds that they do.",
					phrase.If(len(tests.GetFailing()) > 0, fmt.Sprintf(", or have the failing ones mended with `wheelhouse task submit --pod %s --mend-gate \"Mend the failing tests\"`", name)), name),
				Evidence: []int64{tests.GetChanged().GetSequence()}, Condition: sized(count),
			}
		})
	},
}

// testList is empty if there are no names.
func testList(kind string, names []string) string {
	if len(names) == 0 {
		return ""
	}
	more := phrase.If(len(names) > namedTests, fmt.Sprintf(" and %d more", len(names)-namedTests))
	return fmt.Sprintf("%s: %s%s.", kind, strings.Join(names[:min(len(names), namedTests)], ", "), more)
}
