package telemetry

import (
	"cmp"
	"context"
	"fmt"
	"log/slog"
	"os"
	"strconv"
	"strings"
	"sync/atomic"
	"time"

	"go.opentelemetry.io/otel/attribute"
	"go.opentelemetry.io/otel/sdk/resource"
	sdk "go.opentelemetry.io/otel/sdk/trace"
	"go.opentelemetry.io/otel/trace"
)

// flushTime bounds how long a collector can hold up a process that is stopping.
const flushTime = 3 * time.Second

var tracer atomic.Pointer[trace.Tracer]

// Tracing reports whether spans go anywhere.
func Tracing() bool { return tracer.Load() != nil }

// StartTracing turns tracing on for the process, if the standard OTEL_ variables name an endpoint. stop sends what is left.
func StartTracing(ctx context.Context, service, version string, logger *slog.Logger) (stop func(), err error) {
	exporter := strings.ToLower(os.Getenv("OTEL_TRACES_EXPORTER"))
	_, endpoint := otlpSetting("ENDPOINT")
	switch {
	case strings.EqualFold(os.Getenv("OTEL_SDK_DISABLED"), "true"), exporter == "none", exporter == "" && endpoint == "":
		return func() {}, nil
	case exporter != "" && exporter != "otlp":
		return nil, fmt.Errorf("OTEL_TRACES_EXPORTER is %q; write otlp or none", exporter)
	}
	share, err := sampledShare()
	if err != nil {
		return nil, err
	}
	spans, err := newExporter(logger)
	if err != nil {
		return nil, err
	}
	// The provider lays these over the environment's, so those are read again, to come last.
	about, err := resource.New(ctx, resource.WithHost(), resource.WithProcessPID(),
		resource.WithAttributes(attribute.String("service.name", service), attribute.String("service.version", version)), resource.WithFromEnv())
	if err != nil {
		return nil, fmt.Errorf("describe this process for traces (see OTEL_RESOURCE_ATTRIBUTES): %w", err)
	}
	provider := sdk.NewTracerProvider(sdk.WithBatcher(spans), sdk.WithResource(about),
		sdk.WithIDGenerator(wantedIDs{}), sdk.WithSampler(sdk.TraceIDRatioBased(share)))
	tracer.Store(new(provider.Tracer("wheelhouse")))
	return func() {
		tracer.Store(nil)
		ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), flushTime)
		defer cancel()
		if err := provider.Shutdown(ctx); err != nil {
			logger.Warn("the last spans were not sent", "error", err)
		}
	}, nil
}

// sampledShare is the share of traces to keep. No process hears from a span's parent, so each goes by the trace's id, and
// they all agree.
func sampledShare() (float64, error) {
	switch sampler := strings.ToLower(os.Getenv("OTEL_TRACES_SAMPLER")); strings.TrimPrefix(sampler, "parentbased_") {
	case "", "always_on":
		return 1, nil
	case "always_off":
		return 0, nil
	case "traceidratio":
		text := cmp.Or(os.Getenv("OTEL_TRACES_SAMPLER_ARG"), "1")
		if share, err := strconv.ParseFloat(text, 64); err == nil && share >= 0 && share <= 1 {
			return share, nil
		}
		return 0, fmt.Errorf("OTEL_TRACES_SAMPLER_ARG is %q; write a number from 0 to 1", text)
	default:
		return 0, fmt.Errorf("OTEL_TRACES_SAMPLER is %q; write always_on, always_off or traceidratio", sampler)
	}
}
