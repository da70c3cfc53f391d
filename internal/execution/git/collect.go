package git

import (
	"bufio"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"regexp"
	"strings"
)

// MaxResult is the most that one result may add to a repository, in compressed bytes.
const MaxResult = 1 << 30

// ErrUnusable means that what was left in a working copy cannot be made a commit.
var ErrUnusable = errors.New("the working copy cannot be committed")

// bundleScript commits the files on top of HEAD, or on the base if HEAD does not descend from it, and prints a bundle. It
// prints nothing if the files are those of the base. It uses plumbing, which runs no commit hook and signs nothing.
const bundleScript = `set -e
base=$1
git() { command git -c core.hooksPath=/dev/null -c core.fsmonitor=false "$@"; }
[ ! -e .git/index.lock ] || rm -f .git/index.lock
[ -f .git/index ] || git read-tree "$base"
git add --all
if [ -s .git/aside ]; then
	tree=$(git write-tree)
	git diff-tree -r "$tree" "$base" | grep -Fxf .git/aside |
		sed 's/^:[0-7]* \([0-7]*\) [0-9a-f]* \([0-9a-f]*\) ./\1 \2/' | git update-index --index-info
fi
tree=$(git write-tree)
old=$(git rev-parse --verify "$base^{tree}")
[ "$tree" != "$old" ] || exit 0
head=$(git rev-parse --quiet --verify HEAD) || head=$base
if [ "$head" != "$base" ]; then
	git merge-base --is-ancestor "$base" "$head" || head=$base
	old=$(git rev-parse --verify "$head^{tree}")
fi
[ "$tree" = "$old" ] || head=$(git commit-tree --no-gpg-sign -p "$head" "$tree")
git update-ref --no-deref HEAD "$head"
git bundle create --quiet - "$base..HEAD"
`

// Collect commits what is in a copy of base and brings that commit into the mirror. Commits made in the copy are kept, unless
// they do not descend from base or its .git is damaged. It returns base if no file differs. Nothing may be running in the copy.
func (m *Mirror) Collect(ctx context.Context, c Copy, base, message string) (string, error) {
	commit, err := m.collect(ctx, c, base, message)
	if !errors.Is(err, ErrUnusable) {
		return commit, err
	}
	// The files may still be good. Whatever stands in the place of .git moves out, and goes when the copy's folder does.
	if info, statErr := os.Lstat(c.Dir); statErr != nil || !info.IsDir() {
		return "", err
	}
	_ = os.Rename(filepath.Join(c.Dir, ".git"), c.Dir+"-damaged-"+rand.Text()) // It may be gone; writeGitDir fails if it stays.
	if m.writeGitDir(ctx, base, "", c) != nil {
		return "", err
	}
	return m.collect(ctx, c, base, message)
}

func (m *Mirror) collect(ctx context.Context, c Copy, base, message string) (string, error) {
	bundle, err := m.scratchFile()
	if err != nil {
		return "", err
	}
	defer bundle.Close()
	limited := &limitedWriter{out: bundle, room: MaxResult}
	command := c.command("sh", "-c", bundleScript, "sh", base)
	command.Stdin, command.Stdout = strings.NewReader(message), limited
	_, err = run(ctx, command)
	switch {
	case limited.err != nil:
		return "", limited.err
	case limited.room < 0:
		return "", fmt.Errorf("%w: the change is over the limit of %d MiB", ErrUnusable, MaxResult>>20)
	case err != nil:
		return "", unusable(err)
	case limited.room == MaxResult:
		return base, nil
	}
	if _, err := bundle.Seek(0, io.SeekStart); err != nil {
		return "", err
	}
	return m.unbundle(ctx, bufio.NewReader(bundle), base)
}

var bundleHead = regexp.MustCompile(`^([0-9a-f]{40}) HEAD\n$`)

// unbundle reads the header itself because `git bundle unbundle` does not check the objects.
func (m *Mirror) unbundle(ctx context.Context, bundle *bufio.Reader, base string) (commit string, err error) {
	for {
		line, err := bundle.ReadSlice('\n')
		if err != nil && !errors.Is(err, bufio.ErrBufferFull) {
			return "", fmt.Errorf("%w: its bundle is cut short", ErrUnusable)
		}
		if string(line) == "\n" {
			break
		}
		if match := bundleHead.FindSubmatch(line); match != nil {
			commit = string(match[1])
		}
	}
	if _, err := m.git(ctx, bundle, "index-pack", "--stdin", "--fix-thin", "--strict"); err != nil {
		return "", unusable(err)
	}
	if _, err := m.git(ctx, nil, "merge-base", "--is-ancestor", base, commit); err != nil {
		return "", unusable(err)
	}
	return commit, nil
}

// unusable wraps the error of a git that ran and failed in ErrUnusable. It returns any other error as it is.
func unusable(err error) error {
	if _, failed := errors.AsType[*commandError](err); failed {
		return fmt.Errorf("%w: %w", ErrUnusable, err)
	}
	return err
}

// scratchFile returns a file that is gone once it is closed.
func (m *Mirror) scratchFile() (*os.File, error) {
	file, err := os.CreateTemp(m.dir, "scratch-")
	if err != nil {
		return nil, err
	}
	if err := os.Remove(file.Name()); err != nil {
		return nil, errors.Join(err, file.Close())
	}
	return file, nil
}

// limitedWriter drops all that comes after its room is used up or its first error.
type limitedWriter struct {
	out  io.Writer
	room int64
	err  error
}

func (w *limitedWriter) Write(p []byte) (int, error) {
	w.room -= int64(len(p))
	if w.room >= 0 && w.err == nil {
		_, w.err = w.out.Write(p)
	}
	return len(p), nil
}
