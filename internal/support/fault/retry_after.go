package fault

import (
	"errors"
	"fmt"
	"strconv"
	"time"
)

// Later returns a TooMany fault, for a request that is likely to pass after the wait.
func Later(wait time.Duration, format string, args ...any) error {
	return &Error{Kind: TooMany, Message: fmt.Sprintf(format, args...), RetryAfter: max(wait, time.Millisecond)}
}

// RetryAfter returns the wait of the TooMany fault that err wraps, or zero.
func RetryAfter(err error) time.Duration {
	if fault, ok := errors.AsType[*Error](err); ok {
		return fault.RetryAfter
	}
	return 0
}

// RetryHeader gives a wait as the value of Retry-After, which is in whole seconds.
func RetryHeader(wait time.Duration) string {
	return strconv.Itoa(int((wait + time.Second - 1) / time.Second))
}
