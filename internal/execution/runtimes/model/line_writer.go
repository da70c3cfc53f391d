package model

import (
	"bytes"
	"sync"
	"time"

	v1 "wheelhouse/gen/wheelhouse/v1"
	"wheelhouse/internal/execution/runtimes"
)

// idleFlush is how long an unfinished line waits for its next word.
const idleFlush = time.Second

// lineWriter passes a reply to the transcript by whole lines. Otherwise each word of a slow model would be an event.
type lineWriter struct {
	mu     sync.Mutex
	stream *runtimes.Stream
	line   []byte
	timer  *time.Timer
}

func newLineWriter(transcript *runtimes.Transcript) *lineWriter {
	l := &lineWriter{stream: transcript.Stream(v1.TranscriptEntry_text)}
	l.timer = time.AfterFunc(idleFlush, l.flush)
	return l
}

func (l *lineWriter) Write(p []byte) (int, error) {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.line = append(l.line, p...)
	if i := bytes.LastIndexByte(p, '\n'); i >= 0 {
		l.pass(len(l.line) - len(p) + i + 1)
	}
	l.timer.Reset(idleFlush)
	return len(p), nil
}

func (l *lineWriter) flush() {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.pass(len(l.line))
}

func (l *lineWriter) pass(n int) {
	if n > 0 {
		_, _ = l.stream.Write(l.line[:n]) // It never fails.
		l.line = l.line[n:]
	}
}

func (l *lineWriter) end() {
	l.timer.Stop()
	l.flush()
	l.stream.End()
}
