// Package mcpserver serves the hub's API as MCP tools, over streamable HTTP.
//
// It keeps nothing between requests. Each one is authenticated afresh and served by an MCP server made for it, which
// has the caller's tools and no others. So any hub can serve any request, and a change of grants shows at once.
//
// A client learns of such a change on a stream: `subscriptions/listen` from protocol version 2026-07-28, and a GET
// before that. Many older clients open the GET only if they have a session, so they are given an id (see session.go).
package mcpserver

import (
	"context"
	"log/slog"
	"net"
	"net/http"
	"net/url"
	"strings"
	"time"

	"connectrpc.com/connect/v2"
	"github.com/modelcontextprotocol/go-sdk/mcp"

	"wheelhouse/internal/support/fault"
	"wheelhouse/internal/wire/client"
)

const (
	// orgHeader, or the query parameter `org`, says which org the operator means.
	orgHeader = "Wheelhouse-Org"
	// maxRequestBytes leaves room for the largest message body, escaped as JSON.
	maxRequestBytes = 16 << 20
)

// Config connects the handler to a hub.
type Config struct {
	// Client returns a client of the hub's API that calls with this token.
	Client func(token string) *client.Client
	// Changed signals, until ctx ends, whenever the chart or the tokens of the token's org may have changed.
	// Closing the channel ends the stream that waits on it. It fails if the org may open no more streams.
	Changed func(ctx context.Context, token string) (<-chan struct{}, error)
	Version string
	// Logger may be nil.
	Logger *slog.Logger
}

type handler struct{ Config }

// New returns the handler for /mcp. It panics without a Client or Changed.
func New(cfg Config) http.Handler {
	if cfg.Client == nil || cfg.Changed == nil {
		panic("mcpserver: Config needs Client and Changed")
	}
	if cfg.Logger == nil {
		cfg.Logger = slog.New(slog.DiscardHandler)
	}
	return &handler{cfg}
}

func (h *handler) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	if !originAllowed(r) {
		http.Error(w, "pages from another origin may not call /mcp", http.StatusForbidden)
		return
	}
	c, ok := h.authenticate(w, r)
	if !ok || !checkSession(w, r, c) {
		return
	}
	w.Header().Set("Cache-Control", "no-store")
	switch r.Method {
	case http.MethodGet:
		h.serveChanges(w, r, c)
	case http.MethodPost:
		if !readBody(w, r) {
			return
		}
		events := &eventWriter{ResponseWriter: w}
		server := h.newServer(r, c, events)
		mcp.NewStreamableHTTPHandler(func(*http.Request) *mcp.Server { return server }, &mcp.StreamableHTTPOptions{
			Stateless:           true,
			JSONResponse:        true,
			MaxRequestBodyBytes: maxRequestBytes,
			// It would refuse every request through a proxy on this machine. originAllowed guards against DNS rebinding instead.
			DisableLocalhostProtection: true,
		}).ServeHTTP(events, r)
	default:
		w.Header().Set("Allow", "GET, POST")
		http.Error(w, "/mcp takes GET and POST; a session needs no ending", http.StatusMethodNotAllowed)
	}
}

// authenticate finds the caller, or else answers the request.
func (h *handler) authenticate(w http.ResponseWriter, r *http.Request) (*caller, bool) {
	scheme, token, _ := strings.Cut(r.Header.Get("Authorization"), " ")
	token = strings.TrimSpace(token)
	if token == "" || !strings.EqualFold(scheme, "Bearer") {
		w.Header().Set("WWW-Authenticate", `Bearer realm="wheelhouse"`)
		http.Error(w, "send the header `Authorization: Bearer TOKEN`; `wheelhouse token create` makes a token", http.StatusUnauthorized)
		return nil, false
	}
	c := &caller{Client: h.Client(token), token: token, org: r.URL.Query().Get("org")}
	if c.org == "" {
		c.org = r.Header.Get(orgHeader)
	}
	err := c.identify(context.WithValue(r.Context(), firstCallKey{}, true))
	switch {
	case err == nil:
		return c, true
	case connect.CodeOf(err) == connect.CodeUnauthenticated:
		w.Header().Set("WWW-Authenticate", `Bearer realm="wheelhouse", error="invalid_token"`)
		http.Error(w, explain(err), http.StatusUnauthorized)
	case connect.CodeOf(err) == connect.CodePermissionDenied:
		http.Error(w, explain(err), http.StatusForbidden)
	case client.RetryAfter(err) > 0:
		tooMany(w, err, client.RetryAfter(err))
	default:
		if r.Context().Err() == nil {
			h.Logger.WarnContext(r.Context(), "cannot check an MCP caller's token", "error", err)
		}
		w.Header().Set("Retry-After", "1")
		http.Error(w, "the hub cannot check tokens just now; try again", http.StatusServiceUnavailable)
	}
	return nil, false
}

type firstCallKey struct{}

// OpensRequest reports whether ctx is that of the one call with which each MCP request starts.
func OpensRequest(ctx context.Context) bool { return ctx.Value(firstCallKey{}) != nil }

func tooMany(w http.ResponseWriter, err error, wait time.Duration) {
	w.Header().Set("Retry-After", fault.RetryHeader(wait))
	http.Error(w, explain(err), http.StatusTooManyRequests)
}

// originAllowed admits programs, which send no Origin, and the hub's own pages. A page that reaches a loopback
// listener under another name is refused, since that is what DNS rebinding looks like.
func originAllowed(r *http.Request) bool {
	header := r.Header.Get("Origin")
	if header == "" {
		return true
	}
	origin, err := url.Parse(header)
	if err != nil || !strings.EqualFold(origin.Host, r.Host) {
		return false
	}
	if local, ok := r.Context().Value(http.LocalAddrContextKey).(*net.TCPAddr); ok && local.IP.IsLoopback() {
		return origin.Hostname() == "localhost" || net.ParseIP(origin.Hostname()).IsLoopback()
	}
	return true
}
