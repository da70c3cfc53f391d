package org

import (
	"errors"
	"fmt"

	"google.golang.org/protobuf/proto"

	v1 "wheelhouse/gen/wheelhouse/v1"
)

// ErrUnknownEvent reports an event written by a later version. Going on without it would corrupt the state.
var ErrUnknownEvent = errors.New("unknown event")

// fold applies one event to a state.
type fold struct {
	*State
	event *v1.Event
	rows  *Rows
}

// folds has one entry for each part of the domain. Each reports whether the payload was its own.
var folds = []func(fold, proto.Message) bool{
	fold.transports, // These three come first, since they also watch the others' events.
	fold.repository,
	fold.pin,
	fold.mail, fold.activation, fold.spend, fold.task, fold.chain, fold.issue, fold.question, fold.chart, fold.access, fold.risk,
	fold.summary, fold.sentinel, fold.heldTask, fold.goal, fold.workspace,
}

// Evolve folds the next event into the state, and adds the projection rows that it changes to rows.
// It keeps parts of the event, which must not be changed afterwards.
func (s *State) Evolve(e *v1.Event, rows *Rows) error {
	if e.Sequence != s.Sequence+1 {
		return fmt.Errorf("event %d cannot follow event %d", e.Sequence, s.Sequence)
	}
	payload := Payload(e)
	fold{s, e, rows}.watch(payload)
	for _, apply := range folds {
		if f := (fold{s, e, rows}); apply(f, payload) {
			f.tie(payload)
			f.outcome(payload)
			s.Sequence = e.Sequence
			return nil
		}
	}
	return fmt.Errorf("event %d: %w", e.Sequence, ErrUnknownEvent)
}
