package checkout

import (
	"context"
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"time"
)

const gitPatience = 5 * time.Second

// LacksBranch reports whether a repository on this machine is known to have no such branch. Any other failure gives false.
func LacksBranch(ctx context.Context, repo, branch string) bool {
	ctx, cancel := context.WithTimeout(ctx, gitPatience)
	defer cancel()
	err := exec.CommandContext(ctx, "git", "-C", repo, "show-ref", "--verify", "--quiet", "refs/heads/"+branch).Run()
	exit, ran := errors.AsType[*exec.ExitError](err)
	return ran && exit.ExitCode() == 1
}

// Exists reports whether a pod's repository is a working tree on this machine.
func Exists(repo string) bool {
	_, err := os.Stat(filepath.Join(repo, ".git"))
	return filepath.IsAbs(repo) && err == nil
}

// HasChanges reports whether a repository on this machine has changed or new files. It writes nothing there.
func HasChanges(ctx context.Context, repo string) bool {
	if !Exists(repo) {
		return false
	}
	ctx, cancel := context.WithTimeout(ctx, gitPatience)
	defer cancel()
	out, err := exec.CommandContext(ctx, "git", "--no-optional-locks", "-c", "core.fsmonitor=false", "-C", repo,
		"status", "--porcelain").Output()
	return err == nil && len(out) > 0
}
