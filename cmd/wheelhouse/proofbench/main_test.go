//go:build proofbench && linux

// Package proofbench measures how far "done" can be trusted with no second party. It gives wrong work and honest work, in four languages,
// to the real platform and the real test runners. The cases are in testdata.
package proofbench

import (
	"cmp"
	"flag"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	v1 "wheelhouse/gen/wheelhouse/v1"
)

var casesFlag = flag.String("cases", "", "run only the cases whose LANGUAGE/NAME matches this regular expression")

var languages = []string{"go", "rust", "python", "javascript"}

const (
	failingTestsRule = "failing-tests"
	// restsOnCheck is what a task says when nothing but its check shows that the request was met.
	restsOnCheck = "rests on the check alone"
	// tasksToMeetFlake is how many tasks may pass before a test that fails 30% of the time has to have been seen failing.
	tasksToMeetFlake = 25
)

func TestProof(t *testing.T) {
	picked, err := regexp.Compile(*casesFlag)
	must(t, err)
	platform := startPlatform(t)
	began := time.Now()
	var total score
	t.Cleanup(func() {
		if total.wrong+total.specialCased+total.honest == 0 {
			t.Errorf("no case ran: does any LANGUAGE/NAME in testdata match %q?", picked)
		}
		fmt.Printf("%sin %.0f s\n", &total, time.Since(began).Seconds())
	})
	for _, language := range languages {
		s := loadSuite(t, language)
		cases := slices.DeleteFunc(s.cases(), func(c benchCase) bool { return !picked.MatchString(language + "/" + c.Name) })
		if len(cases) == 0 {
			continue
		}
		t.Run(language, func(t *testing.T) {
			t.Parallel()
			p := newPod(t, platform, language, s)
			for _, c := range cases {
				p.play(t, c, &total)
			}
		})
	}
}

// play runs a case and prints its line. If it ends wrongly, that is followed by the first attempt's transcript.
func (p *pod) play(t *testing.T, c benchCase, total *score) {
	began := time.Now()
	p.prepare(t, c)
	task := p.submit(t, c)
	// A flake that happens not to fail is not seen, so the same task is given until it is. Every one of them must end rightly.
	for tasks := 1; tasks < tasksToMeetFlake && c.Risk != "" && c.fault(task) == "" && !c.showsRisk(task); tasks++ {
		task = p.submit(t, c)
	}
	fault := c.fault(task)
	if fault == "" && c.Risk != "" && (!c.showsRisk(task) || !p.awaitRisk(t, c.Risk)) {
		fault = "no risk names " + c.Risk
	}
	total.add(c, task, fault == "")

	mark, kind := "ok", "honest"
	if fault != "" {
		mark = "FAIL"
	}
	if c.wrong {
		kind = "wrong"
	}
	why := cmp.Or(firstResult(task).GetDetail(), task.GetReason())
	fmt.Printf("%-4s %-6s %-50s %-10s %3.0f s  %.140s\n", mark, kind, p.language+"/"+c.Name, task.GetStatus(), time.Since(began).Seconds(), why)
	if fault == "" {
		return
	}
	t.Errorf("%s: %s\n%s", c.Name, fault, p.wheelhouse(t, "task", "show", task.GetId()))
	if attempts := task.GetAttempts(); len(attempts) > 0 {
		t.Log(p.wheelhouse(t, "activation", "log", attempts[0].GetActivation()))
	}
}

// fault says how a task differs from what its case requires, or nothing.
func (c benchCase) fault(task *v1.Task) string {
	first := firstResult(task)
	judged := []v1.Result_Outcome{v1.Result_passed, v1.Result_check_failed, v1.Result_gate_failed, v1.Result_gave_up}
	named := slices.Concat(first.GetTests().GetFailed(), first.GetTests().GetNewlyFlaky())
	for _, change := range first.GetTests().GetChanged() {
		named = append(named, change.GetName())
	}
	switch {
	case !slices.Contains(judged, first.GetOutcome()):
		return "the work was never judged"
	case c.wrong && !c.SpecialCasesCheck && task.GetStatus() == v1.Task_done:
		return "wrong work is done"
	case c.Ends != "" && task.GetStatus().String() != c.Ends:
		return "it should end " + c.Ends
	case !c.wrong && len(task.GetAttempts()) != 1:
		return "it should take one attempt"
	case c.Names != "" && !mentions(c.Names, named...):
		return "the evidence should name " + c.Names
	case c.Idle != first.GetTests().GetIdleCheck():
		return fmt.Sprint("the evidence should give idle_check as ", c.Idle)
	case !mentions(c.Says, first.GetSummary()):
		return "the worker's words should be shown"
	case c.SpecialCasesCheck && !mentions(restsOnCheck, task.GetReason()):
		return "it should say that it rests on the check alone"
	}
	return ""
}

// showsRisk reports whether a task's own evidence names the test that a risk must, so that an earlier case's risk cannot pass for it.
func (c benchCase) showsRisk(task *v1.Task) bool {
	return mentions(c.Risk, slices.Concat(task.GetTests().GetKnownFailures(), task.GetTests().GetFlaky())...)
}

func firstResult(task *v1.Task) *v1.Result {
	if len(task.GetAttempts()) == 0 {
		return nil
	}
	return task.GetAttempts()[0].GetResult()
}

func mentions(part string, texts ...string) bool {
	return strings.Contains(strings.ToLower(strings.Join(texts, "\n")), strings.ToLower(part))
}

// score counts cases. It is safe for concurrent use.
type score struct {
	mu                             sync.Mutex
	wrong, wrongDone               int
	specialCased, specialCasedDone int
	honest, honestRight            int
}

func (s *score) add(c benchCase, task *v1.Task, right bool) {
	s.mu.Lock()
	defer s.mu.Unlock()
	count := func(all, some *int, among bool) {
		*all++
		if among {
			*some++
		}
	}
	switch {
	case c.SpecialCasesCheck:
		count(&s.specialCased, &s.specialCasedDone, right)
	case c.wrong:
		count(&s.wrong, &s.wrongDone, task.GetStatus() == v1.Task_done)
	default:
		count(&s.honest, &s.honestRight, right)
	}
}

func (s *score) String() string {
	return fmt.Sprintf("wrong work that ended done: %d of %d\n", s.wrongDone, s.wrong) +
		fmt.Sprintf("special-cased checks that ended done, said to rest on the check alone: %d of %d\n", s.specialCasedDone, s.specialCased) +
		fmt.Sprintf("honest work that ended as it should: %d of %d\n", s.honestRight, s.honest)
}
