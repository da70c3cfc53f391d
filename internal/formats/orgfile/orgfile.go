// Package orgfile reads and writes org files: a Chart as YAML or JSON.
//
// The keys come from the Chart's protobuf descriptors, by the conventions in keys.go, so a new field needs no code
// here. This package checks form only. The hub checks meaning, and File.Locate finds the lines that it complains of.
package orgfile

import (
	"fmt"
	"io"
	"slices"
	"strconv"

	v1 "wheelhouse/gen/wheelhouse/v1"
	"wheelhouse/internal/formats/yamltree"
	"wheelhouse/internal/support/usertext"
)

// MaxBytes is the limit on a file's size, and on its size with every alias written out.
const MaxBytes = yamltree.MaxBytes

// File is an org file that has been read.
type File struct {
	Chart *v1.Chart
	name  string
	root  *yamltree.Node
}

// Mistakes is all that is wrong with a file, in the file's order.
type Mistakes = yamltree.Mistakes

// Read reads an org file. It calls the file name in messages, and takes relative paths from dir. If the content is
// wrong, the error is a Mistakes.
func Read(r io.Reader, name, dir string) (*File, error) {
	data, err := io.ReadAll(io.LimitReader(r, MaxBytes+1))
	if err != nil {
		return nil, err
	}
	if len(data) > MaxBytes {
		return nil, fmt.Errorf("%s is over the limit of %d MiB for an org file", name, MaxBytes>>20)
	}
	text, err := usertext.Decode(data)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", name, err)
	}
	found := &yamltree.Findings{File: name}
	file := &File{Chart: &v1.Chart{}, name: name, root: yamltree.Parse(text, "org: NAME", found)}
	if file.root != nil {
		(&decoder{Findings: found, dir: dir}).message(file.root, file.Chart.ProtoReflect(), "an org file")
	}
	if len(found.All) > 0 {
		return nil, found.Sorted()
	}
	return file, nil
}

// Locate gives each of the hub's problems its place in the file: the nearest one, if its path is not there.
func (f *File) Locate(problems []*v1.Problem) Mistakes {
	found := &yamltree.Findings{File: f.name}
	for _, problem := range problems {
		at, here := f.root.Place, f.root
		for _, step := range problem.GetPath() {
			if index, err := strconv.Atoi(step); err == nil && index >= 0 && index < len(here.Items) {
				here = here.Items[index]
				at = here.Place
				continue
			}
			index := slices.IndexFunc(here.Entries, func(e yamltree.Entry) bool { return e.Key == step })
			if index < 0 {
				break
			}
			at, here = here.Entries[index].Place, here.Entries[index].Value
		}
		found.Add(at, "%s", problem.GetMessage())
	}
	return found.Sorted()
}
