package chart

import (
	"strings"

	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/reflect/protoreflect"

	"wheelhouse/internal/support/fault"
)

// Update copies fields of given into thing: those that the paths name, such as "gate", "shell.run" or "*", which
// clears the ones that given lacks; or, without paths, those that given has set. Lists and maps are replaced whole.
// After an error, thing may be partly updated.
func Update[T proto.Message](thing, given T, paths []string) error {
	to, from := thing.ProtoReflect(), proto.CloneOf(given).ProtoReflect()
	if len(paths) == 0 {
		copySet(to, from)
	}
	for _, path := range paths {
		if path == "*" {
			proto.Reset(thing)
			proto.Merge(thing, given)
		} else if err := copyPath(to, from, path); err != nil {
			return fault.New(fault.Invalid, "in the update mask's %.80q, %s", path, err)
		}
	}
	return nil
}

func copySet(to, from protoreflect.Message) {
	for field, value := range from.Range {
		if isSection(field) {
			copySet(to.Mutable(field).Message(), value.Message())
		} else {
			to.Set(field, value)
		}
	}
}

func copyPath(to, from protoreflect.Message, path string) error {
	name, rest, nested := strings.Cut(path, ".")
	fields := to.Descriptor().Fields()
	field := fields.ByName(protoreflect.Name(name))
	switch {
	case field == nil:
		return fault.Missing("field", name, fieldNames(fields))
	case nested && !isSection(field):
		return fault.New(fault.Invalid, "%s is updated as a whole; name it alone", name)
	case nested && !to.Has(field) && !from.Has(field):
		// Clearing part of what is not there must not create it, but the path is still checked.
		return copyPath(to.NewField(field).Message(), from.Get(field).Message(), rest)
	case nested:
		return copyPath(to.Mutable(field).Message(), from.Get(field).Message(), rest)
	case from.Has(field):
		to.Set(field, from.Get(field))
	default:
		to.Clear(field)
	}
	return nil
}
