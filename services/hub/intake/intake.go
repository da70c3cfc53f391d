// Package intake bounds the time and memory that a request can take before a handler understands it.
//
// A small request costs only its deadlines. A large one takes its size from a MemoryPool until it has been answered,
// so many at once wait or are refused, and cannot fill the hub's memory.
package intake

import (
	"context"
	"errors"
	"io"
	"net/http"
	"os"
	"time"

	"golang.org/x/sync/semaphore"

	"wheelhouse/internal/support/fault"
)

const (
	// SmallBytes is the size up to which a request or a reply takes nothing from a pool.
	SmallBytes = 256 << 10
	// PoolBytes is the size of a MemoryPool.
	PoolBytes = 64 << 20
	// PoolWait is how long a request waits for a pool that is full.
	PoolWait = 20 * time.Second
	// ReadTime is how long a body may take to arrive.
	ReadTime = 2 * time.Minute
	// WriteTime is how long a client may take to accept SmallBytes of a reply.
	WriteTime = 30 * time.Second
)

var errPoolFull = fault.Later(time.Second, "the hub is at its limit of %d MiB of large requests at once; send this one again", PoolBytes>>20)

// MemoryPool is memory that large requests or replies share.
type MemoryPool = semaphore.Weighted

// NewMemoryPool returns a pool of PoolBytes, all free.
func NewMemoryPool() *MemoryPool { return semaphore.NewWeighted(PoolBytes) }

// Rule says what one request may take.
type Rule struct {
	MaxBytes int64
	// Pool is nil for a caller whose requests take from no pool.
	Pool *MemoryPool
}

// Guard holds each request to its rule, and cuts off a client that sends or reads too slowly.
type Guard struct {
	Next http.Handler
	// Rule is asked only about a request that proves large.
	Rule                func(*http.Request) Rule
	ReadTime, WriteTime time.Duration
}

// ServeHTTP sets deadlines on the connection, which is why this package reads the real time and not the hub's clock.
func (g *Guard) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	out := &reply{ResponseWriter: w, timeout: g.WriteTime}
	defer out.finish()
	if r.Body == http.NoBody {
		g.Next.ServeHTTP(out, r)
		return
	}
	// Over HTTP/1 the server lifts this at the body's end, and over HTTP/2 it touches nothing else. So a tail outlives it.
	_ = http.NewResponseController(w).SetReadDeadline(time.Now().Add(g.ReadTime)) // Every connection here supports it.
	in := &body{ReadCloser: r.Body, guard: g, request: r}
	defer in.release()
	r = r.WithContext(context.WithValue(r.Context(), bodyContext{}, in))
	r.Body = in
	g.Next.ServeHTTP(out, r)
}

type bodyContext struct{}

// body is a request's body, with the bytes of its pool that the request holds.
type body struct {
	io.ReadCloser
	guard      *Guard
	request    *http.Request
	rule       Rule
	read, held int64
	ended      bool
	refusal    error
}

func (b *body) limits() Rule {
	if b.rule.MaxBytes == 0 {
		b.rule = b.guard.Rule(b.request)
	}
	return b.rule
}

func (b *body) Read(p []byte) (int, error) {
	if b.refusal == nil && !b.ended {
		b.refusal = b.admit()
	}
	if b.refusal != nil {
		return 0, b.refusal
	}
	n, err := b.ReadCloser.Read(p[:min(len(p), SmallBytes)])
	b.read, b.ended = b.read+int64(n), errors.Is(err, io.EOF)
	if errors.Is(err, os.ErrDeadlineExceeded) {
		err = fault.New(fault.Invalid, "the body took longer to arrive than the limit of %.0f seconds; send it again", b.guard.ReadTime.Seconds())
	}
	return n, err
}

// admit refuses a body that is over its limit, and reserves memory for a large one. It is called before each read.
func (b *body) admit() error {
	size := max(b.read, b.request.ContentLength)
	switch {
	case size > SmallBytes && size > b.limits().MaxBytes:
		return tooLarge(b.rule.MaxBytes)
	case b.read <= SmallBytes:
		return nil // A Content-Length alone reserves nothing, or idle senders could fill the pool.
	case b.request.ContentLength < 0 && b.request.ProtoMajor == 1:
		return b.reserve(b.rule.MaxBytes)
	}
	return b.reserve(size)
}

func tooLarge(limit int64) error {
	return fault.New(fault.TooLarge, "the request is over the limit of %d MiB; send less at once", limit>>20)
}

// reserve makes the request hold at least size bytes of its pool, or returns errPoolFull. It does not wait if it holds
// some already, which could deadlock, nor with unread data over HTTP/2, which would stall the connection's other requests.
func (b *body) reserve(size int64) error {
	size = min(size, PoolBytes)
	if size <= max(SmallBytes, b.held) || b.limits().Pool == nil {
		return nil
	}
	if b.held == 0 && (b.ended || b.request.ProtoMajor == 1) {
		ctx, cancel := context.WithTimeout(b.request.Context(), PoolWait)
		defer cancel()
		if b.rule.Pool.Acquire(ctx, size) != nil {
			return errPoolFull
		}
	} else if !b.rule.Pool.TryAcquire(size - b.held) {
		return errPoolFull
	}
	b.held = size
	return nil
}

func (b *body) release() {
	if b.held > 0 {
		b.rule.Pool.Release(b.held)
	}
}

// reserve is body.reserve for the request of ctx, if a Guard has seen it.
func reserve(ctx context.Context, size int64) error {
	if b, ok := ctx.Value(bodyContext{}).(*body); ok {
		return b.reserve(size)
	}
	return nil
}

// Read returns a request's whole body, unless it is over a limit that is tighter than its Rule's.
func Read(r *http.Request, limit int64) ([]byte, error) {
	if r.ContentLength > limit {
		return nil, tooLarge(limit)
	}
	data, err := io.ReadAll(io.LimitReader(r.Body, limit+1))
	switch {
	case int64(len(data)) > limit:
		return nil, tooLarge(limit)
	case err != nil && fault.KindOf(err) == 0:
		return nil, fault.New(fault.Invalid, "the body was cut short; send it again")
	}
	return data, err
}
