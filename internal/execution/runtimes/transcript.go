package runtimes

import (
	"fmt"
	"io"
	"strings"
	"sync"
	"time"

	v1 "wheelhouse/gen/wheelhouse/v1"
	"wheelhouse/internal/support/chans"
	"wheelhouse/internal/support/redact"
)

// Each entry becomes an event, so their number is bounded as well as their size.
const (
	entryBytes = 64 << 10
	// A stream is recorded live up to streamBytes. Of the rest, only the last streamTail bytes are kept.
	streamBytes = 1 << 20
	streamTail  = 32 << 10
	// After this much from the worker, only notes and checks are recorded.
	totalBytes   = 16 << 20
	totalEntries = 10_000

	batchEntries = 256
	batchBytes   = 1 << 20
	// With this many entries waiting, streams stop taking turns and each adds to its own last entry.
	interleaved = 16

	// The pause before a batch grows with each one: a short run feels live, and a long one stays cheap.
	firstPause   = 100 * time.Millisecond
	pauseGrowth  = 10 * time.Millisecond
	longestPause = 2 * time.Second
)

// Transcript redacts, bounds and batches an activation's entries. Adding one never waits for the hub. It is safe for
// concurrent use.
type Transcript struct {
	redactor        *redact.Redactor
	send            func([]*v1.TranscriptEntry)
	added           chan struct{}
	closing, closed chan struct{}

	mu             sync.Mutex
	waiting        []*entry
	bytes, entries int
	full           bool
}

type entry struct {
	kind  v1.TranscriptEntry_Kind
	body  strings.Builder
	taken bool
}

// NewTranscript returns a transcript that calls send with one batch at a time, in order, until Close.
func NewTranscript(redactor *redact.Redactor, send func([]*v1.TranscriptEntry)) *Transcript {
	t := &Transcript{
		redactor: redactor, send: send,
		added: make(chan struct{}, 1), closing: make(chan struct{}), closed: make(chan struct{}),
	}
	go t.sendBatches()
	return t
}

// Add records one whole entry, such as a tool call. The middle of a long one is left out.
func (t *Transcript) Add(kind v1.TranscriptEntry_Kind, body string) {
	t.record(kind, t.clean(NewOutput(), strings.NewReader(body)), nil)
}

// Notef records the platform's own remark.
func (t *Transcript) Notef(format string, args ...any) {
	t.Add(v1.TranscriptEntry_note, fmt.Sprintf(format, args...))
}

// Close sends what is waiting. Call it once, after every stream has ended.
func (t *Transcript) Close() {
	close(t.closing)
	<-t.closed
}

// record adds text to the entry `last` if it can, or else to a new one, and returns the entry that has it.
func (t *Transcript) record(kind v1.TranscriptEntry_Kind, text string, last *entry) *entry {
	t.mu.Lock()
	defer t.mu.Unlock()
	if kind != v1.TranscriptEntry_note && kind != v1.TranscriptEntry_check && (t.bytes > totalBytes || t.entries > totalEntries) {
		if t.full {
			return nil
		}
		t.full = true
		kind, last = v1.TranscriptEntry_note, nil
		text = fmt.Sprintf("The rest of the worker's output is left out: the limit is %d MiB or %d entries", totalBytes>>20, totalEntries)
	}
	if last == nil || last.taken || last.body.Len()+len(text) > entryBytes ||
		len(t.waiting) < interleaved && last != t.waiting[len(t.waiting)-1] {
		last = &entry{kind: kind}
		t.waiting = append(t.waiting, last)
		t.entries++
	}
	last.body.WriteString(text)
	t.bytes += len(text)
	chans.Signal(t.added)
	return last
}

// sendBatches sends the waiting entries until Close.
func (t *Transcript) sendBatches() {
	defer close(t.closed)
	for pause := firstPause; ; pause = min(pause+pauseGrowth, longestPause) {
		select {
		case <-t.added:
			select {
			case <-time.After(pause):
			case <-t.closing:
			}
			t.flush()
		case <-t.closing:
			t.flush()
			return
		}
	}
}

func (t *Transcript) flush() {
	t.mu.Lock()
	waiting := t.waiting
	t.waiting = nil
	for _, e := range waiting {
		e.taken = true
	}
	t.mu.Unlock()

	var batch []*v1.TranscriptEntry
	size := 0
	for i, e := range waiting {
		batch = append(batch, &v1.TranscriptEntry{Kind: e.kind, Body: e.body.String()})
		size += e.body.Len()
		if i == len(waiting)-1 || len(batch) == batchEntries || size >= batchBytes {
			t.send(batch)
			batch, size = nil, 0
		}
	}
}

// Stream is running output on its way into a transcript. It is not safe for concurrent use.
type Stream struct {
	in  io.WriteCloser
	out *streamEntries
}

// Stream returns a writer for running output of one kind. The buffers get all of it too, redacted.
func (t *Transcript) Stream(kind v1.TranscriptEntry_Kind, buffers ...*redact.Buffer) *Stream {
	out := &streamEntries{transcript: t, kind: kind, room: streamBytes, overflow: redact.NewBuffer(0, streamTail)}
	writers := []io.Writer{out}
	for _, buffer := range buffers {
		writers = append(writers, buffer)
	}
	return &Stream{in: t.redactor.Writer(io.MultiWriter(writers...)), out: out}
}

// Write never fails.
func (s *Stream) Write(p []byte) (int, error) { return s.in.Write(p) }

// End records what the stream has held back.
func (s *Stream) End() {
	_ = s.in.Close() // None of its writers fails.
	if tail := s.out.overflow.String(); tail != "" {
		s.out.transcript.record(s.out.kind, tail, nil)
	}
}

type streamEntries struct {
	transcript *Transcript
	kind       v1.TranscriptEntry_Kind
	last       *entry
	room       int
	overflow   *redact.Buffer
}

func (s *streamEntries) Write(p []byte) (int, error) {
	rest := p
	for s.room > 0 && len(rest) > 0 {
		text, _ := redact.Cut(string(rest[:min(len(rest), entryBytes+1)]), entryBytes)
		s.last = s.transcript.record(s.kind, text, s.last)
		s.room -= len(text)
		rest = rest[len(text):]
	}
	_, _ = s.overflow.Write(rest)
	return len(p), nil
}
