package why_test

import (
	"context"
	"testing"

	"github.com/google/go-cmp/cmp"

	v1 "wheelhouse/gen/wheelhouse/v1"
	"wheelhouse/internal/domain/why"
)

// effects is a log in which the first event led to all the rest.
type effects []*v1.Event

func (l effects) Events(context.Context, []int64) ([]*v1.Event, error) { return l, nil }

func (effects) Effects(context.Context, int64, int32) ([]int64, error) { return nil, nil }

func (effects) ActivationsByID(context.Context, []string) ([]*v1.Activation, error) { return nil, nil }

func TestOnlyWorkIsCalledDoneAndDeliveriesSayHowTheyWent(t *testing.T) {
	submitted := func(id string, kind v1.Part_Kind) *v1.Event {
		return &v1.Event{Payload: &v1.Event_TaskSubmitted{TaskSubmitted: &v1.TaskSubmitted{Task: &v1.Task{Id: id, Part: &v1.Part{Kind: kind}}}}}
	}
	done := func(id string) *v1.Event {
		return &v1.Event{Payload: &v1.Event_TaskEnded{TaskEnded: &v1.TaskEnded{Id: id, Status: v1.Task_done}}}
	}
	attempted := func(status v1.Delivery_Status) *v1.Event {
		return &v1.Event{Payload: &v1.Event_DeliveryAttempted{DeliveryAttempted: &v1.DeliveryAttempted{Status: status}}}
	}
	log := effects{
		submitted("a", v1.Part_examine), submitted("b", v1.Part_build), done("a"), done("b"), attempted(v1.Delivery_pending), attempted(v1.Delivery_sent),
	}
	for i, e := range log {
		e.Sequence = int64(i + 1)
	}
	story, err := why.Tell(t.Context(), log, log[0], nil)
	if err != nil {
		t.Fatal(err)
	}
	var got []string
	for _, step := range story.Steps[2:] {
		got = append(got, step.Text)
	}
	if diff := cmp.Diff([]string{"the examine step ended", "task done", "delivery failed, and will be tried again", "delivery sent"}, got); diff != "" {
		t.Error(diff)
	}
}
