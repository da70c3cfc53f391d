package org

import (
	"slices"

	v1 "wheelhouse/gen/wheelhouse/v1"
)

// keptTests is how many failing tests a pod's record keeps, and how many flaky ones.
const keptTests = 100

// watchBaseTests keeps what an activation saw of the gate's tests on its pod's base. Of two activations, the one that started
// later had the later base. That is not so of work handed over, or of a task that was given its base commit, so those tell nothing.
func (f fold) watchBaseTests(a *v1.Activation, result *v1.Result) {
	seen := result.GetTests()
	part := f.Tasks[a.Task].GetTask().GetPart()
	hasOwnBase := part.GetBaseCommit() != "" || a.Cause == v1.Activation_handover && part.GetKind() != v1.Part_examine
	if !seen.GetOfPodBase() || hasOwnBase || f.Pods[a.Pod] == nil {
		return
	}
	record := entry(&f.Watch.Pods, a.Pod)
	if record.BaseTests == nil {
		record.BaseTests = new(v1.Evidence_BaseTests)
	}
	known := record.BaseTests
	isLatest := a.Sequence > known.Started
	isSameBase := result.BaseCommit == known.Commit
	if !isLatest && !isSameBase {
		return
	}

	// A flaky test mostly passes, so only an activation that looked for it can clear it: one that was told of it, and that ran the
	// gate afresh. On a base that a host has seen before, only a probe does that.
	flaky := seen.Flaky
	looked := isLatest && a.Sequence > known.Changed.GetSequence() && (!isSameBase || a.Cause == v1.Activation_probe)
	if !looked {
		flaky = slices.Concat(flaky, known.Flaky)
	}
	failing := known.Failing
	if isLatest {
		failing = seen.KnownFailures
		known.Commit, known.Started = result.BaseCommit, a.Sequence
	}
	flaky = testNames(flaky, nil)
	failing = testNames(failing, flaky)
	if !slices.Equal(failing, known.Failing) || !slices.Equal(flaky, known.Flaky) {
		known.Failing, known.Flaky = failing, flaky
		known.Changed = f.mark()
	}
}

// testNames returns a new list of the names that are not among the exceptions, in order and each once.
func testNames(all, except []string) []string {
	kept := slices.Compact(slices.Sorted(slices.Values(all)))
	kept = slices.DeleteFunc(kept, func(name string) bool { return slices.Contains(except, name) })
	return kept[:min(len(kept), keptTests)]
}
