package worker

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/shirou/gopsutil/v4/disk"

	"wheelhouse/internal/execution/git"
	"wheelhouse/internal/execution/runtimes"
	"wheelhouse/services/worker/snapshot"
)

const (
	// idleLife is how long a working copy waits to be used again, and maxIdle how many may wait on a host.
	idleLife = 10 * time.Minute
	maxIdle  = 32
)

// slot is the place of a working copy, which one job has at a time.
type slot struct {
	dir string
	// seal and contents are set while it has a checkout that can be cleaned and used again.
	seal     *snapshot.Seal
	contents *git.Contents
	// current is the commit that the job which has it last checked out there.
	current string
	since   time.Time
}

func (s *slot) work() string { return filepath.Join(s.dir, "work") }

// vet removes the working copy if a command has changed its mode or put something else in its place.
func (s *slot) vet() error {
	if info, err := os.Lstat(s.work()); err == nil && info.Mode()&^fs.ModeSetgid == fs.ModeDir|0o700 {
		return nil
	}
	s.seal = nil
	return snapshot.Remove(s.work())
}

// takeSlot returns a slot of a pod's or a worker's. It takes the lowest free number, because build caches and agents' sessions
// are keyed by path.
func (f *folders) takeSlot(owner string) (*slot, error) {
	if err := runtimes.MakeFolder(filepath.Join(owner, "copies")); err != nil {
		return nil, err
	}
	f.mu.Lock()
	defer f.mu.Unlock()
	for n := 0; ; n++ {
		dir := filepath.Join(owner, "copies", strconv.Itoa(n))
		if idle := f.idle[dir]; idle != nil {
			delete(f.idle, dir)
			return idle, nil
		}
		if _, err := os.Lstat(dir); errors.Is(err, fs.ErrNotExist) {
			return &slot{dir: dir}, runtimes.MakeFolder(dir)
		} else if err != nil {
			return nil, err
		}
	}
}

// park keeps a slot for a later job, if it is worth keeping and there is room.
func (f *folders) park(s *slot) bool {
	f.mu.Lock()
	defer f.mu.Unlock()
	if s.seal == nil || len(f.idle) >= maxIdle {
		return false
	}
	s.current, s.since, f.idle[s.dir] = "", time.Now(), s
	return true
}

// dropIdle removes the working copies that have waited for longer than life.
func (f *folders) dropIdle(life time.Duration) {
	var stale []string
	f.mu.Lock()
	for dir, s := range f.idle {
		if time.Since(s.since) >= life {
			stale = append(stale, dir)
			delete(f.idle, dir)
		}
	}
	f.mu.Unlock()
	for _, dir := range stale {
		f.remove(f.discard(dir))
	}
}

// takeCopy returns the folder for a working copy of the pod or worker whose folder is owner. Nothing may run there before checkout.
func (j *job) takeCopy(owner string) (string, error) {
	s, err := j.host.folders.takeSlot(owner)
	if err != nil {
		return "", err
	}
	j.slots = append(j.slots, s)
	return s.work(), s.vet()
}

func (j *job) slotAt(path string) *slot {
	return j.slots[slices.IndexFunc(j.slots, func(s *slot) bool { return s.work() == path })]
}

// release gives up the working copy that has this path.
func (j *job) release(path string) {
	j.slots = slices.DeleteFunc(j.slots, func(s *slot) bool {
		if s.work() == path && !j.host.folders.park(s) {
			j.remains = append(j.remains, j.host.folders.discard(s.dir))
		}
		return s.work() == path
	})
}

// checkout leaves a site's folder with a commit, which is base or was made from it, and nothing else. Without one, it is empty.
func (j *job) checkout(ctx context.Context, site *runtimes.Site, base, commit string) error {
	submodules, err := j.submodules(ctx, base, commit)
	if err != nil {
		return err
	}
	s, c := j.slotAt(site.Dir), j.copyAt(site)
	reusable := commit != "" && len(submodules) == 0
	if reusable && s.seal != nil && j.reuse(ctx, s, c, base, commit) == nil {
		s.current = commit
		return nil
	}
	old := j.host.folders.scratch()
	s.seal, j.remains = nil, append(j.remains, old)
	if err := site.Empty(old); err != nil || commit == "" {
		return err
	}
	if err := j.pod.mirror.Checkout(ctx, commit, c); err != nil {
		return err
	}
	if reusable && showsChanges(s.dir) {
		contents, err := c.Contents(commit)
		if seal, sealErr := snapshot.NewSeal(c.Dir); err == nil && sealErr == nil {
			s.seal, s.contents, s.current = seal, contents, commit
		}
	}
	return j.pod.mirror.Populate(ctx, c, submodules)
}

// reuse deletes all that commands have written in a copy, without believing its .git, and then checks out only what is missing.
func (j *job) reuse(ctx context.Context, s *slot, c git.Copy, base, commit string) error {
	gone, err := s.seal.Sweep()
	if err != nil || len(gone) == 0 && s.current == commit {
		return err
	}
	files := slices.DeleteFunc(gone, func(name string) bool { return name == ".git" || strings.HasPrefix(name, ".git/") })
	changed, err := j.pod.mirror.Switch(ctx, c, s.contents, base, commit, len(files) > 0)
	if err != nil {
		return err
	}
	return s.seal.Trust(slices.Concat(files, changed, []string{".git"})...)
}

// showsChanges reports whether every write to a file in a folder moves its change time. In memory, one through a mapping may not,
// and a network's or a program's file system may say what it likes.
func showsChanges(dir string) bool {
	usage, err := disk.Usage(dir)
	return err == nil && !slices.ContainsFunc([]string{"tmpfs", "ramfs", "nfs", "cifs", "smb", "fuse", "v9fs"}, func(kind string) bool {
		return strings.Contains(usage.Fstype, kind)
	})
}
