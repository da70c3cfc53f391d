package usertext_test

import (
	"encoding/binary"
	"strings"
	"testing"
	"unicode/utf16"
	"unicode/utf8"

	"wheelhouse/internal/support/usertext"
)

func FuzzDecode(f *testing.F) {
	for _, seed := range []string{"key\r\n", "\ufeffé", "\xff\xfea\x00", "caf\xe9", "😀\t"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, data string) {
		if text, err := usertext.Decode([]byte(data)); err == nil && (!utf8.ValidString(text) || strings.ContainsAny(text, "\r\x00")) {
			t.Fatalf("it gives %q", text)
		}
		if !utf8.ValidString(data) {
			return
		}
		var wide []byte
		for _, unit := range utf16.Encode([]rune("\ufeff" + data)) {
			wide = binary.LittleEndian.AppendUint16(wide, unit)
		}
		for _, saved := range [][]byte{wide, []byte("\ufeff" + data)} {
			if got := usertext.Unmark(saved); string(got) != data {
				t.Fatalf("%q gives %q", saved, got)
			}
		}
	})
}
