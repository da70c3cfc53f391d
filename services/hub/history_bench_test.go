package hub_test

import (
	"context"
	"log/slog"
	"strconv"
	"testing"
	"time"

	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/types/known/emptypb"
	"google.golang.org/protobuf/types/known/timestamppb"

	v1 "wheelhouse/gen/wheelhouse/v1"
	"wheelhouse/internal/domain/org"
	"wheelhouse/internal/domain/org/orgtest"
	"wheelhouse/internal/storage/eventlog"
	"wheelhouse/internal/storage/postgres/pgtest"
	"wheelhouse/internal/storage/store"
	"wheelhouse/services/hub"
	"wheelhouse/services/hub/hubtest"
)

// bigOrg has a million events, all made by real commands: one chain that is 10,000 activations deep, and tasks.
type bigOrg struct {
	task, firstMessage, lastMessage string
	start, now                      time.Time
}

func (o *bigOrg) fill(b *testing.B, url string) {
	b.Helper()
	db := must(store.Open(b.Context(), url))
	defer db.Close()
	var id string
	var events int64
	o.start = time.Now().AddDate(0, 0, -60)
	o.now = o.start
	log := eventlog.New(eventlog.Config{Store: db, Logger: slog.New(slog.DiscardHandler), Now: func() time.Time { return o.now }, Committed: func(eventlog.Commit) {}})
	defer log.Close()
	command := func(times int, do func(*org.Decision)) eventlog.Command {
		return eventlog.Command{
			Admit: func(*org.State, time.Time) (org.Caller, error) { return org.Caller{Level: v1.Access_operator}, nil },
			Decide: func(turn *eventlog.Turn) (proto.Message, error) {
				for range times {
					do(turn.Decision)
				}
				id, events, o.now = turn.Org.Id, turn.Sequence, turn.Now
				return nil, nil
			},
		}
	}
	must(0, log.Create(b.Context(), "acme", command(1, func(d *org.Decision) {
		c := orgtest.Chart("acme")
		c.Pods[0].Budget, c.Settings = nil, map[string]string{"chain_max_depth": "100000", "chain_max_activations": "100000", "chain_max_spend": "100000"}
		must(d.Create(c))
	}), new(emptypb.Empty)))

	var last *v1.Message
	mail := func(position string, _ int64, _ int) ([]org.MailboxMessage, error) {
		return []org.MailboxMessage{{Entry: org.MailboxEntry{Position: position, Worker: last.To[0], Sequence: last.Sequence, Message: last.Sequence}, Message: last}}, nil
	}
	finish := func(d *org.Decision, a *v1.Activation, result *v1.Result) {
		d.By, d.Now = org.Caller{Level: v1.Access_operator}, d.Now.Add(30*time.Second)
		must(d.Finish(&v1.FinishActivationRequest{Activation: a.Id, Fence: a.Sequence, Result: result}))
	}
	for depth := 0; depth < 10_000; {
		must(0, log.Submit(b.Context(), id, command(500, func(d *org.Decision) {
			if depth++; last == nil {
				last = must(d.SendDirect("boss", &v1.Draft{Body: "Talk it over."}))
				o.firstMessage = last.Id
			}
			a := must(d.Claim(orgtest.Host, mail))
			if d.By = must(d.Identify(org.Caller{Activation: a.Id}, d.Now)); depth < 10_000 {
				last = must(d.SendDirect(map[string]string{"boss": "coder", "coder": "boss"}[a.Worker], &v1.Draft{Body: "Your turn."}))
			}
			finish(d, a, &v1.Result{Outcome: v1.Result_passed})
		}), new(emptypb.Empty)))
	}
	o.lastMessage = last.Id
	for n := 0; events < 1_000_000; {
		must(0, log.Submit(b.Context(), id, command(500, func(d *org.Decision) {
			n++
			o.task = must(d.SubmitTask(&v1.SubmitTaskRequest{Text: "Fix part " + strconv.Itoa(n), Check: "false"}))
			for fail := n%4 == 0; d.Tasks[o.task] != nil; fail = false {
				d.RouteTasks([]*v1.Route{orgtest.Route(d.RoutingCases(d.Now).Cases[0], 0)})
				result := &v1.Result{Outcome: v1.Result_passed, Proof: v1.Result_check, Branch: "wheelhouse/" + o.task}
				if fail {
					result = &v1.Result{Outcome: v1.Result_check_failed}
				}
				finish(d, must(d.Claim(orgtest.Host, mail)), result)
			}
		}), new(emptypb.Empty)))
	}
}

func BenchmarkAMillionEvents(b *testing.B) {
	var o bigOrg
	url := pgtest.URL(b)
	o.fill(b, url)
	// Holding the relay's lock keeps the hub from copying the whole log to JetStream while it is measured.
	db, leading, stopped := must(store.Open(b.Context(), url)), make(chan struct{}), make(chan error)
	go func() {
		stopped <- db.Lead(b.Context(), "relay", func(ctx context.Context) error {
			close(leading)
			<-ctx.Done()
			return nil
		})
	}()
	b.Cleanup(func() {
		if err := <-stopped; err != nil {
			b.Log(err)
		}
		db.Close()
	})
	<-leading
	h := hubtest.Start(b, func(c *hub.Config) { c.DatabaseURL = url })
	half := o.start.Add(o.now.Sub(o.start) / 2)
	for name, req := range map[string]*v1.GetReportRequest{
		"all-time": {}, "half-against-half": {Since: timestamppb.New(half), Until: timestamppb.New(o.now)},
		"a-day": {Since: timestamppb.New(half), Until: timestamppb.New(half.AddDate(0, 0, 1))},
	} {
		b.Run("report/"+name, func(b *testing.B) {
			var size float64
			for b.Loop() {
				size = float64(must(h.Operator.Reports.GetReport(b.Context(), req)).Total.Done)
			}
			b.ReportMetric(size, "tasks")
		})
	}
	for name, id := range map[string]string{"task": o.task, "start-of-chain": o.firstMessage, "end-of-chain": o.lastMessage} {
		b.Run("why/"+name, func(b *testing.B) {
			var size float64
			for b.Loop() {
				size = float64(len(must(h.Operator.History.Why(b.Context(), &v1.WhyRequest{Id: id})).Steps))
			}
			b.ReportMetric(size, "steps")
		})
	}
}
