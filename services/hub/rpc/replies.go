package rpc

import (
	"context"
	"strings"
	"sync"
	"time"

	"google.golang.org/protobuf/proto"

	v1 "wheelhouse/gen/wheelhouse/v1"
	"wheelhouse/internal/support/fault"
	"wheelhouse/services/hub/auth"
	"wheelhouse/services/hub/intake"
)

// Replies limits the bytes of large replies that are being sent to each org, so that clients which do not read hold up
// no other org. The zero value is ready, and safe for concurrent use.
type Replies struct {
	// rooms has an *intake.Room for each org.
	rooms sync.Map
}

func (r *Replies) replyRoom(orgID string) *intake.Room {
	found, _ := r.rooms.LoadOrStore(orgID, intake.NewRoom())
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

// send sends the one reply of a call. If the call only read, a large reply for which there is no room is refused.
func (r *Replies) send(c *auth.Call, reply proto.Message, send func(any) error) error {
	if c.Org.OrgID == "" || !isRead(c.Procedure) {
		return send(reply)
	}
	if size := roomFor(reply); size > 0 {
		room := r.replyRoom(c.Org.OrgID)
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

// SendPage reads a tail's next page and sends it. A large page that has to wait for room is dropped, and read again afterwards.
func (r *Replies) SendPage(ctx context.Context, orgID string, next func() (*v1.ListMessagesResponse, error), send func(*v1.ListMessagesResponse) error) error {
	page, err := next()
	if err != nil {
		return err
	}
	size := roomFor(page)
	if size == 0 {
		return send(page)
	}
	room := r.replyRoom(orgID)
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
