// Package pathspec matches a repository's files against patterns written as in .gitignore.
//
// It differs from git where git would surprise somebody who lists the files that a task may touch: "!" takes a file out
// even below a folder that matched, "./" anchors as "/" does, and "app/[id]" also matches a folder of that very name.
package pathspec

import (
	"regexp"
	"slices"
	"strings"
	"unicode"

	"github.com/bmatcuk/doublestar/v4"

	"wheelhouse/internal/support/fault"
)

const maxBytes = 1024

var (
	braceList = regexp.MustCompile(`\{[^}]*,[^}]*\}`)
	backslash = regexp.MustCompile(`\\[\pL\pN]`)
	braces    = regexp.MustCompile(`\\.|[{}]`)
	brackets  = regexp.MustCompile(`\\.|[\[\]]`)
)

type pattern struct {
	// segments start at the root. The last is never "**".
	segments []string
	negated  bool
	folder   bool
}

func parse(text string) (p pattern) {
	text, p.negated = strings.CutPrefix(strings.TrimSpace(text), "!")
	text, p.folder = strings.CutSuffix(text, "/")
	if !strings.Contains(text, "/") && text != "." {
		p.segments = []string{"**"}
	}
	for segment := range strings.SplitSeq(escape(braces, text), "/") {
		if segment != "" && segment != "." {
			p.segments = append(p.segments, segment)
		}
	}
	last := len(p.segments) - 1
	switch {
	case text == "":
		p.segments = nil
	case last < 0:
		p.segments, p.folder = []string{"*"}, false
	case p.segments[last] == "**":
		p.segments[last] = "*" // a folder that matches brings all below it
	}
	return p
}

// escape puts a backslash before each single character that re finds.
func escape(re *regexp.Regexp, text string) string {
	return re.ReplaceAllStringFunc(text, func(found string) string {
		if len(found) > 1 {
			return found
		}
		return `\` + found
	})
}

func (p pattern) matches(file string) bool {
	glob := strings.Join(p.segments, "/")
	literal := escape(brackets, glob)
	for end := 1; end <= len(file); end++ {
		if end < len(file) && file[end] != '/' || end == len(file) && p.folder {
			continue
		}
		if doublestar.MatchUnvalidated(glob, file[:end]) || doublestar.MatchUnvalidated(literal, file[:end]) {
			return true
		}
	}
	return false
}

// Match says whether the patterns select a file, given from the repository's root with forward slashes. The last pattern
// that matches decides, and an empty list selects nothing.
func Match(patterns []string, file string) bool {
	for _, text := range slices.Backward(patterns) {
		if p := parse(text); p.matches(file) {
			return !p.negated
		}
	}
	return false
}

// Check returns an Invalid fault if a pattern is malformed, or could not mean what its author hopes.
func Check(text string) error {
	if len(text) > maxBytes {
		return fault.New(fault.Invalid, "the pattern %.40q is longer than %d bytes", text, maxBytes)
	}
	var problem string
	p := parse(text)
	switch {
	case strings.ContainsFunc(text, unicode.IsControl):
		problem = "has a control character; give one pattern for each entry"
	case len(p.segments) == 0:
		problem = `names no file; write one such as "src/**" or "*.go"`
	case slices.Contains(p.segments, ".."):
		problem = `has ".." in it; give the path from the repository's root`
	case backslash.MatchString(text):
		problem = "has a backslash; separate folders with /"
	case braceList.MatchString(text):
		problem = "has a list in braces; give one pattern for each choice"
	case slices.ContainsFunc(p.segments, func(s string) bool { return !doublestar.ValidatePattern(s) }):
		problem = `has an unclosed [ or ends in a backslash; write \[ for the character itself`
	default:
		return nil
	}
	return fault.New(fault.Invalid, "the pattern %q %s", text, problem)
}
