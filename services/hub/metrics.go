package hub

import (
	"context"
	"errors"
	"log/slog"
	"net/http"
	"sync"
	"sync/atomic"
	"time"

	"connectrpc.com/connect/v2"
	"go.opentelemetry.io/otel/attribute"
	"go.opentelemetry.io/otel/metric"

	v1 "wheelhouse/gen/wheelhouse/v1"
	"wheelhouse/internal/support/money"
	"wheelhouse/internal/support/ratelimit"
	"wheelhouse/internal/support/telemetry"
)

// These count what this hub has done, so several hubs' are summed.
var (
	eventsSeries      = &telemetry.Series{Name: "events", Counter: true, Help: "Events that this hub has committed."}
	activationsSeries = &telemetry.Series{Name: "activations", Label: "outcome", Counter: true, Help: "Activations whose end this hub has recorded."}
	tasksEndedSeries  = &telemetry.Series{Name: "task_outcomes", Label: "status", Counter: true, Help: "Tasks that this hub has ended or blocked."}
	spendSeries       = &telemetry.Series{Name: "spend_usd", Counter: true, Help: "Dollars that this hub has charged for good."}
	limitedSeries     = &telemetry.Series{Name: "rate_limited", Label: "limit", Counter: true, Help: "Requests that an org's rate limit has refused."}
	poolSeries        = &telemetry.Series{Name: "database_connections", Label: "state", Help: "This hub's connections that are busy, and its limit."}
	poolWaitSeries    = &telemetry.Series{Name: "database_wait_seconds", Counter: true, Help: "Time spent waiting for a connection."}
	silenceSeries     = &telemetry.Series{Name: "service_silence_seconds", Label: "service", Help: "Time since a service last called this hub, or since the hub started."}
)

// serviceNames are also those of their durable consumers.
var serviceNames = []string{"router", "worker", "ceo"}

// metrics are the hub's own. None is labelled by org, so their number does not grow with the tenants.
type metrics struct {
	logger  *slog.Logger
	handler http.Handler
	calls   metric.Float64Histogram
	// callLabels has the options for each callKind, which are dear to make.
	callLabels sync.Map

	events, spentNanos atomic.Int64
	outcomes           map[v1.Result_Outcome]*atomic.Int64
	taskEnds           map[v1.Task_Status]*atomic.Int64
}

type callKind struct {
	procedure string
	// code is zero for success.
	code connect.Code
}

func newMetrics(h *Hub) (*metrics, error) {
	page, err := telemetry.NewMetrics(func() bool { return h.conn.Connected() })
	if err != nil {
		return nil, err
	}
	m := &metrics{logger: h.logger, handler: page, outcomes: map[v1.Result_Outcome]*atomic.Int64{}, taskEnds: map[v1.Task_Status]*atomic.Int64{
		v1.Task_done: {}, v1.Task_unverified: {}, v1.Task_blocked: {}, v1.Task_cancelled: {},
	}}
	for number := range v1.Result_Outcome_name {
		if outcome := v1.Result_Outcome(number); outcome != v1.Result_outcome_unspecified && outcome != v1.Result_rejected {
			m.outcomes[outcome] = new(atomic.Int64)
		}
	}
	m.calls, err = page.Meter.Float64Histogram("wheelhouse.call.duration", metric.WithUnit("s"),
		metric.WithDescription("Time taken by API calls."), metric.WithExplicitBucketBoundaries(.001, .005, .025, .1, .5, 2.5, 10))
	started := time.Now()
	return m, errors.Join(err,
		page.OnScrape(m.sample, eventsSeries, activationsSeries, tasksEndedSeries, spendSeries, limitedSeries),
		page.OnScrape(func(_ context.Context, sample telemetry.Sample) { h.sampleOwn(sample, started) }, poolSeries, poolWaitSeries, silenceSeries),
		page.OnScrape(h.samplePlatform, platformSeries...))
}

// Metrics serves the hub's metrics to anybody.
func (h *Hub) Metrics() http.Handler { return h.metrics.handler }

func (m *metrics) observe(ctx context.Context, procedure string, err error, took time.Duration) {
	kind := callKind{procedure: procedure}
	if err != nil {
		kind.code = connect.CodeOf(err)
	}
	labels, known := m.callLabels.Load(kind)
	if !known {
		code := "ok"
		if err != nil {
			code = kind.code.String()
		}
		labels = []metric.RecordOption{metric.WithAttributeSet(attribute.NewSet(attribute.String("code", code), attribute.String("procedure", procedure)))}
		m.callLabels.Store(kind, labels)
	}
	options, _ := labels.([]metric.RecordOption)
	m.calls.Record(ctx, took.Seconds(), options...)
}

// count takes note of events that this hub has committed, and logs those that park work. No other hub does.
func (m *metrics) count(events []*v1.Event) {
	m.events.Add(int64(len(events)))
	for _, e := range events {
		var counter *atomic.Int64
		switch p := e.Payload.(type) {
		case *v1.Event_ActivationEnded:
			if counter = m.outcomes[p.ActivationEnded.Result.GetOutcome()]; p.ActivationEnded.Parked {
				telemetry.Parked.Activation.Add(1)
				m.logger.Error("parked work whose activation keeps crashing or losing its lease", "org", e.OrgId, "activation", p.ActivationEnded.Id)
			}
		case *v1.Event_TaskEnded:
			counter = m.taskEnds[p.TaskEnded.Status]
		case *v1.Event_TaskBlocked:
			counter = m.taskEnds[v1.Task_blocked]
		case *v1.Event_DeliveryAttempted:
			if p.DeliveryAttempted.Status == v1.Delivery_parked {
				counter = &telemetry.Parked.Delivery
				m.logger.Info("parked an outbound delivery", "org", e.OrgId, "delivery", p.DeliveryAttempted.Id)
			}
		case *v1.Event_SpendSettled:
			// An assumed charge is settled again within a day, and counted then.
			if !p.SpendSettled.Assumed {
				m.spentNanos.Add(p.SpendSettled.ChargedNanos)
			}
		}
		if counter != nil {
			counter.Add(1)
		}
	}
}

func (m *metrics) sample(_ context.Context, sample telemetry.Sample) {
	sample(eventsSeries, "", float64(m.events.Load()))
	sample(spendSeries, "", money.USD(m.spentNanos.Load()))
	for outcome, count := range m.outcomes {
		sample(activationsSeries, outcome.String(), float64(count.Load()))
	}
	for limit, count := range ratelimit.Refusals() {
		sample(limitedSeries, limit, float64(count))
	}
	for status, count := range m.taskEnds {
		sample(tasksEndedSeries, status.String(), float64(count.Load()))
	}
}

func (h *Hub) sampleOwn(sample telemetry.Sample, started time.Time) {
	pool := h.store.PoolUse()
	sample(poolSeries, "busy", float64(pool.Busy))
	sample(poolSeries, "limit", float64(pool.Limit))
	sample(poolWaitSeries, "", pool.Waited.Seconds())
	for _, service := range serviceNames {
		last := started
		if called, ok := h.serviceCalls.Load(service); ok {
			last, _ = called.(time.Time)
		}
		sample(silenceSeries, service, time.Since(last).Seconds())
	}
}
