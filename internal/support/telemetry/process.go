// Package telemetry is what an operator sees of a process: its metrics, and the spans that it adds to traces.
//
// Neither costs anything until it is asked for. Counts are plain integers that a scrape reads, and a span is nil until
// [StartTracing] has found an endpoint.
package telemetry

import (
	"fmt"
	"runtime/debug"
	"sync/atomic"
)

// These belong to the process, and so to all the services in it.
var (
	// Parked counts what has been set aside, by what failed on it.
	Parked struct{ Event, Routing, Rule, Activation, Delivery atomic.Int64 }
	// ParkedOrgs is how many orgs a router or a ceo service has set aside now.
	ParkedOrgs atomic.Int64
	// Slots and BusySlots are the worker service's.
	Slots, BusySlots atomic.Int64

	panics, lostSpans atomic.Int64
)

// Guard calls fn, and turns a panic into an error.
func Guard(fn func() error) (err error) {
	defer func() {
		if cause := recover(); cause != nil {
			err = Panicked(cause)
		}
	}()
	return fn()
}

// Panicked counts a panic that has just been recovered, and returns it as an error with the stack.
func Panicked(cause any) error {
	panics.Add(1)
	return fmt.Errorf("panic: %v\n%s", cause, debug.Stack())
}
