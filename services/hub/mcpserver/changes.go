package mcpserver

import (
	"context"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"sync"
	"time"

	"connectrpc.com/connect/v2"

	"wheelhouse/internal/support/fault"
)

// keepAliveEvery is how often an idle stream is kept alive for proxies, and its token checked: nothing signals an expiry.
const keepAliveEvery = 15 * time.Second

const eventStream = "text/event-stream"

// watch calls changed whenever the caller's tools change. It returns when ctx ends or the token stops being good.
// It takes a copy of the caller, whose identity it keeps fresh.
func watch(ctx context.Context, c caller, signals <-chan struct{}, events *eventWriter, changed func(tools []string)) {
	ticker := time.NewTicker(keepAliveEvery)
	defer ticker.Stop()
	for {
		// The first pass covers the time between authenticating and subscribing.
		before := c.tools()
		switch err := c.identify(ctx); {
		case err == nil && !slices.Equal(before, c.tools()):
			changed(c.tools())
		case connect.CodeOf(err) == connect.CodeUnauthenticated, connect.CodeOf(err) == connect.CodePermissionDenied:
			return
		}
		select {
		case <-ctx.Done():
			return
		case _, open := <-signals:
			if !open {
				return
			}
		case <-ticker.C:
			events.keepAlive()
		}
	}
}

// serveChanges serves the GET stream of protocol versions before 2026-07-28. The SDK offers one only for sessions that
// it holds in memory. Each event's id is the digest of the tools, so a client that reconnects hears of what it missed.
func (h *handler) serveChanges(w http.ResponseWriter, r *http.Request, c *caller) {
	if !strings.Contains(strings.Join(r.Header.Values("Accept"), ","), eventStream) {
		http.Error(w, "a GET of /mcp must accept "+eventStream+"; requests are sent by POST", http.StatusNotAcceptable)
		return
	}
	signals, err := h.Changed(r.Context(), c.token)
	if err != nil {
		tooMany(w, err, max(fault.RetryAfter(err), time.Second))
		return
	}
	w.Header().Set("Content-Type", eventStream)
	w.Header().Set("X-Accel-Buffering", "no")
	events := &eventWriter{ResponseWriter: w}
	notify := func(tools []string) {
		events.send(fmt.Sprintf("event: message\nid: %s\ndata: %s\n\n", digest(tools),
			`{"jsonrpc":"2.0","method":"notifications/tools/list_changed","params":{}}`))
	}
	events.send(comment)
	if known := knownTools(r); known != "" && known != digest(c.tools()) {
		notify(c.tools())
	}
	watch(r.Context(), *c, signals, events, notify)
}

// comment is a line that readers of an event stream skip. No blank line follows, which some would take for an event.
const comment = ":\n"

// eventWriter lets keep-alives share a response with the SDK, which writes each event whole.
type eventWriter struct {
	http.ResponseWriter
	mu        sync.Mutex
	streaming bool
}

func (e *eventWriter) Write(data []byte) (int, error) {
	e.mu.Lock()
	defer e.mu.Unlock()
	e.streaming = strings.HasPrefix(e.Header().Get("Content-Type"), eventStream)
	return e.ResponseWriter.Write(data)
}

// Flush ignores failure: a broken connection also ends the request's context.
func (e *eventWriter) Flush() {
	e.mu.Lock()
	defer e.mu.Unlock()
	_ = http.NewResponseController(e.ResponseWriter).Flush()
}

func (e *eventWriter) send(text string) {
	if _, err := e.Write([]byte(text)); err == nil {
		e.Flush()
	}
}

func (e *eventWriter) keepAlive() {
	e.mu.Lock()
	streaming := e.streaming
	e.mu.Unlock()
	if streaming {
		e.send(comment)
	}
}
