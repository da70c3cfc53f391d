// Package usertext reads text files as editors and shells really save them.
package usertext

import (
	"bytes"
	"errors"
	"fmt"
	"strings"
	"unicode/utf16"
	"unicode/utf8"

	"golang.org/x/text/encoding/charmap"
)

var lineEnds = strings.NewReplacer("\r\r\n", "\n", "\r\n", "\n", "\r", "\n")

// Decode returns a file's content as UTF-8, with "\n" line ends and no byte order mark. It takes UTF-8, UTF-16 (with or
// without a mark) and Windows-1252. It refuses binary data, and a mixture of encodings, where it could only guess.
func Decode(data []byte) (string, error) {
	text, err := transcode(data)
	if err != nil {
		return "", err
	}
	text = lineEnds.Replace(strings.TrimLeft(text, "\ufeff"))
	text = strings.TrimSuffix(text, "\x1a") // DOS tools end a file with Ctrl-Z.
	if at := strings.IndexByte(text, 0); at >= 0 {
		return "", fmt.Errorf("line %d has a NUL byte, so this is not a text file; save it as UTF-8 text", lineOf(text, at))
	}
	return text, nil
}

func transcode(data []byte) (string, error) {
	starts := func(mark string) bool { return bytes.HasPrefix(data, []byte(mark)) }
	switch {
	case starts("\xff\xfe\x00\x00"), starts("\x00\x00\xfe\xff"):
		return "", errors.New("the file is in UTF-32; save it as UTF-8")
	case starts("\xff\xfe"), mostlyZero(data, 1):
		return fromUTF16(data, 0)
	case starts("\xfe\xff"), mostlyZero(data, 0):
		return fromUTF16(data, 1)
	case utf8.Valid(data):
		return string(data), nil
	}
	if at, mixed := firstInvalid(data); mixed {
		return "", fmt.Errorf("line %d is not UTF-8, though other parts of the file are; retype it and save the file as UTF-8",
			lineOf(string(data), at))
	}
	return charmap.Windows1252.NewDecoder().String(string(data))
}

// mostlyZero reports whether the high byte of most pairs is zero, as in UTF-16 of Latin text.
func mostlyZero(data []byte, high int) bool {
	zeros := 0
	for i := 0; i+1 < len(data); i += 2 {
		if data[i+high] == 0 && data[i+1-high] != 0 {
			zeros++
		}
	}
	return zeros > len(data)/4
}

// fromUTF16 decodes pairs of bytes whose low byte is at the given offset.
func fromUTF16(data []byte, low int) (string, error) {
	if len(data)%2 != 0 {
		return "", errors.New("the file is in UTF-16 but ends in half a character; save it as UTF-8")
	}
	units := make([]uint16, len(data)/2)
	for i := range units {
		units[i] = uint16(data[2*i+low]) | uint16(data[2*i+1-low])<<8
	}
	return string(utf16.Decode(units)), nil
}

// firstInvalid finds the first byte that is not UTF-8, and reports whether the data also has characters that must be.
func firstInvalid(data []byte) (at int, mixed bool) {
	at = -1
	for i := 0; i < len(data); {
		r, size := utf8.DecodeRune(data[i:])
		if r == utf8.RuneError && size == 1 && at < 0 {
			at = i
		}
		mixed = mixed || size > 1
		i += size
	}
	return at, mixed
}

func lineOf(text string, offset int) int {
	return strings.Count(text[:offset], "\n") + 1
}

// Unmark is for text whose every character counts, such as a secret. It only takes off a byte order mark, and decodes
// the UTF-16 that one announces.
func Unmark(data []byte) []byte {
	if bytes.HasPrefix(data, []byte("\xff\xfe")) || bytes.HasPrefix(data, []byte("\xfe\xff")) {
		if text, err := transcode(data); err == nil {
			data = []byte(text)
		}
	}
	return bytes.TrimPrefix(data, []byte("\ufeff"))
}
