package client

import (
	"errors"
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
