package telemetry

import (
	"context"
	"crypto/sha256"
	"encoding/binary"
	"math/rand/v2"
	"time"

	"go.opentelemetry.io/otel/attribute"
	"go.opentelemetry.io/otel/codes"
	"go.opentelemetry.io/otel/trace"
)

// Span is a step of some work. The zero value, which is all there is while tracing is off, does nothing.
//
// Names and values must be the product's own words, ids and names from the chart: never a secret, an error's text or
// anything that a person, a worker or the outside wrote.
type Span struct {
	// The ids of a task's span and of an activation's are hashes of their own ids. So any process can add to a trace, at
	// any time, though nothing is stored or passed on.
	traceID    trace.TraceID
	id, parent trace.SpanID
	// open is nil until it has been begun in this process.
	open trace.Span
}

// Task stands for the span of a task, which is the root of its trace.
func Task(orgID, taskID string) Span {
	if !Tracing() {
		return Span{}
	}
	sum := sha256.Sum256([]byte(orgID + "/" + taskID))
	return Span{traceID: trace.TraceID(sum[:16]), id: trace.SpanID(sum[16:24])}
}

// Activation stands for the span of an activation. One that has no task is the root of a trace of its own.
func Activation(orgID, taskID, activationID string) Span {
	span := Task(orgID, activationID)
	if taskID != "" {
		task := Task(orgID, taskID)
		span.traceID, span.parent = task.traceID, task.id
	}
	return span
}

// Begin starts the span that s stands for. Only the hub does, once it knows how that ended.
func (s Span) Begin(name string, at time.Time) Span {
	t := tracer.Load()
	if t == nil || !s.traceID.IsValid() {
		return Span{}
	}
	ctx := context.WithValue(context.Background(), wantedIDs{}, s)
	if s.parent.IsValid() {
		ctx = trace.ContextWithSpanContext(ctx, trace.NewSpanContext(trace.SpanContextConfig{TraceID: s.traceID, SpanID: s.parent}))
	}
	_, s.open = (*t).Start(ctx, name, trace.WithTimestamp(at)) //nolint:spancheck // The caller ends it.
	return s
}

// Child starts a span under s.
func (s Span) Child(name string) Span {
	if !s.traceID.IsValid() {
		return Span{}
	}
	return s.ChildAt(name, time.Now())
}

// ChildAt is Child for a step that began earlier.
func (s Span) ChildAt(name string, at time.Time) Span {
	child := Span{traceID: s.traceID, parent: s.id}
	binary.BigEndian.PutUint64(child.id[:], rand.Uint64()|1) //nolint:gosec // Ids are unique, not secret.
	return child.Begin(name, at)
}

// Set gives a span the attribute wheelhouse.KEY, unless the value is empty.
func (s Span) Set(key, value string) Span {
	if s.open != nil && value != "" {
		s.open.SetAttributes(attribute.String("wheelhouse."+key, value))
	}
	return s
}

// SetNumber is Set for a number.
func (s Span) SetNumber(key string, value float64) Span {
	if s.open != nil {
		s.open.SetAttributes(attribute.Float64("wheelhouse."+key, value))
	}
	return s
}

// Fail marks a span as an error.
func (s Span) Fail(how string) {
	if s.open != nil {
		s.open.SetStatus(codes.Error, how)
	}
}

// End ends a span now.
func (s Span) End() {
	if s.open != nil {
		s.open.End()
	}
}

// EndAt ends a span at an earlier time.
func (s Span) EndAt(at time.Time) {
	if s.open != nil {
		s.open.End(trace.WithTimestamp(at))
	}
}

// LoseSpans counts spans that could not be made.
func LoseSpans(n int) { lostSpans.Add(int64(n)) }

// wantedIDs is the SDK's source of ids, and the key under which Begin leaves it the ones to give.
type wantedIDs struct{}

func (wantedIDs) NewIDs(ctx context.Context) (trace.TraceID, trace.SpanID) {
	s, _ := ctx.Value(wantedIDs{}).(Span)
	return s.traceID, s.id
}

func (w wantedIDs) NewSpanID(ctx context.Context, _ trace.TraceID) trace.SpanID {
	_, id := w.NewIDs(ctx)
	return id
}
