package bus

import (
	"context"
	"errors"
	"log/slog"
	"time"

	"github.com/nats-io/nats.go"
)

var errDisconnected = errors.New("NATS cannot be reached, so work goes on more slowly; check its server and --nats-url")

// explainDisconnection replaces the client's word for being disconnected, which speaks of a full buffer.
func explainDisconnection(err error) error {
	if errors.Is(err, nats.ErrReconnectBufExceeded) {
		return errDisconnected
	}
	return err
}

// backoff spaces out retries. It keeps quiet about failures that pass at once, as they do at start-up.
type backoff struct {
	logger   *slog.Logger
	failures int
}

func (b *backoff) reset() { b.failures = 0 }

func (b *backoff) wait(ctx context.Context, message string, err error) {
	const (
		first, doublings = 10 * time.Millisecond, 7
		warnEvery        = 50
	)
	if ctx.Err() == nil && b.failures%warnEvery == doublings {
		b.logger.Warn(message, "error", explainDisconnection(err))
	}
	pause(ctx, first<<min(b.failures, doublings))
	b.failures++
}

func pause(ctx context.Context, d time.Duration) {
	select {
	case <-time.After(d):
	case <-ctx.Done():
	}
}
