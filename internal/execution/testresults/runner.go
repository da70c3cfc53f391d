package testresults

import (
	"path"
	"slices"
)

// runner is how the results of one test runner are read. Its hook, or its wrapper, writes them to a file of results.
type runner struct {
	// name has no dot.
	name string
	// settings are patterns, as for path.Match, for the last parts of the paths of the runner's own files.
	settings []string
	// prepare, if set, adds the runner's hook to a run. It is called for every command, so it must be quick and start nothing.
	prepare func(*Recording)
	// programs are those whose place on the PATH is taken by wrapper.
	programs []string
	// wrapper runs in the sandbox in place of one of programs, or when called by name, and returns the exit code.
	wrapper func(*invocation) int
	// read, if set, returns results that are not in a file of results. It is given those that are, by runner.
	read func(r *Recording, found map[string][]result) (results []result, started bool)
}

// runners is the registry.
func runners() []runner {
	return slices.Concat(nodeAndJVMRunners(), []runner{goRunner(), pytestRunner(), cargoRunner(), junitRunner()})
}

// Names lists the runners whose results can be read.
func Names() (names []string) {
	for _, runner := range runners() {
		names = append(names, runner.name)
	}
	return names
}

// IsSettings reports whether any of these runners reads a file, given by its path in a repository, to learn which tests to run and how.
func IsSettings(file string, names []string) bool {
	for _, runner := range runners() {
		if slices.Contains(names, runner.name) && slices.ContainsFunc(runner.settings, func(pattern string) bool { return endsWith(file, pattern) }) {
			return true
		}
	}
	return false
}

func endsWith(file, pattern string) bool {
	for start := range len(file) {
		if start > 0 && file[start-1] != '/' {
			continue
		}
		if matched, _ := path.Match(pattern, file[start:]); matched {
			return true
		}
	}
	return false
}
