package client

import (
	"context"
	"crypto/tls"
	"errors"
	"io"
	"math/rand/v2"
	"net"
	"net/http"
	"net/url"
	"sync/atomic"
	"time"
)

// silenceLimit is how long a hub may take to accept a connection, or to answer a ping.
const silenceLimit = 5 * time.Second

var sharedHTTP = HTTP(nil)

// HTTP returns what carries calls to a hub. trust may be nil.
//
// Given several hubs, which may differ only in scheme, host and port, it sends every request to one of them, whichever the
// request names, and moves to the next when that one fails. A request that could not be sent at all follows at once.
func HTTP(trust *tls.Config, hubs ...*url.URL) *http.Client {
	transport := &http.Transport{
		Proxy:               http.ProxyFromEnvironment,
		DialContext:         (&net.Dialer{Timeout: silenceLimit}).DialContext,
		TLSClientConfig:     trust.Clone(),
		ForceAttemptHTTP2:   true,
		HTTP2:               &http.HTTP2Config{SendPingTimeout: silenceLimit, PingTimeout: silenceLimit},
		MaxIdleConnsPerHost: 128,
		IdleConnTimeout:     time.Minute,
		TLSHandshakeTimeout: 2 * silenceLimit,
	}
	if len(hubs) < 2 {
		return &http.Client{Transport: transport}
	}
	f := &failover{next: transport, hubs: hubs}
	f.current.Store(rand.Int64N(int64(len(hubs)))) // So that processes spread over the hubs.
	return &http.Client{Transport: f}
}

type failover struct {
	next    http.RoundTripper
	hubs    []*url.URL
	current atomic.Int64
}

func (f *failover) RoundTrip(request *http.Request) (*http.Response, error) {
	count := int64(len(f.hubs))
	for first, tried := f.current.Load(), int64(0); ; tried++ {
		at := (first + tried) % count
		out := request.Clone(request.Context())
		out.URL.Scheme = f.hubs[at].Scheme
		out.URL.Host = f.hubs[at].Host
		out.Host = ""
		body := &heldBody{ReadCloser: request.Body}
		if request.Body != nil && request.Body != http.NoBody {
			out.Body = body
		}
		reply, err := f.next.RoundTrip(out)
		if err != nil && !errors.Is(err, context.Canceled) || err == nil && reply.StatusCode == http.StatusServiceUnavailable {
			f.current.CompareAndSwap(at, (at+1)%count)
		}
		if failure, ok := errors.AsType[*net.OpError](err); ok && failure.Op == "dial" && !body.read.Load() && tried+1 < count {
			continue
		}
		body.release()
		return reply, err
	}
}

// heldBody puts off the closing of a request's body until it is known that no other hub will need it.
type heldBody struct {
	io.ReadCloser
	read, closed, released atomic.Bool
}

func (b *heldBody) Read(p []byte) (int, error) {
	b.read.Store(true)
	return b.ReadCloser.Read(p)
}

func (b *heldBody) Close() error {
	b.closed.Store(true)
	if b.read.Load() || b.released.Load() {
		return b.ReadCloser.Close()
	}
	return nil
}

func (b *heldBody) release() {
	b.released.Store(true)
	if b.closed.Load() {
		_ = b.Close() // The request is over, so nothing depends on it.
	}
}
