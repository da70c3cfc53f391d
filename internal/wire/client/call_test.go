package client_test

import (
	"context"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"sync/atomic"
	"testing"
	"time"

	"connectrpc.com/connect/v2"

	v1 "wheelhouse/gen/wheelhouse/v1"
	"wheelhouse/internal/domain/org/orgtest"
	"wheelhouse/internal/wire/client"
	"wheelhouse/services/hub/hubtest"
)

func TestMain(m *testing.M) { hubtest.Main(m) }

// Each mishap befalls a reply after the hub has committed its write.
var mishaps = map[string]func(http.ResponseWriter){
	"the connection drops": func(http.ResponseWriter) { panic(http.ErrAbortHandler) },
	"a gateway fails":      func(w http.ResponseWriter) { http.Error(w, "bad gateway", http.StatusBadGateway) },
	"the connection is reset": func(w http.ResponseWriter) {
		conn, _, _ := http.NewResponseController(w).Hijack()
		_ = conn.(*net.TCPConn).SetLinger(0)
		_ = conn.Close()
	},
	"the reply lacks its last line": func(w http.ResponseWriter) {
		conn, _, _ := http.NewResponseController(w).Hijack()
		_, _ = io.WriteString(conn, "HTTP/1.1 200 OK\r\nContent-Type: application/proto\r\nTransfer-Encoding: chunked\r\n\r\n0\r\n")
		_ = conn.Close()
	},
	"the reply is cut short": func(w http.ResponseWriter) {
		w.Header().Set("Content-Type", "application/proto")
		w.Header().Set("Content-Length", "100")
		_, _ = io.WriteString(w, "\x0a")
		_ = http.NewResponseController(w).Flush()
		panic(http.ErrAbortHandler)
	},
}

// through returns a client whose first calls meet a mishap, and the count of its calls.
func through(t *testing.T, h *hubtest.Hub, patience time.Duration, failures int64, mishap func(http.ResponseWriter)) (*client.Client, *atomic.Int64) {
	calls := new(atomic.Int64)
	proxy := httputil.NewSingleHostReverseProxy(&url.URL{Scheme: "http", Host: h.URL[len("http://"):]})
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if calls.Add(1) > failures {
			proxy.ServeHTTP(w, r)
			return
		}
		proxy.ServeHTTP(httptest.NewRecorder(), r)
		mishap(w)
	}))
	t.Cleanup(server.Close)
	return client.New(client.Config{Server: server.URL + "/", Token: h.OperatorToken, Patience: patience}), calls
}

func TestRetries(t *testing.T) {
	h := hubtest.Start(t)
	if _, err := h.Operator.Orgs.Apply(t.Context(), &v1.ApplyRequest{Chart: orgtest.Chart("acme")}); err != nil {
		t.Fatal(err)
	}
	publish := func(ctx context.Context, c *client.Client, stream, thread string) error {
		_, err := c.Streams.Publish(ctx, &v1.PublishRequest{Stream: stream, Message: &v1.Draft{Body: "hello", Thread: thread}})
		return err
	}
	for name, mishap := range mishaps {
		t.Run("a write takes effect once when "+name, func(t *testing.T) {
			c, calls := through(t, h, time.Minute, 2, mishap)
			for range 2 {
				if err := publish(t.Context(), c, "general", name); err != nil {
					t.Fatal(err)
				}
			}
			page, err := h.Operator.Streams.ListMessages(t.Context(), &v1.ListMessagesRequest{Source: &v1.ListMessagesRequest_Stream{Stream: "general"}, Thread: name})
			if len(page.GetMessages()) != 2 || calls.Load() != 4 {
				t.Errorf("two writes took %d calls and left %v, %v", calls.Load(), page, err)
			}
		})
	}
	down := mishaps["a gateway fails"]
	t.Run("a refusal is final", func(t *testing.T) {
		c, calls := through(t, h, time.Minute, 0, nil)
		if err := publish(t.Context(), c, "missing", ""); connect.CodeOf(err) != connect.CodeNotFound || calls.Load() != 1 {
			t.Errorf("got %v after %d calls", err, calls.Load())
		}
	})
	t.Run("patience runs out", func(t *testing.T) {
		for _, patience := range []time.Duration{0, time.Millisecond} {
			c, calls := through(t, h, patience, 100, down)
			if err := publish(t.Context(), c, "general", ""); !client.Transient(err) || calls.Load() > 2 {
				t.Errorf("with a patience of %v, got %v after %d calls", patience, err, calls.Load())
			}
		}
	})
	t.Run("cancelling ends them", func(t *testing.T) {
		ctx, cancel := context.WithCancel(t.Context())
		c, calls := through(t, h, time.Hour, 100, func(w http.ResponseWriter) { down(w); cancel() })
		if err := publish(ctx, c, "general", ""); err == nil || calls.Load() != 1 {
			t.Errorf("got %v after %d calls", err, calls.Load())
		}
	})
}
