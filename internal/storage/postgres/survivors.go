package postgres

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"time"

	"github.com/shirou/gopsutil/v4/process"
)

// claim locks the cluster, first ending whatever a crashed owner left running.
func (c *cluster) claim(ctx context.Context) error {
	for _, signal := range []syscall.Signal{syscall.SIGINT, syscall.SIGQUIT, syscall.SIGKILL} {
		deadline := time.Now().Add(shutdownGrace)
		for signalled := false; time.Now().Before(deadline); signalled = true {
			err := syscall.Flock(int(c.handle.Fd()), syscall.LOCK_EX|syscall.LOCK_NB)
			if err == nil {
				return c.clearPIDFile(ctx)
			}
			if !errors.Is(err, syscall.EWOULDBLOCK) {
				return fmt.Errorf("lock %s: %w", c.path, err)
			}
			if !signalled {
				c.signalSurvivors(ctx, signal)
			}
			select {
			case <-ctx.Done():
				return ctx.Err()
			case <-time.After(pollInterval):
			}
		}
	}
	return fmt.Errorf("a process from an earlier run still holds %s: find it with lsof, and end it", c.path)
}

// signalSurvivors sends signal to this cluster's postmaster, which ends its own
// children. Children that have lost it are told to quit. A process is known by
// the cluster's name in its command line, never by a recorded id, which may
// have been reused.
func (c *cluster) signalSurvivors(ctx context.Context, signal syscall.Signal) {
	all, err := process.ProcessesWithContext(ctx)
	if err != nil {
		c.Logger.Warn("cannot look for surviving Postgres processes", "error", err)
		return
	}
	var postmasters, children []int
	for _, p := range all {
		args, err := p.CmdlineSliceWithContext(ctx)
		switch {
		case err != nil || len(args) == 0:
		case filepath.Base(args[0]) == "postgres" && slices.Contains(args, c.nameArgument()):
			postmasters = append(postmasters, int(p.Pid))
		case strings.HasPrefix(args[0], "postgres: "+c.name+": "):
			children = append(children, int(p.Pid))
		}
	}
	targets := postmasters
	if len(postmasters) == 0 || signal == syscall.SIGKILL {
		targets = append(targets, children...)
	}
	if len(postmasters) == 0 && signal == syscall.SIGINT {
		signal = syscall.SIGQUIT
	}
	for _, pid := range targets {
		c.Logger.Info("stopping a Postgres process left by a crash", "pid", pid)
		_ = syscall.Kill(pid, signal) // It may just have ended; if not, claim reports it.
	}
}

// clearPIDFile removes a stale postmaster.pid, which stops Postgres from
// starting when the id in it has been reused or belongs to a zombie. No process
// of ours is alive, but someone may have started Postgres here by hand.
func (c *cluster) clearPIDFile(ctx context.Context) error {
	if pid, _ := c.readPIDFile(); pid != 0 && c.servedBy(ctx, pid) {
		return fmt.Errorf("a Postgres that wheelhouse did not start (process %d) is using %s: stop it first", pid, c.path)
	}
	return os.RemoveAll(c.pidPath())
}

// servedBy reports whether pid is a live Postgres that may be working in the data folder.
func (c *cluster) servedBy(ctx context.Context, pid int) bool {
	p := &process.Process{Pid: int32(pid)} //nolint:gosec // readPIDFile parses 32 bits.
	args, err := p.CmdlineSliceWithContext(ctx)
	if err != nil || len(args) == 0 || !slices.Contains([]string{"postgres", "postmaster"}, filepath.Base(args[0])) {
		return false
	}
	cwd, err := p.CwdWithContext(ctx)
	if err != nil {
		return true
	}
	theirs, theirErr := os.Stat(cwd)
	ours, ourErr := os.Stat(filepath.Join(c.path, dataName))
	return theirErr != nil || ourErr != nil || os.SameFile(theirs, ours)
}

// readPIDFile returns 0 if postmaster.pid is absent or unreadable.
func (c *cluster) readPIDFile() (pid int, ready bool) {
	const statusLine = 7
	text, _ := os.ReadFile(c.pidPath())
	lines := strings.Split(string(text), "\n")
	id, err := strconv.ParseInt(strings.TrimPrefix(lines[0], "-"), 10, 32) // Negative in single-user mode.
	if err != nil {
		return 0, false
	}
	return int(id), len(lines) > statusLine && strings.TrimSpace(lines[statusLine]) == "ready"
}

func (c *cluster) pidPath() string { return filepath.Join(c.path, dataName, "postmaster.pid") }

func (c *cluster) nameArgument() string { return "--cluster_name=" + c.name }
