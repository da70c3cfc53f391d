// Package notes carries a worker's notes folder from one activation to the next, through the hub.
package notes

import (
	"archive/tar"
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"maps"
	"time"

	"wheelhouse/internal/execution/runtimes"
	"wheelhouse/services/worker/workarea"
)

const (
	saveTimeout   = 30 * time.Second
	notesMemory   = "notes"
	maxNotes      = 1000
	maxNotesBytes = 8 << 20
	// otherSuffix marks the version of a note that another activation saved while this one was changing it too.
	otherSuffix = ".other"
)

// Memory is what the hub keeps for an activation's worker.
type Memory interface {
	Get(ctx context.Context, name string) ([]byte, error)
	Swap(ctx context.Context, name string, old, content []byte) (bool, error)
}

// Notes are the contents of a notes folder, by path. The hub keeps them as a tar archive.
type Notes map[string][]byte

// Open fills a site's notes folder, and returns what it put there.
func Open(ctx context.Context, memory Memory, site *runtimes.Site) (Notes, error) {
	kept, _, err := get(ctx, memory)
	if err == nil && len(kept) > 0 {
		err = site.PutNotes(kept)
	}
	return kept, err
}

// Save gives the hub what changed in a site's notes folder, on top of what other activations have saved meanwhile.
func Save(ctx context.Context, memory Memory, area *workarea.Area, site *runtimes.Site, opened Notes) error {
	left := Notes(area.ReadFiles(site.Notes, "notes", maxNotes, maxNotesBytes))
	if maps.EqualFunc(opened, left, bytes.Equal) {
		return nil
	}
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), saveTimeout)
	defer cancel()
	// A swap fails only because another has succeeded, so all get their turn.
	for {
		latest, old, err := get(ctx, memory)
		if err != nil {
			return err
		}
		latest.merge(opened, left)
		archive, err := latest.archive()
		if err != nil {
			return err
		}
		if saved, err := memory.Swap(ctx, notesMemory, old, archive); saved || err != nil {
			return err
		}
	}
}

// merge applies the changes from opened to left. A note that could not be read keeps its last version.
func (n Notes) merge(opened, left Notes) {
	for name, old := range opened {
		if _, stays := left[name]; !stays && bytes.Equal(n[name], old) {
			delete(n, name)
		}
	}
	for _, name := range workarea.SortedNames(left) {
		old, was := opened[name]
		if was && bytes.Equal(old, left[name]) {
			continue
		}
		if theirs, is := n[name]; is && !bytes.Equal(theirs, old) && !bytes.Equal(theirs, left[name]) {
			n.putBeside(name, theirs)
		}
		n[name] = left[name]
	}
	// One activation may have made a file where another made a folder.
	for _, name := range workarea.SortedNames(n) {
		for i, r := range name {
			if content, clash := n[name[:i]]; r == '/' && clash {
				delete(n, name[:i])
				n.putBeside(name[:i], content)
			}
		}
	}
}

func (n Notes) putBeside(name string, content []byte) {
	free := name + otherSuffix
	for i := 2; n[free] != nil; i++ {
		free = fmt.Sprint(name, otherSuffix, i)
	}
	n[free] = content
}

func (n Notes) archive() ([]byte, error) {
	var archive bytes.Buffer
	w := tar.NewWriter(&archive)
	for _, name := range workarea.SortedNames(n) {
		if err := w.WriteHeader(&tar.Header{Name: name, Size: int64(len(n[name])), Mode: 0o600, ModTime: time.Unix(0, 0)}); err != nil {
			return nil, err
		}
		if _, err := w.Write(n[name]); err != nil {
			return nil, err
		}
	}
	err := w.Close()
	return archive.Bytes(), err
}

// get returns the notes that the hub has, and the archive that they were in.
func get(ctx context.Context, memory Memory) (Notes, []byte, error) {
	archive, err := memory.Get(ctx, notesMemory)
	kept := Notes{}
	for r := tar.NewReader(bytes.NewReader(archive)); err == nil; {
		var header *tar.Header
		if header, err = r.Next(); errors.Is(err, io.EOF) {
			return kept, archive, nil
		} else if err == nil {
			kept[header.Name], err = io.ReadAll(r)
		}
	}
	return nil, nil, fmt.Errorf("read the worker's notes: %w", err)
}
