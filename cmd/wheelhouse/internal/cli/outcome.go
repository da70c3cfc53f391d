package cli

import (
	"context"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"time"

	"wheelhouse/cmd/wheelhouse/internal/term"
	v1 "wheelhouse/gen/wheelhouse/v1"
	"wheelhouse/internal/domain/risks"
	"wheelhouse/internal/support/phrase"
)

const (
	outputLines = 15
	gitPatience = 5 * time.Second
)

// printOutcome shows what a task left behind, and the commands to go on with.
func (a *App) printOutcome(ctx context.Context, t *v1.Task) {
	if t.GetAnswer() != "" && (t.GetAnswerOnly() || t.GetBranch() == "") {
		a.heading("Answer")
		a.Out.Block("  ", t.GetAnswer())
	}
	switch {
	case t.GetStatus() == v1.Task_blocked:
		a.printFailure(ctx, t.GetOutputBlob())
		if risks.GateIsRed(t) {
			a.heading("To make mending the gate part of the task")
			a.Out.Printf("  wheelhouse task retry %s --mend-gate --wait", t.GetId())
			a.heading("Or mend the base yourself, and then")
		} else {
			a.heading("To try again")
		}
		a.Out.Printf("  wheelhouse task retry %s --wait", t.GetId())
	case t.GetBranch() == "":
	case t.GetStatus() == v1.Task_done:
		a.heading("Merge the branch")
		a.Out.Printf("  %s", mergeCommand(t))
	case t.GetStatus() == v1.Task_unverified:
		a.heading("Nothing proves this branch, so review it before you merge")
		a.Out.Printf("  %s", mergeCommand(t))
	}
}

func (a *App) printFailure(ctx context.Context, blob string) {
	if blob == "" {
		return
	}
	output := Printed(ctx, a.hub, a.org(), blob)
	if output == "" {
		return
	}
	a.heading("What the failing step printed")
	lines := strings.Split(output, "\n")
	if hidden := len(lines) - outputLines; hidden > 0 {
		a.Out.Printf("  %v", term.Faint(phrase.Count(hidden, "earlier line")+": wheelhouse blob get "+blob))
		lines = lines[hidden:]
	}
	a.Out.Block("  ", strings.Join(lines, "\n"))
}

// mergeCommand brings a task's branch into a checkout: the pod's own if it has one, else the one it is run in.
func mergeCommand(t *v1.Task) string {
	if isCheckout(t.GetRepo()) {
		return "git -C " + term.Quote(t.GetRepo()) + " merge " + term.Quote(t.GetBranch())
	}
	return "git pull --no-rebase " + term.Quote(t.GetRepo()) + " " + term.Quote(t.GetBranch())
}

func isCheckout(repo string) bool {
	_, err := os.Stat(filepath.Join(repo, ".git"))
	return filepath.IsAbs(repo) && err == nil
}

// uncommitted reports whether a repository on this machine has changed or new files. It writes nothing there.
func uncommitted(ctx context.Context, repo string) bool {
	if !isCheckout(repo) {
		return false
	}
	ctx, cancel := context.WithTimeout(ctx, gitPatience)
	defer cancel()
	out, err := exec.CommandContext(ctx, "git", "--no-optional-locks", "-c", "core.fsmonitor=false", "-C", repo,
		"status", "--porcelain").Output()
	return err == nil && len(out) > 0
}
