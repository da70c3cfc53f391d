package git

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"time"
)

const transferTimeout = 30 * time.Minute

// What Fetch can find wrong with a repository.
var (
	ErrNoRepository = errors.New("cannot read the repository")
	ErrEmpty        = errors.New("the repository has no commits")
	ErrNoBranch     = errors.New("no such branch")
)

// Mirror is one pod's private copy of its repository. It is safe for concurrent use, provided that no other Mirror, in any
// process, has the same folder.
type Mirror struct {
	dir string
	// refsLock is held while refs change.
	refsLock chan struct{}
}

// NewMirror returns the mirror in an absolute folder, which the first Fetch creates.
func NewMirror(dir string) *Mirror {
	return &Mirror{dir: dir, refsLock: make(chan struct{}, 1)}
}

var notInBranch = regexp.MustCompile(`[\x00-\x20\x7f~^:?*\[\\]|\.\.|@\{`)

// Fetch brings a branch and the tags up to date and returns its commit. An empty name means the repository's default branch.
func (m *Mirror) Fetch(ctx context.Context, origin Origin, branch string) (commit string, err error) {
	repo, source := origin.URL, "HEAD"
	if branch != "" {
		source = "refs/heads/" + branch
	}
	if notInBranch.MatchString(branch) {
		return "", fmt.Errorf("%w: %q is not a valid name for one", ErrNoBranch, branch)
	}
	if path, local := LocalPath(repo); local {
		if _, err := Identify(path); err != nil {
			return "", err
		}
	}
	// Hashing the name keeps "a" and "a/b" from clashing.
	refspec := fmt.Sprintf("+%s:refs/fetched/%.8x", source, sha256.Sum256([]byte(source)))
	err = m.update(ctx, func() error {
		_, err := m.runRemote(ctx, origin, "fetch", "--quiet", "--no-tags", "--prune", "--update-shallow", "--", repo, refspec, "+refs/tags/*:refs/tags/*")
		if err != nil {
			return err
		}
		fetched, err := os.ReadFile(filepath.Join(m.dir, "FETCH_HEAD"))
		commit, _, _ = strings.Cut(string(fetched), "\t")
		return err
	})
	if _, failed := errors.AsType[*commandError](err); failed {
		return "", m.diagnose(ctx, origin, branch, err)
	}
	if err != nil {
		return "", fmt.Errorf("fetch %s: %w", Display(repo), err)
	}
	return commit, nil
}

// diagnose finds out why a fetch failed.
func (m *Mirror) diagnose(ctx context.Context, origin Origin, branch string, failure error) error {
	repo := origin.URL
	listed, err := m.runRemote(ctx, origin, "ls-remote", "--", repo, "HEAD", "refs/heads/*")
	if err != nil {
		return fmt.Errorf("%w %s: %w", ErrNoRepository, Display(repo), failure)
	}
	if listed == "" {
		return fmt.Errorf("%w: commit something to %s first", ErrEmpty, Display(repo))
	}
	var branches []string
	for line := range strings.Lines(listed) {
		_, ref, _ := strings.Cut(strings.TrimSpace(line), "\t")
		name, isBranch := strings.CutPrefix(ref, "refs/heads/")
		if isBranch && name == branch || ref == "HEAD" && branch == "" {
			return fmt.Errorf("fetch %s: %w", Display(repo), failure)
		}
		if isBranch && len(branches) < 10 && !strings.HasPrefix(name, "wheelhouse/") {
			branches = append(branches, name)
		}
	}
	if branch == "" {
		return fmt.Errorf("%w: %s has no default branch; set the pod's base to one of %s",
			ErrNoBranch, Display(repo), strings.Join(branches, ", "))
	}
	return fmt.Errorf("%w as %q in %s, which has %s", ErrNoBranch, branch, Display(repo), strings.Join(branches, ", "))
}

// Keep protects a commit from git's garbage collection. Any other that is on no fetched branch may be dropped after two weeks.
func (m *Mirror) Keep(ctx context.Context, commit string) error {
	return m.update(ctx, func() error {
		_, err := m.git(ctx, nil, "-c", "core.fsync=reference", "update-ref", keptRef(commit), commit)
		return err
	})
}

// Kept reports whether Keep has been called for a commit.
func (m *Mirror) Kept(ctx context.Context, commit string) bool {
	_, err := m.git(ctx, nil, "show-ref", "--verify", "--quiet", keptRef(commit))
	return err == nil
}

func keptRef(commit string) string { return "refs/kept/" + commit }

// update runs a change to refs while it holds refsLock. A git that was killed leaves lock files, which would fail every
// later change, so after a failure it removes any such files and runs the change once more.
func (m *Mirror) update(ctx context.Context, change func() error) error {
	select {
	case m.refsLock <- struct{}{}:
		defer func() { <-m.refsLock }()
	case <-ctx.Done():
		return ctx.Err()
	}
	if err := m.create(ctx); err != nil {
		return fmt.Errorf("create the mirror: %w", err)
	}
	err := change()
	if err != nil && m.removeLocks() {
		return change()
	}
	return err
}

// trustFile is configuration that lets git read a local repository of another user's. Git takes that setting only from a
// global file.
func (m *Mirror) trustFile() string { return filepath.Join(m.dir, "trust.gitconfig") }

func (m *Mirror) create(ctx context.Context) error {
	// The trust file is written last, and so marks a whole mirror.
	if info, err := os.Stat(m.trustFile()); err == nil && info.Size() > 0 {
		return nil
	}
	if err := os.MkdirAll(m.dir, 0o700); err != nil {
		return err
	}
	m.removeLocks()
	if _, err := m.git(ctx, nil, "init", "--quiet", "--bare", "--template="); err != nil {
		return err
	}
	return os.WriteFile(m.trustFile(), []byte("[safe]\n\tdirectory = *\n"), 0o600)
}

func (m *Mirror) removeLocks() (found bool) {
	_ = filepath.WalkDir(m.dir, func(path string, _ fs.DirEntry, _ error) error {
		if strings.HasSuffix(path, ".lock") && os.Remove(path) == nil {
			found = true
		}
		return nil
	})
	return found
}
