// Package manualtest lets tests read the manual, and keep its generated parts current.
package manualtest

import (
	"flag"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
)

// marker ends the part of a reference that is written by hand.
const marker = "<!-- The rest is generated: run `make docs`. -->\n"

var update = flag.Bool("update", false, "rewrite the generated parts of docs/reference")

// Root returns the top of the repository.
func Root(t testing.TB) string {
	t.Helper()
	dir, err := os.Getwd()
	for ; err == nil && dir != filepath.Dir(dir); dir = filepath.Dir(dir) {
		if _, err := os.Stat(filepath.Join(dir, "go.mod")); err == nil {
			return dir
		}
	}
	t.Fatal("the test runs outside the repository", err)
	return ""
}

// Page is the text of one file.
type Page struct {
	// Path is from the top of the repository, with slashes.
	Path, Text string
}

// Read returns the file at a path from the top of the repository.
func Read(t testing.TB, name string) Page {
	t.Helper()
	text, err := os.ReadFile(filepath.Join(Root(t), name))
	if err != nil {
		t.Fatal(err)
	}
	return Page{name, string(text)}
}

// Pages returns the README and every page under docs.
func Pages(t testing.TB) []Page {
	t.Helper()
	pages := []Page{Read(t, "README.md")}
	err := fs.WalkDir(os.DirFS(Root(t)), "docs", func(name string, _ fs.DirEntry, err error) error {
		if path.Ext(name) == ".md" {
			pages = append(pages, Read(t, name))
		}
		return err
	})
	if err != nil {
		t.Fatal(err)
	}
	return pages
}

var (
	block = regexp.MustCompile("(?ms)^```(\\w*)\n(.*?)^```$")
	span  = regexp.MustCompile("`([^`]+)`")
)

// Blocks returns the page's code blocks that are marked with a language, or with none if that is empty.
func (p Page) Blocks(language string) []string {
	var blocks []string
	for _, found := range block.FindAllStringSubmatch(p.Text, -1) {
		if found[1] == language {
			blocks = append(blocks, found[2])
		}
	}
	return blocks
}

// Prose returns the page without its code blocks.
func (p Page) Prose() string { return block.ReplaceAllString(p.Text, "") }

// Spans returns the code that the page's prose quotes.
func (p Page) Spans() []string {
	var spans []string
	for _, found := range span.FindAllStringSubmatch(p.Prose(), -1) {
		spans = append(spans, found[1])
	}
	return spans
}

// Row returns one line of a table.
func Row(cells ...string) string {
	var row strings.Builder
	for _, cell := range cells {
		row.WriteString("| " + strings.ReplaceAll(cell, "|", `\|`) + " ")
	}
	return row.String() + "|\n"
}

// Table returns a blank line and the head of a table.
func Table(columns ...string) string {
	return "\n" + Row(columns...) + strings.Repeat("| --- ", len(columns)) + "|\n"
}

// Quote lists names as code.
func Quote(names ...string) string {
	if len(names) == 0 {
		return ""
	}
	return "`" + strings.Join(names, "`, `") + "`"
}

// Reference fails unless a page of docs/reference ends with the generated text. With -update it rewrites the page instead.
func Reference(t testing.TB, name, generated string) {
	t.Helper()
	page := Read(t, "docs/reference/"+name)
	written, _, _ := strings.Cut(page.Text, marker)
	want := written + marker + generated
	switch {
	case page.Text == want:
	case !*update:
		t.Errorf("%s is out of date; run `make docs`", page.Path)
	default:
		if err := os.WriteFile(filepath.Join(Root(t), page.Path), []byte(want), 0o644); err != nil {
			t.Fatal(err)
		}
	}
}
