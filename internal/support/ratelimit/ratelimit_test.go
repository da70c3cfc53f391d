package ratelimit

import (
	"math"
	"strings"
	"testing"
	"time"

	v1 "wheelhouse/gen/wheelhouse/v1"
	"wheelhouse/internal/support/fault"
)

var noon = time.Date(2026, 1, 1, 12, 0, 0, 0, time.UTC)

func taken(o *Org, kind Kind, now time.Time) (n int) {
	for o.Take(kind, now) == nil {
		n++
	}
	return n
}

func TestARateHoldsForOneKindOfOneOrg(t *testing.T) {
	all := New(&v1.RateLimits{Calls: 5, Mcp: 3})
	acme := all.Of("acme")
	acme.Adopt(&v1.RateLimits{Calls: 2})
	want := func(what string, got, want int) {
		t.Helper()
		if got != want {
			t.Errorf("%s: %d passed, want %d", what, got, want)
		}
	}
	want("at once", taken(acme, Calls, noon), 20)
	if err := acme.Take(Calls, noon); fault.RetryAfter(err) != 500*time.Millisecond || !strings.Contains(err.Error(), "2 API calls a second") {
		t.Errorf("the refusal is %q, for %s", err, fault.RetryAfter(err))
	}
	acme.GiveBack(Calls, noon)
	acme.Adopt(&v1.RateLimits{Calls: 2, Tails: 1})
	want("given back", taken(acme, Calls, noon), 1)
	later := noon.Add(3 * time.Second)
	want("later", taken(acme, Calls, later), 6)
	want("another kind", taken(acme, MCP, later), 30)
	want("another org", taken(all.Of("other"), Calls, later), 50)
	acme.Adopt(nil)
	want("back at the default", taken(acme, Calls, later), 50)
}

func TestWhatPassedTogetherIsPaidForLater(t *testing.T) {
	o := New(&v1.RateLimits{Deliveries: 1}).Of("acme")
	for range 14 {
		if err := o.Check(Deliveries, noon); err != nil {
			t.Fatal(err)
		}
	}
	for range 14 {
		o.Charge(Deliveries, noon)
	}
	if wait := fault.RetryAfter(o.Check(Deliveries, noon)); wait != 5*time.Second || o.Check(Deliveries, noon.Add(wait)) != nil {
		t.Errorf("it says to wait %s, and then %v", wait, o.Check(Deliveries, noon.Add(wait)))
	}
}

func TestTheDefaultsAdmitHeavyUse(t *testing.T) {
	o := New(nil).Of("acme")
	for i := range 20_000 * 2 * BurstSeconds {
		if err := o.Take(Calls, noon.Add(time.Duration(i)*time.Second/20_000)); err != nil {
			t.Fatal(err)
		}
	}
	if n := taken(o, Deliveries, noon); n < 10_000 {
		t.Errorf("only %d deliveries pass at once", n)
	}
}

// BenchmarkCall does all that an admitted call costs.
func BenchmarkCall(b *testing.B) {
	own := &v1.RateLimits{Calls: math.MaxUint32}
	all := New(own)
	for b.Loop() {
		if err := all.Of("acme").Take(Calls, time.Now()); err != nil {
			b.Fatal(err)
		}
		all.Of("acme").Adopt(own)
	}
}
