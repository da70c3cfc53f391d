package org

import (
	"errors"
	"reflect"
	"testing"

	"google.golang.org/protobuf/proto"

	v1 "wheelhouse/gen/wheelhouse/v1"
)

func TestEveryPayloadHasAFold(t *testing.T) {
	for name, field := range payloadFields {
		payload := new(v1.Event).ProtoReflect().NewField(field).Message().Interface()
		if folds[reflect.TypeOf(payload)] == nil {
			t.Errorf("%s has no entry in the table of folds", name)
		}
	}
	if len(folds) != payloadOneof.Fields().Len() {
		t.Errorf("the table has %d entries, and an event has %d kinds of payload", len(folds), payloadOneof.Fields().Len())
	}
}

func TestAnUnknownEventChangesNothing(t *testing.T) {
	s := New("org_1")
	err := s.Evolve(&v1.Event{Sequence: 1}, NewRows())
	if !errors.Is(err, ErrUnknownEvent) {
		t.Errorf("got %v, want ErrUnknownEvent", err)
	}
	if !proto.Equal(s.State, New("org_1").State) {
		t.Errorf("the state became %v", s.State)
	}
}
