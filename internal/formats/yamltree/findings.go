// Package yamltree reads YAML and JSON into a tree in which every value has its line and column, and collects the
// mistakes that it and its callers find in a file.
package yamltree

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
)

// MaxBytes is the limit on a document's size with every alias written out.
const MaxBytes = 8 << 20

// Place is a position in a file. Both numbers count from 1.
type Place struct{ Line, Column int }

// Mistake is one thing wrong with a file.
type Mistake struct {
	File         string
	Line, Column int
	// Message has the cause and the likely fix.
	Message string
}

func (m Mistake) String() string {
	return fmt.Sprintf("%s:%d:%d: %s", m.File, m.Line, m.Column, m.Message)
}

// Mistakes is all that is wrong with a file, in the file's order.
type Mistakes []Mistake

func (m Mistakes) Error() string {
	lines := make([]string, len(m))
	for i, mistake := range m {
		lines[i] = mistake.String()
	}
	return strings.Join(lines, "\n")
}

// Findings gathers a file's mistakes.
type Findings struct {
	File string
	All  Mistakes
}

// Add records a mistake.
func (f *Findings) Add(at Place, format string, args ...any) {
	f.All = append(f.All, Mistake{f.File, at.Line, at.Column, fmt.Sprintf(format, args...)})
}

// Expect says whether a value is of a kind, and records a mistake if not: "WHAT is a list; it takes FORM".
func (f *Findings) Expect(n *Node, want Kind, what, form string) bool {
	if n.Kind != want && n.Kind != Broken {
		got := map[Kind]string{Null: "empty", Scalar: fmt.Sprintf("the text %.40q", n.Text), Sequence: "a list", Mapping: "a mapping"}
		f.Add(n.Place, "%s is %s; it takes %s", what, got[n.Kind], form)
	}
	return n.Kind == want
}

// Sorted returns the mistakes in the file's order, without the repeats that aliases of a wrong value make.
func (f *Findings) Sorted() Mistakes {
	slices.SortFunc(f.All, func(a, b Mistake) int {
		return cmp.Or(a.Line-b.Line, a.Column-b.Column, strings.Compare(a.Message, b.Message))
	})
	return slices.Compact(f.All)
}
