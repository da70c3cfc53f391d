package retry_test

import (
	"context"
	"errors"
	"math"
	"slices"
	"testing"
	"testing/synctest"
	"time"

	"wheelhouse/internal/support/retry"
)

var (
	pauses  = retry.Backoff{First: time.Second, Longest: 5 * time.Second}
	errBusy = errors.New("busy")
)

func TestPausesDoubleUpToTheLongest(t *testing.T) {
	for failures, want := range map[int]int{0: 1, 1: 2, 2: 4, 3: 5, math.MaxInt: 5} {
		if got := pauses.Pause(failures); got != time.Duration(want)*time.Second {
			t.Errorf("after %d failures the pause is %s, want %d s", failures, got, want)
		}
	}
}

func TestDo(t *testing.T) {
	for name, c := range map[string]struct {
		results []error
		// seconds has the time of each call.
		seconds []float64
		want    error
	}{
		"until it passes":    {[]error{errBusy, errBusy, errBusy, errBusy, nil}, []float64{0, 1, 3, 7, 12}, nil},
		"until it stops":     {[]error{errBusy, retry.Stop(errBusy)}, []float64{0, 1}, errBusy},
		"after a long pause": {[]error{errBusy, retry.After(time.Hour, errBusy), errBusy, nil}, []float64{0, 1, 3601, 3602}, nil},
		"until ctx ends":     {[]error{retry.After(3*time.Hour, errBusy)}, []float64{0}, errBusy},
	} {
		t.Run(name, func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				ctx, cancel := context.WithTimeout(t.Context(), 2*time.Hour)
				defer cancel()
				start := time.Now()
				var seconds []float64
				err := retry.Do(ctx, pauses, func(failures int) error {
					seconds = append(seconds, time.Since(start).Seconds())
					return c.results[failures]
				})
				if err != c.want || !slices.Equal(seconds, c.seconds) { //nolint:errorlint // The error must come back unwrapped.
					t.Errorf("got %v after calls at %v, want %v after %v", err, seconds, c.want, c.seconds)
				}
			})
		})
	}
}
