package org

import (
	"cmp"
	"slices"
	"time"

	"google.golang.org/protobuf/proto"

	v1 "wheelhouse/gen/wheelhouse/v1"
	"wheelhouse/internal/domain/risks"
	"wheelhouse/internal/domain/settings"
)

const (
	// refreshEvery is how often a risk's figures are brought up to date, so that a busy org's log is not filled with them.
	refreshEvery = time.Hour
	// newsAfter is how long a condition must have been away for its return to deserve a notice.
	newsAfter = time.Hour
)

// RecordReview brings the register into line with what the rules have found. It returns when the next review is due
// even if nothing happens, or zero.
//
//	found -> open --not found--> mitigated --for the quiet time--> closed
//	           ^------found again----+
//
// A status that somebody has given stands until the condition has been away for the quiet time, or gets worse.
func (d *Decision) RecordReview(req *v1.RecordReviewRequest) (next time.Time) {
	if req.NextTime != nil {
		next = req.NextTime.AsTime()
	}
	type condition struct{ rule, subject string }
	fresh := map[condition]*v1.Risk{}
	for _, finding := range req.Findings {
		fresh[condition{finding.Rule, finding.Subject}] = finding
	}
	for _, old := range inOrder(d.Risks) {
		key := condition{old.Rule, old.Subject}
		risk, finding := proto.CloneOf(old), fresh[key]
		var due time.Time
		var isNews bool
		switch {
		case risk.Condition == nil, slices.Contains(req.FailedRules, risk.Rule):
		case finding == nil:
			due = d.ease(risk)
		default:
			delete(fresh, key)
			isNews, due = d.renew(risk, finding)
		}
		next = sooner(next, due)
		if d.Positions[risk.Owner] == nil {
			risk.Owner = d.riskOwner("", risk.Pod)
		}
		if !proto.Equal(risk, old) {
			d.saveRisk(origin{cause: old.Revision}, old, risk)
		}
		if isNews {
			d.announceRisk(risk)
		}
	}
	for _, finding := range req.Findings {
		if key := (condition{finding.Rule, finding.Subject}); fresh[key] == finding {
			risk := &v1.Risk{Rule: finding.Rule, Subject: finding.Subject, Pod: finding.Pod, Owner: d.riskOwner(finding.Owner, finding.Pod)}
			risk.Condition = &v1.Risk_Condition{Baseline: finding.Condition.GetBaseline()}
			adoptFinding(risk, finding)
			d.openRisk(origin{cause: slices.Max(append([]int64{0}, risk.Evidence...))}, risk)
		}
	}
	return next
}

// adoptFinding takes a finding's words and levels, but for those that somebody has set.
func adoptFinding(risk, finding *v1.Risk) {
	to, from := risk.ProtoReflect(), finding.ProtoReflect()
	for _, name := range []string{"title", "detail", "action", "likelihood", "impact"} {
		if field := to.Descriptor().Fields().ByTextName(name); !slices.Contains(risk.Edited, name) {
			to.Set(field, from.Get(field))
		}
	}
	risk.Condition.Size, risk.Condition.Peak = finding.Condition.GetSize(), max(risk.Condition.Peak, scoreOf(finding))
	linkEvidence(risk, finding.Evidence)
}

// ease changes a risk whose condition is absent, and returns when it will close.
func (d *Decision) ease(risk *v1.Risk) time.Time {
	c := risk.Condition
	c.EaseTime = cmp.Or(c.EaseTime, d.timestamp())
	end := c.EaseTime.AsTime().Add(settings.RiskQuietTime.Duration(d.Settings))
	if d.Now.Before(end) && !d.hasEnded(risk.Subject) && !risks.IsExact(risk.Rule) {
		if needsAttention(risk) && c.EaseTime.AsTime().Equal(d.Now) {
			c.EarlierStatus, risk.Status = risk.Status, v1.Risk_mitigated
		}
		return end
	}
	risk.Condition = nil
	if risk.Status != v1.Risk_closed {
		risk.Status = v1.Risk_closed
		risk.StatusBy = ""
		risk.Note = "Its condition has gone."
	}
	return time.Time{}
}

// hasEnded reports whether a risk's subject is a task or a goal that can never trouble anybody again.
func (s *State) hasEnded(subject string) bool {
	taskState, goalState := s.Tasks[subject], s.Goals[subject]
	return IsID(subject) && (taskState == nil || !isOpen(taskState.Task)) && (goalState == nil || !GoalIsOpen(goalState.Goal))
}

// renew changes a risk whose condition is present. It says whether people should hear of that, and when a change that it
// has put off is due.
func (d *Decision) renew(risk, finding *v1.Risk) (isNews bool, due time.Time) {
	c := risk.Condition
	returned := c.EaseTime != nil
	if returned {
		risk.Status, risk.Recurrences = cmp.Or(c.EarlierStatus, risk.Status), risk.Recurrences+1
		isNews = risk.Status == v1.Risk_open && d.Now.Sub(c.EaseTime.AsTime()) >= newsAfter
		if isNews {
			c.Peak = 0
		}
		c.EaseTime, c.EarlierStatus = nil, v1.Risk_status_unspecified
	}
	graver, larger := scoreOf(finding) > c.Peak, c.Size > 0 && finding.Condition.GetSize() >= 2*c.Size
	switch {
	case graver && risk.Status != v1.Risk_open, larger && !needsAttention(risk):
		risk.Note = "It got worse after " + risk.StatusBy + " had marked it as " + risk.Status.String() + "."
		risk.Status = v1.Risk_open
		risk.StatusBy = ""
		isNews = true
	case !needsAttention(risk):
		return false, time.Time{} // It keeps the figures that it had when it was judged, since worsening is measured from them.
	}
	updated := proto.CloneOf(risk)
	adoptFinding(updated, finding)
	due = risk.UpdateTime.AsTime().Add(refreshEvery)
	switch {
	case returned || graver || larger || risks.IsExact(risk.Rule) || scoreOf(updated) > risk.Score || !d.Now.Before(due):
		adoptFinding(risk, finding)
	case !proto.Equal(updated, risk):
		return false, due
	}
	return isNews || graver, time.Time{}
}
