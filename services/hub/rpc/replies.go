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
	// pools has an *intake.MemoryPool for each org.
	pools sync.Map
}

func (r *Replies) poolOf(orgID string) *intake.MemoryPool {
	found, _ := r.pools.LoadOrStore(orgID, intake.NewMemoryPool())
	pool, _ := found.(*intake.MemoryPool)
	return pool
}

// reservation returns how many bytes of the pool a reply takes, which is none for a small one.
func reservation(reply proto.Message) int64 {
	if size := proto.Size(reply); size > intake.SmallBytes {
		return min(int64(size), intake.PoolBytes)
	}
	return 0
}

// send sends the one reply of a call. If the call only read, a large reply that does not fit in the pool is refused.
func (r *Replies) send(c *auth.Call, reply proto.Message, send func(any) error) error {
	if c.Org.OrgID == "" || !isRead(c.Procedure) {
		return send(reply)
	}
	if size := reservation(reply); size > 0 {
		pool := r.poolOf(c.Org.OrgID)
		if !pool.TryAcquire(size) {
			return fault.Later(time.Second, "the org is at its limit of %d MiB of large replies on their way; read those, and ask again", intake.PoolBytes>>20)
		}
		defer pool.Release(size)
	}
	return send(reply)
}

func isRead(procedure string) bool {
	return strings.Contains(procedure, "/Get") || strings.Contains(procedure, "/List")
}

// SendPage reads a tail's next page and sends it. A large page that has to wait for the pool is dropped, and read again afterwards.
func (r *Replies) SendPage(ctx context.Context, orgID string, next func() (*v1.ListMessagesResponse, error), send func(*v1.ListMessagesResponse) error) error {
	page, err := next()
	if err != nil {
		return err
	}
	size := reservation(page)
	if size == 0 {
		return send(page)
	}
	pool := r.poolOf(orgID)
	if !pool.TryAcquire(size) {
		page = nil
		if err := pool.Acquire(ctx, size); err != nil {
			return err
		}
	}
	defer pool.Release(size)
	if page == nil {
		if page, err = next(); err != nil {
			return err
		}
	}
	return send(page)
}
