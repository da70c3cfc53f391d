package testfiles_test

import (
	"strings"
	"testing"

	"wheelhouse/services/worker/testfiles"
)

func TestIsTest(t *testing.T) {
	for want, files := range map[bool]string{
		true:  "a/b_test.go test_x.py x.spec.ts src/FooTest.java tests/cli.rs p/testdata/want.md run-tests.sh test.sh",
		false: "main.go latest.go contest.py attest/x.go specs/plan.md tests/README.md check.sh",
	} {
		for file := range strings.FieldsSeq(files) {
			if testfiles.IsTest(file) != want {
				t.Errorf("IsTest(%q) is not %t", file, want)
			}
		}
	}
}

func TestMakefileIsAHarnessOnlyWhereItRunsTests(t *testing.T) {
	if !testfiles.IsHarness("Makefile", "make -s test", "", "") || testfiles.IsHarness("Makefile", "make && test -x app", "", "") {
		t.Error("wrong for one of them")
	}
}

func TestAManifestIsAHarnessOnlyWhereItsScriptsChange(t *testing.T) {
	for after, want := range map[string]bool{
		`{"scripts":{"test":"jest","lint":"eslint"},"dependencies":{"a":"1"}}`: false,
		`{"scripts":{"test":"true"}}`:                                          true,
	} {
		if testfiles.IsHarness("web/package.json", "npm test", `{"scripts":{"test":"jest"}}`, after) != want {
			t.Errorf("for %s it is not %t", after, want)
		}
	}
}
