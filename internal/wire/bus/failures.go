package bus

import (
	"context"
	"errors"
	"log/slog"
	"time"

	"github.com/nats-io/nats.go"

	"wheelhouse/internal/support/retry"
)

var errDisconnected = errors.New("NATS cannot be reached, so work goes on more slowly; check its server and --nats-url")

// explainDisconnection replaces the client's word for being disconnected, which speaks of a full buffer.
func explainDisconnection(err error) error {
	if errors.Is(err, nats.ErrReconnectBufExceeded) {
		return errDisconnected
	}
	return err
}

// retryPauses space out the tries of everything in this package that fails.
var retryPauses = retry.Backoff{First: 10 * time.Millisecond, Longest: 1280 * time.Millisecond}

// failures counts the failures in a row of a loop that goes on with other work between its tries.
type failures struct {
	logger *slog.Logger
	count  int
}

func (f *failures) reset() { f.count = 0 }

// wait counts a failure, and takes the pause that follows it.
func (f *failures) wait(ctx context.Context, message string, err error) {
	warnIfLasting(ctx, f.logger, f.count, message, err)
	pause(ctx, retryPauses.Pause(f.count))
	f.count++
}

// warnIfLasting logs a failure about once a minute. It is quiet about those that pass within a second, as at start-up.
func warnIfLasting(ctx context.Context, logger *slog.Logger, earlierFailures int, message string, err error) {
	const (
		warnAfter = 7
		warnEvery = 50
	)
	if ctx.Err() == nil && earlierFailures%warnEvery == warnAfter {
		logger.Warn(message, "error", explainDisconnection(err))
	}
}

func pause(ctx context.Context, d time.Duration) {
	select {
	case <-time.After(d):
	case <-ctx.Done():
	}
}
