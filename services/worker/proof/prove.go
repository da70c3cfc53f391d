package proof

import (
	"context"
	"fmt"
	"slices"

	v1 "wheelhouse/gen/wheelhouse/v1"
	"wheelhouse/internal/execution/git"
	"wheelhouse/services/worker/testfiles"
)

// testChanges is what some work did to the tests and to their harness.
type testChanges struct {
	// before and after have both versions of all those files, and tests the new version of the tests alone.
	before, after, tests map[string]git.File
	// written says that a test was added or changed.
	written bool
	// programs are the new files that the check or the gate runs, and whose word it takes.
	programs []string
	// worst is the least harmless edit, and worstPath where it is.
	worst     testfiles.Edit
	worstPath string
}

// prove says what shows that accepted work meets the request, or why nothing does.
func (d *Judge) prove(ctx context.Context, work subject, changes []git.Change) (proof v1.Result_Proof, whyNone string, err error) {
	var mended step
	switch {
	case d.checkRed:
		proof, mended = v1.Result_check, d.check
	case d.gateRed:
		proof, mended = v1.Result_gate_mended, d.gate
	case d.check.script == "" && (d.gate.script == "" || d.gate == setupAlone):
		return v1.Result_none, "the task has no check, and the pod no gate", nil
	}
	tests, err := d.review(ctx, changes)
	if err == nil {
		whyNone, err = d.suspect(ctx, work, tests, mended)
	}
	if err != nil || whyNone != "" {
		return v1.Result_none, whyNone, err
	}
	if proof != v1.Result_none {
		return proof, "", nil
	}

	whyNone = "the task has no check"
	if d.check.script != "" {
		whyNone = "the check already passed before the work"
	}
	if !tests.written {
		if len(changes) > 0 {
			whyNone += ", and the work adds no test"
		}
		return v1.Result_none, whyNone, nil
	}
	// If only tests changed, the base with them is the result, which has passed.
	if len(tests.tests) < len(changes) {
		failed, err := d.firstFailure(ctx, "the base with the new tests", d.base, tests.tests, d.check, d.gate)
		if err != nil || failed != "" {
			return v1.Result_new_test, "", err
		}
	}
	return v1.Result_none, whyNone + ", and the new tests pass without the rest of the work", nil
}

// suspect says why the work's passes are not to be trusted, if they rest on what it did to the tests. mended is the step that it
// turned from red to green, if any.
func (d *Judge) suspect(ctx context.Context, work subject, tests testChanges, mended step) (string, error) {
	const restored = "the result with the base's tests"
	if at := slices.IndexFunc(tests.programs, func(file string) bool { return testfiles.Decides(file, mended.script) }); at >= 0 {
		if failed, err := d.firstFailure(ctx, "the base with the new tests", d.base, tests.after, mended); err != nil {
			return "", err
		} else if failed == "" {
			return fmt.Sprintf("%s runs %s, which the work itself adds and which passes without the rest of it", mended.name, tests.programs[at]), nil
		}
	}
	switch {
	case tests.worst == testfiles.Weakened:
		failed, err := d.firstFailure(ctx, restored, work, tests.before, d.check, d.gate)
		if failed == "" {
			return "", err
		}
		return fmt.Sprintf("the work removes or weakens tests (%s), and %s fails with them restored", tests.worstPath, failed), nil
	case tests.worst == testfiles.Rewritten && mended.script != "":
		if failed, err := d.firstFailure(ctx, restored, work, tests.before, mended); failed == "" {
			return "", err
		}
		// Changed behaviour needs changed tests, but then those fail on the base.
		if failed, err := d.firstFailure(ctx, "the base with the new tests", d.base, tests.after, mended); err != nil || failed != "" {
			return "", err
		}
		return fmt.Sprintf("%s passes only because the work rewrites tests (%s)", mended.name, tests.worstPath), nil
	}
	return "", nil
}

// firstFailure lays files over a subject, and returns the name of the first step that fails there.
func (d *Judge) firstFailure(ctx context.Context, name string, on subject, files map[string]git.File, steps ...step) (string, error) {
	commit, err := d.area.Pod.Mirror.Overlay(ctx, on.commit, files)
	if err != nil {
		return "", err
	}
	for _, s := range steps {
		red, err := d.try(ctx, s, subject{name: name, commit: commit, answer: d.answer})
		if err != nil {
			return "", err
		}
		// A set-up that fails on the base says nothing of the tests.
		if red != nil && (!red.Setup || on != d.base) {
			return s.name, nil
		}
	}
	return "", nil
}

func (d *Judge) review(ctx context.Context, changes []git.Change) (testChanges, error) {
	t := testChanges{before: map[string]git.File{}, after: map[string]git.File{}, tests: map[string]git.File{}}
	var relevant []git.Change
	var versions []git.File
	for _, change := range changes {
		decides := change.Before == git.File{} && testfiles.Decides(change.Path, d.check.script+"\n"+d.gate.script)
		if decides {
			t.programs = append(t.programs, change.Path)
		}
		if testfiles.IsTest(change.Path) {
			t.tests[change.Path] = change.After
			t.written = t.written || change.After != git.File{}
		} else if !decides && !testfiles.IsHarness(change.Path, d.check.script+"\n"+d.gate.script) {
			continue
		}
		t.before[change.Path], t.after[change.Path] = change.Before, change.After
		relevant, versions = append(relevant, change), append(versions, change.Before, change.After)
	}
	if len(relevant) == 0 {
		return t, nil
	}
	contents, err := d.area.Pod.Mirror.Read(ctx, versions)
	if err != nil {
		return t, err
	}
	// The name of its blob stands in for a file that is too large to read.
	text := func(file git.File) string {
		if content, read := contents[file]; read {
			return content
		}
		return file.Blob
	}
	for _, change := range relevant {
		if edit := testfiles.Compare(change.Path, text(change.Before), text(change.After)); edit > t.worst {
			t.worst, t.worstPath = edit, change.Path
		}
	}
	return t, nil
}

// SuspectSince says why the passes on the judge's base are not to be trusted, if they rest on what has been done to the tests
// since start.
func (d *Judge) SuspectSince(ctx context.Context, start string) (string, error) {
	if err := d.area.Repo.Obtain(ctx, start, v1.Result_gate_red); err != nil {
		return "", err
	}
	work := d.base
	d.base.commit = start
	changes, err := d.area.Pod.Mirror.Changes(ctx, start, work.commit)
	if err != nil {
		return "", err
	}
	tests, err := d.review(ctx, changes)
	if err != nil {
		return "", err
	}
	return d.suspect(ctx, work, tests, d.check)
}
