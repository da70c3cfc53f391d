package github

import (
	"strings"
	"unicode"

	"github.com/tidwall/gjson"

	"wheelhouse/internal/support/redact"
)

// The limits, in bytes, lie above what GitHub allows: 256 characters in a title and 65,536 in a body.
const (
	maxName  = 256
	maxLine  = 1024
	maxText  = 256 << 10
	maxNames = 100
)

// node is a place in a payload. Its readers take several paths and return the first value that is not empty.
type node struct{ gjson.Result }

func parse(payload []byte) node { return node{gjson.ParseBytes(payload)} }

func (n node) at(path string) node { return node{n.Get(path)} }

func (n node) first(paths []string) string {
	for _, path := range paths {
		if value := n.Get(path); value.Type == gjson.String && strings.TrimSpace(value.Str) != "" {
			return value.Str
		}
	}
	return ""
}

func (n node) name(paths ...string) string { return oneLine(n.first(paths), maxName) }

func (n node) line(paths ...string) string { return oneLine(n.first(paths), maxLine) }

// words reads an identifier, such as timed_out, as prose.
func (n node) words(paths ...string) string { return spaced(n.name(paths...)) }

func (n node) text(paths ...string) string {
	text := strings.NewReplacer("\x00", "\uFFFD", "\r\n", "\n").Replace(n.first(paths))
	return cut(strings.Trim(strings.ToValidUTF8(text, "\uFFFD"), "\n"), maxText)
}

// link reads an http or https URL, and nothing else that a client might follow.
func (n node) link(paths ...string) string {
	for _, path := range paths {
		if link := n.line(path); strings.HasPrefix(link, "https://") || strings.HasPrefix(link, "http://") {
			return link
		}
	}
	return ""
}

// commit reads a commit's hash in its short form.
func (n node) commit(paths ...string) string {
	hash := []rune(n.name(paths...))
	return string(hash[:min(len(hash), 7)])
}

func (n node) number(path string) int64 { return n.Get(path).Int() }

func (n node) is(path string) bool { return n.Get(path).Type == gjson.True }

// items returns at most limit items of a list, and how many it has in all.
func (n node) items(path string, limit int) (items []node, total int) {
	if list := n.Get(path); list.IsArray() {
		list.ForEach(func(_, item gjson.Result) bool {
			total++
			if total <= limit {
				items = append(items, node{item})
			}
			return true
		})
	}
	return items, total
}

// names reads one field from each item of a list. An item that is a string stands for itself.
func (n node) names(path, field string) []string {
	var names []string
	items, _ := n.items(path, maxNames)
	for _, item := range items {
		if name := item.name(field, "@this"); name != "" {
			names = append(names, name)
		}
	}
	return names
}

func spaced(identifier string) string { return strings.ReplaceAll(identifier, "_", " ") }

// oneLine makes text a single line of valid UTF-8, without control characters.
func oneLine(text string, limit int) string {
	words := strings.FieldsFunc(strings.ToValidUTF8(cut(text, 4*limit), "\uFFFD"), func(r rune) bool {
		return unicode.IsSpace(r) || unicode.IsControl(r)
	})
	return cut(strings.Join(words, " "), limit)
}

// cut shortens text to at most limit bytes, between characters, and marks the cut.
func cut(text string, limit int) string {
	if len(text) <= limit {
		return text
	}
	head, _ := redact.Cut(text, limit-len("…"))
	return head + "…"
}
