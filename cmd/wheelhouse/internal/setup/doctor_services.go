package setup

import (
	"context"
	"errors"
	"slices"
	"time"

	v1 "wheelhouse/gen/wheelhouse/v1"
	"wheelhouse/internal/support/retry"
)

// A service calls the hub every second or two while it is idle, and every ten at the least. One that has never called is
// given less time.
const (
	silenceLimit      = 12 * time.Second
	firstSilenceLimit = 4 * time.Second
)

var (
	statusPauses   = retry.Backoff{First: 250 * time.Millisecond, Longest: 250 * time.Millisecond}
	errStillSilent = errors.New("a service has not called the hub yet")
)

// services waits for each service's next call to the hub, and reports whether the worker service is missing. The time of an
// earlier call proves nothing: the service may have just died, and the hub's clock may differ.
func (d *diagnosis) services(ctx context.Context) (noWorker bool) {
	status := func() (*v1.GetStatusResponse, error) {
		return d.hub.Orgs.GetStatus(ctx, &v1.GetStatusRequest{Org: d.org})
	}
	first, err := status()
	if err != nil {
		d.reportError("services", err)
		return false
	}
	start := time.Now()
	silent := []string{"router", "worker", "ceo"}
	err = retry.Do(ctx, statusPauses, func(int) error {
		now, err := status()
		if err != nil {
			return retry.Stop(err)
		}
		silent = slices.DeleteFunc(silent, func(name string) bool {
			last := now.GetServiceCallTimes()[name]
			waited := time.Since(start)
			switch {
			case last.AsTime().After(first.GetServiceCallTimes()[name].AsTime()):
				d.report(passed, name+" service", "it is running", "")
			case waited > silenceLimit || last == nil && waited > firstSilenceLimit:
				d.report(failed, name+" service", "it is not calling this hub", "run `wheelhouse serve "+name+"`, or `wheelhouse up`")
				noWorker = noWorker || name == "worker"
			default:
				return false
			}
			return true
		})
		if len(silent) > 0 {
			return errStillSilent
		}
		return nil
	})
	if err != nil && ctx.Err() == nil {
		d.reportError("services", err)
	}
	return noWorker
}
