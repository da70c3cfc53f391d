package intake

import (
	"net/http"
	"slices"
	"time"
)

// bufferedBytes is what net/http takes without writing to the connection.
const bufferedBytes = 2 << 10

// reply gives each write a deadline. Between writes there is none, so that a quiet tail stays open.
type reply struct {
	http.ResponseWriter
	timeout time.Duration
	written int
}

func (r *reply) Unwrap() http.ResponseWriter { return r.ResponseWriter }

func (r *reply) deadline(at time.Time) {
	_ = http.NewResponseController(r.ResponseWriter).SetWriteDeadline(at) // It fails only on a connection that is closed.
}

func (r *reply) Write(data []byte) (written int, _ error) {
	r.written += len(data)
	if r.written < bufferedBytes {
		return r.ResponseWriter.Write(data)
	}
	defer r.deadline(time.Time{})
	for part := range slices.Chunk(data, SmallBytes) {
		r.deadline(time.Now().Add(r.timeout))
		n, err := r.ResponseWriter.Write(part)
		written += n
		if err != nil {
			return written, err
		}
	}
	return written, nil
}

// Flush leaves a failure for the next write to report.
func (r *reply) Flush() {
	defer r.deadline(time.Time{})
	r.deadline(time.Now().Add(r.timeout))
	_ = http.NewResponseController(r.ResponseWriter).Flush()
}

// finish covers what the server writes after the handler has returned. The server then lifts the deadline.
func (r *reply) finish() { r.deadline(time.Now().Add(r.timeout)) }
