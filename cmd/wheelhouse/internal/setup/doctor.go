package setup

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"
	"time"

	"connectrpc.com/connect/v2"

	"wheelhouse/cmd/wheelhouse/internal/cli"
	"wheelhouse/cmd/wheelhouse/internal/term"
	v1 "wheelhouse/gen/wheelhouse/v1"
	"wheelhouse/internal/execution/launcher"
	"wheelhouse/internal/support/fault"
	"wheelhouse/internal/wire/client"
)

// The states of a finding. Only failed gives exit code 1.
const (
	passed  = "ok"
	warned  = "warn"
	skipped = "skip"
	failed  = "fail"
)

// Diagnose tests the platform and the named workers and pods, or all for no names, and prints each finding. Each worker and
// pod gets the timeout. If any test fails, the error is [cli.ErrReported].
func Diagnose(ctx context.Context, a *cli.App, names []string, timeout time.Duration) error {
	e := &examination{app: a, timeout: timeout}
	if err := cmp.Or(e.run(ctx, names), ctx.Err()); err != nil || e.failures == 0 {
		return err
	}
	return cli.ErrReported
}

// examination is one run of doctor. It prints each finding as it comes.
type examination struct {
	app      *cli.App
	timeout  time.Duration
	hub      *client.Client
	settings cli.Settings
	org      string

	mu       sync.Mutex
	failures int
}

func (e *examination) found(status, subject, detail, remedy string) {
	e.mu.Lock()
	defer e.mu.Unlock()
	if status == failed {
		e.failures++
	}
	e.app.Show(summary(map[string]string{"status": status, "subject": subject, "detail": detail, "remedy": remedy}, nil), func() {
		style := map[string]term.Style{passed: term.Good, warned: term.Warn, skipped: term.Faint, failed: term.Bad}[status]
		if remedy != "" {
			detail = strings.TrimSuffix(detail, ".") + "; " + remedy
		}
		e.app.Out.Printf("%v  %s  %s", style(fmt.Sprintf("%-4s", status)), fmt.Sprintf("%-22s", subject), detail)
	})
}

// failure reports a call that failed. The hub's own words have the remedy.
func (e *examination) failure(subject string, err error) {
	detail := err.Error()
	if refusal, ok := errors.AsType[*connect.Error](err); ok {
		detail = cmp.Or(refusal.Message(), detail)
	}
	switch connect.CodeOf(err) {
	case connect.CodeCanceled:
	case connect.CodeUnavailable:
		e.found(failed, subject, e.settings.Server+" is unavailable ("+detail+")", "start it with `wheelhouse up`, or name another with --server")
	case connect.CodeUnauthenticated, connect.CodePermissionDenied:
		e.found(failed, subject, detail, "give the token of an admin or the operator with --token")
	default:
		e.found(failed, subject, detail, "")
	}
}

func (e *examination) run(ctx context.Context, names []string) (err error) {
	var orgs *v1.ListOrgsResponse
	if e.hub, e.settings, err = e.app.Connect(ctx); err == nil {
		orgs, err = e.hub.Orgs.ListOrgs(ctx, &v1.ListOrgsRequest{})
	}
	if err != nil {
		e.failure("hub", err)
		e.sandbox(ctx)
		return nil
	}
	e.found(passed, "hub", "it answers at "+e.settings.Server, "")

	chart := e.chart(ctx, orgs)
	subjects, err := subjectsOf(chart, names)
	if err != nil {
		return err
	}
	if e.sandbox(ctx); chart == nil {
		return nil
	}
	// Probes wait for a worker service, so they are called off if there is none.
	probing, callOff := context.WithCancelCause(ctx)
	defer callOff(nil)
	var tests sync.WaitGroup
	tests.Go(func() {
		if noWorker := e.services(ctx); noWorker {
			callOff(errNoWorkerService)
		}
	})
	e.secrets(ctx)
	e.consents(ctx)
	for _, subject := range subjects {
		tests.Go(func() { e.probe(probing, subject) })
	}
	tests.Wait()
	return nil
}

func (e *examination) chart(ctx context.Context, orgs *v1.ListOrgsResponse) *v1.Chart {
	if len(orgs.GetOrgs()) == 0 {
		e.found(failed, "org", "there is none", "run `wheelhouse init` in your repository")
		return nil
	}
	res, err := e.hub.Orgs.GetChart(ctx, &v1.GetChartRequest{Org: e.settings.Org})
	if err != nil {
		e.failure("org", err)
		return nil
	}
	e.org = res.GetChart().GetOrg()
	if !slices.ContainsFunc(res.GetChart().GetWorkers(), isAI) {
		e.found(warned, "org", e.org+" has no AI worker", "add one to the org file and apply it")
	}
	return res.GetChart()
}

func isAI(worker *v1.Worker) bool { return worker.GetKind() != v1.Worker_human }

func subjectsOf(chart *v1.Chart, names []string) ([]*v1.ProbeRequest, error) {
	var subjects []*v1.ProbeRequest
	var known []string
	add := func(name string, subject *v1.ProbeRequest) {
		if known = append(known, name); len(names) == 0 || slices.Contains(names, name) {
			subjects = append(subjects, subject)
		}
	}
	for _, pod := range chart.GetPods() {
		add(pod.GetName(), &v1.ProbeRequest{Org: chart.GetOrg(), Pod: pod.GetName()})
	}
	for _, worker := range chart.GetWorkers() {
		if isAI(worker) {
			add(worker.GetName(), &v1.ProbeRequest{Org: chart.GetOrg(), Worker: worker.GetName()})
		}
	}
	for _, name := range names {
		if chart != nil && !slices.Contains(known, name) {
			return nil, cli.Usagef("%s", fault.Unknown("AI worker or pod", name, known))
		}
	}
	return subjects, nil
}

func (e *examination) sandbox(ctx context.Context) {
	if e.hub != nil && !cli.IsLoopback(e.settings.Server) {
		e.found(skipped, "sandbox", "the hub is on another machine, whose sandbox the pods' tests use", "")
		return
	}
	err := launcher.Available()
	if err == nil {
		e.found(passed, "sandbox", "commands are confined on this machine", "")
		for _, gap := range launcher.Gaps() {
			e.found(warned, "sandbox", gap, "")
		}
		return
	}
	if e.org != "" {
		if res, _ := e.hub.Hosts.GetAllowance(ctx, &v1.GetAllowanceRequest{Org: e.org}); res.GetAllowance().GetTrusted() {
			e.found(warned, "sandbox", err.Error()+"; the org is trusted, so its commands run with all your access", "")
			return
		}
	}
	e.found(failed, "sandbox", err.Error(), "to let the org's commands run with all your access, run `wheelhouse allow --trusted`")
}

func (e *examination) secrets(ctx context.Context) {
	res, err := e.hub.Access.ListSecrets(ctx, &v1.ListSecretsRequest{Org: e.org})
	if err != nil {
		e.failure("secrets", err)
	}
	for _, secret := range res.GetSecrets() {
		if secret.GetUpdateTime() == nil {
			e.found(failed, "secret "+secret.GetName(), "it is not set, and is needed by "+strings.Join(secret.GetUsedBy(), ", "),
				"run `wheelhouse secret set "+secret.GetName()+"`")
		}
	}
}

func (e *examination) consents(ctx context.Context) {
	res, err := e.hub.Spend.ListConsents(ctx, &v1.ListConsentsRequest{Org: e.org})
	if err != nil {
		e.failure("consents", err)
	}
	for _, consent := range res.GetConsents() {
		if consent.GetGiveTime() == nil {
			e.found(failed, "consent "+consent.GetProvider(), "it is not given, and is needed by "+strings.Join(consent.GetModels(), ", "),
				"run `wheelhouse consent give "+consent.GetProvider()+"`")
		}
	}
}

var errNoWorkerService = errors.New("it cannot be tested without a worker service")

func (e *examination) probe(ctx context.Context, req *v1.ProbeRequest) {
	subject := "worker " + req.GetWorker()
	if req.GetPod() != "" {
		subject = "pod " + req.GetPod()
	}
	ctx, cancel := context.WithTimeout(ctx, e.timeout)
	defer cancel()
	res, err := e.hub.Hosts.Probe(ctx, req)
	result := res.GetActivation().GetResult()
	switch {
	case err != nil && errors.Is(context.Cause(ctx), errNoWorkerService):
		e.found(skipped, subject, errNoWorkerService.Error(), "")
	case connect.CodeOf(err) == connect.CodeDeadlineExceeded:
		e.found(failed, subject, fmt.Sprintf("there was no result within %s", e.timeout), "check that a worker service runs, or raise --timeout")
	case err != nil:
		e.failure(subject, err)
	case result.GetOutcome() == v1.Result_passed:
		e.found(passed, subject, result.GetDetail(), "")
	default:
		e.found(failed, subject, cmp.Or(result.GetDetail(), result.GetOutcome().String()), "see `wheelhouse activation log "+res.GetActivation().GetId()+"`")
	}
}
