package yamltree

import (
	"strings"

	"github.com/goccy/go-yaml/token"
)

// These limits bound the work of the parser, which takes most of a kilobyte for each value, and whose time grows with
// the square of a document's depth and of a mapping's length.
const (
	maxMarks = 500_000
	maxDepth = 64
	maxKeys  = 20_000
)

// tooManyMarks records a mistake if the text has too many characters that could start a value. It runs before the
// lexer does.
func tooManyMarks(text string, found *Findings) bool {
	marks := 0
	for _, mark := range []string{",", ":", "[", "{", "- ", "-\n", "? ", " &", " !", "#"} {
		marks += strings.Count(text, mark)
	}
	if marks > maxMarks {
		found.Add(Place{1, 1}, "the file has more than the limit of %d commas, colons and other marks; split it", maxMarks)
	}
	return marks > maxMarks
}

// tooDeepOrLong records a mistake if nesting is too deep or a mapping is too long.
func tooDeepOrLong(tokens token.Tokens, found *Findings) bool {
	type mapping struct{ column, keys int }
	var open []mapping
	brackets, prefixes := 0, 0
	for _, t := range tokens {
		switch t.Type {
		case token.SequenceStartType, token.MappingStartType:
			brackets++
		case token.SequenceEndType, token.MappingEndType:
			brackets = max(0, brackets-1)
		case token.SequenceEntryType, token.MappingKeyType, token.AnchorType, token.TagType:
			prefixes++
		default:
			if t.PreviousType() != token.AnchorType {
				prefixes = 0
			}
		}
		if t.Type == token.MappingValueType && brackets == 0 {
			column := placeOf(t.Prev).Column
			for len(open) > 0 && open[len(open)-1].column > column {
				open = open[:len(open)-1]
			}
			if len(open) == 0 || open[len(open)-1].column < column {
				open = append(open, mapping{column: column})
			}
			open[len(open)-1].keys++
			if open[len(open)-1].keys > maxKeys {
				found.Add(placeOf(t.Prev), "this mapping has more than the limit of %d keys; split the file", maxKeys)
				return true
			}
		}
		if max(len(open), brackets+prefixes) > maxDepth {
			found.Add(placeOf(t), "this is nested more than %d deep; close the brackets before it, or indent less", maxDepth)
			return true
		}
	}
	return false
}
