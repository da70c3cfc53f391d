package worker

import (
	"crypto/rand"
	"errors"
	"io/fs"
	"log/slog"
	"maps"
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"wheelhouse/internal/execution/git"
	"wheelhouse/internal/execution/runtimes"
	"wheelhouse/services/worker/snapshot"
)

// folders lays out the worker folder and knows which parts are in use. It is safe for concurrent use.
//
//	orgs/ORG/pods/POD/           mirror.git, cache, and copies/N/work and homes/N for its checks
//	orgs/ORG/workers/WORKSPACE/  the worker's home and copies/N/work
//	tmp/                         temporary folders, and those that are about to be deleted
type folders struct {
	dir    string
	logger *slog.Logger

	mu sync.Mutex
	// users counts the jobs that use each org's, pod's or worker's folder.
	users map[string]int
	pods  map[string]*pod
	// idle has the working copies that wait to be used again.
	idle map[string]*slot
}

// pod is what the jobs of one pod share.
type pod struct {
	dir    string
	mirror *git.Mirror
	cache  *snapshot.Snapshot
	// gateTurn is held while the gate runs on a base, so that jobs that start together run it once.
	gateTurn chan struct{}

	mu sync.Mutex
	// green has the latest runs of the gate that passed, on bases and on goals' work.
	green []gateRun
}

type gateRun struct{ commit, recipe string }

func (p *pod) isGreen(run gateRun) bool {
	p.mu.Lock()
	defer p.mu.Unlock()
	return slices.Contains(p.green, run)
}

func (p *pod) setGreen(run gateRun, green bool) {
	const remembered = 64
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.green = slices.DeleteFunc(p.green, func(r gateRun) bool { return r == run }); green {
		p.green = append(p.green[max(0, len(p.green)+1-remembered):], run)
	}
}

func newFolders(dir string, logger *slog.Logger) *folders {
	return &folders{dir: dir, logger: logger, users: map[string]int{}, pods: map[string]*pod{}, idle: map[string]*slot{}}
}

// element makes a name of the hub's safe as one element of a path.
func element(name string) string {
	if name == "" {
		return "%"
	}
	return strings.ReplaceAll(url.PathEscape(name), ".", "%2E")
}

func (f *folders) org(id string) string { return filepath.Join(f.dir, "orgs", element(id)) }

func (f *folders) podDir(org, name string) string {
	return filepath.Join(f.org(org), "pods", element(name))
}

func (f *folders) workerDir(org, workspace string) string {
	return filepath.Join(f.org(org), "workers", element(workspace))
}

// scratch names a new temporary folder. The name is short because programs put Unix sockets there.
func (f *folders) scratch() string {
	return filepath.Join(f.dir, "tmp", strings.ToLower(rand.Text()[:10]))
}

func (f *folders) pod(org, name string) *pod {
	dir := f.podDir(org, name)
	f.mu.Lock()
	defer f.mu.Unlock()
	if f.pods[dir] == nil {
		f.pods[dir] = &pod{
			dir: dir, mirror: git.NewMirror(filepath.Join(dir, "mirror.git")), gateTurn: make(chan struct{}, 1),
			cache: snapshot.New(filepath.Join(dir, "cache"), maxHome),
		}
	}
	return f.pods[dir]
}

// use keeps folders from being discarded until the returned function is called.
func (f *folders) use(dirs ...string) (done func()) {
	add := func(n int) {
		f.mu.Lock()
		defer f.mu.Unlock()
		for _, dir := range dirs {
			if f.users[dir] += n; f.users[dir] == 0 {
				delete(f.users, dir)
			}
		}
	}
	add(1)
	return func() { add(-1) }
}

// discard frees a folder's name at once, unless it is in use, and returns what is left to remove.
func (f *folders) discard(dir string) (remains string) { return f.discardPart(dir, dir) }

// discardPart is discard for a folder that is in use whenever owner is.
func (f *folders) discardPart(owner, dir string) (remains string) {
	f.mu.Lock()
	defer f.mu.Unlock()
	remains = f.scratch()
	if f.users[owner] > 0 {
		return remains
	}
	for podDir := range f.pods {
		if inside(podDir, owner) {
			delete(f.pods, podDir)
		}
	}
	maps.DeleteFunc(f.idle, func(slot string, _ *slot) bool { return inside(slot, dir) })
	if err := os.Rename(dir, remains); err != nil && !errors.Is(err, fs.ErrNotExist) {
		f.logger.Warn("cannot discard a folder", "error", err)
	}
	return remains
}

func (f *folders) remove(dir string) {
	if err := snapshot.Remove(dir); err != nil {
		f.logger.Warn("cannot remove a folder", "error", err)
	}
}

// recover removes what a killed service left behind.
func (f *folders) recover() error {
	tmp := filepath.Join(f.dir, "tmp")
	f.remove(tmp)
	for _, org := range children(filepath.Join(f.dir, "orgs")) {
		for _, owner := range owners(org) {
			f.remove(filepath.Join(owner, "copies"))
		}
	}
	return runtimes.MakeFolder(tmp)
}

// owners lists the folders of an org's pods and workers.
func owners(orgDir string) []string {
	return append(children(filepath.Join(orgDir, "pods")), children(filepath.Join(orgDir, "workers"))...)
}

func children(dir string) []string {
	entries, _ := os.ReadDir(dir) // A folder that is missing has none.
	paths := make([]string, len(entries))
	for i, entry := range entries {
		paths[i] = filepath.Join(dir, entry.Name())
	}
	return paths
}
