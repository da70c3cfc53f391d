package proof

import (
	"maps"
	"slices"

	"wheelhouse/internal/execution/testresults"
	"wheelhouse/services/worker/host"
)

// tally adds up whole runs of one step on one subject.
type tally struct {
	// report has each test's best result. A failure that was not always the same has no digest.
	report testresults.Report
	// failures counts the runs that a test has not passed, from its first failure on.
	failures map[string]int
	runs     int
}

func newTally() *tally {
	return &tally{report: testresults.Report{Tests: map[string]testresults.Test{}}, failures: map[string]int{}}
}

// add counts a run, and returns the tests that have never passed and fail for the first time.
func (t *tally) add(ran testresults.Report) (suspects []string) {
	t.runs++
	t.report.Runners = slices.Compact(slices.Sorted(slices.Values(slices.Concat(t.report.Runners, ran.Runners))))
	for id := range t.failures {
		if ran.Tests[id].Status != testresults.Passed {
			t.failures[id]++
		}
	}
	for id, test := range ran.Tests {
		earlier := t.report.Tests[id]
		if test.Status == testresults.Failed && t.failures[id] == 0 {
			t.failures[id] = 1
			if earlier.Status != testresults.Passed {
				suspects = append(suspects, id)
			}
		}
		switch {
		case test.Status == testresults.Passed, earlier.Status != testresults.Passed && earlier.Status != testresults.Failed:
			t.report.Tests[id] = test
		case test.Failure != earlier.Failure:
			earlier.Failure = ""
			t.report.Tests[id] = earlier
		}
	}
	slices.Sort(suspects)
	return suspects
}

func (t *tally) hasPassed(id string) bool { return t.report.Tests[id].Status == testresults.Passed }

// isFailing gives up on a test that is still in doubt after many runs, as one is that has a new name in each.
func (t *tally) isFailing(id string) bool {
	return !t.hasPassed(id) && (t.failures[id] >= failuresToBlame || t.runs >= 2*failuresToBlame)
}

// isOpen reports whether a test that is not excused has failed, and is not yet known to be failing or to vary.
func (t *tally) isOpen(excused []string) bool {
	return slices.ContainsFunc(without(slices.Collect(maps.Keys(t.failures)), excused), func(id string) bool {
		return !t.hasPassed(id) && !t.isFailing(id)
	})
}

// baseline takes one failure of an excused test as enough.
func (t *tally) baseline(excused []string) host.Baseline {
	b := host.Baseline{Report: t.report}
	for _, id := range slices.Sorted(maps.Keys(t.failures)) {
		if t.hasPassed(id) {
			b.Varying = append(b.Varying, id)
		} else if t.isFailing(id) || slices.Contains(excused, id) {
			b.Failing = append(b.Failing, id)
		}
	}
	return b
}
