package ceo

import (
	"testing"

	v1 "wheelhouse/gen/wheelhouse/v1"
	"wheelhouse/internal/wire/react"
)

func TestARiskIsFoundByEventsAloneAndBySweepsAlone(t *testing.T) {
	for name, restrict := range map[string]func(*tenant, *react.Config){
		"events": func(_ *tenant, cfg *react.Config) { cfg.Hub.Ceo = noSweeps{cfg.Hub.Ceo} },
		"sweeps": func(o *tenant, cfg *react.Config) { cfg.Bus = o.silentBus() },
	} {
		t.Run(name, func(t *testing.T) {
			o := startTenant(t)
			for range 2 {
				cfg := configOf(o.hub)
				restrict(o, &cfg)
				o.startCeo(cfg)
			}
			task := must(o.Tasks.SubmitTask(o.ctx, &v1.SubmitTaskRequest{Pod: "backend", Text: "Square the circle", Check: "false"})).Task.Id
			o.block()
			isAboutTask := func(e *v1.Event) bool { return e.GetRiskOpened().GetRisk().GetSubject() == task }
			opened := o.await("risk.opened")
			for !isAboutTask(opened) {
				opened = o.await("risk.opened")
			}
			o.says(opened.GetRiskOpened().Risk.Title, "Square the circle")

			must(o.Tasks.RetryTask(o.ctx, &v1.RetryTaskRequest{Id: task}))
			for eased := false; !eased; {
				risk := o.await("risk.updated").GetRiskUpdated().Risk
				eased = risk.Subject == task && risk.Status == v1.Risk_mitigated
			}
			for _, e := range o.events("risk.opened") {
				if isAboutTask(e) && e.Sequence != opened.Sequence {
					t.Errorf("the risk was opened again by event %d", e.Sequence)
				}
			}
		})
	}
}
