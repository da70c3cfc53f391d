// Package usertext turns the bytes of a user's file into text. It reads UTF-8, or the UTF-16 that a byte order mark
// declares, and never guesses an encoding.
package usertext

import (
	"fmt"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

var lineEnds = strings.NewReplacer("\r\r\n", "\n", "\r\n", "\n", "\r", "\n")

// Decode returns a file's content as UTF-8, with "\n" line ends and no byte order mark. It refuses any other encoding,
// damaged UTF-16 and NUL bytes. The error names the line and the remedy; the caller adds the file's name.
func Decode(data []byte) (string, error) {
	text := strings.TrimLeft(string(Unmark(data)), "\ufeff")
	text = lineEnds.Replace(text)
	text = strings.TrimSuffix(text, "\x1a") // Windows's copy command ends a file with Ctrl-Z.

	// Unmark changes only UTF-16 from invalid UTF-8 to valid.
	wasUTF16 := !utf8.Valid(data) && utf8.ValidString(text)
	number := 0
	for line := range strings.Lines(text) {
		number++
		switch {
		case strings.Contains(line, "\x00"):
			return "", fmt.Errorf("line %d has a NUL byte, as do binary files, UTF-32, and UTF-16 without a byte order mark; save the file as UTF-8 text", number)
		case !utf8.ValidString(line):
			return "", fmt.Errorf("line %d is not UTF-8; save the file as UTF-8, or convert it with `iconv -f ITS_ENCODING -t UTF-8`", number)
		case wasUTF16 && strings.Contains(line, "\ufffd"):
			return "", fmt.Errorf("line %d has a damaged UTF-16 character; retype it, and save the file as UTF-8", number)
		}
	}
	return text, nil
}

// Unmark takes off a byte order mark and decodes the UTF-16 that one declares, where a damaged character becomes
// U+FFFD. It changes and checks nothing else, so it suits text whose every character counts, such as a secret.
func Unmark(data []byte) []byte {
	text, _, _ := transform.Bytes(unicode.BOMOverride(transform.Nop), data) // Neither transformer can fail.
	return text
}
