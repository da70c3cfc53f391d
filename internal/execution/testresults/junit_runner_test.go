package testresults

import (
	"slices"
	"testing"
)

// junitProgram is a runner of which nothing is known but the file that it writes.
const junitProgram = `#!/bin/sh
. ./value.sh
mkdir -p out
[ $value = 3 ] || problem="<failure type='Wrong' message='got $value in $PWD/a.rb:$line'>$$</failure>"
cat >out/a.xml <<END
<?xml version="1.0" encoding="ISO-8859-1"?>
<testsuites><testsuite name="suite">
<testcase classname="A" name="fails" file="$PWD/a.rb">$problem</testcase>
<testcase classname="A" name="passes"><flakyFailure message="once"/><system-out>$(printf '\033')</system-out></testcase>
<testcase name="skipped"><skipped/></testcase>
</testsuite></testsuites>
END
[ $value = 3 ]
`

func junitValue(text string) map[string]string { return map[string]string{"value.sh": text + "\n"} }

func TestJUnit(t *testing.T) {
	t.Parallel()
	testRunner(t, subject{
		runner: "junit", files: map[string]string{"run": junitProgram, "value.sh": "value=1 line=1\n"}, junit: []string{"out/"}, command: "./run",
		failing: "A.fails", passing: "A.passes", skipped: "suite.skipped", file: "a.rb",
		moved: junitValue("value=1 line=9"), otherFault: junitValue("value=2 line=1"), mended: junitValue("value=3"), broken: junitValue("("),
	})
}

func TestJUnitKeepsGoingPastFailedTestsAlone(t *testing.T) {
	t.Parallel()
	p := newProject(t, map[string]string{"run": junitProgram, "value.sh": "value=1\n", "lint": "#!/bin/sh\nexit 4\n"})
	for script, want := range map[string]outcome{
		"./run && echo end":                                 {output: "end\n"},
		"./run && ./lint":                                   {code: 4},
		"./run; ./lint":                                     {code: 4},
		"./lint && ./run":                                   {code: 4},
		"./run | cat; ./lint":                               {code: 4},
		"set -e\n./run >/dev/null # tests\necho end":        {output: "end\n"},
		"set -e; (./lint; ./run); echo end":                 {code: 4},
		"set -e; f() { ./lint; ./run; }; f":                 {code: 4},
		"for i in 1 2; do ./run || exit 9; done; echo $?":   {output: "0\n"},
		"cat <<END && ./run\n$(echo a)\nEND\ncat <<E\nb\nE": {output: "a\nb\n"},
		"./lint; sh -c \"echo $?\"":                         {output: "4\n"},
		"exec ./run; echo never":                            {},
		"! ./run":                                           {},
		"sh -c './run; echo \"<a\" >out/cut.xml; exit 1'":   {code: 1},
		"sh -c './run; exit 137'":                           {code: 137},
		`sh -c './run; echo "<testcase name=\"a\"><error message=\"collection failure\"/></testcase>" >out/b.xml; exit 2'`: {code: 2},
	} {
		if got := p.run(script, Options{JUnit: []string{"*.xml"}, KeepGoing: true}); got.code != want.code || got.output != want.output {
			t.Errorf("%s exits with %d and prints %q, want %d and %q", script, got.code, got.output, want.code, want.output)
		}
	}
}

func TestJUnitReadsOnlyWhatTheRunWrote(t *testing.T) {
	t.Parallel()
	p := newProject(t, map[string]string{"old.xml": `<testcase name="old"/>`})
	ran := p.run("ln -s old.xml link.xml && mkfifo pipe.xml && cp old.xml unnamed.txt", Options{JUnit: []string{"*.xml"}})
	if ran.code != 0 || len(ran.Runners) > 0 {
		t.Errorf("got %+v", ran)
	}
}

func TestJUnitYieldsToTheRunnerItself(t *testing.T) {
	t.Parallel()
	p := newProject(t, map[string]string{
		"a_test.go": goTests("a", "func TestA(t *testing.T) { t.Fail() }"),
		"check":     `go test && echo '<testcase classname="x" name="TestA"><failure/></testcase>' >a.xml && exit 5`,
	})
	prepareGo(p)
	ran := p.run("sh check", Options{JUnit: []string{"a.xml"}, KeepGoing: true})
	ran.expect(t, false, map[string]Status{"m.TestA": Failed})
	if !slices.Equal(ran.Runners, []string{"go"}) {
		t.Errorf("the runners are %v", ran.Runners)
	}
}
