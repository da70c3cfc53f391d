package duration_test

import (
	"strings"
	"testing"
	"time"

	"wheelhouse/internal/support/duration"
)

func TestParse(t *testing.T) {
	const day = 24 * time.Hour
	for text, want := range map[string]time.Duration{
		"0":                 0,
		"0d":                0,
		"250ms":             250 * time.Millisecond,
		"5µs":               5 * time.Microsecond,
		"1h30m":             90 * time.Minute,
		"1.5h":              90 * time.Minute,
		"+7d":               7 * day,
		" 7D\n":             7 * day,
		"\u00a07d":          7 * day,
		".5d":               12 * time.Hour,
		"1.5d":              36 * time.Hour,
		"1d12h":             36 * time.Hour,
		"36500d":            36500 * day,
		"10 minutes":        10 * time.Minute,
		"1 hr 5 secs":       time.Hour + 5*time.Second,
		"2 Days 1 hour 1 m": 49*time.Hour + time.Minute,
	} {
		got, err := duration.Parse(text)
		if got != want || err != nil {
			t.Errorf("Parse(%q) = %v, %v; want %v", text, got, err, want)
		}
	}
}

func TestParseRefuses(t *testing.T) {
	for _, text := range []string{"", "30", "d", ".d", "1d12", "1h2d", "1d-2h", "-1s", "-1d", "-0d5h", "1,5h", "1 30m", "1. 5h", "1 2 days", "1 month", "2w", "106752d", "106751d24h"} {
		got, err := duration.Parse(text)
		if err == nil || !strings.Contains(err.Error(), "such as 90s") {
			t.Errorf("Parse(%q) = %v, %v; want an error with an example", text, got, err)
		}
	}
}

func TestFormat(t *testing.T) {
	for _, want := range []string{"0s", "250ms", "10s", "10m", "1m30s", "2h", "1h30m", "1h5s", "48h"} {
		length, err := duration.Parse(want)
		got := duration.Format(length)
		if got != want || err != nil {
			t.Errorf("%s is written as %s (%v)", want, got, err)
		}
	}
}

func FuzzParseExtendsTheStandardGrammar(f *testing.F) {
	for _, seed := range []string{"1h30m", "1.5d", "10 minutes", "-0s", "2562047h47m16.854775807s"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		got, err := duration.Parse(text)
		standard, standardErr := time.ParseDuration(text)
		if standardErr == nil && standard >= 0 && (got != standard || err != nil) {
			t.Errorf("Parse(%q) = %v, %v; want %v", text, got, err, standard)
		}
		again, err := duration.Parse(duration.Format(got))
		if again != got || err != nil {
			t.Errorf("%v is written and read back as %v, %v", got, again, err)
		}
	})
}
