package testresults

import (
	"bytes"
	"cmp"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
)

// rustTarget is the source of one test binary. Its paths are absolute.
type rustTarget struct {
	workspace, root string
	sources         []string
	// isIntegration says that its files hold nothing but tests.
	isIntegration bool
}

// readRustTarget reads the list of sources that rustc leaves beside a binary. They are given from the workspace's folder.
func readRustTarget(binary string) (rustTarget, bool) {
	text, _ := os.ReadFile(binary + ".d")
	rule, _, _ := strings.Cut(string(text), "\n")
	_, list, _ := strings.Cut(rule, ": ")
	sources := strings.Fields(strings.ReplaceAll(list, `\ `, "\x00"))
	crate, err := filepath.EvalSymlinks(os.Getenv("CARGO_MANIFEST_DIR"))
	if len(sources) == 0 || err != nil {
		return rustTarget{}, false
	}
	for _, workspace := range ancestors(crate) {
		target := rustTarget{workspace: workspace}
		for _, source := range sources {
			target.sources = append(target.sources, target.path(strings.ReplaceAll(source, "\x00", " ")))
		}
		target.root = target.sources[0]
		if _, err := os.Stat(target.root); err == nil {
			target.isIntegration = strings.HasPrefix(target.root, filepath.Join(crate, "tests")+string(filepath.Separator))
			return target, true
		}
	}
	return rustTarget{}, false
}

func (t rustTarget) path(file string) string {
	if filepath.IsAbs(file) {
		return filepath.Clean(file)
	}
	return filepath.Join(t.workspace, file)
}

// file returns the file of the innermost module in a test's name that has one.
func (t rustTarget) file(name string) string {
	file, dir := t.root, filepath.Dir(t.root)
	modules := strings.Split(name, "::")
	for _, module := range modules[:len(modules)-1] {
		dir = filepath.Join(dir, strings.TrimPrefix(module, "r#"))
		for _, candidate := range []string{dir + ".rs", filepath.Join(dir, "mod.rs")} {
			if slices.Contains(t.sources, candidate) {
				file = candidate
			}
		}
	}
	return file
}

// assertion returns the shape of the assertion at a place, if there is one.
func (t rustTarget) assertion(file, line, column string) string {
	text, _ := os.ReadFile(t.path(file))
	row, _ := strconv.Atoi(line)
	offset, _ := strconv.Atoi(column)
	lines := strings.SplitN(string(text), "\n", max(row, 1))
	rest := []rune(lines[len(lines)-1])
	tokens := lexRust(string(rest[min(max(offset-1, 0), len(rest)):]))
	if len(tokens) < 3 || !strings.HasPrefix(tokens[0].text, "assert") {
		return ""
	}
	return rustShape(tokens[:rustGroupEnd(tokens, 2)+1])
}

// rustTests is one call of a test binary by cargo.
type rustTests struct {
	*invocation
	target rustTarget
}

func runRustTests(call *invocation) int {
	target, ok := readRustTarget(call.program)
	binary, _ := os.ReadFile(call.program)
	// A target may have a harness of its own, which would refuse libtest's options.
	if !ok || !bytes.Contains(binary, []byte("Write logs to the specified file")) || runsNoHarness(call.args) {
		return call.passOn()
	}
	if call.KeepGoing {
		call.args = slices.DeleteFunc(call.args, func(arg string) bool { return arg == "--fail-fast" })
	}
	r := rustTests{call, target}
	args := call.args
	if len(call.Only) > 0 {
		names := slices.DeleteFunc(r.list(), func(name string) bool {
			return !slices.ContainsFunc(call.Only, func(test wanted) bool { return test.ID == r.result(name).ID })
		})
		if len(names) == 0 {
			return 0
		}
		args = r.exactly(names)
	}
	ran := r.run(args, true)
	onlyTests := ran.finished()
	if !onlyTests {
		onlyTests = r.runRest(args, ran)
	}
	switch {
	case !call.KeepGoing:
		return ran.code
	case onlyTests:
		return 0
	}
	return cmp.Or(ran.code, 1)
}

// runsNoHarness reports whether arguments ask for something other than tests, or for the log.
func runsNoHarness(args []string) bool {
	return slices.ContainsFunc(args, func(arg string) bool {
		return arg == "--list" || arg == "--help" || arg == "-h" || strings.HasPrefix(arg, "--logfile")
	})
}

func (r rustTests) result(name string) result {
	return result{
		ID: cmp.Or(r.relative(r.target.root), r.target.root) + "::" + name, Name: name[strings.LastIndex(name, ":")+1:],
		File: r.target.file(name), Inline: !r.target.isIntegration,
	}
}

func (r rustTests) run(args []string, shown bool) harnessRun {
	ran := runHarness(r.invocation, shown, func(log string) []string { return append([]string{"--logfile", log}, args...) })
	for name, status := range ran.statuses {
		one := r.result(name)
		one.Status = status
		if status == failed {
			one.Failure = ran.failure(name, r.target.assertion)
		}
		// A harness that ends early has not said why its tests failed, so they are run again.
		if status != failed || ran.finished() {
			r.record(one)
		}
	}
	return ran
}

// runRest follows a run that ended early. It runs each test that has not passed by itself, to find those that end the process, and
// reports whether there are any.
func (r rustTests) runRest(args []string, first harnessRun) bool {
	r.args = args
	found := false
	for _, name := range r.list() {
		if status := first.statuses[name]; status == passed || status == skipped {
			continue
		}
		if ran := r.run(r.exactly([]string{name}), r.KeepGoing); !ran.finished() && len(ran.statuses) == 0 {
			one := r.result(name)
			one.Status = failed
			one.Failure = "ends the process with " + strconv.Itoa(ran.code) + ran.failure(name, r.target.assertion)
			r.record(one)
			found = true
		}
		if found && !r.KeepGoing {
			break
		}
	}
	return found
}

// list returns the tests that the arguments select.
func (r rustTests) list() []string {
	var output strings.Builder
	command := r.command(append([]string{"--list"}, r.args...)...)
	command.Stdout = &output
	command.Stderr = nil
	_ = command.Run() // A binary that cannot start has no tests.
	var names []string
	for line := range strings.Lines(output.String()) {
		if name, ok := strings.CutSuffix(line, ": test\n"); ok {
			names = append(names, name)
		}
	}
	return names
}

// exactly returns the arguments with these tests in place of the filters.
func (r rustTests) exactly(names []string) []string {
	args := []string{"--exact"}
	for i := 0; i < len(r.args); i++ {
		switch arg := r.args[i]; {
		case slices.Contains([]string{"--test-threads", "--skip", "--color", "--format", "--shuffle-seed", "-Z"}, arg) && i+1 < len(r.args):
			i++
			args = append(args, arg, r.args[i])
		case strings.HasPrefix(arg, "-") && arg != "--exact" && arg != "--":
			args = append(args, arg)
		}
	}
	return append(args, names...)
}
