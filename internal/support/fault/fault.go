// Package fault holds the errors whose text is meant for the caller. Any other error is logged and shown as internal.
package fault

import (
	"errors"
	"fmt"
	"time"

	v1 "wheelhouse/gen/wheelhouse/v1"
)

// Kind says what a caller can do about a fault.
type Kind int

// The kinds of fault. The zero value is no fault at all.
const (
	Invalid         Kind = iota + 1 // the request is wrong in itself
	NotFound                        // it names something that does not exist
	Exists                          // it would create something that does
	Refused                         // the org's present state does not allow it
	Stale                           // it rests on a state that has changed; read again and retry
	Unauthenticated                 // its token is missing, unknown, expired or revoked
	Denied                          // its token may not do this
	TooLarge                        // it passes a stated limit
	TooMany                         // it passes a limit that waiting will lift
	Unavailable                     // it may work later
	Corrupt                         // stored data is damaged
)

// Error names a cause and, where there is one, the remedy.
type Error struct {
	Kind    Kind
	Message string
	// Problems are the single mistakes of an Invalid chart.
	Problems []*v1.Problem
	// RetryAfter is how long to wait after TooMany.
	RetryAfter time.Duration
}

func (e *Error) Error() string { return e.Message }

// New returns a fault with a formatted message.
func New(kind Kind, format string, args ...any) error {
	return &Error{Kind: kind, Message: fmt.Sprintf(format, args...)}
}

// Missing returns a NotFound fault that offers the valid choices.
func Missing(noun, name string, choices []string) error {
	return New(NotFound, "%s", Unknown(noun, name, choices))
}

// KindOf returns the kind of the fault that err wraps, or zero.
func KindOf(err error) Kind {
	if fault, ok := errors.AsType[*Error](err); ok {
		return fault.Kind
	}
	return 0
}
