package proof

import (
	"context"
	"maps"
	"slices"

	"wheelhouse/internal/execution/git"
	"wheelhouse/internal/execution/testresults"
)

// vote is what the base's tests say of some work, in one step.
type vote struct {
	files testChanges
	// changed says how each changed test has changed.
	changed map[string]string
	// needsOwnTests says that the step is red with the base's tests and settings.
	needsOwnTests bool
	// varying are the tests that vary on the result, as the work has them or as the base does. A moved one has its id on the base.
	varying []string
}

// vote runs a step on the result with the base's tests and settings, if the work has touched them, and compares that and the result's
// own run with the base. mended says that the step was red on the base, so that the tests which failed there must now pass.
func (j *Judge) vote(ctx context.Context, t trial, mended bool, work subject, changes []git.Change) (vote, error) {
	files, err := j.testChanges(ctx, t, changes)
	if err != nil {
		return vote{}, err
	}
	restored, err := j.withBaseTests(ctx, t, work, files)
	if err != nil {
		return vote{}, err
	}
	v := vote{files: files, changed: map[string]string{}, needsOwnTests: restored.red(t.excused)}
	moved := movedTests(t)
	v.varying = slices.Concat(t.result.Varying, restored.Varying)
	for id, test := range moved {
		if i := slices.Index(v.varying, test.ID); i >= 0 {
			v.varying[i] = id
		}
	}
	v.varying = slices.Compact(slices.Sorted(slices.Values(v.varying)))
	var absent []string
	for id, test := range t.base.Tests {
		own := t.result.Tests[id]
		if own.Status == 0 {
			own = moved[id]
		}
		if how := howChanged(test, own, restored.Tests[id], mended); how != "" {
			v.changed[id] = how
			if own.Status == 0 {
				absent = append(absent, id)
			}
		}
	}
	if len(absent) > 0 {
		// Some tests have a new name in every run.
		again, err := j.onceOnBase(ctx, t.step)
		if err != nil {
			return vote{}, err
		}
		for _, id := range absent {
			if again.Tests[id].Status == 0 && again.failure == nil {
				delete(v.changed, id)
			}
		}
	}
	byTest := len(t.result.Runners) > 0
	if v.needsOwnTests && len(v.changed) == 0 && (!byTest || len(added(t)) == 0 || t.base.broken == nil) {
		for _, file := range files.edited {
			v.changed[file] = "is changed, and " + t.name + " fails with the base's version"
		}
	}
	if !byTest {
		for _, file := range files.deleted {
			if !j.hasRead(file) {
				v.changed[file] = "is deleted"
			}
		}
	}
	return v, nil
}

// hasRead reports whether any step's runner has named the tests in a file of the base's, so that its vote follows them one by one.
func (j *Judge) hasRead(file string) bool {
	for _, t := range j.trials() {
		for _, test := range t.base.Tests {
			if test.File == file {
				return true
			}
		}
	}
	return false
}

// withBaseTests returns how a step behaves on the result with the base's tests and settings.
func (j *Judge) withBaseTests(ctx context.Context, t trial, work subject, files testChanges) (settled, error) {
	const name = "the result with the base's tests"
	if len(files.baseTests)+len(files.baseSettings) == 0 {
		return t.result, nil
	}
	restored, err := j.settleWith(ctx, t, name, work, files.baseTests, files.baseSettings)
	// A file of settings may also list dependencies, without which the result's tests do not build or load. It then stays as the work has it.
	lostTests := restored.broken != nil && len(restored.Tests) < len(t.base.Tests)
	if err != nil || !lostTests || t.base.broken != nil || len(files.baseSettings) == 0 {
		return restored, err
	}
	if len(files.baseTests) == 0 {
		return t.result, nil
	}
	return j.settleWith(ctx, t, name+" and its own settings", work, files.baseTests)
}

// howChanged compares a test on the base with the same test as the work has it, and as the base has it when run on the result. It returns
// nothing if the test has not changed.
func howChanged(base, own, restored testresults.Test, mended bool) string {
	mustPass := base.Status == testresults.Passed || own.Status == testresults.Passed || mended
	switch {
	case base.Status == testresults.Skipped:
		return ""
	case own.Status == 0:
		return "no longer runs"
	case own.Status == testresults.Skipped:
		return "is now skipped"
	case own.Source != base.Source:
		return "has been rewritten"
	case mustPass && own.Status == testresults.Failed:
		return "fails, and the command does not"
	case restored.Status == 0 || restored.Status == testresults.Skipped:
		return "does not run as the base has it"
	case mustPass && restored.Status == testresults.Failed:
		return "fails as the base has it"
	case restored.Status == testresults.Failed && base.Failure != "" && restored.Failure != base.Failure:
		return "already failed, and now fails in another way"
	}
	return ""
}

// movedTests pairs each test that has left its place with a new one of the same name, and returns those by the old id.
func movedTests(t trial) map[string]testresults.Test {
	arrived := map[string][]testresults.Test{}
	for _, id := range slices.Sorted(maps.Keys(t.result.Tests)) {
		if test := t.result.Tests[id]; t.base.Tests[id].Status == 0 {
			arrived[test.Name] = append(arrived[test.Name], test)
		}
	}
	moved := map[string]testresults.Test{}
	for _, id := range slices.Sorted(maps.Keys(t.base.Tests)) {
		name := t.base.Tests[id].Name
		if t.result.Tests[id].Status == 0 && len(arrived[name]) > 0 {
			moved[id] = arrived[name][0]
			arrived[name] = arrived[name][1:]
		}
	}
	return moved
}

// added returns the tests that pass on the result and were not on the base, under any id.
func added(t trial) []string {
	var ids, moved []string
	for id, test := range t.result.Tests {
		if test.Status == testresults.Passed && t.base.Tests[id].Status == 0 {
			ids = append(ids, id)
		}
	}
	for _, test := range movedTests(t) {
		moved = append(moved, test.ID)
	}
	slices.Sort(ids)
	return without(ids, moved)
}
