package testresults

import (
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"os/signal"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"syscall"
)

// wrapperArgument, as a program's first argument, makes it act as a runner's wrapper.
const wrapperArgument = "--wrap-test-runner"

// A wrapper is the service's own program, started again in the sandbox. Doing this here serves every program that can call Record.
func init() { //nolint:gochecknoinits // See above.
	if len(os.Args) > 2 && os.Args[1] == wrapperArgument {
		os.Exit(runWrapper(os.Args[2], os.Args[3:]))
	}
}

var executable = sync.OnceValue(func() string {
	program, _ := os.Executable()
	return program
})

// leavePath starts a script that stands in for a program. It takes the script's folder off the PATH, which then leads to the program.
const leavePath = `#!/bin/sh
rest=:$PATH:
while case $rest in *:"${0%/*}":*) ;; *) false ;; esac; do rest=${rest%%:"${0%/*}":*}:${rest#*:"${0%/*}":}; done
rest=${rest#:}
PATH=${rest%:}
`

// wrap has a runner's wrapper take the place of a program, whenever one of its arguments is "test" or "t".
func (r *Recording) wrap(program string) {
	self := quote(executable())
	script := leavePath + `[ -n "$` + folderVariable + `" ] && [ -x ` + self + ` ] && for word; do
	case $word in test | t) exec ` + self + ` ` + wrapperArgument + ` "${0##*/}" "$@" ;; esac
done
exec "${0##*/}" "$@"
`
	if r.standIn(program, script) {
		r.allowWrappers()
	}
}

// allowWrappers lets the site's commands run the service's program.
func (r *Recording) allowWrappers() {
	if sandbox := r.site.Sandbox; sandbox != nil && !slices.Contains(sandbox.Readable, executable()) {
		sandbox.Readable = append(sandbox.Readable, executable())
	}
}

// standIn puts a script ahead of a program on the PATH, and reports whether it did. A program that is missing must still seem so.
func (r *Recording) standIn(program, script string) bool {
	if !slices.ContainsFunc(filepath.SplitList(r.site.Getenv("PATH")), func(dir string) bool {
		info, err := os.Stat(filepath.Join(dir, program))
		return err == nil && info.Mode().IsRegular()
	}) {
		return false
	}
	r.prepend("PATH", r.folder, string(os.PathListSeparator))
	for name, content := range r.files {
		if content == script {
			r.links[program] = name
			return true
		}
	}
	r.put(program, script)
	return true
}

// quote returns text as one word for the shell.
func quote(text string) string { return "'" + strings.ReplaceAll(text, "'", `'\''`) + "'" }

// invocation is one call of a wrapped program, in the sandbox.
type invocation struct {
	plan
	program string
	args    []string

	runner, folder string
	results        *os.File
}

func runWrapper(program string, args []string) int {
	// A reader that leaves early, as `grep -q` does, must not end the wrapper before it has recorded.
	signal.Notify(make(chan os.Signal, 1), syscall.SIGPIPE)
	call := &invocation{program: program, args: args, folder: os.Getenv(folderVariable)}
	encoded, err := os.ReadFile(filepath.Join(call.folder, planFile))
	if err != nil || json.Unmarshal(encoded, &call.plan) != nil {
		return call.passOn()
	}
	for _, runner := range runners() {
		if runner.wrapper != nil && (runner.name == program || slices.Contains(runner.programs, program)) {
			call.runner = runner.name
			return runner.wrapper(call)
		}
	}
	return call.passOn()
}

// passOn hands the call to the real program, unread. It returns only if that cannot be started.
func (c *invocation) passOn() int {
	program, err := exec.LookPath(c.program)
	if err == nil {
		err = syscall.Exec(program, append([]string{c.program}, c.args...), os.Environ())
	}
	return exitCode(err)
}

// start says that the runner has started, and gives this process the user's own environment.
func (c *invocation) start() (err error) {
	for name, text := range c.Added {
		if value := strings.ReplaceAll(os.Getenv(name), text, ""); value != "" {
			err = errors.Join(err, os.Setenv(name, value))
		} else {
			err = errors.Join(err, os.Unsetenv(name))
		}
	}
	if err != nil {
		return err
	}
	c.results, err = os.CreateTemp(c.folder, c.runner+".*"+resultsSuffix)
	return err
}

// record writes a result, after start. One that cannot be written counts as a test that did not run.
func (c *invocation) record(one result) {
	one.Failure = one.Failure[:min(len(one.Failure), maxFailure)]
	_ = json.NewEncoder(c.results).Encode(one)
}

// command returns the real program with these arguments, on the wrapper's own input and output.
func (c *invocation) command(args ...string) *exec.Cmd {
	command := exec.Command(c.program, args...) //nolint:noctx // The launcher ends the whole tree.
	command.Stdin = os.Stdin
	command.Stdout = os.Stdout
	command.Stderr = os.Stderr
	return command
}

// exitCode returns the code that a shell would give for a command's error, and prints one that is not the command's own.
func exitCode(err error) int {
	if err == nil {
		return 0
	}
	exit, ok := errors.AsType[*exec.ExitError](err)
	if !ok {
		fmt.Fprintln(os.Stderr, "wheelhouse: read test results:", err)
		return 126
	}
	if status, ok := exit.Sys().(syscall.WaitStatus); ok && status.Signaled() {
		return 128 + int(status.Signal())
	}
	return exit.ExitCode()
}
