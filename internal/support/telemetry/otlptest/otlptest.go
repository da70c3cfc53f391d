// Package otlptest is a receiver of OTLP over HTTP, for tests.
package otlptest

import (
	"compress/gzip"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"slices"
	"sync"
	"testing"

	common "go.opentelemetry.io/proto/otlp/common/v1"
	otlp "go.opentelemetry.io/proto/otlp/trace/v1"
	"google.golang.org/protobuf/proto"
)

// Span is a span as it was received, with the name of its service.
type Span struct {
	*otlp.Span
	Service string
}

// Receiver keeps what is sent to /v1/traces.
type Receiver struct {
	URL string

	mu    sync.Mutex
	spans []Span
}

// Start runs a receiver until the test ends. refuse may be nil, or give the status with which to refuse a request.
func Start(t testing.TB, refuse func(*http.Request) int) *Receiver {
	r := new(Receiver)
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, request *http.Request) {
		if refuse != nil {
			if status := refuse(request); status != 0 {
				w.WriteHeader(status)
				return
			}
		}
		if err := r.take(request); err != nil {
			http.Error(w, err.Error(), http.StatusBadRequest)
		}
	}))
	t.Cleanup(server.Close)
	r.URL = server.URL
	return r
}

func (r *Receiver) take(request *http.Request) (err error) {
	if request.Method != http.MethodPost || request.URL.Path != "/v1/traces" || request.Header.Get("Content-Type") != "application/x-protobuf" {
		return fmt.Errorf("%s %s is not an export of traces", request.Method, request.URL.Path)
	}
	var body io.Reader = request.Body
	if request.Header.Get("Content-Encoding") == "gzip" {
		if body, err = gzip.NewReader(body); err != nil {
			return err
		}
	}
	encoded, err := io.ReadAll(body)
	if err != nil {
		return err
	}
	var data otlp.TracesData
	if err := proto.Unmarshal(encoded, &data); err != nil {
		return err
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	for _, resource := range data.GetResourceSpans() {
		for _, scope := range resource.GetScopeSpans() {
			for _, span := range scope.GetSpans() {
				r.spans = append(r.spans, Span{span, Attribute(resource.GetResource().GetAttributes(), "service.name")})
			}
		}
	}
	return nil
}

// Spans returns all so far. A process has sent its last once it has stopped.
func (r *Receiver) Spans() []Span {
	r.mu.Lock()
	defer r.mu.Unlock()
	return slices.Clone(r.spans)
}

// Attribute returns the text under a key, if any.
func Attribute(attributes []*common.KeyValue, key string) string {
	for _, attribute := range attributes {
		if attribute.GetKey() == key {
			return attribute.GetValue().GetStringValue()
		}
	}
	return ""
}
