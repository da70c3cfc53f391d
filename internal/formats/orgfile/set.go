package orgfile

import (
	"errors"
	"fmt"
	"strings"

	"google.golang.org/protobuf/proto"

	"wheelhouse/internal/formats/yamltree"
)

// Set replaces the key's value in an entry, reading it as a file's would be. A list takes any number of values, a map
// takes KEY=VALUE pairs, named entries take YAML, and any other key takes the last. An empty value clears the key. Paths are taken from dir.
func (k Key) Set(target proto.Message, values []string, dir string) error {
	message := target.ProtoReflect()
	for _, f := range k.Fields[:len(k.Fields)-1] {
		message = message.Mutable(f).Message()
	}
	message.Clear(k.leaf())
	value, d := &yamltree.Node{}, &decoder{Findings: &yamltree.Findings{}, dir: dir}
	for _, text := range values {
		item := (&yamltree.Node{Kind: yamltree.Scalar, Text: text})
		switch {
		case text == "" && !k.leaf().IsList() && !k.leaf().IsMap():
			value = &yamltree.Node{}
		case text == "":
		case nameField(k.leaf()) != nil:
			item = yamltree.Parse(text, "NAME:", d.Findings)
			if item != nil && d.Expect(item, yamltree.Mapping, "it", "NAME: {KEY: VALUE}") {
				value.Kind = yamltree.Mapping
				value.Entries = append(value.Entries, item.Entries...)
			}
		case k.leaf().IsMap():
			name, rest, ok := strings.Cut(text, "=")
			if !ok {
				return fmt.Errorf("%q is not of the form KEY=VALUE", text)
			}
			item.Text = rest
			value.Kind = yamltree.Mapping
			value.Entries = append(value.Entries, yamltree.Entry{Key: name, Value: item})
		case k.leaf().IsList():
			value.Kind = yamltree.Sequence
			value.Items = append(value.Items, item)
		default:
			value = item
		}
	}
	d.field(value, message, k.leaf())
	if len(d.All) > 0 {
		return errors.New(d.All[0].Message)
	}
	return nil
}
