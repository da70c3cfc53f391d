package org_test

import (
	"strings"
	"testing"

	v1 "wheelhouse/gen/wheelhouse/v1"
	"wheelhouse/internal/domain/org"
	"wheelhouse/internal/domain/risks"
)

// probePod starts a probe of the pod.
func (w *world) probePod() *v1.Activation {
	w.do(func(d *org.Decision) error { return errOf(d.RequestProbe(&v1.ProbeRequest{Pod: "backend"})) })
	return w.claim()
}

func (w *world) startAttempt() *v1.Activation {
	w.submit(operator)
	return w.claim()
}

// sawOnBase ends an activation that found these tests on a commit of the pod's base, and returns the pod's only risk, if any.
func (w *world) sawOnBase(a *v1.Activation, commit, failing, flaky string) (only *v1.Risk) {
	w.t.Helper()
	result := passed()
	result.BaseCommit = commit
	result.Tests = &v1.TestEvidence{OfPodBase: true, KnownFailures: strings.Fields(failing), Flaky: strings.Fields(flaky)}
	w.finish(a, result)
	w.do(func(d *org.Decision) error { d.RecordReview(risks.Review(d.Evidence(w.now))); return nil })
	for _, risk := range w.rows.Risks {
		if only != nil {
			w.t.Fatalf("two risks: %v and %v", only, risk)
		}
		only = risk
	}
	return only
}

func (w *world) riskNames(risk *v1.Risk, want string) {
	w.t.Helper()
	tests, _, _ := strings.Cut(risk.GetDetail(), " Such tests")
	w.same("the risk", []any{risk.GetStatus(), tests}, []any{v1.Risk_open, want})
}

func TestOneRiskNamesFailingAndFlakyTestsUntilTheyAreMended(t *testing.T) {
	w := newWorld(t)
	risk := w.sawOnBase(w.startAttempt(), "one", "b a", "c")
	w.riskNames(risk, "Failing on its base: a, b. Flaky on its base: c.")
	w.same("the risk when nothing has changed", w.sawOnBase(w.startAttempt(), "two", "a b", "c"), risk)
	w.riskNames(w.sawOnBase(w.startAttempt(), "three", "b", "c"), "Failing on its base: b. Flaky on its base: c.")

	a := w.startAttempt()
	w.same("the flaky tests that the host is told of", w.Assignment(a.Id, w.now).FlakyTests, []string{"c"})
	w.same("once they are mended", w.sawOnBase(a, "four", "", "").Status, v1.Risk_closed)
}

func TestASlowActivationDoesNotBringBackAnOlderBasesTests(t *testing.T) {
	w := newWorld(t)
	slow := w.startAttempt()
	w.sawOnBase(w.probePod(), "new", "b", "")
	w.riskNames(w.sawOnBase(slow, "old", "a", "c"), "Failing on its base: b.")
}

func TestOnlyAnActivationThatLookedClearsAFlakyTest(t *testing.T) {
	const flaky = "Flaky on its base: c."
	w := newWorld(t)
	slow := w.startAttempt()
	w.sawOnBase(w.probePod(), "one", "", "")
	untold := w.probePod()
	w.riskNames(w.sawOnBase(slow, "one", "", "c"), flaky)
	w.riskNames(w.sawOnBase(untold, "two", "", ""), flaky)
	w.riskNames(w.sawOnBase(w.startAttempt(), "two", "", ""), flaky)
	w.same("after a probe", w.sawOnBase(w.probePod(), "two", "", "").Status, v1.Risk_closed)
}

func TestANewGateStartsWithNoFailingTests(t *testing.T) {
	w := newWorld(t)
	w.sawOnBase(w.probePod(), "one", "a", "c")
	slow := w.startAttempt()
	w.edit(operator, func(c *v1.Chart) { c.Pods[0].Gate = "make check" })
	w.same("the risk", w.sawOnBase(slow, "one", "a", "c").Status, v1.Risk_closed)
}

func TestAGoalsFirstExamineNamesFailingTests(t *testing.T) {
	w := newWorld(t, func(c *v1.Chart) { c.Pods[0].Repo = "/srv/shop" })
	w.do(func(d *org.Decision) error {
		return errOf(d.StartGoal(&v1.StartGoalRequest{Pod: "backend", Text: "Greet", Check: "false", Route: v1.Goal_dispatch}))
	})
	w.advance("")
	a := w.claim()
	w.same("the step", w.task(a.Task).Part.Kind, v1.Part_examine)
	w.riskNames(w.sawOnBase(a, "one", "a", ""), "Failing on its base: a.")
}
