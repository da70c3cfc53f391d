// Package lessons keeps the written half of a pod's SENTINEL: short advice with its evidence.
// It has no I/O and no clock, and equal inputs give equal results.
package lessons

import (
	"cmp"
	"crypto/sha256"
	"encoding/hex"
	"slices"
	"strings"
	"time"
	"unicode"
	"unicode/utf8"

	"wheelhouse/internal/support/fault"
)

const (
	// MaxTextLength is the longest lesson, in characters.
	MaxTextLength = 1000
	// maxEvidence is how many of its latest pieces of evidence a lesson keeps.
	maxEvidence       = 5
	maxEvidenceLength = 300
	maxDomainLength   = 100
)

// Source says where a lesson came from.
type Source string

// The sources of lessons.
const (
	FromFix    Source = "fix"    // a failure of the gate that a later attempt fixed
	FromReview Source = "review" // a rule that a reviewer drew
	FromWorker Source = "worker" // an AI worker's note
	FromPerson Source = "person" // a person's note
)

var sources = []Source{FromFix, FromReview, FromWorker, FromPerson}

// Lesson is one piece of advice.
type Lesson struct {
	// ID is made from the lesson's first wording, and survives merging.
	ID   string
	Text string
	// Domain is empty for a lesson that may apply to any.
	Domain string
	Source Source
	// Evidence is oldest first, one line each, such as "task 12 (Add a flag): small failed; large passed".
	Evidence []string
	// Count is how many times it has been learned, and Confirmed the latest of them.
	Count     int
	Confirmed time.Time
}

// Expires is when the lesson is dropped, unless it is learned again: after 90 days, or a
// year for a person's note, and up to four times as long for one learned repeatedly.
func (l Lesson) Expires() time.Time { return l.Confirmed.Add(l.lifetime()) }

func (l Lesson) lifetime() time.Duration {
	days := 90
	if l.Source == FromPerson {
		days = 365
	}
	return time.Duration(days*min(max(l.Count, 1), 4)) * 24 * time.Hour
}

// normalise checks a new lesson and fills in what it leaves out.
func (l Lesson) normalise(now time.Time) (Lesson, error) {
	l.Text = oneLine(l.Text)
	l.Domain = strings.ToLower(shorten(l.Domain, maxDomainLength))
	l.Source = cmp.Or(l.Source, FromPerson)
	length := utf8.RuneCountInString(l.Text)
	switch {
	case length == 0:
		return l, fault.New(fault.Invalid, "the lesson is empty; write a sentence of advice")
	case length > MaxTextLength:
		return l, fault.New(fault.TooLarge, "the lesson has %d characters and the limit is %d; keep the advice and leave out the details", length, MaxTextLength)
	case !slices.Contains(sources, l.Source):
		return l, fault.New(fault.Invalid, "a lesson's source is fix, review, worker or person, not %q", l.Source)
	}
	l.ID = shorten(l.ID, maxDomainLength)
	if l.ID == "" {
		l.ID = shortHash(l.Domain + "\n" + l.Text)
	}
	if l.Confirmed.IsZero() || l.Confirmed.After(now) {
		l.Confirmed = now
	}
	l.Count = max(l.Count, 1)
	l.Confirmed = l.Confirmed.UTC().Truncate(time.Second)
	l.Evidence = withEvidence(nil, l.Evidence)
	return l, nil
}

func shortHash(text string) string {
	sum := sha256.Sum256([]byte(text))
	return hex.EncodeToString(sum[:4])
}

func withEvidence(old, more []string) []string {
	all := slices.Clone(old)
	for _, e := range more {
		e = shorten(e, maxEvidenceLength)
		if e != "" && !slices.Contains(all, e) {
			all = append(all, e)
		}
	}
	return all[max(len(all)-maxEvidence, 0):]
}

// oneLine turns runs of spaces and control characters into one space, and mends invalid UTF-8.
func oneLine(text string) string {
	return strings.Join(strings.FieldsFunc(strings.ToValidUTF8(text, "\uFFFD"), func(r rune) bool {
		return unicode.IsSpace(r) || unicode.IsControl(r)
	}), " ")
}

// shorten is oneLine with at most limit characters.
func shorten(text string, limit int) string {
	runes := []rune(oneLine(text))
	if len(runes) <= limit {
		return string(runes)
	}
	return strings.TrimSpace(string(runes[:limit-1])) + "…"
}
