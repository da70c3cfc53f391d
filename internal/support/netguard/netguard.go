// Package netguard makes HTTP requests to endpoints that an org chose, without letting it reach the host's own networks.
package netguard

import (
	"context"
	"fmt"
	"net"
	"net/http"
	"net/netip"
	"slices"
	"strings"
	"syscall"
	"time"
)

// Refusal is the cause of a request's error when its address is not allowed.
type Refusal struct {
	// Endpoint is the HOST:PORT that was asked for, and Address what it resolved to.
	Endpoint string
	Address  netip.Addr
}

func (r *Refusal) Error() string {
	return fmt.Sprintf("%s has the private address %s: the operator can add %[1]s to the org's allowed hosts", r.Endpoint, r.Address)
}

// Client returns a client that connects only to public addresses and to the allowed endpoints, each a HOST:PORT. An address
// is judged as it is dialled, so a name cannot pass a check and then resolve elsewhere. The client uses no proxy, gives a
// redirect back as the response, and has a pool of its own: call CloseIdleConnections when done.
func Client(allowed []string) *http.Client {
	listed := func(endpoint string) bool {
		return slices.ContainsFunc(allowed, func(entry string) bool { return strings.EqualFold(entry, endpoint) })
	}
	dial := func(ctx context.Context, network, endpoint string) (net.Conn, error) {
		dialer := net.Dialer{Timeout: 30 * time.Second, Control: func(_, resolved string, _ syscall.RawConn) error {
			address, err := netip.ParseAddrPort(resolved)
			if err != nil || listed(endpoint) || listed(resolved) || Public(address.Addr()) {
				return err
			}
			return &Refusal{Endpoint: endpoint, Address: address.Addr()}
		}}
		return dialer.DialContext(ctx, network, endpoint)
	}
	return &http.Client{
		Transport: &http.Transport{
			DialContext:         dial,
			ForceAttemptHTTP2:   true,
			IdleConnTimeout:     90 * time.Second,
			TLSHandshakeTimeout: 15 * time.Second,
		},
		CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse },
	}
}
