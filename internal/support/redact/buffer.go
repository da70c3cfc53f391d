package redact

import (
	"fmt"
	"strings"
	"sync"
)

// Buffer keeps the beginning and the end of what is written to it. Redact first: a secret that is cut in two is no longer
// recognised. It is safe for concurrent use.
type Buffer struct {
	mu                 sync.Mutex
	headSize, tailSize int
	head, tail         []byte
	total              int64
}

// NewBuffer returns a Buffer that keeps the first head and the last tail bytes.
func NewBuffer(head, tail int) *Buffer {
	return &Buffer{headSize: head, tailSize: tail}
}

// Write never fails.
func (b *Buffer) Write(p []byte) (int, error) {
	b.mu.Lock()
	defer b.mu.Unlock()
	b.total += int64(len(p))
	n := min(len(p), b.headSize-len(b.head))
	b.head = append(b.head, p[:n]...)
	b.tail = append(b.tail, last(p[n:], b.tailSize)...)
	if len(b.tail) > 2*b.tailSize {
		b.tail = b.tail[:copy(b.tail, last(b.tail, b.tailSize))]
	}
	return len(p), nil
}

// String returns what was kept, with a line that says how much was left out between.
func (b *Buffer) String() string {
	b.mu.Lock()
	defer b.mu.Unlock()
	head, tail := string(b.head), string(last(b.tail, b.tailSize))
	if b.total == int64(len(head)+len(tail)) {
		return head + tail
	}
	head, tail = strings.ToValidUTF8(head, ""), strings.ToValidUTF8(tail, "")
	return fmt.Sprintf("%s\n[%d bytes left out]\n%s", head, b.total-int64(len(head)+len(tail)), tail)
}

func last(p []byte, n int) []byte {
	return p[max(0, len(p)-n):]
}
