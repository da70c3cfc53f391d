package telemetry

import (
	"bytes"
	"cmp"
	"compress/gzip"
	"context"
	"crypto/tls"
	"crypto/x509"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"net/http"
	"net/url"
	"os"
	"slices"
	"strconv"
	"strings"
	"time"

	otlp "go.opentelemetry.io/proto/otlp/trace/v1"
	"google.golang.org/protobuf/proto"

	"wheelhouse/internal/support/retry"
	"wheelhouse/internal/support/retryafter"
)

// collector sends spans as OTLP over HTTP. OpenTelemetry's own client for that links all of gRPC.
type collector struct {
	url     string
	header  http.Header
	gzip    bool
	timeout time.Duration
	http    *http.Client
	logger  *slog.Logger
	// failing belongs to UploadTraces, which the SDK calls one at a time.
	failing bool
}

// otlpSetting returns the variable for traces or, if that is not set, the one for all signals.
func otlpSetting(getenv func(string) string, key string) (name, value string) {
	name = "OTEL_EXPORTER_OTLP_TRACES_" + key
	if getenv(name) == "" {
		name = "OTEL_EXPORTER_OTLP_" + key
	}
	return name, strings.TrimSpace(getenv(name))
}

// newCollector reads the settings. Its errors repeat neither the endpoint nor the headers, which may hold credentials.
func newCollector(getenv func(string) string, logger *slog.Logger) (*collector, error) {
	c := &collector{header: http.Header{}, logger: logger}
	if name, protocol := otlpSetting(getenv, "PROTOCOL"); protocol != "" && protocol != "http/protobuf" {
		return nil, fmt.Errorf("%s is %q; write http/protobuf, and give the collector's HTTP port, usually 4318", name, protocol)
	}
	name, endpoint := otlpSetting(getenv, "ENDPOINT")
	u, err := url.Parse(cmp.Or(endpoint, "http://localhost:4318"))
	if err != nil || u.Host == "" || u.Scheme != "http" && u.Scheme != "https" {
		return nil, fmt.Errorf("%s is not a URL; write, say, http://localhost:4318", name)
	}
	if !strings.Contains(name, "TRACES") {
		u = u.JoinPath("v1/traces")
	}
	c.url = u.String()

	name, headers := otlpSetting(getenv, "HEADERS")
	for pair := range strings.FieldsFuncSeq(headers, func(r rune) bool { return r == ',' }) {
		key, value, found := strings.Cut(pair, "=")
		if value, err = url.PathUnescape(strings.TrimSpace(value)); err != nil || !found {
			return nil, fmt.Errorf("%s cannot be read; write KEY=VALUE, with commas between and the values percent-encoded", name)
		}
		c.header.Add(strings.TrimSpace(key), value)
	}
	c.header.Set("Content-Type", "application/x-protobuf")

	name, compression := otlpSetting(getenv, "COMPRESSION")
	if c.gzip = compression == "gzip"; c.gzip {
		c.header.Set("Content-Encoding", "gzip")
	} else if compression != "" && compression != "none" {
		return nil, fmt.Errorf("%s is %q; write gzip or none", name, compression)
	}
	name, timeout := otlpSetting(getenv, "TIMEOUT")
	milliseconds, err := strconv.ParseUint(cmp.Or(timeout, "10000"), 10, 31)
	if err != nil {
		return nil, fmt.Errorf("%s is %q; write a number of milliseconds", name, timeout)
	}
	c.timeout = time.Duration(milliseconds) * time.Millisecond

	config, err := collectorTLS(getenv)
	c.http = &http.Client{Transport: &http.Transport{Proxy: http.ProxyFromEnvironment, TLSClientConfig: config, IdleConnTimeout: time.Minute}}
	return c, err
}

func collectorTLS(getenv func(string) string) (*tls.Config, error) {
	config := &tls.Config{MinVersion: tls.VersionTLS12}
	if name, file := otlpSetting(getenv, "CERTIFICATE"); file != "" {
		pem, err := os.ReadFile(file)
		if err != nil {
			return nil, fmt.Errorf("read %s: %w", name, err)
		}
		if config.RootCAs = x509.NewCertPool(); !config.RootCAs.AppendCertsFromPEM(pem) {
			return nil, fmt.Errorf("%s names %s, which has no certificate in PEM form", name, file)
		}
	}
	if name, file := otlpSetting(getenv, "CLIENT_CERTIFICATE"); file != "" {
		keyName, keyFile := otlpSetting(getenv, "CLIENT_KEY")
		pair, err := tls.LoadX509KeyPair(file, keyFile)
		if err != nil {
			return nil, fmt.Errorf("read %s and %s: %w", name, keyName, err)
		}
		config.Certificates = []tls.Certificate{pair}
	}
	return config, nil
}

func (*collector) Start(context.Context) error { return nil }

func (c *collector) Stop(context.Context) error {
	c.http.CloseIdleConnections()
	return nil
}

// UploadTraces deals with a failure itself, since the SDK would print each one outside the log.
func (c *collector) UploadTraces(ctx context.Context, spans []*otlp.ResourceSpans) error {
	err := c.upload(ctx, spans)
	if err != nil && !c.failing {
		c.logger.Warn("cannot send traces; spans are dropped until the collector takes them", "error", err)
	}
	if c.failing = err != nil; c.failing {
		for _, resource := range spans {
			for _, scope := range resource.GetScopeSpans() {
				LoseSpans(len(scope.GetSpans()))
			}
		}
	}
	return nil
}

// upload tries until the collector answers for good, or the timeout has passed.
func (c *collector) upload(ctx context.Context, spans []*otlp.ResourceSpans) error {
	// On the wire, TracesData is the same as ExportTraceServiceRequest.
	body, err := proto.Marshal(&otlp.TracesData{ResourceSpans: spans})
	if err != nil {
		return err
	}
	if c.gzip {
		var packed bytes.Buffer
		w := gzip.NewWriter(&packed)
		_, _ = w.Write(body) // A buffer takes everything.
		_ = w.Close()
		body = packed.Bytes()
	}
	if c.timeout > 0 {
		var cancel context.CancelFunc
		ctx, cancel = context.WithTimeout(ctx, c.timeout)
		defer cancel()
	}
	return retry.Do(ctx, backoff, func(failures int) error {
		again, asked, err := c.post(ctx, body)
		if !again {
			return retry.Stop(err)
		}
		return retry.After(max(backoff.Pause(failures), asked), err)
	})
}

var backoff = retry.Backoff{First: 250 * time.Millisecond, Longest: time.Minute}

var worthRetrying = []int{http.StatusTooManyRequests, http.StatusBadGateway, http.StatusServiceUnavailable, http.StatusGatewayTimeout}

func (c *collector) post(ctx context.Context, body []byte) (again bool, after time.Duration, err error) {
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, c.url, bytes.NewReader(body))
	if err != nil {
		return false, 0, err
	}
	request.Header = c.header.Clone()
	reply, err := c.http.Do(request)
	if err != nil {
		return true, 0, cmp.Or(errors.Unwrap(err), err) // Without the URL.
	}
	defer reply.Body.Close()
	_, _ = io.CopyN(io.Discard, reply.Body, 64<<10) // So that the connection is kept.
	if reply.StatusCode/100 == 2 {
		return false, 0, nil
	}
	return slices.Contains(worthRetrying, reply.StatusCode), time.Until(retryafter.Parse(reply.Header, time.Now())), fmt.Errorf("the collector answered %s", reply.Status)
}
