package org_test

import (
	"testing"

	v1 "wheelhouse/gen/wheelhouse/v1"
	"wheelhouse/internal/domain/org"
)

func TestABlockedFixGivesWayOnlyToAPersonsReview(t *testing.T) {
	w, key := newWorld(t), org.IssueKey("issues", 1)
	w.do(func(d *org.Decision) error {
		return errOf(d.ReceiveIssue(d.Streams["issues"], org.Inbound{From: "octocat", Message: &v1.Draft{Body: "labelled"}},
			&org.IssueRequest{Number: 1, Label: "wheelhouse", Key: "acme/app#1", Text: "Fix it"}))
	})
	w.finish(w.claim(), passed())
	// see shows the pull request with one more trouble, and returns the statuses of its fixes.
	var troubles []org.Trouble
	see := func(trouble org.Trouble) (statuses []v1.Task_Status) {
		troubles = append(troubles, trouble)
		w.do(func(d *org.Decision) error {
			issue, pull := d.Issues[key], &org.PullSighting{Number: 2, Head: "a", Troubles: troubles}
			d.FollowIssue(key, issue.Revision, org.Sighting{Pull: pull}, org.IssueWork{Tasks: []*v1.Task{w.rows.Tasks[issue.Work]}})
			return nil
		})
		for _, id := range w.Issues[key].Fixes {
			statuses = append(statuses, w.rows.Tasks[id].Status)
		}
		return statuses
	}
	see(org.Trouble{Cause: v1.Fix_ci, Key: "ci"})
	w.finish(w.claim(), &v1.Result{Outcome: v1.Result_gate_red})
	w.same("after a conflict", see(org.Trouble{Cause: v1.Fix_conflict, Key: "conflict"}), []v1.Task_Status{v1.Task_blocked})
	w.same("after a review", see(org.Trouble{Cause: v1.Fix_review, Key: "review", Person: true}), []v1.Task_Status{v1.Task_cancelled, v1.Task_queued})
	w.same("what has had a fix", w.Issues[key].Handled, []string{"ci", "review"})
}
