package worker

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"time"

	v1 "wheelhouse/gen/wheelhouse/v1"
	"wheelhouse/internal/execution/git"
	"wheelhouse/internal/execution/launcher"
	"wheelhouse/internal/execution/runtimes"
)

// podlessTimeout is the time allowed for the check of a worker who is in no pod.
const podlessTimeout = 15 * time.Minute

// fetch returns the commit of a branch of the pod's repository, or nothing if it has none.
func (j *job) fetch(ctx context.Context, branch string) (string, error) {
	if j.repo == "" {
		return "", nil
	}
	defer j.span.Child("fetch").End()
	origin, err := j.origin(ctx)
	if err != nil {
		return "", err
	}
	return j.pod.mirror.Fetch(ctx, origin, branch)
}

// origin says how the pod's repository may be reached, and readies the folder of its mirror.
func (j *job) origin(ctx context.Context) (git.Origin, error) {
	origin, err := j.reach(ctx, j.repo)
	if err != nil {
		return origin, err
	}
	return origin, runtimes.MakeFolder(j.pod.dir)
}

// submodules fetches those of a commit, from the addresses that its base gives.
func (j *job) submodules(ctx context.Context, base, commit string) ([]git.Submodule, error) {
	found, known := j.fetched[commit]
	if known || commit == "" {
		return found, nil
	}
	found, err := j.pod.mirror.Submodules(ctx, j.repo, base, commit, func(address string) (git.Origin, error) { return j.reach(ctx, address) })
	if err == nil {
		j.fetched[commit] = found
	}
	return found, err
}

// site returns a site with the pod's tool paths, variables and secrets.
func (j *job) site(dir, home string) (*runtimes.Site, error) {
	scratch := j.host.folders.scratch()
	j.remains = append(j.remains, scratch)
	site, err := j.host.sites.NewSite(dir, home, scratch)
	if err != nil {
		return nil, err
	}
	var path []string
	for _, named := range j.assignment.GetPod().GetToolPaths() {
		tools, err := j.allowedPath(named)
		if err != nil {
			return nil, err
		}
		if _, err := os.Stat(tools); err != nil {
			return nil, fmt.Errorf("the pod's tool path %s is not on this worker host: %w", named, errors.Unwrap(err))
		}
		if site.Sandbox != nil {
			site.Sandbox.Readable = append(site.Sandbox.Readable, named)
		}
		if info, err := os.Stat(filepath.Join(tools, "bin")); err == nil && info.IsDir() {
			tools = filepath.Join(tools, "bin")
		}
		path = append(path, tools)
	}
	site.Setenv("PATH", strings.Join(append(path, j.host.sites.Path), string(os.PathListSeparator)))
	return site, errors.Join(site.Export(j.assignment.GetPod().GetEnv()), site.Export(j.assignment.GetPodSecrets()))
}

func (j *job) copyAt(site *runtimes.Site) git.Copy {
	return git.Copy{Dir: site.Dir, Sandbox: site.Sandbox, Author: j.assignment.GetWorker().GetName()}
}

// failure is a script that did not pass.
type failure struct {
	// how completes a sentence whose subject is the script.
	how, output string
	// setup says that it was the pod's set-up that failed, in this way, so that the script never ran.
	setup bool
	// missing names a program that the script ended for want of, and that the shell looked for on PATH.
	missing string
}

// of says what went wrong with the step that has this name.
func (f *failure) of(name string) string {
	if f.setup {
		name = "the set-up"
	}
	return name + " " + f.how
}

// setUp runs the pod's set-up at a site, and returns nil if it passes.
func (j *job) setUp(ctx context.Context, site *runtimes.Site) (*failure, error) {
	setup := j.assignment.GetPod().GetSetup()
	if setup == "" {
		return nil, nil
	}
	red, err := j.runScript(ctx, site, setup)
	if red != nil {
		red.setup = true
	}
	return red, err
}

// runScript runs a set-up, a check or a gate, and returns nil if it passes.
func (j *job) runScript(ctx context.Context, site *runtimes.Site, script string) (*failure, error) {
	port, err := freePort(ctx)
	if err != nil {
		return nil, err
	}
	output := runtimes.NewOutput()
	stream := j.transcript.Stream(v1.TranscriptEntry_check, output)
	command := site.Command("sh", "-c", script)
	command.Env = append(command.Env, "PORT="+port)
	command.Stdout, command.Stderr = stream, stream
	timeout := cmp.Or(j.assignment.GetPod().GetCheckTimeout().AsDuration(), podlessTimeout)
	limited, cancel := context.WithTimeout(ctx, timeout)
	defer cancel()
	exit, err := launcher.Run(limited, command)
	stream.End()
	switch {
	case ctx.Err() != nil:
		return nil, ctx.Err()
	case errors.Is(err, context.DeadlineExceeded):
		return &failure{how: fmt.Sprintf("did not finish within the pod's check_timeout of %s", timeout), output: output.String()}, nil
	case err != nil || exit == (launcher.Exit{}):
		return nil, err
	}
	// A step that failed for want of room must not pass for a red base, which would count as proof.
	if err := j.host.needRoom(output.String()); err != nil {
		return nil, err
	}
	red := &failure{how: runtimes.Describe(exit), output: output.String()}
	if match := notOnPath.FindStringSubmatch(red.output); match != nil && exit.Code == 127 {
		red.missing = match[1]
	}
	return red, nil
}

var notOnPath = regexp.MustCompile(`(?m)^sh: (?:(?:line )?\d+: )?([^/\s:]+): (?:command )?not found$`)

func freePort(ctx context.Context) (string, error) {
	listener, err := new(net.ListenConfig).Listen(ctx, "tcp", "127.0.0.1:0")
	if err != nil {
		return "", fmt.Errorf("find a free port: %w", err)
	}
	defer listener.Close()
	_, port, err := net.SplitHostPort(listener.Addr().String())
	return port, err
}
