package orgtest

import (
	v1 "wheelhouse/gen/wheelhouse/v1"
	"wheelhouse/internal/domain/risks"
	"wheelhouse/internal/support/fault"
)

func review(t turn) error {
	t.RecordReview(risks.Review(t.Evidence(t.Now)))
	return nil
}

func editRisk(t turn) error {
	edit := &v1.RiskEdit{Title: new(pick(t, "Fire", "Flood", "")), Impact: v1.Risk_Level(t.dice.IntN(4)), Owner: pick(t, "", "", t.position())}
	if t.oneIn(3) {
		return errOf(t.RaiseRisk(edit))
	}
	risk := t.Risks[oneOf(t.dice, t.Risks)]
	if risk == nil {
		return fault.New(fault.NotFound, "there is no risk")
	}
	return errOf(t.UpdateRisk(risk, &v1.UpdateRiskRequest{Edit: pick(t, nil, edit), Status: v1.Risk_Status(t.dice.IntN(6))}))
}
