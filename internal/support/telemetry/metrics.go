package telemetry

import (
	"context"
	"errors"
	"net/http"
	"sync/atomic"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/collectors"
	"github.com/prometheus/client_golang/prometheus/promhttp"
	"go.opentelemetry.io/otel/attribute"
	exporter "go.opentelemetry.io/otel/exporters/prometheus"
	"go.opentelemetry.io/otel/metric"
	sdk "go.opentelemetry.io/otel/sdk/metric"
)

// Metrics is one page of metrics, in Prometheus's format.
type Metrics struct {
	http.Handler
	// Meter makes what cannot wait for a scrape, such as a histogram.
	Meter metric.Meter
}

// Series describes a metric that is worked out at each scrape. Its label, if it has one, takes a fixed set of values:
// never an org, a worker or an id. A counter's name gains _total.
type Series struct {
	Name, Label, Help string
	Counter           bool
}

// Sample gives a series its value, for one value of its label.
type Sample func(s *Series, label string, value float64)

var (
	parkedSeries     = &Series{"parked", "kind", "Things that this process has set aside.", true}
	panicsSeries     = &Series{"panics", "", "Panics that this process has survived.", true}
	lostSpansSeries  = &Series{"lost_spans", "", "Spans that could not be made or sent.", true}
	parkedOrgsSeries = &Series{"parked_orgs", "", "Orgs that this process's router or ceo service has set aside now.", false}
	slotsSeries      = &Series{"slots", "", "Activations that this process can run at once.", false}
	busySlotsSeries  = &Series{"busy_slots", "", "Activations that this process is running.", false}
	natsSeries       = &Series{"nats_connected", "", "1 while this process is connected to NATS.", false}
)

// NewMetrics returns a page with the metrics that every process has. natsConnected is nil if the process does not use NATS.
func NewMetrics(natsConnected func() bool) (*Metrics, error) {
	registry := prometheus.NewRegistry()
	registry.MustRegister(collectors.NewGoCollector(), collectors.NewProcessCollector(collectors.ProcessCollectorOpts{}))
	reader, err := exporter.New(exporter.WithRegisterer(registry), exporter.WithoutScopeInfo())
	if err != nil {
		return nil, err
	}
	m := &Metrics{promhttp.HandlerFor(registry, promhttp.HandlerOpts{}), sdk.NewMeterProvider(sdk.WithReader(reader)).Meter("wheelhouse")}
	return m, m.OnScrape(func(_ context.Context, sample Sample) {
		for kind, count := range map[string]*atomic.Int64{
			"event": &Parked.Event, "routing": &Parked.Routing, "rule": &Parked.Rule, "activation": &Parked.Activation, "delivery": &Parked.Delivery,
		} {
			sample(parkedSeries, kind, float64(count.Load()))
		}
		for series, count := range map[*Series]*atomic.Int64{
			panicsSeries: &panics, lostSpansSeries: &lostSpans, parkedOrgsSeries: &ParkedOrgs, slotsSeries: &Slots, busySlotsSeries: &BusySlots,
		} {
			sample(series, "", float64(count.Load()))
		}
		if natsConnected != nil {
			sample(natsSeries, "", Flag(natsConnected()))
		}
	}, parkedSeries, panicsSeries, lostSpansSeries, parkedOrgsSeries, slotsSeries, busySlotsSeries, natsSeries)
}

// OnScrape has read called at each scrape. A series to which it gives no value is left off the page.
func (m *Metrics) OnScrape(read func(context.Context, Sample), series ...*Series) error {
	instruments := map[*Series]metric.Float64Observable{}
	var all []metric.Observable
	var failures []error
	for _, s := range series {
		var err error
		if name, help := "wheelhouse."+s.Name, metric.WithDescription(s.Help); s.Counter {
			instruments[s], err = m.Meter.Float64ObservableCounter(name, help)
		} else {
			instruments[s], err = m.Meter.Float64ObservableGauge(name, help)
		}
		all, failures = append(all, instruments[s]), append(failures, err)
	}
	_, err := m.Meter.RegisterCallback(func(ctx context.Context, o metric.Observer) error {
		read(ctx, func(s *Series, label string, value float64) {
			if s.Label == "" {
				o.ObserveFloat64(instruments[s], value)
			} else {
				o.ObserveFloat64(instruments[s], value, metric.WithAttributes(attribute.String(s.Label, label)))
			}
		})
		return nil
	}, all...)
	return errors.Join(append(failures, err)...)
}

// Flag is a condition as a metric's value.
func Flag(condition bool) float64 {
	if condition {
		return 1
	}
	return 0
}
