package worker

import (
	"cmp"
	"context"
	"crypto/rand"
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/gofrs/flock"

	"wheelhouse/internal/execution/launcher"
	"wheelhouse/internal/execution/runtimes"
)

// DefaultDir returns the worker folder that goes with a data folder. Root's is under /var/lib, because its commands give up
// root and then cannot pass through its home.
func DefaultDir(data string) (string, error) {
	name := fmt.Sprintf("%.4x", sha256.Sum256([]byte(realPath(data))))
	if os.Geteuid() == 0 {
		return filepath.Join("/var/lib/wheelhouse-worker", name), nil
	}
	cache, err := os.UserCacheDir()
	if err != nil {
		return "", fmt.Errorf("find a place for the worker folder: %w", err)
	}
	return filepath.Join(cache, "wheelhouse-worker", name), nil
}

// host is the worker folder, locked and ready for jobs.
type host struct {
	// id outlasts restarts, so that the hub can tell which leases and pins were this host's.
	id      string
	lock    *flock.Flock
	folders *folders
	sites   *runtimes.Host
	config  Config

	displays displays
}

func openHost(ctx context.Context, config Config) (*host, error) {
	h := &host{config: config, lock: flock.New(filepath.Join(config.Dir, "lock")), folders: newFolders(config.Dir, config.Logger)}
	if err := h.open(ctx, config); err != nil {
		h.close()
		return nil, fmt.Errorf("the worker folder %s: %w", config.Dir, err)
	}
	return h, nil
}

func (h *host) open(ctx context.Context, config Config) error {
	bin := filepath.Join(config.Dir, "bin")
	if err := runtimes.MakeFolder(bin); err != nil {
		return err
	}
	locked, err := h.lock.TryLock()
	if err != nil {
		return err
	}
	if !locked {
		return errors.New("another worker service is using it; stop that one, or give each its own folder")
	}
	if h.id, err = hostID(cmp.Or(config.IDFile, filepath.Join(config.Dir, "host-id"))); err != nil {
		return err
	}
	if err := installSelf(filepath.Join(bin, "wheelhouse")); err != nil {
		return fmt.Errorf("put wheelhouse on the workers' PATH: %w", err)
	}
	if err := h.folders.recover(); err != nil {
		return err
	}
	// A relative entry would let a working copy replace the programs that check it.
	path := strings.Join(slices.DeleteFunc(filepath.SplitList(os.Getenv("PATH")), func(entry string) bool {
		return !filepath.IsAbs(entry)
	}), string(os.PathListSeparator))
	h.sites = &runtimes.Host{Path: bin + string(os.PathListSeparator) + path, Env: launcher.ToolEnv()}
	if err := launcher.Available(); err != nil {
		config.Logger.Warn("only trusted orgs can work, and their commands run unconfined, with all the access of this user", "reason", err)
		return nil
	}
	hidden := append(slices.Clone(config.Hidden), config.Dir)
	h.sites.Sandbox = &launcher.Sandbox{
		Readable: append(launcher.ToolPaths(path, hidden...), bin), Hidden: hidden, DenyPorts: config.DenyPorts,
	}
	return h.probe(ctx)
}

// probe fails the start, rather than every task, if confined commands cannot reach the folder.
func (h *host) probe(ctx context.Context) error {
	scratch := h.folders.scratch()
	defer h.folders.remove(scratch)
	site, err := h.sites.NewSite(filepath.Join(scratch, "work"), filepath.Join(scratch, "home"), scratch)
	if err != nil {
		return err
	}
	exit, err := launcher.Run(ctx, site.Command("sh", "-c", `: > "$HOME/probe"`))
	if err == nil && exit != (launcher.Exit{}) {
		err = errors.New("a trial " + runtimes.Describe(exit))
	}
	if err != nil {
		return fmt.Errorf("confined commands cannot use it (%w); choose one whose parent folders every user may pass through", err)
	}
	return nil
}

func (h *host) close() {
	h.folders.dropIdle(0)
	_ = h.lock.Close() // The lock ends with the process anyway.
}

func hostID(file string) (string, error) {
	saved, err := os.ReadFile(file)
	if id := strings.TrimSpace(string(saved)); id != "" || err != nil && !errors.Is(err, fs.ErrNotExist) {
		return id, err
	}
	name, _ := os.Hostname() // It only helps people to tell hosts apart.
	id := fmt.Sprintf("%.64s-%.10s", name, strings.ToLower(rand.Text()))
	return id, os.WriteFile(file, []byte(id+"\n"), 0o600)
}

// installSelf puts this program where confined commands can run it, which its own folder may not allow.
func installSelf(target string) error {
	self, err := os.Executable()
	if err != nil {
		return err
	}
	source, err := os.Open(self)
	if err != nil {
		return err
	}
	defer source.Close()
	info, err := source.Stat()
	if err != nil {
		return err
	}
	if old, err := os.Stat(target); err == nil && old.Size() == info.Size() && old.ModTime().Equal(info.ModTime()) {
		return nil
	}
	if err := os.RemoveAll(target); err != nil {
		return err
	}
	if info.Mode()&0o005 == 0o005 && os.Link(realPath(self), target) == nil {
		return nil
	}
	copied, err := os.Create(target)
	if err != nil {
		return err
	}
	_, err = io.Copy(copied, source)
	if err := errors.Join(err, copied.Chmod(0o755), copied.Close()); err != nil {
		return err
	}
	return os.Chtimes(target, info.ModTime(), info.ModTime())
}

// realPath makes a path absolute and resolves the links in as much of it as exists.
func realPath(path string) string {
	if absolute, err := filepath.Abs(path); err == nil {
		path = absolute
	}
	if resolved, err := filepath.EvalSymlinks(path); err == nil {
		return resolved
	}
	if parent := filepath.Dir(path); parent != path {
		return filepath.Join(realPath(parent), filepath.Base(path))
	}
	return path
}

func inside(path, folder string) bool {
	relative, err := filepath.Rel(folder, path)
	return err == nil && filepath.IsLocal(relative)
}
