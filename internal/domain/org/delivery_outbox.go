package org

import (
	"cmp"
	"fmt"
	"strings"
	"time"

	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/types/known/timestamppb"

	statev1 "wheelhouse/gen/wheelhouse/state/v1"
	v1 "wheelhouse/gen/wheelhouse/v1"
	"wheelhouse/internal/domain/settings"
	"wheelhouse/internal/support/fault"
	"wheelhouse/internal/support/retry"
)

const (
	maxSendBackoff = time.Hour
	maxRetryAfter  = 24 * time.Hour
	// FailingAfter is how many failures in a row, which take about half a minute, make a transport a failing one.
	FailingAfter = 6
)

// SendFailure is why a transport did not send a message. Any other error counts as one with only a Reason.
type SendFailure struct {
	Reason string
	// RetryAfter is the least wait that the other side asked for.
	RetryAfter time.Duration
	// Status is parked if trying again cannot help, and dropped if the message ought not to be sent. Zero means try again.
	Status v1.Delivery_Status
}

func (f *SendFailure) Error() string { return f.Reason }

// queue puts a message that has just been published in its stream's outbox, if it is to go out.
func (d *Decision) queue(m *v1.Message) {
	link := LinkOf(d.Streams[m.Stream])
	if link.Sends == nil || m.FromKind == v1.Message_outside || !link.Sends(m) {
		return
	}
	firstLine, _, _ := strings.Cut(strings.TrimSpace(m.Body), "\n")
	d.emitFrom(origin{m.Sequence, m.Chain}, &v1.DeliveryQueued{Delivery: &v1.Delivery{
		Id: d.newID("dlv"), Sequence: d.Sequence + 1, Direction: v1.Delivery_outbound, Transport: link.Transport, Stream: m.Stream,
		Status: v1.Delivery_pending, Subject: cut(logLine(cmp.Or(m.Subject, firstLine)), 120), Message: m.Id, CreateTime: m.Time, UpdateTime: m.Time,
	}})
}

// NextOut returns the delivery that a stream should send now, or nil. It may be kept, and must not be changed.
func (s *State) NextOut(stream string, now time.Time) *v1.Delivery {
	if first := s.firstOut(stream); first != nil && !now.Before(first.RetryTime.AsTime()) {
		return first
	}
	return nil
}

func (s *State) firstOut(stream string) *v1.Delivery {
	if pending := s.Outboxes[stream].GetPending(); len(pending) > 0 {
		return pending[0]
	}
	return nil
}

// RecordAttempt records how sending a delivery went. A nil failure means that it was sent.
// It does nothing if the delivery is no longer the first of its outbox.
func (d *Decision) RecordAttempt(tried *v1.Delivery, externalID string, failure *SendFailure) {
	first := d.firstOut(tried.Stream)
	if first.GetId() != tried.Id {
		return
	}
	attempt := &v1.DeliveryAttempted{Stream: first.Stream, Id: first.Id, Status: v1.Delivery_sent, ExternalId: logLine(externalID)}
	switch {
	case failure == nil:
	case failure.Status != 0:
		attempt.Status, attempt.Reason = failure.Status, logLine(failure.Reason)
	case int64(first.Attempts)+1 >= settings.DeliveryAttempts.Number(d.Settings):
		attempt.Status, attempt.Reason = v1.Delivery_parked, logLine(failure.Reason)
	default:
		backoff := retry.Backoff{First: time.Second, Longest: maxSendBackoff}.Pause(int(first.Attempts))
		backoff += time.Duration(d.random.Int64N(int64(backoff / 8)))
		attempt.Status, attempt.Reason = v1.Delivery_pending, logLine(failure.Reason)
		attempt.RetryTime = timestamppb.New(d.Now.Add(max(backoff, min(failure.RetryAfter, maxRetryAfter))))
	}
	d.emitFrom(origin{cause: first.Sequence}, attempt)
}

// ReplayOutbound queues a recorded delivery again or, if it is pending, ends its back-off.
func (d *Decision) ReplayOutbound(recorded *v1.Delivery) (*v1.Delivery, error) {
	link := LinkOf(d.Streams[recorded.Stream])
	if link.Sends == nil || link.Transport != recorded.Transport || recorded.Sequence < d.StreamStarts[recorded.Stream] {
		return nil, fault.New(fault.Refused, "stream %s no longer sends by %s; publish message %s again on a stream that does", recorded.Stream, recorded.Transport, recorded.Message)
	}
	delivery := proto.CloneOf(recorded)
	delivery.Status = v1.Delivery_pending
	delivery.Reason = ""
	delivery.Attempts = 0
	delivery.RetryTime = nil
	delivery.Replays, delivery.UpdateTime = delivery.Replays+1, d.timestamp()
	d.emitFrom(origin{cause: recorded.Sequence}, &v1.DeliveryQueued{Delivery: delivery})
	return delivery, nil
}

// DropDelivery gives up a recorded delivery.
func (d *Decision) DropDelivery(recorded *v1.Delivery) (*v1.Delivery, error) {
	if recorded.Status != v1.Delivery_pending && recorded.Status != v1.Delivery_parked {
		return nil, fault.New(fault.Refused, "the status of delivery %s is %s; only a pending or parked one can be dropped", recorded.Id, recorded.Status)
	}
	delivery := proto.CloneOf(recorded)
	delivery.Status = v1.Delivery_dropped
	delivery.Reason = "dropped by " + d.By.Actor()
	delivery.RetryTime = nil
	delivery.UpdateTime = d.timestamp()
	d.emitFrom(origin{cause: recorded.Sequence}, &v1.DeliveryDropped{Delivery: delivery})
	return delivery, nil
}

// ExplainDelivery makes a pending delivery say what it waits for, if that is another.
func (s *State) ExplainDelivery(delivery *v1.Delivery) {
	if first := s.firstOut(delivery.Stream); delivery.Status == v1.Delivery_pending && first != nil && first.Id != delivery.Id {
		delivery.Reason = fmt.Sprintf("it waits for %s to go first", first.Id)
	}
}

// FailingTransports lists, once each, the streams that have parked deliveries, keep failing to send, or keep failing on
// their repository.
func (s *State) FailingTransports() []*v1.FailingTransport {
	failing := map[string]*v1.FailingTransport{}
	for stream, box := range s.Outboxes {
		if isFailing(box) {
			failing[stream] = &v1.FailingTransport{Reason: box.Failure, Sequence: box.FailureSequence}
		}
	}
	for stream, repository := range s.FailingRepositories {
		failing[stream] = proto.CloneOf(repository)
	}
	for stream, t := range failing {
		box := s.Outboxes[stream]
		t.Stream = stream
		t.Transport = LinkOf(s.Streams[stream]).Transport
		t.Pending = int32(len(box.GetPending()))
		t.Parked = int32(len(box.GetParked()))
	}
	return inOrder(failing)
}

func isFailing(box *statev1.Outbox) bool {
	return len(box.Parked) > 0 || len(box.Pending) > 0 && box.Failures >= FailingAfter
}
