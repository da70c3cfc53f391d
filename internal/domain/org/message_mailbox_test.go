package org_test

import (
	"slices"
	"testing"

	v1 "wheelhouse/gen/wheelhouse/v1"
	"wheelhouse/internal/domain/chart"
	"wheelhouse/internal/domain/org"
	"wheelhouse/internal/domain/org/orgtest"
)

func TestADirectMessageSurvivesItsPositionBeingEmptiedAndRefilled(t *testing.T) {
	hire := func(c *v1.Chart) { c.Workers = append(c.Workers, orgtest.Shell("mate", "dev")) }
	w := newWorld(t, hire)
	var unread *v1.Message
	w.do(func(d *org.Decision) (err error) {
		unread, err = d.SendDirect("mate", &v1.Draft{Body: "unread"})
		w.ok(d.SetPaused(&v1.Scope{Worker: "mate"}, true))
		w.ok(errOf(d.SendDirect("coder", &v1.Draft{Body: "read"})))
		return err
	})
	w.finish(w.claim(), passed())
	before := w.Chart()
	w.edit(operator, func(c *v1.Chart) {
		w.ok(chart.FireWorker(c, "coder"))
		w.ok(chart.FireWorker(c, "mate"))
	})
	w.edit(operator, func(c *v1.Chart) { c.Workers = before.Workers })
	var given []int64
	for a := w.claim(); a != nil; a = w.claim() {
		given = append(given, a.Triggers...)
		w.finish(a, passed())
	}
	if !slices.Contains(given, unread.Sequence) {
		t.Errorf("message %d was lost: the activations were for %v", unread.Sequence, given)
	}
}
