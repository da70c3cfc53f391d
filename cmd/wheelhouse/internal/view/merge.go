package view

import (
	"wheelhouse/cmd/wheelhouse/internal/checkout"
	"wheelhouse/cmd/wheelhouse/internal/term"
)

// MergeCommand brings a branch of a pod's repository into a checkout: the pod's own if it has one, else the one it is run in.
func MergeCommand(repo, branch string) string {
	if checkout.Exists(repo) {
		return "git -C " + term.Quote(repo) + " merge " + term.Quote(branch)
	}
	return "git pull --no-rebase " + term.Quote(repo) + " " + term.Quote(branch)
}
