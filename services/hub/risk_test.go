package hub_test

import (
	"testing"

	"google.golang.org/protobuf/types/known/timestamppb"

	v1 "wheelhouse/gen/wheelhouse/v1"
	"wheelhouse/internal/domain/risks"
)

func TestReviewsOfABusyOrgCountAndComeDueWithTime(t *testing.T) {
	o := startShop(t, "settings: {risk_question_age: 0s}")
	defer o.rescue()
	ceo := o.hub.Service("ceo").Ceo
	look := func() *v1.RecordReviewRequest {
		req := risks.Review(must(ceo.GetEvidence(o.ctx, &v1.GetEvidenceRequest{Org: o.name})).Evidence)
		req.Org = o.name
		return req
	}
	due := func() int { return len(must(ceo.ListReviewOrgs(o.ctx, &v1.ListReviewOrgsRequest{})).OrgIds) }
	open := func() int {
		return len(must(o.Risks.ListRisks(o.ctx, &v1.ListRisksRequest{Status: v1.Risk_open})).Risks)
	}
	ask := func() { must(o.Streams.Ask(o.ctx, &v1.AskRequest{Text: "May I?"})) }

	early := look()
	ask()
	overtaken := look()
	ask()
	must(ceo.RecordReview(o.ctx, overtaken))
	o.same("open risks and due orgs after a review that events overtook", []int{open(), due()}, []int{1, 1})
	must(ceo.RecordReview(o.ctx, early))
	o.same("open risks after an older review", open(), 1)

	o.review()
	o.review()
	o.same("due orgs at rest", due(), 0)
	timed := look()
	timed.NextTime = timestamppb.Now()
	must(ceo.RecordReview(o.ctx, timed))
	o.same("due orgs when the time has come", due(), 1)
}

func TestARaisedRiskCanBeClosedAndOpenedAgain(t *testing.T) {
	o := startShop(t, "pods: {web: {}}")
	defer o.rescue()
	raise := &v1.RaiseRiskRequest{Risk: &v1.RiskEdit{Title: new("The key expires"), Impact: v1.Risk_high, Pod: new("web")}}
	id := must(o.Risks.RaiseRisk(o.ctx, raise)).Risk.Id
	_, err := o.Risks.RaiseRisk(o.ctx, raise)
	o.says(err.Error(), id+" has that title already")
	for _, status := range []v1.Risk_Status{v1.Risk_closed, v1.Risk_open} {
		must(o.Risks.UpdateRisk(o.ctx, &v1.UpdateRiskRequest{Id: id, Status: status, Edit: &v1.RiskEdit{Owner: "dev"}}))
		o.review()
		risk := must(o.Risks.ListRisks(o.ctx, &v1.ListRisksRequest{Pod: "web", Owner: "dev"})).Risks[0]
		o.same("its status, score and closing", []any{risk.Status, risk.Score, risk.CloseTime != nil}, []any{status, int32(6), status == v1.Risk_closed})
	}
}
