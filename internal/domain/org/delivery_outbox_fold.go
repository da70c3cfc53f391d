package org

import (
	"cmp"
	"slices"

	"google.golang.org/protobuf/proto"

	statev1 "wheelhouse/gen/wheelhouse/state/v1"
	v1 "wheelhouse/gen/wheelhouse/v1"
)

func (f fold) deliveryQueued(p *v1.DeliveryQueued) {
	f.changeOutbox(p.Delivery.Stream, func(box *statev1.Outbox) {
		delete(box.Parked, p.Delivery.Id)
		if p.Delivery.Replays > 0 {
			if i := slices.IndexFunc(box.Pending, sameID(p.Delivery)); i >= 0 {
				box.Pending[i] = p.Delivery
				return
			}
		}
		box.Pending = append(box.Pending, p.Delivery)
	})
	f.logDelivery(p.Delivery)
}

func (f fold) deliveryAttempted(p *v1.DeliveryAttempted) {
	f.changeOutbox(p.Stream, func(box *statev1.Outbox) { f.attempted(box, p) })
}

func (f fold) deliveryDropped(p *v1.DeliveryDropped) {
	f.changeOutbox(p.Delivery.Stream, func(box *statev1.Outbox) {
		delete(box.Parked, p.Delivery.Id)
		box.Pending = slices.DeleteFunc(box.Pending, sameID(p.Delivery))
	})
	f.logDelivery(p.Delivery)
}

func sameID(a *v1.Delivery) func(*v1.Delivery) bool {
	return func(b *v1.Delivery) bool { return a.Id == b.Id }
}

func (f fold) attempted(box *statev1.Outbox, p *v1.DeliveryAttempted) {
	f.revise(box, 0, func(d *v1.Delivery) {
		d.Status = p.Status
		d.Reason = p.Reason
		d.ExternalId = p.ExternalId
		d.RetryTime = p.RetryTime
		d.Attempts++
	})
	if p.Status != v1.Delivery_pending {
		box.Pending[0], box.Pending = nil, box.Pending[1:]
	}
	switch p.Status {
	case v1.Delivery_sent:
		box.Failures = 0
	case v1.Delivery_pending, v1.Delivery_parked:
		box.Failure = p.Reason
		box.FailureSequence = f.event.Sequence
		box.Failures++
	}
	if p.Status == v1.Delivery_parked {
		ensure(&box.Parked)
		box.Parked[p.Id] = true
	}
}

// revise replaces a pending delivery with a changed copy.
func (f fold) revise(box *statev1.Outbox, i int, change func(*v1.Delivery)) {
	delivery := proto.CloneOf(box.Pending[i])
	change(delivery)
	delivery.UpdateTime, box.Pending[i] = f.event.Time, delivery
	f.logDelivery(delivery)
}

// changeOutbox keeps an outbox only while it holds something, and keeps its due time in step.
func (f fold) changeOutbox(stream string, change func(*statev1.Outbox)) {
	box := cmp.Or(f.Outboxes[stream], new(statev1.Outbox))
	change(box)
	f.Outboxes[stream] = box
	if len(box.Pending)+len(box.Parked) == 0 {
		delete(f.Outboxes, stream)
	}
	f.planStream(stream)
}

// planStream records when a stream next needs a hub.
func (f fold) planStream(stream string) {
	due := f.fireTime(stream)
	if first := f.firstOut(stream); first != nil {
		due = cmp.Or(first.RetryTime, first.CreateTime).AsTime()
	}
	ensure(&f.rows.StreamDues)
	f.rows.StreamDues[stream] = due
}

// updateOutbox drops what a stream can no longer send, and ends the back-off of the rest. It reads the stream as it was.
func (f fold) updateOutbox(p *v1.StreamUpdated) {
	if link := LinkOf(p.Stream); link.Sends == nil || link.Transport != LinkOf(f.Streams[p.Stream.Name]).Transport {
		f.emptyOutbox(p.Stream.Name, "its stream stopped sending")
	}
	f.endBackoff(p.Stream.Name)
}

func (f fold) dropOutbox(p *v1.StreamDeleted) { f.emptyOutbox(p.Name, "its stream was deleted") }

func (f fold) retryOutboxesWithSecret(p *v1.SecretSet) {
	for stream := range f.Outboxes {
		if slices.Contains(LinkOf(f.Streams[stream]).secrets(), p.Name) {
			f.endBackoff(stream)
		}
	}
}

func (f fold) retryOutboxes(*v1.AllowanceSet) {
	for stream := range f.Outboxes {
		f.endBackoff(stream)
	}
}

func (f fold) endBackoff(stream string) {
	if f.firstOut(stream).GetRetryTime() != nil {
		f.changeOutbox(stream, func(box *statev1.Outbox) { f.revise(box, 0, func(d *v1.Delivery) { d.RetryTime = nil }) })
	}
}

func (f fold) emptyOutbox(stream, reason string) {
	if f.Outboxes[stream] == nil {
		return
	}
	f.changeOutbox(stream, func(box *statev1.Outbox) {
		for i := range box.Pending {
			f.revise(box, i, func(d *v1.Delivery) {
				d.Status = v1.Delivery_dropped
				d.Reason = reason
				d.RetryTime = nil
			})
		}
		box.Pending, box.Parked = nil, nil
	})
}
