package proof

import (
	"context"

	v1 "wheelhouse/gen/wheelhouse/v1"
	"wheelhouse/internal/execution/git"
	"wheelhouse/services/worker/ending"
	"wheelhouse/services/worker/host"
)

// Work is what a worker has left: a commit or, in a pod without a repository, a folder.
type Work struct{ Commit, Dir, Answer string }

// Base returns the commit that work is compared with.
func (d *Judge) Base() string { return d.base.commit }

// Judge returns an ending unless the work passes the check and the gate. It then says what proves that the work meets the request,
// or why nothing does. ExamineBase must have passed.
func (d *Judge) Judge(ctx context.Context, work Work, changes []git.Change) (proof v1.Result_Proof, whyNone string, err error) {
	d.answer = work.Answer
	result := subject{name: theResult, commit: work.Commit, dir: work.Dir, answer: work.Answer}
	if err := d.accept(ctx, result); err != nil {
		return v1.Result_none, "", err
	}
	return d.prove(ctx, result, changes)
}

// CheckMerge returns an ending unless a merge into the base passes the check and the gate.
func (d *Judge) CheckMerge(ctx context.Context, commit string) error {
	if d.area.Task.GetMendGate() {
		if err := d.examineGate(ctx); err != nil {
			return err
		}
	}
	return d.accept(ctx, subject{name: theResult, commit: commit})
}

// HasPassed reports whether this host remembers that a commit passed the gate.
func (d *Judge) HasPassed(commit string) bool {
	return d.area.Pod.IsGreen(host.GateRun{Commit: commit, Recipe: d.area.Recipe()})
}

// CheckBase returns an ending unless a check passes on the base. name is how the ending speaks of it.
func (d *Judge) CheckBase(ctx context.Context, name, script string) error {
	d.check.script = script
	red, err := d.try(ctx, d.check, d.base)
	if err != nil {
		return err
	}
	d.area.KeepArtifacts(d.last.site, "check/")
	if red != nil {
		return &ending.Error{Outcome: v1.Result_check_failed, Detail: red.Of(name), Output: red.Output}
	}
	return nil
}

// ProbeGate returns an ending unless the set-up and the gate pass on the base, and says which of them there are.
func (d *Judge) ProbeGate(ctx context.Context) (passed []string, err error) {
	gate := d.baseGate()
	if gate.script == "" {
		gate = setupAlone // This still tries the checkout, the submodules and the tool paths.
	}
	red, err := d.try(ctx, gate, d.base)
	if red != nil {
		return nil, d.redBase(red)
	}
	if d.area.Assignment.GetPod().GetSetup() != "" {
		passed = append(passed, "the set-up passes")
	}
	if gate != setupAlone {
		passed = append(passed, "the gate passes")
	}
	return passed, err
}
