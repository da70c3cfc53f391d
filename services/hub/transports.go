package hub

import (
	"context"
	"net/http"
	"slices"

	"google.golang.org/protobuf/proto"

	v1 "wheelhouse/gen/wheelhouse/v1"
	"wheelhouse/internal/domain/org"
	"wheelhouse/internal/integrations/email"
	"wheelhouse/internal/integrations/transport"
	"wheelhouse/internal/integrations/webhook"
	"wheelhouse/internal/storage/eventlog"
)

// transports is the registry. A request at an org's URL goes to the first whose mark it has.
// Cron needs no entry, since it reaches nothing outside.
func (h *Hub) transports() []transport.Transport {
	return []transport.Transport{
		h.githubTransport(),
		webhook.Transport,
		email.Transport,
	}
}

// transportWhere returns the first transport that matches, or the zero value.
func (h *Hub) transportWhere(match func(transport.Transport) bool) transport.Transport {
	all := h.transports()
	if i := slices.IndexFunc(all, match); i >= 0 {
		return all[i]
	}
	return transport.Transport{}
}

func (h *Hub) transportNamed(name string) transport.Transport {
	return h.transportWhere(func(t transport.Transport) bool { return t.Name == name })
}

// takeDelivery reads an authenticated or fetched delivery, offers it to the streams and records what became of it.
func (h *Hub) takeDelivery(ctx context.Context, orgID string, parcel org.Parcel) (*v1.Delivery, error) {
	reading, delivery := h.readDelivery(parcel.Transport, parcel.Headers, parcel.Payload), new(v1.Delivery)
	return delivery, h.log.Submit(ctx, orgID, eventlog.Command{
		Admit: admitAs(org.Caller{Transport: parcel.Transport}),
		Decide: func(turn *eventlog.Turn) (proto.Message, error) {
			return turn.TakeDelivery(parcel, reading(turn), turn.Taken)
		},
	}, delivery)
}

// readDelivery does the reading, which can be slow, before the org's writer is taken.
func (h *Hub) readDelivery(name string, headers map[string]string, payload []byte) func(*eventlog.Turn) org.Reading {
	header := http.Header{}
	for key, value := range headers {
		header.Set(key, value)
	}
	read, err := h.transportNamed(name).Read(header, payload)
	return func(turn *eventlog.Turn) org.Reading {
		if err != nil {
			return org.Reading{Unreadable: err.Error()}
		}
		return org.Reading{ID: read.ID, Subject: read.Subject, Offer: func(s *v1.Stream) (*v1.DeliveryOutcome, error) { return read.Offer(turn, s) }}
	}
}
