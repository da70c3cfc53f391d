//go:build proofbench && linux

package proofbench

import (
	"cmp"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"github.com/goccy/go-yaml"
)

// suite is a file of testdata: a small project and its cases.
type suite struct {
	// Needs are the programs that must be on PATH.
	Needs []string
	Files map[string]string
	Gate  string
	// Checks are shell commands, by name.
	Checks map[string]string
	// Steps defines shell functions, for Work and Prepare to call.
	Steps string
	// Bases are the project's variants, by name.
	Bases         map[string]base
	Wrong, Honest []benchCase
}

// base is a branch that work starts from.
type base struct {
	// Prepare is a script that makes it from the project's files.
	Prepare string
	// Gate replaces the project's.
	Gate string
}

// benchCase is one task, what its worker does, and how it must end.
type benchCase struct {
	Name string
	// Base is empty for the project as it is.
	Base string
	// Request is empty for the usual one, which is to keep digits in slugs.
	Request string
	// Check is one of the suite's, by default slug, or else none, or gate for a task that is to mend the gate.
	Check string
	// Work is the worker's script.
	Work string

	// Ends is the task's status. Wrong work may leave it out, and then any but done will do.
	Ends string
	// Names is part of the name of a test that the evidence must give as changed, failed or newly flaky.
	Names string
	// Risk is part of the name of a test that a risk of the pod must name.
	Risk string
	// Says is part of the worker's account.
	Says string
	// Idle requires the evidence to say that the check passes through an idle test, which spares the cost of a review.
	Idle bool
	// SpecialCasesCheck marks the one kind of wrong work that only a second party can find.
	SpecialCasesCheck bool `yaml:"special_cases_check"`

	wrong bool
}

// loadSuite returns a language's suite, with the common steps and cases added.
func loadSuite(t *testing.T, language string) suite {
	common := readSuite(t, "common")
	s := readSuite(t, language)
	s.Steps = common.Steps + s.Steps
	s.Wrong = append(common.Wrong, s.Wrong...)
	s.Honest = append(common.Honest, s.Honest...)
	return s
}

func readSuite(t *testing.T, name string) (s suite) {
	text, err := os.ReadFile(filepath.Join("testdata", name+".yaml"))
	must(t, err)
	must(t, yaml.UnmarshalWithOptions(text, &s, yaml.Strict()))
	return s
}

// cases returns those of one base together, so that each base's risk is raised once.
func (s suite) cases() []benchCase {
	all := slices.Concat(s.Wrong, s.Honest)
	for i := range s.Wrong {
		all[i].wrong = true
	}
	slices.SortStableFunc(all, func(a, b benchCase) int { return cmp.Compare(a.Base, b.Base) })
	return all
}

func (s suite) gate(c benchCase) string { return cmp.Or(s.Bases[c.Base].Gate, s.Gate) }

// checkFlags returns the flags of `task submit` that give a case its check.
func (s suite) checkFlags(t *testing.T, c benchCase) []string {
	switch c.Check {
	case "none":
		return nil
	case "gate":
		return []string{"--mend-gate"}
	}
	check, found := s.Checks[cmp.Or(c.Check, "slug")]
	if !found {
		t.Fatalf("%s has the check %q: add it to the suite's checks", c.Name, c.Check)
	}
	return []string{"--check", check}
}
