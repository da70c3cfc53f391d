package chart

import (
	"slices"
	"strings"

	"google.golang.org/protobuf/reflect/protoreflect"
	"google.golang.org/protobuf/types/known/durationpb"

	v1 "wheelhouse/gen/wheelhouse/v1"
	"wheelhouse/internal/support/duration"
	"wheelhouse/internal/support/money"
)

// diffFields names fields as an org file does, such as shell.cost_usd.
func diffFields(prefix string, before, after protoreflect.Message) []*v1.Change_Field {
	var differences []*v1.Change_Field
	fields := before.Descriptor().Fields()
	for i := range fields.Len() {
		field := fields.Get(i)
		was, is := before.Get(field), after.Get(field)
		if before.Has(field) == after.Has(field) && was.Equal(is) {
			continue
		}
		name := prefix + fileKey(field)
		var inner []*v1.Change_Field
		if isSection(field) {
			inner = diffFields(name+".", was.Message(), is.Message())
		}
		if len(inner) == 0 {
			inner = append(inner, difference(name, showField(before, field), showField(after, field)))
		}
		differences = append(differences, inner...)
	}
	return differences
}

func fileKey(field protoreflect.FieldDescriptor) string {
	if field.Name() == "limit_nanos" {
		return "usd"
	}
	return strings.Replace(string(field.Name()), "_nanos", "_usd", 1)
}

func showField(m protoreflect.Message, field protoreflect.FieldDescriptor) string {
	value := m.Get(field)
	var items []string
	switch {
	case !m.IsValid() || field.HasPresence() && !m.Has(field):
	case field.IsList():
		for i := range value.List().Len() {
			items = append(items, showValue(field, value.List().Get(i)))
		}
	case field.IsMap():
		for key, item := range value.Map().Range {
			items = append(items, key.String()+": "+showValue(field.MapValue(), item))
		}
		slices.Sort(items)
	default:
		return showValue(field, value)
	}
	return strings.Join(items, ", ")
}

func showValue(field protoreflect.FieldDescriptor, value protoreflect.Value) string {
	switch {
	case field.Enum() != nil:
		if named := field.Enum().Values().ByNumber(value.Enum()); named != nil {
			return string(named.Name())
		}
	case field.Message() != nil:
		return showMessage(value.Message())
	case strings.HasSuffix(string(field.Name()), "_nanos"):
		return "$" + money.Decimal(value.Int())
	}
	return value.String()
}

func showMessage(m protoreflect.Message) string {
	switch known := m.Interface().(type) {
	case *durationpb.Duration:
		return duration.Format(known.AsDuration())
	case *v1.Subscription:
		if known.Filter == "" {
			return known.Stream
		}
		return known.Stream + " if " + known.Filter
	}
	var items []string
	fields := m.Descriptor().Fields()
	for i := range fields.Len() {
		if field := fields.Get(i); m.Has(field) {
			items = append(items, fileKey(field)+": "+showField(m, field))
		}
	}
	return "{" + strings.Join(items, ", ") + "}"
}

// difference cuts long values down to the place where they first differ.
func difference(name, before, after string) *v1.Change_Field {
	const width, lead = 400, 40
	was, is := []rune(before), []rune(after)
	same := 0
	for same < min(len(was), len(is)) && was[same] == is[same] {
		same++
	}
	start := 0
	if max(len(was), len(is)) > width {
		start = max(0, same-lead)
	}
	excerpt := func(text []rune) string {
		end := min(len(text), start+width)
		shown := string(text[start:end])
		if start > 0 {
			shown = "…" + shown
		}
		if end < len(text) {
			shown += "…"
		}
		return shown
	}
	return &v1.Change_Field{Name: name, Before: excerpt(was), After: excerpt(is)}
}
