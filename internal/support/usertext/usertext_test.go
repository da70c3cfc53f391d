package usertext_test

import (
	"strings"
	"testing"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/charmap"
	"golang.org/x/text/encoding/unicode"

	"wheelhouse/internal/support/usertext"
)

func TestEveryWayOfSavingGivesTheSameText(t *testing.T) {
	const want = "org: café\nnote: “5 €”\n"
	for name, saved := range map[string]encoding.Encoding{
		"UTF-8":                 unicode.UTF8,
		"UTF-8 with a mark":     unicode.UTF8BOM,
		"UTF-16LE":              unicode.UTF16(unicode.LittleEndian, unicode.IgnoreBOM),
		"UTF-16BE":              unicode.UTF16(unicode.BigEndian, unicode.IgnoreBOM),
		"UTF-16LE with a mark":  unicode.UTF16(unicode.LittleEndian, unicode.UseBOM),
		"UTF-16BE with a mark":  unicode.UTF16(unicode.BigEndian, unicode.UseBOM),
		"Windows-1252, or ANSI": charmap.Windows1252,
	} {
		for _, end := range []string{"\n", "\r\n", "\r", "\r\r\n"} {
			data, err := saved.NewEncoder().String(strings.ReplaceAll(want, "\n", end))
			if err != nil {
				t.Fatal(err)
			}
			if got, err := usertext.Decode([]byte(data)); got != want || err != nil {
				t.Errorf("%s with %q: got %q, %v", name, end, got, err)
			}
		}
	}
}

func TestWhatCannotBeReadIsRefusedByCause(t *testing.T) {
	for data, want := range map[string]string{
		"a long first line\nb\x00c": "line 2 has a NUL byte",
		"café\ncaf\xe9\n":           "line 2 is not UTF-8",
		"\xff\xfea\x00b":            "half a character",
		"\xff\xfe\x00\x00a\x00\x00": "UTF-32",
	} {
		if _, err := usertext.Decode([]byte(data)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q: got %v, want %q", data, err, want)
		}
	}
}
