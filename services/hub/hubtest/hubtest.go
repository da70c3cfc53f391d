// Package hubtest runs a real hub, on real Postgres and NATS, for tests.
package hubtest

import (
	"bytes"
	"context"
	"log/slog"
	"net"
	"net/http"
	"os"
	"testing"

	v1 "wheelhouse/gen/wheelhouse/v1"
	"wheelhouse/internal/storage/postgres/pgtest"
	"wheelhouse/internal/storage/store/storetest"
	"wheelhouse/internal/wire/bus"
	"wheelhouse/internal/wire/client"
	"wheelhouse/services/hub"
)

// Main runs a package's tests with a Postgres for Start, and exits. Call it from TestMain.
func Main(m *testing.M) { os.Exit(pgtest.Main(m)) }

// Config is a hub's configuration, named here for the tests of packages that may not import a service.
type Config = hub.Config

// Hub is a running hub. It has no router, worker or ceo service.
type Hub struct {
	URL, NATSURL, DatabaseURL string
	OperatorToken             string
	Operator                  *client.Client
	// Bus is a connection to the services' account.
	Bus *bus.Conn
	// Stop stops the hub before the test ends.
	Stop func()

	http *http.Client
}

// Start runs a hub on a database of its own until the test ends. Options may change its configuration: with the DatabaseURL
// of another, for example, it is a second hub.
func Start(t testing.TB, options ...func(*Config)) *Hub {
	t.Helper()
	listener, err := new(net.ListenConfig).Listen(t.Context(), "tcp", "127.0.0.1:0")
	must(t, err)
	cfg := hub.Config{
		SecretsKey: bytes.Repeat([]byte{7}, 32), OperatorToken: tokenOf("operator"), Listener: listener, Version: "test",
		ServiceTokens: map[string]string{"router": tokenOf("router"), "worker": tokenOf("worker"), "ceo": tokenOf("ceo")},
		NATS:          hub.NATSConfig{Dir: t.TempDir(), Token: tokenOf("nats"), Login: bus.Login{Token: tokenOf("nats")}},
		Logger:        slog.New(slog.NewTextHandler(t.Output(), &slog.HandlerOptions{Level: slog.LevelWarn})),
	}
	for _, option := range options {
		option(&cfg)
	}
	if cfg.DatabaseURL == "" {
		cfg.DatabaseURL = storetest.URL(t)
	}
	running, err := hub.New(t.Context(), cfg)
	must(t, err)
	h := &Hub{
		URL: "http://" + listener.Addr().String(), NATSURL: running.NATSURL(), DatabaseURL: cfg.DatabaseURL, OperatorToken: cfg.OperatorToken,
		http: &http.Client{Transport: &http.Transport{MaxIdleConnsPerHost: 128}},
	}
	h.Operator = h.Client(h.OperatorToken)
	h.Bus, err = running.Connect()

	ctx, cancel := context.WithCancel(context.Background())
	stopped := make(chan struct{})
	go func() {
		defer close(stopped)
		if err := running.Run(ctx); err != nil {
			t.Errorf("the hub failed: %v", err)
		}
	}()
	h.Stop = func() {
		if h.Bus != nil {
			h.Bus.Close()
		}
		h.http.CloseIdleConnections()
		cancel()
		<-stopped
	}
	t.Cleanup(h.Stop)
	must(t, err)
	return h
}

// Client calls the hub over HTTP with a token.
func (h *Hub) Client(token string) *client.Client {
	return client.New(client.Config{Server: h.URL, Token: token, HTTPClient: h.http})
}

// Service calls the hub as the router, worker or ceo service.
func (h *Hub) Service(name string) *client.Client { return h.Client(tokenOf(name)) }

// Claim starts the next activation that is due, as a worker host would. That host has every local repository. It returns nil if there is none.
func (h *Hub) Claim(t testing.TB) *v1.Assignment {
	t.Helper()
	for request := (&v1.ClaimActivationsRequest{Host: "host", Findings: map[string]*v1.Finding{}}); ; {
		reply, err := h.Service("worker").Worker.ClaimActivations(t.Context(), request)
		must(t, err)
		if len(reply.Assignments) > 0 {
			return reply.Assignments[0]
		} else if len(reply.Paths) == 0 {
			return nil
		}
		for _, path := range reply.Paths {
			request.Findings[path] = new(v1.Finding)
		}
	}
}

// ServiceToken is that service's token.
func (h *Hub) ServiceToken(name string) string { return tokenOf(name) }

func tokenOf(name string) string { return "a-token-for-tests-only-" + name }

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}
