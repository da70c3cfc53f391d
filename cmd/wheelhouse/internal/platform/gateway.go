package platform

import (
	"context"
	"crypto/tls"
	"fmt"
	"log/slog"
	"net"
	"net/http"
	"net/http/httputil"
	"net/url"
	"strings"
	"time"

	"wheelhouse/cmd/wheelhouse/internal/cli"
	"wheelhouse/internal/wire/client"
)

// hubAccess is how a process reaches the hubs.
type hubAccess struct {
	hubs []*url.URL
	http *http.Client
	// plain says that the address alone is enough for any program: there is one hub, and no private authority.
	plain bool
}

// newHubAccess reads the value of --server, which may list several hubs. trust may be nil.
func newHubAccess(servers string, trust *tls.Config) (hubAccess, error) {
	var hubs []*url.URL
	for server := range strings.SplitSeq(servers, ",") {
		u, err := url.Parse(strings.TrimRight(strings.TrimSpace(server), "/"))
		switch {
		case err != nil || u.Host == "" || u.Scheme != "http" && u.Scheme != "https":
			return hubAccess{}, cli.Usagef("--server has %q; write http://HOST:PORT or https://HOST, with commas between several", server)
		case len(hubs) > 0 && u.Path != hubs[0].Path:
			return hubAccess{}, cli.Usagef("--server has %s and %s; several hubs must have the same path", hubs[0], u)
		}
		hubs = append(hubs, u)
	}
	return hubAccess{hubs: hubs, http: client.HTTP(trust, hubs...), plain: len(hubs) == 1 && (trust == nil || hubs[0].Scheme == "http")}, nil
}

// forCommands returns the address at which workers' commands reach the hubs, until stop is called.
//
// Each program has its own idea of how to add an authority, and none knows of several hubs. So where either is needed,
// commands get a gateway on loopback that forwards their requests. It adds no credentials.
func (h hubAccess) forCommands(ctx context.Context, logger *slog.Logger) (address string, stop func(), err error) {
	if h.plain {
		return h.hubs[0].String(), func() {}, nil
	}
	listener, err := new(net.ListenConfig).Listen(ctx, "tcp", anyPort)
	if err != nil {
		return "", nil, fmt.Errorf("open the commands' gateway to the hub: %w", err)
	}
	quiet := slog.NewLogLogger(logger.Handler(), slog.LevelDebug)
	proxy := &httputil.ReverseProxy{
		Rewrite: func(r *httputil.ProxyRequest) { r.SetURL(h.hubs[0]) }, Transport: h.http.Transport, ErrorLog: quiet,
		ErrorHandler: func(reply http.ResponseWriter, _ *http.Request, err error) {
			http.Error(reply, "no hub answers: "+err.Error(), http.StatusServiceUnavailable)
		},
	}
	server := &http.Server{ReadHeaderTimeout: 10 * time.Second, IdleTimeout: 2 * time.Minute, Protocols: new(http.Protocols), ErrorLog: quiet}
	server.Handler = http.HandlerFunc(func(reply http.ResponseWriter, request *http.Request) {
		// Otherwise a quick answer closes the request's body under the transport, which then drops the rest of the answer.
		_ = http.NewResponseController(reply).EnableFullDuplex() // Both protocols can.
		proxy.ServeHTTP(reply, request)
	})
	server.Protocols.SetHTTP1(true)
	server.Protocols.SetUnencryptedHTTP2(true) // For gRPC.
	go func() { _ = server.Serve(listener) }() // It ends with stop.
	return "http://" + listener.Addr().String(), func() { _ = server.Close() }, nil
}
