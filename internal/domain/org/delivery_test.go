package org_test

import (
	"testing"
	"time"

	v1 "wheelhouse/gen/wheelhouse/v1"
	"wheelhouse/internal/domain/org"
	"wheelhouse/internal/domain/org/orgtest"
)

func withStream(stream *v1.Stream) func(*v1.Chart) {
	return func(c *v1.Chart) { c.Streams = append(c.Streams, stream) }
}

func TestADeadEndpointIsTriedForADayAndShowsInTheEvidence(t *testing.T) {
	w := newWorld(t, withStream(orgtest.Sending("out")))
	for _, body := range []string{"first", "second"} {
		w.do(func(d *org.Decision) error { return errOf(d.Publish("out", &v1.Draft{Body: body})) })
	}
	start := w.now
	revision := w.EvidenceRevision
	first := w.NextOut("out", w.now)
	attempts := 0
	for w.NextOut("out", w.now).Id == first.Id {
		w.same("whether it is failing", len(w.FailingTransports()) > 0, attempts >= 6)
		w.same("whether a review of it is missed", attempts >= 6 && w.EvidenceRevision == revision, false)
		w.do(func(d *org.Decision) error { d.RecordAttempt(first, "", &org.SendFailure{Reason: "down"}); return nil })
		for attempts++; w.NextOut("out", w.now) == nil; {
			w.now = w.now.Add(time.Second)
		}
	}
	if took := w.now.Sub(start); attempts != 36 || took < 23*time.Hour || took > 28*time.Hour {
		t.Errorf("it was parked after %d attempts and %s", attempts, took)
	}
	w.do(func(d *org.Decision) error { d.RecordAttempt(w.NextOut("out", w.now), "", nil); return nil })
	failing := w.FailingTransports()[0]
	w.same("what is left", []any{failing.Pending, failing.Parked, failing.Reason}, []any{int32(0), int32(1), "down"})

	revision = w.EvidenceRevision
	w.do(func(d *org.Decision) error { return errOf(d.ReplayOutbound(first)) })
	w.same("failing after the replay, and whether the evidence moved", []any{len(w.FailingTransports()), w.EvidenceRevision > revision}, []any{0, true})
	w.edit(operator, func(c *v1.Chart) { orgtest.Named(c.Streams, "out").Transport = nil })
	w.same("the outboxes once the stream is local", len(w.Outboxes), 0)
	w.checkReplay()
}

func TestAScheduleFiresOnceAfterDowntime(t *testing.T) {
	w := newWorld(t, withStream(orgtest.Scheduled("daily", "0 9 * * *", "Asia/Kolkata")))
	fire := func(at string) (dues []string) {
		w.now, _ = time.Parse(time.DateTime, at)
		for range 2 {
			events, _ := w.try(operator, func(d *org.Decision) error { d.FireSchedule("daily"); return nil })
			for _, e := range events {
				if m := e.GetMessagePublished().GetMessage(); m != nil {
					dues = append(dues, m.Extra.Fields["due"].GetStringValue())
				}
			}
		}
		return dues
	}
	w.same("too early", fire("2030-01-31 03:29:59"), []string(nil))
	w.same("on time", fire("2030-01-31 03:30:00"), []string{"2030-01-31T09:00:00+05:30"})
	w.now = w.now.Add(72 * time.Hour)
	w.edit(operator, func(c *v1.Chart) {
		orgtest.Named(c.Streams, "daily").GetCron().Text = "A new text does not lose the missed time."
	})
	w.same("nine days late", fire("2030-02-10 12:00:00"), []string{"2030-02-01T09:00:00+05:30"})
	w.now = w.now.Add(72 * time.Hour)
	w.edit(operator, func(c *v1.Chart) { orgtest.Named(c.Streams, "daily").GetCron().TimeZone = "" })
	w.same("just after the zone changed", fire("2030-02-13 12:00:01"), []string(nil))
	w.same("in the new zone", fire("2030-02-14 09:00:00"), []string{"2030-02-14T09:00:00Z"})
	w.checkReplay()
}
