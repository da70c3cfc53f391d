package backup

import (
	"bufio"
	"bytes"
	"compress/gzip"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"hash"
	"io"
	"time"
)

// A file is gzip of lines. Each is a row, as a JSON object, or one of these words with a JSON value:
//
//	wheelhouse-backup {Header}
//	table {"name": ..., "columns": [...]}    before that table's rows
//	sha256 "..."                             of all earlier lines, and last
const (
	headerWord = "wheelhouse-backup "
	tableWord  = "table "
	endWord    = "sha256 "

	format = 1
	// maxLine is above the hexadecimal form of the largest row, and bounds the memory that a hostile file can take.
	maxLine = 256 << 20
)

// Header describes a file.
type Header struct {
	Format int `json:"format"`
	// Schema is the number of the database's last migration.
	Schema  int64     `json:"schema"`
	Release string    `json:"release"`
	Time    time.Time `json:"time"`
	// OneOrg tells an org's backup from the backup of an installation.
	OneOrg bool `json:"oneOrg,omitempty"`
	// Salt is set if the secrets are sealed under a passphrase.
	Salt []byte `json:"salt,omitempty"`
	Orgs []Org  `json:"orgs"`
}

// Org is an org with the head of its log, as `log verify` gives it.
type Org struct {
	ID       string `json:"id"`
	Name     string `json:"name"`
	Events   int64  `json:"events"`
	HeadHash string `json:"headHash"`
}

type table struct {
	Name    string   `json:"name"`
	Columns []string `json:"columns"`
}

// writer keeps its first error for close.
type writer struct {
	zip   *gzip.Writer
	lines *bufio.Writer
	sum   hash.Hash
}

func newWriter(to io.Writer) *writer {
	zip, _ := gzip.NewWriterLevel(to, gzip.BestSpeed) // Only an unknown level fails.
	sum := sha256.New()
	return &writer{zip, bufio.NewWriterSize(io.MultiWriter(zip, sum), 1<<16), sum}
}

func (w *writer) row(row []byte) error {
	_, _ = w.lines.Write(row) // WriteByte repeats its error.
	return w.lines.WriteByte('\n')
}

func (w *writer) writeLabelled(word string, value any) {
	encoded, _ := json.Marshal(value) // These are plain values.
	_ = w.row(append([]byte(word), encoded...))
}

func (w *writer) close() error {
	_ = w.lines.Flush() // The second repeats its error.
	w.writeLabelled(endWord, fmt.Sprintf("%x", w.sum.Sum(nil)))
	if err := w.lines.Flush(); err != nil {
		return err
	}
	return w.zip.Close()
}

type reader struct {
	Header
	lines *bufio.Scanner
	sum   hash.Hash
}

func damaged(how any) error {
	return fmt.Errorf("the file is cut short or damaged (%v); copy it again, or use an earlier one", how)
}

func newReader(from io.Reader) (*reader, error) {
	notABackup := errors.New("the file was not made by `wheelhouse backup` or `wheelhouse org backup`; give one that was, without unpacking it")
	zip, err := gzip.NewReader(from)
	if errors.Is(err, gzip.ErrHeader) {
		return nil, notABackup
	} else if err != nil {
		return nil, damaged(err)
	}
	buffered := bufio.NewReader(zip)
	if word, err := buffered.Peek(len(headerWord)); err != nil && !errors.Is(err, io.EOF) {
		return nil, damaged(err)
	} else if string(word) != headerWord {
		return nil, notABackup
	}
	r := &reader{lines: bufio.NewScanner(buffered), sum: sha256.New()}
	r.lines.Buffer(make([]byte, 1<<16), maxLine)
	r.lines.Scan()
	if err := json.Unmarshal(r.counted()[len(headerWord):], &r.Header); err != nil {
		return nil, damaged("its header cannot be read")
	}
	if r.Format != format {
		return nil, r.tooNew()
	}
	return r, nil
}

func (r *reader) tooNew() error {
	return fmt.Errorf("the file was made by a later release of Wheelhouse (%.40q); use that release or a later one", r.Release)
}

// counted returns the line that has been scanned, and adds it to the checksum.
func (r *reader) counted() []byte {
	r.sum.Write(r.lines.Bytes())
	r.sum.Write([]byte{'\n'})
	return r.lines.Bytes()
}

// each shows fn the rows, which it must not keep. They are to be trusted only if each returns nil.
func (r *reader) each(fn func(t *table, row []byte) error) error {
	var current *table
	for r.lines.Scan() && r.lines.Err() == nil { // After an error the scanner still gives what it has of a line.
		if claimed, isEnd := bytes.CutPrefix(r.lines.Bytes(), []byte(endWord)); isEnd {
			if string(claimed) != fmt.Sprintf(`"%x"`, r.sum.Sum(nil)) || r.lines.Scan() {
				return damaged("its checksum does not match")
			} else if r.lines.Err() == nil {
				return nil
			}
			break
		}
		line := r.counted()
		if described, isTable := bytes.CutPrefix(line, []byte(tableWord)); isTable {
			current = new(table)
			if err := json.Unmarshal(described, current); err != nil {
				return damaged(err)
			}
		} else if current == nil {
			return damaged("a row has no table")
		} else if err := fn(current, line); err != nil {
			return err
		}
	}
	if err := r.lines.Err(); err != nil {
		return damaged(err)
	}
	return damaged("it has no checksum")
}

// Check reads a file to its end, and returns its header if it is whole.
func Check(from io.Reader) (Header, error) {
	r, err := newReader(from)
	if err != nil {
		return Header{}, err
	}
	return r.Header, r.each(func(*table, []byte) error { return nil })
}
