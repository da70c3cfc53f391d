package evidence

import (
	"slices"

	v1 "wheelhouse/gen/wheelhouse/v1"
)

// OfGoal returns those of a goal's tasks whose account, evidence and review tell how it went: the builds that were not replaced, and
// any examination of the whole that needed a second party.
func OfGoal(tasks []*v1.Task) []*v1.Task {
	return slices.DeleteFunc(slices.Clone(tasks), func(t *v1.Task) bool {
		switch kind := t.GetPart().GetKind(); {
		case t.GetStatus() == v1.Task_cancelled:
			return true
		case kind == v1.Part_examine:
			return t.GetReview() == nil && t.GetTests().GetChangedCount() == 0
		default:
			return kind != v1.Part_build || t.GetSummary() == "" && t.GetTests() == nil && t.GetReview() == nil
		}
	})
}
