package demo

import (
	"bytes"
	"io"

	"wheelhouse/cmd/wheelhouse/internal/term"
)

// indenter sets a command's output in from the margin.
type indenter struct {
	w       io.Writer
	midLine bool
}

// terminalIndenter also lets the command see the terminal, and so keep its colours.
type terminalIndenter struct {
	*indenter
	fd int
}

func (t terminalIndenter) Fd() uintptr { return uintptr(t.fd) }

func indented(w io.Writer) io.Writer {
	if fd, ok := term.Descriptor(w); ok {
		return terminalIndenter{&indenter{w: w}, fd}
	}
	return &indenter{w: w}
}

func (i *indenter) Write(text []byte) (int, error) {
	var out []byte
	for line := range bytes.Lines(text) {
		if !i.midLine && line[0] != '\n' {
			out = append(out, indent...)
		}
		out = append(out, line...)
		i.midLine = line[len(line)-1] != '\n'
	}
	_, err := i.w.Write(out)
	return len(text), err
}
