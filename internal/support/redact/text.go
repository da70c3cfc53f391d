package redact

import (
	"bytes"
	"io"
	"unicode/utf8"
)

// textWriter replaces each NUL and each byte that is not UTF-8 with U+FFFD, since Postgres and protobuf refuse them.
type textWriter struct {
	out     io.Writer
	partial []byte
}

func (t *textWriter) write(p []byte) error {
	if len(t.partial) > 0 {
		p = append(t.partial, p...)
	}
	end := len(p)
	for i := end - 1; i >= 0 && i > end-utf8.UTFMax; i-- {
		if utf8.RuneStart(p[i]) {
			if !utf8.FullRune(p[i:]) {
				end = i
			}
			break
		}
	}
	t.partial = bytes.Clone(p[end:])
	return t.emit(p[:end])
}

func (t *textWriter) flush() error {
	partial := t.partial
	t.partial = nil
	return t.emit(partial)
}

func (t *textWriter) emit(p []byte) error {
	if len(p) == 0 {
		return nil
	}
	if !utf8.Valid(p) || bytes.IndexByte(p, 0) >= 0 {
		p = bytes.Map(func(r rune) rune {
			if r == 0 {
				return utf8.RuneError
			}
			return r
		}, p)
	}
	_, err := t.out.Write(p)
	return err
}

// Cut splits valid text after at most n bytes, between characters.
func Cut(text string, n int) (head, rest string) {
	if n >= len(text) {
		return text, ""
	}
	for n > 0 && !utf8.RuneStart(text[n]) {
		n--
	}
	return text[:n], text[n:]
}
