package yamltree

import (
	"encoding/json"
	"errors"
	"regexp"
	"strings"
	"unicode"
	"unicode/utf8"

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
	lines := strings.Split(text, "\n")
	tokens := lexer.Tokenize(text)
	if outOfShape(tokens, found) {
		return nil
	}
	file, err := parser.Parse(tokens, 0, parser.AllowDuplicateMapKey())
	if err != nil {
		explainSyntax(err, lines, found)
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

// syntaxFixes gives the likely fix for a line that the parser refuses, by the parser's words and the line's look.
var syntaxFixes = []struct {
	message, line *regexp.Regexp
	fix           string
}{
	{anything, regexp.MustCompile(`^(<{7}|={7}|>{7})`), "finish the merge that left this conflict marker"},
	{anything, regexp.MustCompile("^\\s*```"), "remove the Markdown fence around the file"},
	{anything, regexp.MustCompile(`^\s*(//|/\*)`), "start a comment with #"},
	{anything, regexp.MustCompile(`:[\x{a0}\x{2000}-\x{200b}\x{202f}\x{3000}]`), "retype the non-breaking or other special space after the colon"},
	{anything, regexp.MustCompile(`[\[, ]\*\s*($|[\],])`), `write a star in quotes: "*"`},
	{regexp.MustCompile(`escape`), anything, "use single quotes around text that has backslashes"},
	{regexp.MustCompile(`quote`), anything, "close the quotes"},
	{regexp.MustCompile(`[\]}]'`), anything, "close the bracket, and put quotes around text that has , [ ] { or } inside it"},
	{anything, regexp.MustCompile(`^[^:{]+: +[^\s{"'].*:( |$)`), `put quotes around a value that has ": " in it`},
	{anything, regexp.MustCompile("^[^:]+: +([-\\[{\"'*&!|>%@`])"), "if the value is text, put single quotes around all of it"},
	{anything, regexp.MustCompile(`^\s*[\w-]+(:\S|\s*=|\s[^:]*$|$)`), "write `key: value`, with a colon and a space"},
	{anything, anything, "check that this line and the one above are indented like their neighbours"},
}

var anything = regexp.MustCompile(``)

// explainSyntax reports the parser's one error or, as they are the usual cause, every line with a false indent.
func explainSyntax(err error, lines []string, found *Findings) {
	at, message := Place{1, 1}, err.Error()
	if syntax, ok := errors.AsType[yaml.Error](err); ok {
		at, message = placeOf(syntax.GetToken()), syntax.GetMessage()
	}
	at.Line = min(at.Line, len(lines))
	if falseIndent(lines[at.Line-1]) >= 0 || strings.Contains(message, "\t") || strings.Contains(message, "tab ") {
		for i, line := range lines {
			if offset := falseIndent(line); offset >= 0 {
				r, _ := utf8.DecodeRuneInString(line[offset:])
				found.Add(Place{i + 1, offset + 1}, "this line is indented with %s; YAML takes only ordinary spaces", SpaceName(r))
			}
		}
		if len(found.All) > 0 {
			return
		}
	}
	for _, rule := range syntaxFixes {
		if rule.message.MatchString(message) && rule.line.MatchString(lines[at.Line-1]) {
			found.Add(at, "this is not valid YAML (%s); %s", message, rule.fix)
			return
		}
	}
}

// falseIndent returns the offset of a tab or an unusual space in a line's indent, or -1.
func falseIndent(line string) int {
	rest := strings.TrimLeft(line, " ")
	if r, _ := utf8.DecodeRuneInString(rest); unicode.IsSpace(r) && strings.TrimSpace(rest) != "" {
		return len(line) - len(rest)
	}
	return -1
}

// SpaceName names a space that YAML does not take as an indent.
func SpaceName(r rune) string {
	if r == '\t' {
		return "a tab"
	}
	return "a non-breaking or other special space"
}
