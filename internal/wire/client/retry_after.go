package client

import (
	"errors"
	"math/rand/v2"
	"time"

	"connectrpc.com/connect/v2"
	"connectrpc.com/connect/v2/connectproto"
	"google.golang.org/genproto/googleapis/rpc/errdetails"
)

// RetryAfter returns how long the hub asked its caller to wait, if it refused a call for a rate limit, and otherwise zero.
func RetryAfter(err error) time.Duration {
	failure, ok := errors.AsType[*connect.Error](err)
	if !ok || failure.Code() != connect.CodeResourceExhausted {
		return 0
	}
	for _, detail := range failure.Details() {
		message, _ := connectproto.UnmarshalErrorDetail(detail) // One of an unknown type asks for nothing.
		if info, ok := message.(*errdetails.RetryInfo); ok {
			return info.GetRetryDelay().AsDuration()
		}
	}
	return 0
}

// pauseAfter lengthens a pause to what the hub asked for, and a little more, so that refused callers do not return together.
func pauseAfter(err error, pause time.Duration) time.Duration {
	if asked := RetryAfter(err); asked > 0 {
		return asked + rand.N(pause) //nolint:gosec // Nothing rests on it being secret.
	}
	return pause
}
