package settings

import (
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"
	"unicode/utf8"

	v1 "wheelhouse/gen/wheelhouse/v1"
	"wheelhouse/internal/support/duration"
	"wheelhouse/internal/support/fault"
	"wheelhouse/internal/support/money"
)

// MaxBytes is the longest value of any setting.
const MaxBytes = 64 << 10

const typeSecret = "secret"

// Spec describes one setting.
type Spec struct {
	Name string
	// Type is text, number, percent, duration, usd or secret.
	Type        string
	Description string
	Default     string
	// check holds the type's own rules, if it has any.
	check func(value string) error
}

// Secret reports whether the value is kept among the org's secrets, under the setting's name, and never shown.
func (s Spec) Secret() bool { return s.Type == typeSecret }

// Check returns an Invalid fault if the setting cannot take the value. It never quotes a secret.
func (s Spec) Check(value string) error {
	var err error
	switch {
	case len(value) > MaxBytes:
		err = fmt.Errorf("the value has %d bytes, and the limit is %d; shorten it", len(value), MaxBytes)
	case !utf8.ValidString(value) || strings.ContainsRune(value, 0):
		err = errors.New("the value is not text; give UTF-8 without NUL bytes")
	case s.check != nil:
		err = s.check(value)
	}
	if err != nil {
		return fault.New(fault.Invalid, "setting %s: %.300s", s.Name, err)
	}
	return nil
}

// Show describes the setting with an org's value. secretSet says whether a secret setting has one.
func (s Spec) Show(values map[string]string, secretSet bool) *v1.Setting {
	shown := &v1.Setting{Name: s.Name, Type: s.Type, Description: s.Description, DefaultValue: s.Default, IsSet: secretSet}
	if !s.Secret() {
		_, shown.IsSet = values[s.Name]
		shown.Value = s.inForce(values)
	}
	return shown
}

func (s Spec) inForce(values map[string]string) string {
	if value, set := values[s.Name]; set {
		return value
	}
	return s.Default
}

func secret(name, description string) Spec {
	return register(Spec{Name: name, Type: typeSecret, Description: description, check: func(value string) error {
		if value == "" {
			return errors.New("a secret cannot be empty; give a value, or unset it")
		}
		return nil
	}})
}

// Text is a setting that holds any text, the empty one included.
type Text struct{ Spec }

func text(name, fallback, description string) Text {
	return Text{register(Spec{Name: name, Type: "text", Description: description, Default: fallback})}
}

// choice is a text that must be one of a few words, the first of which is the default.
func choice(name string, words []string, description string) Text {
	return Text{register(Spec{Name: name, Type: "text", Description: description, Default: words[0], check: func(value string) error {
		if !slices.Contains(words, value) {
			return fmt.Errorf("%.40q will not do; give %s", value, strings.Join(words, " or "))
		}
		return nil
	}})}
}

// Text returns the value in force.
func (t Text) Text(values map[string]string) string { return t.inForce(values) }

// quantity is a setting whose text stands for an integer.
type quantity struct {
	fallback int64
	parse    func(value string) (int64, error)
}

func (q quantity) check(value string) error {
	_, err := q.parse(value)
	return err
}

// read returns the setting's value, or the default if it is unset or cannot be parsed.
func (q quantity) read(values map[string]string, name string) int64 {
	if value, set := values[name]; set {
		if n, err := q.parse(value); err == nil {
			return n
		}
	}
	return q.fallback
}

// Number is a setting that holds a whole number in a range.
type Number struct {
	Spec
	amount quantity
}

func number(name string, fallback, least, most int64, description string) Number {
	amount := quantity{fallback, func(value string) (int64, error) {
		n, err := strconv.ParseInt(strings.TrimSpace(value), 10, 64)
		if err != nil || n < least || n > most {
			return 0, fmt.Errorf("%.40q will not do; give a whole number from %d to %d", value, least, most)
		}
		return n, nil
	}}
	spec := Spec{Name: name, Type: "number", Description: description, Default: strconv.FormatInt(fallback, 10), check: amount.check}
	return Number{register(spec), amount}
}

// Number returns the value in force.
func (n Number) Number(values map[string]string) int64 { return n.amount.read(values, n.Name) }

// Percent is a setting that holds a share, written as a whole number of hundredths.
type Percent struct {
	Spec
	amount quantity
}

func percent(name string, fallback int64, description string) Percent {
	amount := quantity{fallback, func(value string) (int64, error) {
		n, err := strconv.ParseInt(strings.TrimSuffix(strings.TrimSpace(value), "%"), 10, 64)
		if err != nil || n < 1 || n > 100 {
			return 0, fmt.Errorf("%.40q will not do; give a whole percentage from 1 to 100", value)
		}
		return n, nil
	}}
	spec := Spec{Name: name, Type: "percent", Description: description, Default: strconv.FormatInt(fallback, 10), check: amount.check}
	return Percent{register(spec), amount}
}

// Share returns the value in force, from 0.01 to 1.
func (p Percent) Share(values map[string]string) float64 {
	return float64(p.amount.read(values, p.Name)) / 100
}

// Duration is a setting that holds a length of time.
type Duration struct {
	Spec
	amount quantity
}

func lengthOfTime(name, fallback, description string) Duration {
	nanos, _ := durationNanos(fallback) // The registry's test checks every default.
	amount := quantity{nanos, durationNanos}
	return Duration{register(Spec{Name: name, Type: "duration", Description: description, Default: fallback, check: amount.check}), amount}
}

// durationNanos reads the value of a Duration setting.
func durationNanos(value string) (int64, error) {
	const mostDays = 3650
	length, err := duration.Parse(value)
	if err != nil {
		return 0, err
	}
	if length > mostDays*24*time.Hour {
		return 0, fmt.Errorf("%.40q is too long; give a length of time up to %dd", value, mostDays)
	}
	return int64(length), nil
}

// Duration returns the value in force.
func (d Duration) Duration(values map[string]string) time.Duration {
	return time.Duration(d.amount.read(values, d.Name))
}

// USD is a setting that holds an amount of dollars.
type USD struct {
	Spec
	amount quantity
}

func usd(name string, fallback int64, description string) USD {
	amount := quantity{fallback, money.Parse}
	spec := Spec{Name: name, Type: "usd", Description: description, Default: money.Decimal(fallback), check: amount.check}
	return USD{register(spec), amount}
}

// Nanos returns the value in force, in nano-dollars.
func (u USD) Nanos(values map[string]string) int64 { return u.amount.read(values, u.Name) }
