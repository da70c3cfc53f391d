// Package redact makes a command's output fit to store: without secret values, as valid text, and of bounded size.
package redact

import (
	"bytes"
	"io"
	"strings"
	"sync"
)

// Mask stands where a secret was.
const Mask = "[redacted]"

// Redactor removes a fixed set of secrets. It is safe for concurrent use.
type Redactor struct {
	forms func() [][]byte
}

// New returns a Redactor for these values and for their base64, hex, URL-escaped and JSON-escaped forms.
func New(secrets ...string) *Redactor {
	// The forms are made on first use, since many redactors are never used.
	return &Redactor{forms: sync.OnceValue(func() (forms [][]byte) {
		seen := map[string]bool{"": true}
		for _, secret := range secrets {
			for _, form := range formsOf(secret) {
				if !seen[form] {
					seen[form] = true
					forms = append(forms, []byte(form))
				}
			}
		}
		return forms
	})}
}

// String returns text without secrets, as valid UTF-8 without NUL.
func (r *Redactor) String(text string) string {
	var out strings.Builder
	w := r.Writer(&out)
	_, _ = io.WriteString(w, text) // A Builder never fails.
	_ = w.Close()
	return out.String()
}

// Writer returns a writer that passes on to out what String would return for all that it is given, however that is
// split. It holds back only what may be the beginning of a secret or of a character, until Close. Each write to out is
// valid text. It is not safe for concurrent use.
func (r *Redactor) Writer(out io.Writer) io.WriteCloser {
	return &writer{forms: r.forms(), out: textWriter{out: out}}
}

type writer struct {
	forms [][]byte
	out   textWriter
	held  []byte
	// covered counts the leading bytes of held that belong to a secret whose mask is already written.
	covered int
	// masking says that the last byte passed on belonged to a secret.
	masking bool
	found   bool
}

func (w *writer) Write(p []byte) (int, error) {
	w.held = append(w.held, p...)
	return len(p), w.release(len(w.held) - w.undecided())
}

func (w *writer) Close() error {
	if err := w.release(len(w.held)); err != nil {
		return err
	}
	return w.out.flush()
}

// undecided returns the length of the longest end of held that begins a secret.
func (w *writer) undecided() int {
	longest := 0
	for _, form := range w.forms {
		for n := min(len(form)-1, len(w.held)); n > longest; n-- {
			if tail := w.held[len(w.held)-n:]; tail[0] == form[0] && bytes.HasPrefix(form, tail) {
				longest = n
			}
		}
	}
	return longest
}

// release passes on the first n held bytes. Secrets that overlap or touch become one mask.
func (w *writer) release(n int) error {
	if n == 0 {
		return nil
	}
	secret := w.mark()
	out := w.held[:n]
	if secret == nil {
		w.masking = false
	} else {
		w.found = true
		out = make([]byte, 0, n)
		for i, b := range w.held[:n] {
			if !secret[i] {
				out = append(out, b)
			} else if !w.masking {
				out = append(out, Mask...)
			}
			w.masking = secret[i]
		}
		w.covered = 0
		for n+w.covered < len(secret) && secret[n+w.covered] {
			w.covered++
		}
	}
	err := w.out.write(out)
	w.held = w.held[:copy(w.held, w.held[n:])]
	return err
}

// mark says which held bytes belong to a secret, or returns nil if none does.
func (w *writer) mark() []bool {
	var secret []bool
	cover := func(from, to int) {
		if secret == nil {
			secret = make([]bool, len(w.held))
		}
		for i := from; i < to; i++ {
			secret[i] = true
		}
	}
	if w.covered > 0 {
		cover(0, w.covered)
	}
	for _, form := range w.forms {
		for at := 0; ; at++ {
			i := bytes.Index(w.held[at:], form)
			if i < 0 {
				break
			}
			at += i
			cover(at, at+len(form))
		}
	}
	return secret
}

// Finder notices whether a secret is among all that is written to it. It is not safe for concurrent use.
type Finder struct {
	w writer
}

// Finder returns a Finder for r's secrets.
func (r *Redactor) Finder() *Finder {
	return &Finder{w: writer{forms: r.forms(), out: textWriter{out: io.Discard}}}
}

// Write never fails.
func (f *Finder) Write(p []byte) (int, error) { return f.w.Write(p) }

// Found reports whether a secret has been written.
func (f *Finder) Found() bool { return f.w.found || f.w.mark() != nil }
