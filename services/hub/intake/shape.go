package intake

import (
	"context"

	"google.golang.org/protobuf/encoding/protowire"
	"google.golang.org/protobuf/reflect/protoreflect"

	"wheelhouse/internal/support/fault"
)

const (
	// MaxDepth is how deep a request's objects, arrays or messages may nest.
	MaxDepth = 100
	// MaxValues is how many fields and list items a request may have in all.
	MaxValues = 500_000
	// valueBytes is about what a value takes once it is decoded, however short it was: two bytes can make a whole struct.
	valueBytes = 128
)

var (
	errTooDeep       = fault.New(fault.TooLarge, "the request is nested deeper than the limit of %d levels; flatten it, or send it as text", MaxDepth)
	errTooManyValues = fault.New(fault.TooLarge, "the request has more than the limit of %d values; send less at once", MaxValues)
)

// CheckJSON refuses text that would take too much to decode, and reserves memory for any other. It leaves syntax to the decoder.
func CheckJSON(ctx context.Context, text []byte) error {
	depth := 0
	values := 0
	quoted := false
	for i := 0; i < len(text); i++ {
		switch c := text[i]; {
		case c == '"':
			quoted = !quoted
		case quoted:
			if c == '\\' {
				i++
			}
		case c == '{' || c == '[':
			depth++
			values++
			if depth > MaxDepth {
				return errTooDeep
			}
		case c == '}' || c == ']':
			depth--
		case c == ',':
			values++
		}
	}
	return reserveValues(ctx, values)
}

func reserveValues(ctx context.Context, values int) error {
	if values > MaxValues {
		return errTooManyValues
	}
	return reserve(ctx, int64(values)*valueBytes)
}

// checkWire is CheckJSON for protobuf's binary form.
func checkWire(ctx context.Context, data []byte, message protoreflect.MessageDescriptor) error {
	values, err := countWire(data, message, 1)
	if err != nil {
		return err
	}
	return reserveValues(ctx, values)
}

func countWire(data []byte, message protoreflect.MessageDescriptor, depth int) (values int, _ error) {
	if depth > MaxDepth {
		return 0, errTooDeep
	}
	for len(data) > 0 && values <= MaxValues {
		number, kind, size := protowire.ConsumeField(data)
		if size < 0 {
			break
		}
		values++
		if field := message.Fields().ByNumber(number); field != nil && kind == protowire.BytesType {
			_, _, tag := protowire.ConsumeTag(data)
			content, _ := protowire.ConsumeBytes(data[tag:])
			switch {
			case field.Message() != nil:
				inside, err := countWire(content, field.Message(), depth+1)
				if err != nil {
					return 0, err
				}
				values += inside
			case field.IsPacked():
				values += len(content)
			}
		}
		data = data[size:]
	}
	return values, nil
}
