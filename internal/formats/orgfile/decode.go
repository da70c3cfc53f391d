package orgfile

import (
	"fmt"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"google.golang.org/protobuf/reflect/protoreflect"

	v1 "wheelhouse/gen/wheelhouse/v1"
	"wheelhouse/internal/formats/yamltree"
	"wheelhouse/internal/support/fault"
)

// decoder fills messages from nodes. It goes on after a mistake, so as to find them all.
type decoder struct {
	*yamltree.Findings
	dir string
}

func (d *decoder) message(n *yamltree.Node, m protoreflect.Message, what string) {
	d.keys(n, m, fieldsOf(m.Descriptor(), nil), what)
}

func (d *decoder) keys(n *yamltree.Node, m protoreflect.Message, fields []field, what string) {
	if !d.Expect(n, yamltree.Mapping, what, "keys such as `"+exampleKey(fields)+":`") {
		return
	}
	for _, e := range n.Entries {
		index := slices.IndexFunc(fields, func(f field) bool { return keyOf(f) == e.Key })
		if index < 0 {
			d.unknownKey(e, m.Descriptor(), fields, what)
			continue
		}
		f := fields[index]
		if oneof := f.ContainingOneof(); oneof != nil && m.WhichOneof(oneof) != nil {
			d.Add(e.Place, "%s already has the %s %s; keep only one", what, oneof.Name(), keyOf(m.WhichOneof(oneof)))
			continue
		}
		d.field(e.Value, m, f)
	}
}

func exampleKey(fields []field) string {
	if len(fields) == 0 {
		return "key"
	}
	return keyOf(fields[0])
}

func (d *decoder) unknownKey(e yamltree.Entry, in protoreflect.MessageDescriptor, fields []field, what string) {
	if in == chartDescriptor && strings.HasPrefix(e.Key, "x-") {
		return // A place for anchors.
	}
	keys := make([]string, len(fields))
	for i, f := range fields {
		keys[i] = keyOf(f)
	}
	fix := "its keys are " + strings.Join(keys, ", ")
	first, _ := utf8.DecodeRuneInString(e.Key)
	guess, home := fault.Suggest(e.Key, keys), homeOf(e.Key, chartDescriptor, "the top level")
	switch {
	case unicode.IsSpace(first):
		fix = "it starts with a non-breaking or other special space, and YAML indents only with ordinary ones"
	case e.Value.Kind == yamltree.Null && strings.Trim(e.Key, "0123456789%") == "":
		fix = "inside brackets a comma ends a number, so write one such as 2_000_000 or 0.5"
	case slices.Contains(keys, e.Key+"_usd"):
		fix = fmt.Sprintf("did you mean %q?", e.Key+"_usd")
	case strings.Contains(e.Key, ":"):
		fix = "put a space after the colon"
	case e.Key == "name" && in.Fields().ByName("name") != nil:
		fix = "its name is the key above, so remove this line"
	case guess != "" && home == "":
		fix = fmt.Sprintf("did you mean %q?", guess)
	case home != "":
		fix = fmt.Sprintf("that is a key of %s, so check the indentation (%s)", home, fix)
	case e.Value.Kind == yamltree.Null && strings.Contains(e.Key, " "):
		fix = "if it is part of a value that has a comma, put quotes around that value"
	}
	d.Add(e.Place, "%s has no key %.80q; %s", what, e.Key, fix)
}

var chartDescriptor = (*v1.Chart)(nil).ProtoReflect().Descriptor()

// homeOf names the places where a key is known.
func homeOf(key string, in protoreflect.MessageDescriptor, what string) string {
	var homes []string
	for _, f := range fieldsOf(in, nil) {
		if keyOf(f) == key {
			return what
		}
		if !hasKeys(f) {
			continue
		}
		inner := "`" + keyOf(f) + "`"
		if nameField(f) != nil {
			inner = "a " + singular(f)
		}
		if home := homeOf(key, f.Message(), inner); home != "" {
			for home := range strings.SplitSeq(home, " or ") {
				if !slices.Contains(homes, home) {
					homes = append(homes, home)
				}
			}
		}
	}
	return strings.Join(homes, " or ")
}

func singular(list field) string { return strings.TrimSuffix(keyOf(list), "s") }

func (d *decoder) field(n *yamltree.Node, m protoreflect.Message, f field) {
	key := keyOf(f)
	switch {
	case n.Kind == yamltree.Null:
	case nameField(f) != nil:
		d.named(n, m.Mutable(f).List(), f)
	case f.IsList():
		d.list(n, m.Mutable(f).List(), f)
	case f.IsMap():
		if d.Expect(n, yamltree.Mapping, key, "lines of the form `NAME: value`") {
			for _, e := range n.Entries {
				entries := m.Mutable(f).Map()
				if value, ok := d.value(e.Value, f.MapValue(), e.Key, entries.NewValue); ok {
					entries.Set(protoreflect.ValueOfString(e.Key).MapKey(), value)
				}
			}
		}
	default:
		if value, ok := d.value(n, f, key, func() protoreflect.Value { return m.NewField(f) }); ok {
			m.Set(f, value)
		}
	}
}

func (d *decoder) named(n *yamltree.Node, list protoreflect.List, f field) {
	if !d.Expect(n, yamltree.Mapping, keyOf(f), "each "+singular(f)+" under its name, as `NAME:` with no dash") {
		return
	}
	name := nameField(f)
	for _, e := range slices.SortedFunc(slices.Values(n.Entries), func(a, b yamltree.Entry) int { return strings.Compare(a.Key, b.Key) }) {
		item := list.AppendMutable().Message()
		item.Set(name, protoreflect.ValueOfString(e.Key))
		if e.Value.Kind != yamltree.Null {
			d.keys(e.Value, item, fieldsOf(f.Message(), name), fmt.Sprintf("%s %.80q", singular(f), e.Key))
		}
	}
}

func (d *decoder) list(n *yamltree.Node, list protoreflect.List, f field) {
	items := n.Items
	if n.Kind == yamltree.Scalar && !strings.ContainsAny(n.Text, ", ") {
		items = []*yamltree.Node{n}
	} else if !d.Expect(n, yamltree.Sequence, keyOf(f), "a list, such as [a, b]") {
		return
	}
	for _, item := range items {
		if value, ok := d.value(item, f, "an item of "+keyOf(f), list.NewElement); ok {
			list.Append(value)
		}
	}
}

// value reads a single value of the field's type. For a message, blank makes an empty one.
func (d *decoder) value(n *yamltree.Node, f field, what string, blank func() protoreflect.Value) (protoreflect.Value, bool) {
	if n.Kind == yamltree.Scalar && isShort(f) {
		first := yamltree.Entry{Place: n.Place, Key: exampleKey(fieldsOf(f.Message(), nil)), Value: n}
		n = &yamltree.Node{Place: n.Place, Kind: yamltree.Mapping, Entries: []yamltree.Entry{first}}
	}
	if hasKeys(f) {
		value := blank()
		d.message(n, value.Message(), what)
		return value, true
	}
	if !d.Expect(n, yamltree.Scalar, what, "one value (in quotes, if it starts with a bracket or has \": \" in it)") {
		return protoreflect.Value{}, false
	}
	value, err := parseScalar(n.Text, f, d.dir)
	if err != nil {
		d.Add(n.Place, "%s: %v", what, err)
	}
	return value, err == nil
}
