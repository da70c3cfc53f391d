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
	// farewell is how long a server has to take in that a call is cancelled, and that its session is over.
	farewell = 2 * time.Second
)

// dial reaches a server over streamable HTTP.
func dial(ctx context.Context, s *runtimes.Session, label, url, token string, client *http.Client) (*Server, error) {
	life, end := context.WithCancel(context.WithoutCancel(ctx))
	unwatch := context.AfterFunc(ctx, func() { time.AfterFunc(farewell, end) })
	transport := &bearer{next: client.Transport, token: token, life: life, notified: make(chan struct{}, 1)}
	watched := *client
	watched.Transport = transport
	server := &Server{label: label, transcript: s.Transcript, trouble: transport.trouble, notified: transport.notified}
	server.stop = func() {
		unwatch()
		if server.session != nil {
			defer time.AfterFunc(farewell, end).Stop()
			_ = server.session.Close() // The server can do without the goodbye.
		}
		end()
		client.CloseIdleConnections()
	}
	return server.open(ctx, &mcp.StreamableClientTransport{Endpoint: url, HTTPClient: &watched, DisableStandaloneSSE: true, MaxRetries: 2})
}

// bearer carries a server's HTTP requests. It adds the token, and keeps what the SDK's errors lose: why the last one failed.
type bearer struct {
	next  http.RoundTripper
	token string
	// life ends every request, also those that the SDK makes without its caller's context.
	life context.Context
	// notified has a value once the server has accepted a notification.
	notified chan struct{}

	mu   sync.Mutex
	last runtimes.Unavailable
}

func (b *bearer) RoundTrip(request *http.Request) (*http.Response, error) {
	ctx, cancel := context.WithCancel(request.Context())
	context.AfterFunc(b.life, cancel)
	request = request.Clone(ctx)
	if b.token != "" {
		request.Header.Set("Authorization", "Bearer "+b.token)
	}
	response, err := b.next.RoundTrip(request)
	if err == nil {
		response.Body = http.MaxBytesReader(nil, response.Body, longestResponse)
	}
	if err == nil && response.StatusCode == http.StatusAccepted {
		chans.Signal(b.notified)
	}
	if request.Method == http.MethodPost {
		b.mu.Lock()
		defer b.mu.Unlock()
		b.last = troubleOf(response, err)
	}
	return response, err
}

func (b *bearer) trouble() runtimes.Unavailable {
	b.mu.Lock()
	defer b.mu.Unlock()
	return b.last
}

func troubleOf(response *http.Response, err error) (trouble runtimes.Unavailable) {
	if err != nil {
		return runtimes.Unavailable{Detail: "cannot be reached: " + err.Error()}
	}
	switch status := response.StatusCode; {
	case status == http.StatusUnauthorized || status == http.StatusForbidden:
		trouble.Detail = "answered " + response.Status + "; check its secret"
	case status == http.StatusTooManyRequests || status >= 500:
		trouble.Detail = "answered " + response.Status
	case status >= 300 && status < 400:
		trouble.Detail = "is at " + response.Header.Get("Location") + "; correct its url"
	}
	trouble.Reset = retryafter.Parse(response.Header, time.Now())
	return trouble
}
