package hub

import (
	"context"
	"fmt"
	"net/http"
	"strings"

	"connectrpc.com/connect/v2/connecthttp"

	"wheelhouse/internal/wire/workspace"
	"wheelhouse/services/hub/auth"
	"wheelhouse/services/hub/console"
	"wheelhouse/services/hub/intake"
	"wheelhouse/services/hub/mcpserver"
)

func (w *wiring) buildRoutes() error {
	mux := http.NewServeMux()
	connecthttp.Mount(mux, w.api, intake.Options()...)
	mux.Handle("/mcp", mcpserver.New(mcpserver.Config{Client: w.Client, Changed: w.accessChanges, Version: w.cfg.Version, Logger: w.cfg.Logger}))
	mux.Handle("POST /hooks/{org}", w.hooks)
	mux.Handle("POST /hooks/{org}/{stream}", w.hooks)
	mux.Handle("GET "+workspace.Path, w.workspaces)
	mux.HandleFunc("GET /healthz", func(w http.ResponseWriter, _ *http.Request) { fmt.Fprintln(w, "ok") })
	mux.HandleFunc("GET /readyz", w.serveReady)
	mux.Handle("GET /metrics", metricsForOperator(w.auth, w.metrics))
	console.Mount(mux)
	w.handler = limitBodies(w.auth, w.transports.MaxBytes(), w.sessions.Mount(mux))
	return nil
}

func (w *wiring) accessChanges(ctx context.Context, token string) (<-chan struct{}, error) {
	cred, err := w.auth.Authenticate(ctx, token)
	if err != nil {
		return nil, err
	}
	return w.tails.AccessChanges(ctx, cred)
}

// limitBodies gives webhooks a memory pool apart from that of calls, since their senders are unknown until the whole body has come.
// Services' calls take from no pool.
func limitBodies(tokens *auth.Authenticator, maxHookBytes int64, next http.Handler) http.Handler {
	hooks := intake.Rule{Pool: intake.NewMemoryPool(), MaxBytes: maxHookBytes}
	calls := intake.Rule{Pool: intake.NewMemoryPool(), MaxBytes: intake.MaxCallBytes}
	return &intake.Guard{Next: next, ReadTime: intake.ReadTime, WriteTime: intake.WriteTime, Rule: func(r *http.Request) intake.Rule {
		if strings.HasPrefix(r.URL.Path, "/hooks/") {
			return hooks
		}
		if cred, err := tokens.Authenticate(r.Context(), auth.Bearer(r.Header.Get("Authorization"))); err == nil && cred.Service != "" {
			return intake.Rule{MaxBytes: calls.MaxBytes}
		}
		return calls
	}}
}

func metricsForOperator(tokens *auth.Authenticator, metrics http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if !tokens.IsOperator(auth.Bearer(r.Header.Get("Authorization"))) {
			w.Header().Set("WWW-Authenticate", "Bearer")
			http.Error(w, "metrics need the operator's token, as `Authorization: Bearer TOKEN`", http.StatusUnauthorized)
			return
		}
		metrics.ServeHTTP(w, r)
	})
}
