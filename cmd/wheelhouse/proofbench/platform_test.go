//go:build proofbench && linux

package proofbench

import (
	"bufio"
	"context"
	"encoding/json"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"
)

// patience bounds every wait. Only a failing run uses it up, so it allows for a very busy machine.
const patience = 10 * time.Minute

// platform is a running `wheelhouse up`, with a folder of its own.
type platform struct {
	dir string
	env []string
}

// startPlatform builds the program and starts it. It is stopped when the test ends.
func startPlatform(t *testing.T) *platform {
	// Not t.TempDir, whose parent the sandbox's user may not enter.
	dir, err := os.MkdirTemp("", "wheelhouse-proof-")
	must(t, err)
	t.Cleanup(func() { must(t, os.RemoveAll(dir)) })
	must(t, os.Chmod(dir, 0o755))
	p := &platform{dir: dir}
	if output, err := exec.Command("go", "build", "-buildvcs=false", "-ldflags=-s -w", "-o", p.path("wheelhouse"), "..").CombinedOutput(); err != nil {
		t.Fatalf("build wheelhouse: %v\n%s", err, output)
	}
	// HOME stays, since toolchains are found through it. The user's own context must be neither read nor replaced.
	p.env = slices.DeleteFunc(os.Environ(), func(variable string) bool { return strings.HasPrefix(variable, "WHEELHOUSE_") })
	p.env = append(p.env, "XDG_CONFIG_HOME="+p.path("config"))

	up := p.command(t.Context(), "up", "-o", "json", "--log-level", "error", "--data", p.path("data"), "--worker-dir", p.path("worker"),
		"--listen", "127.0.0.1:0", "--nats-listen", "127.0.0.1:0")
	up.Cancel = func() error { return up.Process.Signal(syscall.SIGTERM) }
	up.SysProcAttr = &syscall.SysProcAttr{Pdeathsig: syscall.SIGTERM}
	up.Stderr = os.Stderr
	output, err := up.StdoutPipe()
	must(t, err)
	must(t, up.Start())
	t.Cleanup(func() { _ = up.Wait() }) // It reports the cancellation.
	for lines := bufio.NewScanner(output); lines.Scan(); {
		var banner struct{ Server string }
		if json.Unmarshal(lines.Bytes(), &banner) == nil && banner.Server != "" {
			return p
		}
	}
	t.Fatal("wheelhouse up exited as it started")
	return nil
}

func (p *platform) path(parts ...string) string {
	return filepath.Join(append([]string{p.dir}, parts...)...)
}

func (p *platform) command(ctx context.Context, args ...string) *exec.Cmd {
	cmd := exec.CommandContext(ctx, p.path("wheelhouse"), args...)
	cmd.Dir = p.dir
	cmd.Env = p.env
	return cmd
}

// wheelhouse returns what a command prints. It may fail if it prints a result, as `task submit --wait` does for a task that is not done.
func (p *platform) wheelhouse(t *testing.T, args ...string) string {
	t.Helper()
	ctx, cancel := context.WithTimeout(t.Context(), patience)
	defer cancel()
	var progress strings.Builder
	cmd := p.command(ctx, args...)
	cmd.Stderr = &progress
	output, err := cmd.Output()
	if err != nil && len(output) == 0 {
		t.Fatalf("wheelhouse %q: %v\n%s", args, err, &progress)
	}
	return string(output)
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}
