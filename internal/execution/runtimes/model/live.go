package model

import (
	"bytes"
	"sync"
	"time"

	v1 "wheelhouse/gen/wheelhouse/v1"
	"wheelhouse/internal/execution/runtimes"
)

// lull is how long an unfinished line waits for its next word.
const lull = time.Second

// live passes a reply to the transcript by whole lines. By the token, each word of a slow model would be an event.
type live struct {
	mu     sync.Mutex
	stream *runtimes.Stream
	line   []byte
	timer  *time.Timer
}

func newLive(transcript *runtimes.Transcript) *live {
	l := &live{stream: transcript.Stream(v1.TranscriptEntry_text)}
	l.timer = time.AfterFunc(lull, l.flush)
	return l
}

func (l *live) Write(p []byte) (int, error) {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.line = append(l.line, p...)
	if i := bytes.LastIndexByte(p, '\n'); i >= 0 {
		l.pass(len(l.line) - len(p) + i + 1)
	}
	l.timer.Reset(lull)
	return len(p), nil
}

func (l *live) flush() {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.pass(len(l.line))
}

func (l *live) pass(n int) {
	if n > 0 {
		_, _ = l.stream.Write(l.line[:n]) // It never fails.
		l.line = l.line[n:]
	}
}

func (l *live) end() {
	l.timer.Stop()
	l.flush()
	l.stream.End()
}
