package org

import (
	"cmp"
	"crypto/sha256"
	"fmt"
	"slices"
	"strings"
	"unicode"

	"google.golang.org/protobuf/proto"

	v1 "wheelhouse/gen/wheelhouse/v1"
	"wheelhouse/internal/support/fault"
)

// lineBytes is the most that the delivery log keeps of a subject, a reason, an id or a header.
const lineBytes = 512

// DeliveryKey stands for one delivery on one stream.
type DeliveryKey [sha256.Size]byte

func keyOf(stream string, delivery *v1.Delivery) DeliveryKey {
	return sha256.Sum256([]byte(stream + " " + delivery.Transport + " " + cmp.Or(delivery.ExternalId, delivery.PayloadBlob)))
}

// Taken returns what a stream made of a delivery that it took, or nil if it has not taken it.
type Taken func(DeliveryKey) (*v1.DeliveryOutcome, error)

// Reading is what a transport has made of a payload.
type Reading struct {
	// ID is the sender's id for the delivery, by which a repeat is known. If it is empty, the payload's hash serves.
	ID      string
	Subject string
	// Offer decides what one stream makes of it, and may emit any events. It is nil if the payload is unreadable.
	Offer func(*v1.Stream) (*v1.DeliveryOutcome, error)
	// Unreadable says why there is no Offer.
	Unreadable string
}

// RawDelivery is a delivery as it arrived: authenticated, and not yet read by its transport.
type RawDelivery struct {
	Transport string
	// Stream is the one that it is addressed to. Empty means each stream of the transport.
	Stream string
	// Secrets names those that verified it: only their streams are offered it. It is empty if the hub fetched it.
	Secrets []string
	Headers map[string]string
	Payload []byte
}

// TakeDelivery offers a delivery to the streams, and records what became of it. One that the hub fetched itself is not
// recorded if it is a duplicate, and then has no id.
func (d *Decision) TakeDelivery(raw RawDelivery, reading Reading, taken Taken) (*v1.Delivery, error) {
	delivery := &v1.Delivery{
		Direction: v1.Delivery_inbound, Transport: raw.Transport, Stream: raw.Stream, Secrets: raw.Secrets, CreateTime: d.timestamp(),
		PayloadBlob: fmt.Sprintf("%x", sha256.Sum256(raw.Payload)), PayloadBytes: int64(len(raw.Payload)), Headers: map[string]string{},
	}
	for name, value := range raw.Headers {
		delivery.Headers[name] = logLine(value)
	}
	if err := d.offer(delivery, raw.Stream, raw.Secrets, reading, taken); err != nil {
		return nil, err
	}
	if len(raw.Secrets) == 0 && delivery.Status == v1.Delivery_duplicate {
		return delivery, nil
	}
	ensure(&d.Blobs)
	d.Blobs[delivery.PayloadBlob] = raw.Payload
	delivery.Id, delivery.Sequence = d.newID("dlv"), d.Sequence+1
	d.emit(&v1.DeliveryReceived{Delivery: delivery})
	return delivery, nil
}

// ReplayInbound offers a recorded delivery again: to the streams that it would reach now or, if one is named, to that.
func (d *Decision) ReplayInbound(recorded *v1.Delivery, stream string, reading Reading, taken Taken) (*v1.Delivery, error) {
	delivery, secrets := proto.CloneOf(recorded), recorded.Secrets
	if stream != "" {
		found, err := find("stream", d.Streams, stream)
		if err != nil {
			return nil, err
		}
		secrets = nil
		if LinkOf(found).Transport != recorded.Transport {
			return nil, fault.New(fault.Refused, "the delivery came by %s, which is not the transport of stream %s; name a stream that has it", recorded.Transport, stream)
		}
	}
	// What it causes is the transport's doing, as it would have been the first time.
	caller := d.By
	d.By = Caller{Transport: recorded.Transport}
	err := d.offer(delivery, cmp.Or(stream, recorded.Stream), secrets, reading, taken)
	d.By = caller
	if err != nil {
		return nil, err
	}
	delivery.Replays++
	d.emitFrom(origin{cause: recorded.Sequence}, &v1.DeliveryReplayed{Delivery: delivery})
	return delivery, nil
}

func isTaken(o *v1.DeliveryOutcome) bool {
	return o.Status == v1.Delivery_published || o.Status == v1.Delivery_handled
}

// offer fills in a delivery's outcomes and status. It keeps the outcomes of streams that took it before.
func (d *Decision) offer(delivery *v1.Delivery, to string, secrets []string, reading Reading, taken Taken) error {
	delivery.UpdateTime = d.timestamp()
	if reading.Offer == nil {
		if !slices.ContainsFunc(delivery.Outcomes, isTaken) {
			delivery.Status, delivery.Reason = v1.Delivery_failed, logLine(reading.Unreadable)
		}
		return nil
	}
	delivery.Subject, delivery.ExternalId = logLine(reading.Subject), reading.ID
	if logLine(reading.ID) != reading.ID {
		// Ids that differ only in what the log leaves out must stay different.
		delivery.ExternalId = fmt.Sprintf("%x", sha256.Sum256([]byte(reading.ID)))
	}
	delivery.Outcomes = slices.DeleteFunc(delivery.Outcomes, func(o *v1.DeliveryOutcome) bool { return !isTaken(o) })
	for _, stream := range inOrder(d.Streams) {
		link := LinkOf(stream)
		if link.Transport != delivery.Transport || to != "" && to != stream.Name ||
			slices.ContainsFunc(delivery.Outcomes, func(o *v1.DeliveryOutcome) bool { return o.Stream == stream.Name }) {
			continue
		}
		outcome := Ignored("it was not verified with the stream's secret")
		if len(secrets) == 0 || slices.Contains(secrets, link.Verifies) {
			var err error
			if outcome, err = d.offerTo(stream, keyOf(stream.Name, delivery), reading, taken); err != nil {
				return err
			}
		}
		outcome.Stream, outcome.Reason = stream.Name, logLine(outcome.Reason)
		delivery.Outcomes = append(delivery.Outcomes, outcome)
	}
	delivery.Status, delivery.Reason = sumUp(delivery, to)
	return nil
}

func (d *Decision) offerTo(stream *v1.Stream, key DeliveryKey, reading Reading, taken Taken) (*v1.DeliveryOutcome, error) {
	first, err := taken(key)
	if err != nil {
		return nil, err
	}
	if first != nil {
		return &v1.DeliveryOutcome{Status: v1.Delivery_duplicate, Reason: "the stream has taken it before", Message: first.Message, Task: first.Task}, nil
	}
	before := d.Sequence
	outcome, err := reading.Offer(stream)
	if kind := fault.KindOf(err); kind != 0 && kind != fault.Unavailable && d.Sequence == before {
		return &v1.DeliveryOutcome{Status: v1.Delivery_failed, Reason: err.Error()}, nil
	}
	return outcome, err
}

// sumUp gives a delivery one status from its outcomes: the first of failed, published, handled, duplicate and ignored.
func sumUp(delivery *v1.Delivery, to string) (v1.Delivery_Status, string) {
	for _, status := range []v1.Delivery_Status{v1.Delivery_failed, v1.Delivery_published, v1.Delivery_handled, v1.Delivery_duplicate, v1.Delivery_ignored} {
		var reasons []string
		found := false
		for _, o := range delivery.Outcomes {
			found = found || o.Status == status
			if o.Status != status || o.Reason == "" {
				continue
			}
			if o.Stream == delivery.Stream {
				reasons = append(reasons, o.Reason)
			} else {
				reasons = append(reasons, o.Stream+": "+o.Reason)
			}
		}
		if found && status == v1.Delivery_ignored && to == "" {
			status = v1.Delivery_unmatched
		}
		if found {
			return status, logLine(strings.Join(reasons, "; "))
		}
	}
	if to != "" {
		return v1.Delivery_unmatched, fmt.Sprintf("the org has no stream %s with the transport %s", to, delivery.Transport)
	}
	return v1.Delivery_unmatched, "the org has no stream with the transport " + delivery.Transport
}

// logLine makes outside text fit for the delivery log.
func logLine(text string) string {
	return cut(strings.Map(func(r rune) rune {
		if unicode.IsControl(r) {
			return ' '
		}
		return r
	}, strings.ToValidUTF8(text[:min(len(text), 2*lineBytes)], "\uFFFD")), lineBytes)
}

func (f fold) logDelivery(delivery *v1.Delivery) {
	ensure(&f.rows.Deliveries)
	f.rows.Deliveries[delivery.Id] = delivery
}

// recordInbound projects an inbound delivery, and the keys by which a repeat of it is known.
func recordInbound[P interface{ GetDelivery() *v1.Delivery }](f fold, p P) {
	delivery := p.GetDelivery()
	f.logDelivery(delivery)
	for _, outcome := range delivery.Outcomes {
		if isTaken(outcome) {
			ensure(&f.rows.Taken)
			f.rows.Taken[keyOf(outcome.Stream, delivery)] = outcome
		}
	}
}
