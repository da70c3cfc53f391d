package chart

import (
	"slices"
	"strconv"
	"strings"
	"time"
	"unicode/utf8"

	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/reflect/protoreflect"
	"google.golang.org/protobuf/types/known/durationpb"

	v1 "wheelhouse/gen/wheelhouse/v1"
	"wheelhouse/internal/support/money"
)

const (
	maxThings     = 10_000 // of each kind
	maxChartBytes = 32 << 20
	// A thing travels in one event, which must fit a NATS message.
	maxThingBytes = 512 << 10
	maxTextBytes  = 256 << 10
	// A command is one argument of sh, and Linux allows an argument 128 KiB.
	maxCommandBytes = 100 << 10
	maxTokens       = 1_000_000_000_000_000
	maxDuration     = 7 * 24 * time.Hour
)

func (k *checker) size(c *v1.Chart) {
	if size := proto.Size(c); size > maxChartBytes {
		k.fail(path{"org"}, "the chart has %d bytes, and the limit is %d MiB; move long texts into the repository", size, maxChartBytes>>20)
	}
}

// contents checks a thing's size and all the text in it, whatever fields it has.
func (k *checker) contents(at path, thing proto.Message) {
	before := k.count
	k.fields(at, thing.ProtoReflect())
	if size := proto.Size(thing); size > maxThingBytes && k.count == before {
		k.fail(at, "it has %d bytes in all, and the limit is %d KiB; shorten its texts and lists", size, maxThingBytes>>10)
	}
}

// named has the fields that hold only names, which have stricter rules than other text.
var named = []string{"name", "grants", "secrets", "streams", "events"}

func (k *checker) fields(at path, m protoreflect.Message) {
	if len(m.GetUnknown()) > 0 {
		k.fail(at, "it has a field that this hub does not know; upgrade the hub, or use a client of its version")
	}
	fields := m.Descriptor().Fields()
	for i := range fields.Len() {
		field := fields.Get(i)
		key := string(field.Name())
		switch {
		case !m.Has(field) || slices.Contains(named, key):
		case field.IsMap():
			for name, value := range m.Get(field).Map().Range {
				k.text(at.to(key, name.String()), name.String()+value.String())
			}
		case field.IsList() && field.Message() != nil:
			for j, list := 0, m.Get(field).List(); j < list.Len(); j++ {
				item := list.Get(j).Message()
				k.fields(at.to(key, item.Get(field.Message().Fields().Get(0)).String()), item)
			}
		case field.Message() != nil:
			k.fields(at.to(key), m.Get(field).Message())
		case field.IsList():
			for j, list := 0, m.Get(field).List(); j < list.Len(); j++ {
				k.text(at.to(key, strconv.Itoa(j)), list.Get(j).String())
			}
		case field.Enum() != nil && field.Enum().Values().ByNumber(m.Get(field).Enum()) == nil:
			k.fail(at.to(key), "there is no choice %d; choose from %s", m.Get(field).Enum(), strings.Join(choices(field.Enum()), ", "))
		case field.Kind() == protoreflect.StringKind:
			k.text(at.to(key), m.Get(field).String())
		}
	}
}

func (k *checker) text(at path, text string) {
	switch {
	case len(text) > maxTextBytes:
		k.fail(at, "it has %d bytes, and the limit is %d KiB; shorten it, or move some into the repository", len(text), maxTextBytes>>10)
	case strings.IndexByte(text, 0) >= 0:
		k.fail(at, "it has a NUL byte; remove it, and see that the file is saved as UTF-8")
	case !utf8.ValidString(text):
		k.fail(at, "it is not valid UTF-8; save the file as UTF-8")
	}
}

func (k *checker) command(at path, command string) {
	if len(command) > maxCommandBytes && len(command) <= maxTextBytes { // A longer one is already reported.
		k.fail(at, "the command has %d bytes, and the limit is %d KiB; put it in a script and run that", len(command), maxCommandBytes>>10)
	}
}

func (k *checker) amount(at path, nanos int64) {
	switch {
	case nanos < 0:
		k.fail(at, "the amount is negative; give zero or more dollars")
	case nanos > money.Max:
		k.fail(at, "%s is over the limit of %s; give less", money.Format(nanos), money.Format(money.Max))
	}
}

func (k *checker) tokens(at path, count int64) {
	if count < 0 || count > maxTokens {
		k.fail(at, "give from 0 to 10^15 tokens")
	}
}

// share checks a fraction for which zero means the default.
func (k *checker) share(at path, share float64) {
	if !(share >= 0 && share <= 1) { // Not a number is neither.
		k.fail(at, "%v is not a share; give one from 0 to 1, such as 0.9, or in an org file 90%%", share)
	}
}

func (k *checker) duration(at path, d *durationpb.Duration) {
	switch {
	case d == nil:
	case d.AsDuration() > maxDuration:
		k.fail(at, "the time is over the limit of %.0fh; give less", maxDuration.Hours())
	case !d.IsValid() || d.AsDuration() <= 0:
		k.fail(at, "the time must be more than zero; give one such as 10m, or leave it out for the default")
	}
}
