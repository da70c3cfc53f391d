package worker

import (
	"cmp"
	"context"
	"errors"
	"strings"

	v1 "wheelhouse/gen/wheelhouse/v1"
	"wheelhouse/internal/execution/git"
	"wheelhouse/internal/execution/runtimes"
	"wheelhouse/internal/support/redact"
	"wheelhouse/internal/support/telemetry"
)

// job is the work of one activation, from its assignment to its report.
type job struct {
	host       *host
	assignment *v1.Assignment
	task       *v1.Task
	repo       string
	pod        *pod
	transcript *runtimes.Transcript
	// confirm returns nil only if the lease is held now.
	confirm  func(context.Context) error
	memory   memory
	redactor *redact.Redactor
	span     telemetry.Span

	// report is filled in as the job goes, and result is its Result.
	report *v1.FinishActivationRequest
	result *v1.Result
	answer string
	// fetched has the submodules of the commits seen so far.
	fetched map[string][]git.Submodule

	// slots are in use, and remains wait to be removed.
	slots   []*slot
	remains []string
	done    func()
}

// ending is an error that ends a job with its own outcome. Any other error is the infrastructure's.
type ending struct {
	outcome        v1.Result_Outcome
	detail, output string
}

func (e *ending) Error() string { return e.detail }

func (h *host) newJob(assignment *v1.Assignment, transcript *runtimes.Transcript, confirm func(context.Context) error, kept memory) *job {
	org, podName := assignment.GetOrgId(), assignment.GetPod().GetName()
	j := &job{
		host: h, assignment: assignment, task: assignment.GetTrigger().GetTask(), repo: assignment.GetPod().GetRepo(),
		transcript: transcript, confirm: confirm, memory: kept, redactor: redact.ForAssignment(assignment),
		result: &v1.Result{}, fetched: map[string][]git.Submodule{},
		done: h.folders.use(h.folders.org(org), h.folders.podDir(org, podName), h.folders.workerDir(org, assignment.GetWorkspace())),
	}
	if h.config.Trusted {
		assignment.Allowance.Trusted = true
	}
	j.pod = h.folders.pod(org, podName)
	activation := assignment.GetActivation()
	j.report = &v1.FinishActivationRequest{
		Org: org, Activation: activation.GetId(), Fence: activation.GetSequence(), Result: j.result, Settlements: runtimes.Unspent(activation),
	}
	return j
}

// run does the job and returns its report, whatever happens.
func (j *job) run(ctx context.Context) *v1.FinishActivationRequest {
	if perform := j.host.config.Perform; perform != nil {
		j.report.Result = perform(ctx, j.assignment)
		return j.report
	}
	end := j.classify(ctx, j.work(ctx))
	for len(j.slots) > 0 {
		j.release(j.slots[0].work())
	}
	j.result.Outcome = end.outcome
	j.result.Detail, _ = redact.Cut(strings.Join(strings.Fields(j.redactor.String(end.detail)), " "), 1024)
	j.report.Output = end.output
	if j.task != nil && (j.task.GetAnswerOnly() || j.repo == "") {
		j.report.Answer = j.answer
	}
	return j.report
}

func (j *job) work(ctx context.Context) error {
	if err := cmp.Or(j.mayRun(), j.host.needRoom("")); err != nil {
		return err
	}
	switch cause, kind := j.assignment.GetActivation().GetCause(), j.task.GetPart().GetKind(); {
	case kind == v1.Part_examine:
		return j.examine(ctx)
	case kind == v1.Part_merge:
		return j.merge(ctx)
	case kind != v1.Part_build:
		return j.advise(ctx)
	case cause == v1.Activation_attempt || j.command() != "":
		return j.attempt(ctx)
	case cause == v1.Activation_handover:
		return j.handover(ctx)
	case cause == v1.Activation_probe && j.assignment.GetWorker() == nil:
		return j.probePod(ctx)
	case cause == v1.Activation_probe:
		err := j.visit(ctx)
		j.result.Detail = j.answer
		return err
	default:
		return j.visit(ctx)
	}
}

// command is the plan's command that takes the place of a worker, if any.
func (j *job) command() string { return j.assignment.GetHandover().GetRun() }

// visit runs the worker in a working copy of the pod's base, and drops its changes.
func (j *job) visit(ctx context.Context) error {
	base, err := j.fetch(ctx, j.assignment.GetPod().GetBase())
	if err != nil {
		return err
	}
	desk, err := j.openDesk(ctx, base, base)
	if err != nil {
		return err
	}
	return j.runWorker(ctx, desk)
}

// classify says how a job ended, and so whose fault that was.
func (j *job) classify(ctx context.Context, err error) *ending {
	if err == nil {
		return &ending{outcome: v1.Result_passed, detail: j.result.GetDetail()}
	}
	end, own := errors.AsType[*ending](err)
	if !own {
		if ctx.Err() != nil {
			err = context.Cause(ctx)
		}
		end = &ending{outcome: v1.Result_interrupted, detail: err.Error()}
	}
	if full := j.host.needRoom(end.detail + end.output); full != nil && end.outcome != v1.Result_undelivered {
		return &ending{outcome: v1.Result_interrupted, detail: full.Error(), output: end.output}
	}
	return end
}

// close removes the job's files.
func (j *job) close() {
	j.done()
	for _, dir := range j.remains {
		j.host.folders.remove(dir)
	}
}
