package worker

import (
	"bufio"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	v1 "wheelhouse/gen/wheelhouse/v1"
	"wheelhouse/internal/execution/git"
	"wheelhouse/internal/support/redact"
)

var errNoAnswer = &ending{outcome: v1.Result_no_change, detail: "the task asks for an answer, and none was given"}

// attempt runs the worker on a task, or a plan's command in its stead, and checks and delivers what that leaves.
func (j *job) attempt(ctx context.Context) error {
	base, err := j.base(ctx)
	if err != nil {
		return err
	}
	if j.task.GetFix().GetCause() == v1.Fix_conflict {
		return j.resolve(ctx, base)
	}
	judge, err := j.examineBase(ctx, base)
	if err != nil {
		return err
	}
	desk, err := j.openDesk(ctx, base, base)
	if err != nil {
		return err
	}
	if err := j.setUpDesk(ctx, desk); err != nil {
		return err
	}
	run := j.runAttempt
	if j.command() != "" {
		run = j.runCommand
	}
	if err := run(ctx, desk); err != nil {
		return err
	}
	if j.repo == "" {
		return j.conclude(ctx, judge, subject{dir: desk.site.Dir})
	}
	commit, err := j.collect(ctx, desk)
	if err != nil {
		return err
	}
	return j.conclude(ctx, judge, subject{commit: commit})
}

// handover checks and delivers work that is already finished.
func (j *job) handover(ctx context.Context) error {
	j.answer = j.assignment.GetHandoverAnswer()
	base, commit, err := j.handedOver(ctx, j.assignment.GetHandover())
	if err != nil {
		return err
	}
	judge, err := j.examineBase(ctx, base)
	if err != nil {
		return err
	}
	return j.conclude(ctx, judge, subject{commit: commit})
}

func (j *job) handedOver(ctx context.Context, handover *v1.Handover) (base, commit string, err error) {
	if kept := handover.GetCommit(); kept != "" {
		if j.repo == "" {
			return "", "", fmt.Errorf("the pod no longer has a repository for the commit %.12s", kept)
		}
		return handover.GetBaseCommit(), kept, j.find(ctx, kept)
	}
	base, err = j.base(ctx)
	if err != nil || base == "" || handover.GetBranch() == "" {
		return base, base, err
	}
	if commit, err = j.fetch(ctx, handover.GetBranch()); err == nil {
		base, err = j.pod.mirror.MergeBase(ctx, base, commit)
	}
	if errors.Is(err, git.ErrNoBranch) || errors.Is(err, git.ErrUnrelated) {
		err = &ending{outcome: v1.Result_worker_failed, detail: err.Error()}
	}
	return base, commit, err
}

// collect commits what the worker left.
func (j *job) collect(ctx context.Context, d *desk) (string, error) {
	base := d.base
	title := j.redactor.String(cmp.Or(strings.TrimSpace(j.task.GetTitle()), "Do the task"))
	message := fmt.Sprintf("%s\n\nWheelhouse-Task: %s\nWheelhouse-Worker: %s\n", title, j.task.GetId(),
		cmp.Or(j.assignment.GetWorker().GetName(), j.task.GetWorker()))
	commit, err := j.pod.mirror.Collect(ctx, d.copy, base, message)
	if errors.Is(err, git.ErrUnusable) {
		return "", &ending{outcome: v1.Result_worker_failed, detail: err.Error()}
	}
	if err != nil || commit == base {
		return commit, err
	}
	j.release(d.site.Dir)
	return commit, j.refuseSecrets(ctx, base, commit)
}

// shortestRefused keeps a secret such as "true" or "staging" from failing honest work.
const shortestRefused = 12

// refuseSecrets fails an attempt whose commits add a secret, since a branch cannot be redacted.
func (j *job) refuseSecrets(ctx context.Context, base, commit string) error {
	// The token is worth nothing once the activation has ended.
	secrets := slices.DeleteFunc(redact.SecretsOf(j.assignment), func(value string) bool {
		return len(value) < shortestRefused || value == j.assignment.GetToken()
	})
	if len(secrets) == 0 {
		return nil
	}
	patches, out := io.Pipe()
	go func() { out.CloseWithError(j.pod.mirror.Patches(ctx, base, commit, out)) }()
	finder := redact.New(secrets...).Finder()
	lines := bufio.NewReader(patches)
	// A removed line, or the old line that heads a hunk, holds nothing new.
	for starts, old := true, false; ; {
		part, more, err := lines.ReadLine()
		if errors.Is(err, io.EOF) {
			break
		} else if err != nil {
			return err
		}
		if starts {
			old = len(part) > 0 && (part[0] == '-' || part[0] == '@')
		}
		if starts = !more; !old {
			_, _ = finder.Write(part) // It never fails.
		}
	}
	if finder.Found() {
		return &ending{outcome: v1.Result_worker_failed, detail: "the work holds one of the worker's secrets or the pod's, so it was not delivered"}
	}
	return nil
}

// conclude checks finished work, looks for proof, and delivers it. A goal's work is only kept, until it is merged.
func (j *job) conclude(ctx context.Context, judge *judge, work subject) error {
	base := judge.base.commit
	changes, err := j.changes(ctx, base, work.commit)
	switch {
	case err != nil:
		return err
	case j.task.GetAnswerOnly() && strings.TrimSpace(j.answer) == "":
		return errNoAnswer
	// A plan's command, such as a formatter, may find nothing to do.
	case !j.task.GetAnswerOnly() && j.repo != "" && len(changes) == 0 && j.command() == "":
		return &ending{outcome: v1.Result_no_change, detail: "nothing in the repository was changed", output: j.answer}
	}
	work.name, work.answer = theResult, j.answer
	if err := judge.accept(ctx, work); err != nil {
		return err
	}
	proof, whyNone, err := judge.prove(ctx, work, changes)
	switch {
	case err != nil:
	case j.task.GetPart() != nil:
		if err = j.keep(ctx, work.commit); err == nil {
			j.share(ctx, base, work.commit)
		}
	case len(changes) > 0:
		err = j.deliver(ctx, j.task.GetId(), base, work.commit)
	}
	if err == nil {
		j.result.Proof, j.result.Detail = proof, whyNone
	}
	return err
}

func (j *job) keep(ctx context.Context, commit string) error {
	// The hub refuses a stale result, but cannot take back what the repository has been given.
	if err := j.confirm(ctx); err != nil {
		return err
	}
	if err := j.pod.mirror.Keep(ctx, commit); err != nil {
		return fmt.Errorf("keep %.12s: %w", commit, err)
	}
	j.result.Commit = commit
	return nil
}

// deliver gives the repository the branch of the task or goal that has this id.
func (j *job) deliver(ctx context.Context, id, base, commit string) error {
	defer j.span.Child("deliver").End()
	if err := j.keep(ctx, commit); err != nil {
		return err
	}
	var branch string
	origin, err := j.origin(ctx)
	if fix := j.task.GetFix(); err == nil && fix != nil {
		branch, err = fix.GetBranch(), j.pod.mirror.Advance(ctx, origin, fix.GetBranch(), commit)
	} else if err == nil {
		branch, err = j.pod.mirror.Deliver(ctx, origin, "wheelhouse/"+id, base, commit)
	}
	if err != nil {
		if j.task.GetPart() == nil { // A goal's merge is simply made again.
			j.pack(ctx, base, commit)
		}
		return &ending{outcome: v1.Result_undelivered, detail: err.Error()}
	}
	j.result.Branch = branch
	j.transcript.Notef("Delivered %.12s as %s", commit, branch)
	return nil
}
