package host

import (
	"context"
	"errors"
	"slices"
	"strings"

	"github.com/shirou/gopsutil/v4/disk"

	"wheelhouse/internal/execution/git"
	"wheelhouse/services/worker/snapshot"
)

// Forget marks the working copy as one that cannot be used again.
func (s *Slot) Forget() { s.seal = nil }

// Remember records a fresh checkout of a commit, so that Reuse can tell what commands have changed since. Where that cannot be told,
// it records nothing.
func (s *Slot) Remember(c git.Copy, commit string) {
	if !CanReuseCopies(s.dir) {
		return
	}
	contents, err := c.Contents(commit)
	if err != nil {
		return
	}
	if seal, err := snapshot.NewSeal(c.Dir); err == nil {
		s.seal = seal
		s.contents = contents
		s.current = commit
	}
}

// Reuse deletes all that commands have written in a copy, without believing its .git, and then checks out only what is missing.
// After an error the copy must be made afresh.
func (s *Slot) Reuse(ctx context.Context, mirror *git.Mirror, c git.Copy, base, commit string) error {
	if s.seal == nil {
		return errors.New("the slot has no checkout that can be used again")
	}
	gone, err := s.seal.Sweep()
	if err != nil || len(gone) == 0 && s.current == commit {
		return err
	}
	files := slices.DeleteFunc(gone, func(name string) bool { return name == ".git" || strings.HasPrefix(name, ".git/") })
	changed, err := mirror.Switch(ctx, c, s.contents, base, commit, len(files) > 0)
	if err != nil {
		return err
	}
	s.current = commit
	return s.seal.Trust(slices.Concat(files, changed, []string{".git"})...)
}

// CanReuseCopies reports whether every write to a file in a folder moves its change time. In memory, one through a mapping may not,
// and a network's or a program's file system may say what it likes.
func CanReuseCopies(dir string) bool {
	usage, err := disk.Usage(dir)
	return err == nil && !slices.ContainsFunc([]string{"tmpfs", "ramfs", "nfs", "cifs", "smb", "fuse", "v9fs"}, func(kind string) bool {
		return strings.Contains(usage.Fstype, kind)
	})
}
