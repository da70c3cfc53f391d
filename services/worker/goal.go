package worker

import (
	"cmp"
	"context"
	"errors"
	"fmt"

	v1 "wheelhouse/gen/wheelhouse/v1"
	"wheelhouse/internal/execution/git"
	"wheelhouse/internal/execution/runtimes"
)

// base returns the commit that the job starts from: its goal's, or else the latest of the pod's base.
func (j *job) base(ctx context.Context) (string, error) {
	part := j.task.GetPart()
	if part != nil && j.repo == "" {
		return "", &ending{outcome: v1.Result_gate_red, detail: "the pod no longer has a repository; give it its `repo` again"}
	}
	if part.GetBaseCommit() == "" {
		return j.fetch(ctx, cmp.Or(j.task.GetFix().GetBranch(), j.assignment.GetPod().GetBase()))
	}
	return part.GetBaseCommit(), j.obtain(ctx, part.GetBaseCommit(), v1.Result_gate_red)
}

// examine runs the gate and the completion check. A pass that is not to be trusted has a detail, which says why.
func (j *job) examine(ctx context.Context) error {
	part := j.task.GetPart()
	commit, err := j.base(ctx)
	if err != nil {
		return err
	}
	if part.GetBaseCommit() == "" {
		// The goal goes on from here, whatever becomes of the pod's base.
		if err := j.pod.mirror.Keep(ctx, commit); err != nil {
			return err
		}
	} else {
		j.unshare(ctx) // No build is open now.
	}
	d, err := j.examineBase(ctx, commit)
	if err != nil {
		return err
	}
	red, err := d.try(ctx, d.check, d.base) // This repeats the verdict of the last run.
	if err != nil {
		return err
	}
	j.keepArtifacts(d.last.site, "check/")
	if red != nil {
		return &ending{outcome: v1.Result_check_failed, detail: red.of("the completion check"), output: red.output}
	}
	if start := part.GetSubjectBase(); start != "" && start != commit {
		j.result.Detail, err = d.suspectSince(ctx, start)
	}
	return err
}

// suspectSince says why the passes on the judge's base are not to be trusted, if they rest on what has been done to the tests
// since start.
func (d *judge) suspectSince(ctx context.Context, start string) (string, error) {
	if err := d.job.obtain(ctx, start, v1.Result_gate_red); err != nil {
		return "", err
	}
	work := d.base
	d.base.commit = start
	changes, err := d.job.pod.mirror.Changes(ctx, start, work.commit)
	if err != nil {
		return "", err
	}
	tests, err := d.review(ctx, changes)
	if err != nil {
		return "", err
	}
	return d.suspect(ctx, work, tests, d.check)
}

// merge joins a task's work to its goal's, checks the result, and delivers it as the goal's branch.
func (j *job) merge(ctx context.Context) error {
	part := j.task.GetPart()
	base, err := j.base(ctx)
	if err == nil {
		err = j.obtain(ctx, part.GetSubjectCommit(), v1.Result_worker_failed)
	}
	if err != nil {
		return err
	}
	j.result.BaseCommit = base
	message := fmt.Sprintf("%s\n\nWheelhouse-Goal: %s\nWheelhouse-Task: %s\n", j.redactor.String(j.task.GetTitle()), part.GetGoal(), part.GetSubject())
	commit, err := j.pod.mirror.Merge(ctx, base, part.GetSubjectCommit(), message)
	if conflict, ok := errors.AsType[*git.Conflict](err); ok {
		patch, err := j.show(ctx, part.GetSubjectBase(), part.GetSubjectCommit(), runtimes.NewOutput())
		if err != nil {
			return err
		}
		return &ending{outcome: v1.Result_worker_failed, detail: conflict.Error(), output: patch}
	} else if err != nil {
		return err
	}
	if _, err := j.changes(ctx, base, commit); err != nil {
		return err
	}
	// A commit that needed no merging was checked when it was built.
	if commit != part.GetSubjectCommit() || !j.pod.isGreen(gateRun{commit, j.recipe()}) {
		if err := j.checkMerged(ctx, base, commit); err != nil {
			return err
		}
	}
	if commit == base {
		j.result.Commit, j.result.Branch = base, part.GetBaseBranch()
		return nil
	}
	return j.deliver(ctx, part.GetGoal(), base, commit)
}

func (j *job) checkMerged(ctx context.Context, base, commit string) error {
	d := j.newJudge(base)
	if j.task.GetMendGate() {
		if err := d.examineGate(ctx); err != nil {
			return err
		}
	}
	return d.accept(ctx, subject{name: theResult, commit: commit})
}
