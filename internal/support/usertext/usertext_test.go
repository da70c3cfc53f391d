package usertext_test

import (
	"strings"
	"testing"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/unicode"

	"wheelhouse/internal/support/usertext"
)

func TestUTF8AndMarkedUTF16GiveTheSameText(t *testing.T) {
	const want = "org: café\nnote: “5 €” 你好 😀\n"
	for name, saved := range map[string]encoding.Encoding{
		"UTF-8":                unicode.UTF8,
		"UTF-8 with a mark":    unicode.UTF8BOM,
		"UTF-16LE with a mark": unicode.UTF16(unicode.LittleEndian, unicode.UseBOM),
		"UTF-16BE with a mark": unicode.UTF16(unicode.BigEndian, unicode.UseBOM),
	} {
		for _, end := range []string{"\n", "\r\n", "\r", "\r\r\n"} {
			data, err := saved.NewEncoder().String(strings.ReplaceAll(want, "\n", end))
			if err != nil {
				t.Fatal(err)
			}
			got, err := usertext.Decode([]byte(data))
			if got != want || err != nil {
				t.Errorf("%s with %q: got %q, %v", name, end, got, err)
			}
		}
	}
}

// Exports may hold U+FFFD, which stands for a worker's invalid output, and they must read back.
func TestAReplacementCharacterInUTF8IsText(t *testing.T) {
	got, err := usertext.Decode([]byte("a\ufffdb"))
	if got != "a\ufffdb" || err != nil {
		t.Errorf("got %q, %v", got, err)
	}
}

func TestAnythingElseIsRefusedWithItsLineAndTheRemedy(t *testing.T) {
	for name, c := range map[string]struct{ data, cause string }{
		"GBK":                     {"org: a\nnote: \xc4\xe3\xba\xc3\n", "line 2 is not UTF-8"},
		"Shift JIS":               {"\x82\xb1\x82\xf1", "line 1 is not UTF-8"},
		"Windows-1252":            {"a\r\nb\r\ncaf\xe9\r\n", "line 3 is not UTF-8"},
		"Mac Roman":               {"a\rcaf\x8e\r", "line 2 is not UTF-8"},
		"a mixture":               {"café \ufffd\ncaf\xe9\n", "line 2 is not UTF-8"},
		"a false mark of UTF-8":   {"\ufeffa\ncaf\xe9\n", "line 2 is not UTF-8"},
		"UTF-16LE without a mark": {"a\x00b\x00", "line 1 has a NUL byte"},
		"UTF-16BE without a mark": {"\x00a\x00\xe9", "line 1 has a NUL byte"},
		"UTF-32LE":                {"\xff\xfe\x00\x00a\x00\x00\x00", "UTF-32"},
		"UTF-32BE":                {"\x00\x00\xfe\xff\x00\x00\x00a", "UTF-32"},
		"binary data":             {"a long first line\nb\x00c", "line 2 has a NUL byte"},
		"UTF-16 cut short":        {"\xff\xfea\x00\n\x00b", "line 2 has a damaged UTF-16 character"},
		"half a surrogate pair":   {"\xff\xfe\x3d\xd8a\x00", "line 1 has a damaged UTF-16 character"},
	} {
		got, err := usertext.Decode([]byte(c.data))
		if err == nil || !strings.Contains(err.Error(), c.cause) || !strings.Contains(err.Error(), "save the file as UTF-8") {
			t.Errorf("%s: got %q, %v; want %q", name, got, err, c.cause)
		}
	}
}

func TestUnmarkLeavesUnmarkedBytesAlone(t *testing.T) {
	for _, data := range []string{"", "a", "key\r\n", "\xc4\xe3\xba\xc3", "a\x00b\x00"} {
		got := usertext.Unmark([]byte(data))
		if string(got) != data {
			t.Errorf("%q became %q", data, got)
		}
	}
}
