// Package retry repeats a call that fails, with pauses that grow.
package retry

import (
	"context"
	"time"

	"github.com/cenkalti/backoff/v7"
)

// Backoff is a series of pauses that starts at First and doubles up to Longest. It has no randomness.
type Backoff struct {
	First   time.Duration
	Longest time.Duration
}

// Pause returns the pause after a failure that follows the given number of others in a row. Pause(0) is First.
// It reads no clock, so a pure function may call it.
func (b Backoff) Pause(earlierFailures int) time.Duration {
	const mostDoublings = 63 // Any duration has reached Longest by then.
	pauses := b.series()
	for range min(earlierFailures, mostDoublings) {
		pauses.NextBackOff()
	}
	return pauses.NextBackOff()
}

func (b Backoff) series() backoff.BackOff {
	return &backoff.ExponentialBackOff{InitialInterval: min(b.First, b.Longest), Multiplier: 2, MaxInterval: b.Longest}
}

// Do calls try until it returns nil or an error made by Stop, or until ctx ends. It always calls it once, and tells it how
// many calls have failed before. It returns the last call's error without the mark of Stop or After, even if ctx has ended.
func Do(ctx context.Context, pauses Backoff, try func(earlierFailures int) error) error {
	failures := -1
	operation := func() (struct{}, error) {
		failures++
		return struct{}{}, try(failures)
	}
	_, err := backoff.Retry(ctx, operation, backoff.WithBackOff(pauses.series()), backoff.WithMaxElapsedTime(0))
	if err != nil {
		return backoff.AsRetryError(err).LastErr
	}
	return nil
}

// Stop makes Do return err without another try. Stop(nil) is nil.
func Stop(err error) error { return backoff.Permanent(err) }

// After makes Do take this pause before the next try, and then start its series of pauses afresh.
func After(pause time.Duration, err error) error { return backoff.RetryAfter(pause, err) }
