package hub_test

import (
	"context"
	"fmt"
	"log/slog"
	"slices"
	"strings"
	"testing"
	"time"

	"google.golang.org/protobuf/types/known/durationpb"
	"google.golang.org/protobuf/types/known/timestamppb"

	v1 "wheelhouse/gen/wheelhouse/v1"
	"wheelhouse/internal/domain/routing"
	"wheelhouse/internal/domain/sentinel"
	"wheelhouse/internal/wire/react"
	"wheelhouse/services/router" //nolint:depguard // Learning is the work of hub and router together.
)

const ladderFile = `
workers:
  cheap: {position: dev, shell: {run: "true", cost_usd: 0.1}}
  dear: {position: dev, shell: {run: "true", cost_usd: 0.5}}
`

// startRouted is startShop with the real router. When the test ends, every route must follow from the log.
func startRouted(t *testing.T, file string) tenant {
	o := startShop(t, file)
	ctx, cancel := context.WithCancel(context.Background())
	stopped := make(chan error)
	go func() {
		stopped <- router.Run(ctx, react.Config{Hub: o.hub.Service("router"), Bus: o.hub.Bus, Logger: slog.New(slog.DiscardHandler)})
	}()
	t.Cleanup(func() {
		defer o.rescue()
		cancel()
		must(0, <-stopped)
		o.ctx = context.Background()
		o.reproduceRoutes()
	})
	return o
}

func (o tenant) reproduceRoutes() {
	model, routes := new(routing.Model), 0
	atRevision := map[int64]*routing.Model{0: model.Clone()}
	for _, event := range o.wholeLog() {
		if observed := event.GetSentinelObserved(); observed != nil {
			sentinel.Observe(model, observed)
			atRevision[event.Sequence] = model.Clone()
		}
		for _, route := range []*v1.Route{event.GetTaskRouted().GetRoute(), event.GetTaskBlocked().GetRoute()} {
			if route != nil {
				o.same(fmt.Sprint("the route of event ", event.Sequence), sentinel.Decide(atRevision[route.Case.SentinelRevision], route.Case), route)
				routes++
			}
		}
	}
	if routes == 0 {
		o.Error("the log has no route")
	}
}

// nextAttempt waits for the router to give a task to a worker. It returns nil if the task ends or is blocked instead.
func (o tenant) nextAttempt(id string) *v1.Assignment {
	for {
		task := o.task(id)
		if task.Status != v1.Task_queued {
			return nil
		}
		head := o.status().Sequence
		if a := o.hub.Claim(o.T); a != nil {
			return a
		}
		if o.task(id).Revision == task.Revision {
			must(o.Log.ListEvents(o.ctx, &v1.ListEventsRequest{After: head, Wait: durationpb.New(time.Second)}))
		}
	}
}

func (o tenant) request(req *v1.SubmitTaskRequest) string {
	return must(o.Tasks.SubmitTask(o.ctx, req)).Task.Id
}

// solve runs a checked task to its end, with one worker failing every attempt, and returns who tried it.
func (o tenant) solve(req *v1.SubmitTaskRequest, failing string) (tried []string) {
	req.Check = "make test"
	id := o.request(req)
	for a := o.nextAttempt(id); a != nil; a = o.nextAttempt(id) {
		tried = append(tried, a.Worker.Name)
		if a.Worker.Name == failing {
			o.finish(a, v1.Result_check_failed)
		} else {
			o.finish(a, v1.Result_passed)
		}
	}
	return tried
}

func (o tenant) learned() *v1.GetSentinelResponse {
	return must(o.Sentinels.GetSentinel(o.ctx, &v1.GetSentinelRequest{}))
}

func (o tenant) record(worker string) (passes, attempts int64) {
	for _, stat := range o.learned().Stats {
		if stat.Worker == worker {
			passes, attempts = passes+stat.Passes, attempts+stat.Attempts
		}
	}
	return passes, attempts
}

func unproven(req *v1.FinishActivationRequest) { req.Result.Proof = v1.Result_none }

func TestTheRouterLearnsWhoIsGoodAtWhat(t *testing.T) {
	o := startRouted(t, ladderFile)
	defer o.rescue()
	const rounds, settled = 25, 15
	cheapTries := map[string]int{}
	for i := range rounds {
		for _, kind := range []struct{ domain, failing string }{{"crashes", "cheap"}, {"docs", ""}} {
			tried := o.solve(&v1.SubmitTaskRequest{Domain: kind.domain, Text: fmt.Sprint("Item ", i)}, kind.failing)
			if i >= settled && slices.Contains(tried, "cheap") {
				cheapTries[kind.domain]++
			}
		}
	}
	if cheapTries["crashes"] > 2 || cheapTries["docs"] < rounds-settled-1 {
		t.Errorf("in the last %d rounds the cheap worker was tried on %v; it has learned %v", rounds-settled, cheapTries, o.learned().Stats)
	}
	before := o.learned()
	must(o.Log.RebuildLog(o.ctx, &v1.RebuildLogRequest{}))
	o.same("after a rebuild", o.learned(), before)
}

func TestARateLimitMovesTheTaskOnAndTeachesNothing(t *testing.T) {
	o := startRouted(t, ladderFile)
	defer o.rescue()
	id := o.request(&v1.SubmitTaskRequest{Text: "Fix", Check: "false"})
	limited := o.nextAttempt(id)
	o.same("the first worker", limited.Worker.Name, "cheap")
	o.finish(limited, v1.Result_unavailable, spending(0), func(req *v1.FinishActivationRequest) {
		req.Result.Detail, req.ResetTime = "the provider answered 429", timestamppb.New(time.Now().Add(time.Hour))
	})
	o.finish(o.nextAttempt(id), v1.Result_passed)
	task := o.task(id)
	o.same("status, worker and attempts", []any{task.Status, task.Worker, len(task.Attempts)}, []any{v1.Task_done, "dear", 1})
	o.says(task.Routes[len(task.Routes)-1].Reason, "429")
	_, attempts := o.record("cheap")
	o.same("attempts on the cheap worker's record", attempts, int64(0))
}

func TestOnlyProofAndVerdictsTeach(t *testing.T) {
	o := startRouted(t, `workers: {only: {position: dev, shell: {run: "true", cost_usd: 0.1}}}`)
	defer o.rescue()
	blank := o.learned()
	id := o.request(&v1.SubmitTaskRequest{Text: "Fix", Check: "true"})
	o.finish(o.nextAttempt(id), v1.Result_interrupted, spending(0))
	o.skipBackoff()
	o.finish(o.nextAttempt(id), v1.Result_check_failed)
	o.finish(o.nextAttempt(id), v1.Result_passed, unproven)
	o.same("status", o.task(id).Status, v1.Task_unverified)
	o.same("what an unverified task taught", o.learned(), blank)

	for _, verdict := range []struct {
		accept bool
		passes int64
	}{{true, 1}, {true, 1}, {false, 0}, {false, 0}, {true, 1}} {
		must(o.Tasks.JudgeTask(o.ctx, &v1.JudgeTaskRequest{Id: id, Accept: verdict.accept, Note: "Keep the changelog up to date."}))
		passes, attempts := o.record("only")
		o.same(fmt.Sprint("passes and attempts after ", verdict), []int64{passes, attempts}, []int64{verdict.passes, 2})
	}
	o.same("the lessons from those notes", len(o.learned().Lessons), 0)
}

func TestWorkersGetOnlyWhatTheyAccept(t *testing.T) {
	o := startRouted(t, `
workers:
  scribe: {position: dev, accepts: {domains: [Docs]}, shell: {run: "true", cost_usd: 0.1}}
  painter: {position: dev, accepts: {labels: [ui]}, shell: {run: "true", cost_usd: 0.1}}
  tidier: {position: dev, accepts: {when: 'task.title.startsWith("Format")'}, shell: {run: "true", cost_usd: 0}}
  sage: {position: dev, advisor: true, shell: {run: "true", cost_usd: 0}}`)
	defer o.rescue()
	for want, req := range map[string]*v1.SubmitTaskRequest{
		"scribe":  {Text: "Fix a typo in the README"},
		"painter": {Text: "Move the button", Domain: "web", Labels: []string{"small", "UI"}},
		"tidier":  {Text: "Format the parser", Domain: "go"},
	} {
		o.same("who tried and failed", slices.Compact(o.solve(req, want)), []string{want})
	}
	o.says(o.task(o.request(&v1.SubmitTaskRequest{Text: "Fix the crash", Domain: "go"})).Reason, "no worker of pod web accepts it")
}

func TestALessonFromAFixReachesTheNextDispatchAmong500(t *testing.T) {
	o := startRouted(t, "pods: {web: {gate: make test}}"+ladderFile)
	defer o.rescue()
	id := o.request(&v1.SubmitTaskRequest{Text: "Add a column to invoices", Domain: "go", Check: "false"})
	o.finish(o.nextAttempt(id), v1.Result_gate_failed, func(req *v1.FinishActivationRequest) {
		req.Output = "ok cart\nerror: the generated queries are stale; run sqlc generate\nFAIL"
	})
	o.finish(o.nextAttempt(id), v1.Result_passed, func(req *v1.FinishActivationRequest) { req.Result.Files = []string{"db/invoices.sql.go"} })
	dispatched := func() string {
		a := o.nextAttempt(o.request(&v1.SubmitTaskRequest{Text: "Drop a column of invoices", Domain: "go", Check: "false"}))
		o.finish(a, v1.Result_passed)
		return strings.Join(a.Trigger.Lessons, "\n")
	}
	o.says(dispatched(), "sqlc generate")

	others := &v1.ImportSentinelRequest{}
	for i := range 499 {
		others.Lessons = append(others.Lessons, &v1.Lesson{Domain: "go", Text: fmt.Sprintf("Restart unit%d after tuning knob%[1]d in file%[1]d.", i)})
	}
	must(o.Sentinels.ImportSentinel(o.ctx, others))
	o.same("lessons", len(o.learned().Lessons), 500)
	prompt := dispatched()
	if o.says(prompt, "sqlc generate"); len(prompt) > 2000 {
		t.Errorf("the lessons take %d bytes", len(prompt))
	}
}
