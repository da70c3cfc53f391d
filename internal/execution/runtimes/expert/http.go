package expert

import (
	"context"
	"net/http"
	"sync"
	"time"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"wheelhouse/internal/execution/runtimes"
	"wheelhouse/internal/support/chans"
	"wheelhouse/internal/support/retryafter"
)

const (
	longestResponse = 64 << 20
	// closeTimeout is how long a server has to take in that a call is cancelled, and that its session is over.
	closeTimeout = 2 * time.Second
)

// dial reaches a server over streamable HTTP.
func dial(ctx context.Context, s *runtimes.Session, label, url, token string, client *http.Client) (*Server, error) {
	lifetime, end := context.WithCancel(context.WithoutCancel(ctx))
	unwatch := context.AfterFunc(ctx, func() { time.AfterFunc(closeTimeout, end) })
	transport := &httpTransport{next: client.Transport, token: token, lifetime: lifetime, notified: make(chan struct{}, 1)}
	watched := *client
	watched.Transport = transport
	server := &Server{label: label, transcript: s.Transcript, lastFailure: transport.lastFailure, notified: transport.notified}
	server.stop = func() {
		unwatch()
		if server.session != nil {
			defer time.AfterFunc(closeTimeout, end).Stop()
			_ = server.session.Close() // The connection is ended below either way.
		}
		end()
		client.CloseIdleConnections()
	}
	return server.open(ctx, &mcp.StreamableClientTransport{Endpoint: url, HTTPClient: &watched, DisableStandaloneSSE: true, MaxRetries: 2})
}

// httpTransport carries a server's HTTP requests. It adds the token, and keeps what the SDK's errors lose: why the last one failed.
type httpTransport struct {
	next  http.RoundTripper
	token string
	// lifetime ends every request, also those that the SDK makes without its caller's context.
	lifetime context.Context
	// notified has a value once the server has accepted a notification.
	notified chan struct{}

	mu   sync.Mutex
	last runtimes.Unavailable
}

func (t *httpTransport) RoundTrip(request *http.Request) (*http.Response, error) {
	ctx, cancel := context.WithCancel(request.Context())
	context.AfterFunc(t.lifetime, cancel)
	request = request.Clone(ctx)
	if t.token != "" {
		request.Header.Set("Authorization", "Bearer "+t.token)
	}
	response, err := t.next.RoundTrip(request)
	if err == nil {
		response.Body = http.MaxBytesReader(nil, response.Body, longestResponse)
	}
	if err == nil && response.StatusCode == http.StatusAccepted {
		chans.Signal(t.notified)
	}
	if request.Method == http.MethodPost {
		t.mu.Lock()
		defer t.mu.Unlock()
		t.last = failureOf(response, err)
	}
	return response, err
}

func (t *httpTransport) lastFailure() runtimes.Unavailable {
	t.mu.Lock()
	defer t.mu.Unlock()
	return t.last
}

func failureOf(response *http.Response, err error) (failure runtimes.Unavailable) {
	if err != nil {
		return runtimes.Unavailable{Detail: "cannot be reached: " + err.Error()}
	}
	switch status := response.StatusCode; {
	case status == http.StatusUnauthorized || status == http.StatusForbidden:
		failure.Detail = "answered " + response.Status + "; check its secret"
	case status == http.StatusTooManyRequests || status >= 500:
		failure.Detail = "answered " + response.Status
	case status >= 300 && status < 400:
		failure.Detail = "is at " + response.Header.Get("Location") + "; correct its url"
	}
	failure.Reset = retryafter.Parse(response.Header, time.Now())
	return failure
}
