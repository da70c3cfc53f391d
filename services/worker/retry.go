package worker

import (
	"context"
	"crypto/rand"
	"time"

	"connectrpc.com/connect/v2"

	"wheelhouse/internal/wire/client"
)

const callTimeout = 30 * time.Second

// retry repeats a call, under one idempotency key, until the hub takes it, refuses it for good, or ctx ends.
func (s *Service) retry(ctx context.Context, what string, call func(context.Context) error) error {
	ctx = client.WithKey(ctx, rand.Text())
	for tries := 1; ; tries++ {
		once, cancel := context.WithTimeout(ctx, callTimeout)
		err := call(once)
		cancel()
		if err == nil || refused(err) || ctx.Err() != nil {
			return err
		}
		if tries%30 == 3 {
			s.Logger.Warn("cannot "+what+"; trying on", "error", err)
		}
		select {
		case <-ctx.Done():
			return err
		case <-time.After(min(time.Duration(tries)*100*time.Millisecond, time.Second)):
		}
	}
}

func refused(err error) bool {
	switch connect.CodeOf(err) {
	case connect.CodeInvalidArgument, connect.CodeNotFound, connect.CodeFailedPrecondition, connect.CodeAlreadyExists,
		connect.CodePermissionDenied, connect.CodeUnauthenticated:
		return true
	default:
		return false
	}
}
