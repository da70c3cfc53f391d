package telemetry

import (
	"encoding/pem"
	"fmt"
	"log/slog"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"wheelhouse/internal/support/telemetry/otlptest"
)

// start replaces all OTEL_ variables with the given ones, which lack that prefix, and starts tracing.
func start(t *testing.T, variables map[string]string) (stop func(), err error) {
	for _, entry := range os.Environ() {
		if name, _, _ := strings.Cut(entry, "="); strings.HasPrefix(name, "OTEL_") {
			t.Setenv(name, "")
		}
	}
	for name, value := range variables {
		t.Setenv("OTEL_"+name, value)
	}
	return StartTracing(t.Context(), "test", "1", slog.New(slog.NewTextHandler(t.Output(), nil)))
}

// traced makes a task's span and one under it, for each of some tasks.
func traced(t *testing.T, variables map[string]string, tasks int) {
	stop, err := start(t, variables)
	if err != nil {
		t.Fatal(err)
	}
	defer stop()
	for i := range tasks {
		Task("org_1", fmt.Sprint("task_", i)).Child("route").End()
		Task("org_1", fmt.Sprint("task_", i)).Begin("task", time.Now()).End()
	}
}

func TestTracingIsOffAndFreeUnlessItIsAskedFor(t *testing.T) {
	for _, variables := range []map[string]string{
		{}, {"EXPORTER_OTLP_ENDPOINT": "http://127.0.0.1", "SDK_DISABLED": "TRUE"}, {"EXPORTER_OTLP_ENDPOINT": "http://127.0.0.1", "TRACES_EXPORTER": "none"},
	} {
		if _, err := start(t, variables); err != nil || Tracing() {
			t.Fatalf("%v turned tracing on, or gave %v", variables, err)
		}
	}
	if n := testing.AllocsPerRun(10, func() { Activation("org_1", "task_1", "act_1").Child("work").Set("worker", "ada").End() }); n > 0 {
		t.Errorf("a span takes %v allocations", n)
	}
}

func TestBadSettingsAreNamedWithoutTheirSecrets(t *testing.T) {
	for name, value := range map[string]string{
		"EXPORTER_OTLP_PROTOCOL": "grpc", "EXPORTER_OTLP_TRACES_ENDPOINT": "me:hunter2@collector", "EXPORTER_OTLP_HEADERS": "hunter2",
		"EXPORTER_OTLP_TIMEOUT": "5s", "EXPORTER_OTLP_COMPRESSION": "zip", "EXPORTER_OTLP_CERTIFICATE": t.TempDir(),
		"EXPORTER_OTLP_ENDPOINT": "http://me:hunter2@127.0.0.1", "EXPORTER_OTLP_TRACES_HEADERS": "a=hunter2%", "EXPORTER_OTLP_CLIENT_KEY": t.TempDir(),
		"TRACES_EXPORTER": "zipkin", "TRACES_SAMPLER": "xray", "TRACES_SAMPLER_ARG": "10%",
	} {
		variables := map[string]string{"TRACES_EXPORTER": "otlp", "TRACES_SAMPLER": "traceidratio"}
		variables[name] = value
		if _, err := start(t, variables); err == nil || !strings.Contains(err.Error(), "OTEL_"+name) || strings.Contains(err.Error(), "hunter2") {
			t.Errorf("%s=%s gave %v", name, value, err)
		}
	}
}

func TestSampledTracesAreWholeAndOutliveARefusal(t *testing.T) {
	var requests atomic.Int32
	receiver := otlptest.Start(t, func(r *http.Request) int {
		switch {
		case r.Header.Get("Authorization") != "Bearer a+b":
			return http.StatusUnauthorized
		case requests.Add(1) == 1:
			return http.StatusServiceUnavailable
		}
		return 0
	})
	lost := lostSpans.Load()
	traced(t, map[string]string{"EXPORTER_OTLP_TRACES_ENDPOINT": receiver.URL + "/v1/traces"}, 1)
	traced(t, map[string]string{
		"EXPORTER_OTLP_ENDPOINT": receiver.URL, "EXPORTER_OTLP_HEADERS": "x=y, authorization=Bearer%20a+b", "EXPORTER_OTLP_COMPRESSION": "gzip",
		"TRACES_SAMPLER": "parentbased_traceidratio", "TRACES_SAMPLER_ARG": "0.5",
	}, 100)
	traces := map[string]int{}
	for _, span := range receiver.Spans() {
		traces[string(span.GetTraceId())]++
	}
	if n := len(traces); n < 35 || n > 65 || len(receiver.Spans()) != 2*n || lostSpans.Load()-lost != 2 {
		t.Errorf("%d spans of %d traces came, and %d were lost", len(receiver.Spans()), n, lostSpans.Load()-lost)
	}
}

func TestACollectorIsTrustedByItsCertificate(t *testing.T) {
	var exports atomic.Int32
	server := httptest.NewTLSServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) { exports.Add(1) }))
	defer server.Close()
	file := filepath.Join(t.TempDir(), "collector.pem")
	if err := os.WriteFile(file, pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: server.Certificate().Raw}), 0o600); err != nil {
		t.Fatal(err)
	}
	traced(t, map[string]string{"EXPORTER_OTLP_ENDPOINT": server.URL}, 1)
	if exports.Load() != 0 {
		t.Fatal("spans went to a collector whose certificate is not trusted")
	}
	traced(t, map[string]string{"EXPORTER_OTLP_ENDPOINT": server.URL, "EXPORTER_OTLP_CERTIFICATE": file}, 1)
	if n := exports.Load(); n != 1 {
		t.Errorf("the trusted collector got %d exports", n)
	}
}
