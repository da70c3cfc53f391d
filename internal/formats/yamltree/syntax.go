package yamltree

import (
	"encoding/json"
	"errors"
	"strings"

	"github.com/goccy/go-yaml"
	"github.com/goccy/go-yaml/ast"
	"github.com/goccy/go-yaml/lexer"
	"github.com/goccy/go-yaml/parser"
	"github.com/goccy/go-yaml/token"
)

// Parse returns the text's one document, or nil if it cannot be read at all. For an empty one, it suggests the opening.
func Parse(text, opening string, found *Findings) *Node {
	if tooManyMarks(text, found) {
		return nil
	}
	if json.Valid([]byte(text)) {
		text = strings.ReplaceAll(text, "\t", " ") // JSON has tabs only between its tokens.
	}
	tokens := lexer.Tokenize(text)
	if outOfShape(tokens, found) {
		return nil
	}
	file, err := parser.Parse(tokens, 0, parser.AllowDuplicateMapKey())
	if err != nil {
		found.addSyntaxError(err)
		return nil
	}
	var bodies []ast.Node
	for _, doc := range file.Docs {
		if doc.Body != nil && doc.Body.Type() != ast.DirectiveType {
			bodies = append(bodies, doc.Body)
		}
	}
	if len(bodies) == 0 {
		found.Add(Place{1, 1}, "the file is empty; start it with `%s`", opening)
		return nil
	}
	if len(bodies) > 1 {
		found.Add(Place{placeOf(bodies[1].GetToken()).Line, 1},
			"a second document starts here; a file holds only one, so remove the `---` above or split the file")
	}
	b := &builder{Findings: found, anchors: map[string]*Node{}}
	root := b.build(bodies[0])
	if b.overflowed {
		return nil
	}
	return root
}

func placeOf(t *token.Token) Place {
	if t == nil || t.Position == nil {
		return Place{1, 1}
	}
	return Place{max(1, t.Position.Line), max(1, t.Position.Column)}
}

// addSyntaxError records the parser's own message, at the place that it names.
func (f *Findings) addSyntaxError(err error) {
	at, message := Place{1, 1}, err.Error()
	syntax, hasPlace := errors.AsType[yaml.Error](err)
	if hasPlace {
		at, message = placeOf(syntax.GetToken()), syntax.GetMessage()
	}
	f.Add(at, "this is not valid YAML: %q", message) // In quotes, a tab or a control character in it can be seen.
}
