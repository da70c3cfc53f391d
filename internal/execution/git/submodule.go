package git

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
)

// maxNesting stops submodules that hold one another.
const maxNesting = 8

// ErrNoCommit means that a repository does not have a commit, such as the one that a submodule is set to.
var ErrNoCommit = errors.New("its repository does not have that commit")

// Submodule is a commit in the mirror, and where it goes in a working copy.
type Submodule struct{ Path, Commit string }

// Submodules fetches a commit's submodules and theirs, and lists them, parents first. The addresses are those of the commit
// declared, so that a change cannot choose what is fetched; a submodule that has none there stays empty. reach says how an
// address may be reached, if at all.
func (m *Mirror) Submodules(ctx context.Context, repo, declared, commit string, reach func(string) (Origin, error)) ([]Submodule, error) {
	var found []Submodule
	var walk func(repo, declared, commit, prefix string, depth int) error
	walk = func(repo, declared, commit, prefix string, depth int) error {
		addresses := m.declarations(ctx, declared)
		if len(addresses) == 0 {
			return nil
		}
		if depth == maxNesting {
			return fmt.Errorf("the submodules of %s are nested more than %d deep", prefix, maxNesting)
		}
		listed, err := m.git(ctx, nil, "ls-tree", "-r", "-z", commit)
		if err != nil {
			return err
		}
		for entry := range strings.SplitSeq(listed, "\x00") {
			link, isLink := strings.CutPrefix(entry, "160000 commit ")
			at, path, _ := strings.Cut(link, "\t")
			if !isLink || addresses[path] == "" {
				continue
			}
			address := resolveAddress(repo, addresses[path])
			origin, err := reach(address)
			if err == nil {
				err = m.fetchCommit(ctx, origin, at)
			}
			if err != nil {
				return fmt.Errorf("the submodule %s, at %.12s: %w", prefix+path, at, err)
			}
			found = append(found, Submodule{Path: prefix + path, Commit: at})
			if err := walk(address, at, at, prefix+path+"/", depth+1); err != nil {
				return err
			}
		}
		return nil
	}
	err := walk(repo, declared, commit, "", 0)
	return found, err
}

// declarations maps the paths in a commit's .gitmodules to their addresses, but for those that ask not to be checked out.
func (m *Mirror) declarations(ctx context.Context, commit string) map[string]string {
	listed, _ := m.git(ctx, nil, "config", "--no-includes", "--blob", commit+":.gitmodules", "--list", "-z") // Most have no such file.
	settings, addresses := map[string]string{}, map[string]string{}
	for entry := range strings.SplitSeq(listed, "\x00") {
		key, value, _ := strings.Cut(entry, "\n")
		settings[key] = value
	}
	for key, path := range settings {
		if name, isPath := strings.CutSuffix(key, ".path"); isPath && settings[name+".update"] != "none" {
			addresses[path] = settings[name+".url"]
		}
	}
	return addresses
}

// resolveAddress reads an address that may be relative to that of the repository that declares it.
func resolveAddress(parent, address string) string {
	if !strings.HasPrefix(address, "./") && !strings.HasPrefix(address, "../") {
		return address
	}
	parent, separator := strings.TrimSuffix(parent, "/"), "/"
	for {
		if rest, here := strings.CutPrefix(address, "./"); here {
			address = rest
		} else if rest, up := strings.CutPrefix(address, "../"); up {
			if i := strings.LastIndexAny(parent, "/:"); i >= 0 {
				parent, separator = parent[:i], parent[i:i+1]
			}
			address = rest
		} else {
			return parent + separator + address
		}
	}
}

func (m *Mirror) fetchCommit(ctx context.Context, origin Origin, commit string) error {
	ref := "refs/submodules/" + commit
	if _, err := m.git(ctx, nil, "show-ref", "--verify", "--quiet", ref); err == nil {
		return nil
	}
	return m.update(ctx, func() error {
		fetch := func(refspec string) error {
			_, err := m.runRemote(ctx, origin, "fetch", "--quiet", "--no-tags", "--update-shallow", "--", origin.URL, refspec)
			return err
		}
		if fetch(commit+":"+ref) == nil {
			return nil
		}
		// Not every server gives out a commit by its name.
		if err := fetch(fmt.Sprintf("+refs/heads/*:refs/fetched/%.8x/*", sha256.Sum256([]byte(origin.URL)))); err != nil {
			return fmt.Errorf("%w %s: %w", ErrNoRepository, Display(origin.URL), err)
		}
		if holders, _ := m.git(ctx, nil, "for-each-ref", "--count=1", "--contains="+commit, "refs/fetched"); holders == "" {
			return errors.Join(ErrNoCommit, ctx.Err())
		}
		_, err := m.git(ctx, nil, "update-ref", ref, commit)
		return err
	})
}

// Populate checks out submodules in a new copy, where no command has run yet.
func (m *Mirror) Populate(ctx context.Context, c Copy, submodules []Submodule) error {
	root, err := filepath.EvalSymlinks(c.Dir)
	if err != nil {
		return err
	}
	for _, s := range submodules {
		inner := Copy{Dir: filepath.Join(root, s.Path), Sandbox: c.Sandbox, Author: c.Author}
		resolved, _ := filepath.EvalSymlinks(inner.Dir)
		if entries, err := os.ReadDir(inner.Dir); err != nil || len(entries) > 0 || resolved != inner.Dir || !filepath.IsLocal(s.Path) {
			return fmt.Errorf("the place of the submodule %s is not an empty folder", s.Path)
		}
		if err := m.Checkout(ctx, s.Commit, inner); err != nil {
			return fmt.Errorf("the submodule %s: %w", s.Path, err)
		}
	}
	return nil
}
