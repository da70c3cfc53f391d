package hub

import (
	"context"
	"net/http"
	"strings"
	"time"

	"google.golang.org/protobuf/proto"

	v1 "wheelhouse/gen/wheelhouse/v1"
	"wheelhouse/internal/support/fault"
	"wheelhouse/services/hub/intake"
)

// guarded gives webhooks a room of their own, since their senders are unknown until the whole body has come.
func (h *Hub) guarded(next http.Handler) http.Handler {
	hooks, calls := intake.Rule{Room: intake.NewRoom()}, intake.Rule{Room: intake.NewRoom(), MaxBytes: intake.MaxCallBytes}
	for _, t := range h.transports() {
		hooks.MaxBytes = max(hooks.MaxBytes, t.MaxBytes, t.MaxFormBytes)
	}
	return &intake.Guard{Next: next, ReadTime: intake.ReadTime, WriteTime: intake.WriteTime, Rule: func(r *http.Request) intake.Rule {
		if strings.HasPrefix(r.URL.Path, "/hooks/") {
			return hooks
		}
		if cred, err := h.authenticate(r.Context(), bearer(r.Header.Get("Authorization"))); err == nil && cred.Service != "" {
			return intake.Rule{MaxBytes: calls.MaxBytes}
		}
		return calls
	}}
}

// replyRoom is for an org's large replies while they are being sent, so that clients which do not read hold up no other org.
func (h *Hub) replyRoom(orgID string) *intake.Room {
	found, _ := h.replyRooms.LoadOrStore(orgID, intake.NewRoom())
	room, _ := found.(*intake.Room)
	return room
}

// roomFor returns how much room a reply needs, which is none for a small one.
func roomFor(reply proto.Message) int64 {
	if size := proto.Size(reply); size > intake.SmallBytes {
		return min(int64(size), intake.RoomBytes)
	}
	return 0
}

// sendRead sends the one reply of a call. If the call only read, a large reply for which there is no room is refused.
func (h *Hub) sendRead(c *call, reply proto.Message, send func(any) error) error {
	if c.org.OrgID == "" || !isRead(c.procedure) {
		return send(reply)
	}
	if size := roomFor(reply); size > 0 {
		room := h.replyRoom(c.org.OrgID)
		if !room.TryAcquire(size) {
			return fault.Later(time.Second, "the org is at its limit of %d MiB of large replies on their way; read those, and ask again", intake.RoomBytes>>20)
		}
		defer room.Release(size)
	}
	return send(reply)
}

func isRead(procedure string) bool {
	return strings.Contains(procedure, "/Get") || strings.Contains(procedure, "/List")
}

// sendPage reads a tail's next page and sends it. While a large one waits for room it is let go, to be read again.
func (h *Hub) sendPage(ctx context.Context, orgID string, next func() (*v1.ListMessagesResponse, error), send func(*v1.ListMessagesResponse) error) error {
	page, err := next()
	if err != nil {
		return err
	}
	size := roomFor(page)
	if size == 0 {
		return send(page)
	}
	room := h.replyRoom(orgID)
	if !room.TryAcquire(size) {
		page = nil
		if err := room.Acquire(ctx, size); err != nil {
			return err
		}
	}
	defer room.Release(size)
	if page == nil {
		if page, err = next(); err != nil {
			return err
		}
	}
	return send(page)
}
