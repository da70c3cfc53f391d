package orgtest

import (
	v1 "wheelhouse/gen/wheelhouse/v1"
	"wheelhouse/internal/domain/org"
)

// Sending returns a stream whose messages go out. Nothing is ever sent to its URL.
func Sending(name string) *v1.Stream {
	return &v1.Stream{Name: name, Transport: &v1.Stream_Webhook{Webhook: &v1.Webhook{Url: "https://hooks.example/in", SigningSecret: "key"}}}
}

// Scheduled returns a cron stream.
func Scheduled(name, schedule, zone string) *v1.Stream {
	return &v1.Stream{Name: name, Transport: &v1.Stream_Cron{Cron: &v1.Cron{Schedule: schedule, TimeZone: zone}}}
}

func putTransport(t turn, c *v1.Chart) error {
	name := t.stream()
	c.Streams = put(c.Streams, pick(t, Sending(name), Sending(name), Scheduled(name, "@every 1s", "")))
	return nil
}

// tend does what a hub or an admin does to a stream's transport.
func tend(t turn) error {
	stream := t.stream()
	t.FireSchedule(stream)
	switch next := t.NextOut(stream, t.Now); {
	case next == nil:
	case t.oneIn(5):
		return errOf(pick(t, t.ReplayOutbound, t.DropDelivery)(next))
	default:
		t.RecordAttempt(next, "", pick(t, nil, &org.SendFailure{Reason: "down"}, &org.SendFailure{Reason: "refused", Status: v1.Delivery_parked}))
	}
	return nil
}
