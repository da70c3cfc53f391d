package lessons

import (
	"cmp"
	"maps"
	"math"
	"slices"
	"strings"
	"time"
	"unicode/utf8"
)

const (
	// DefaultAllowance is the tokens of a dispatch that lessons may take.
	DefaultAllowance = 600
	maxSelected      = 8
	// A lesson that scores below weakMatch times the best is noise.
	weakMatch = 0.2
	// queryBytes is how much of a task's text is searched.
	queryBytes = 20_000
)

// Query is the task for which lessons are wanted.
type Query struct {
	Domain string
	Labels []string
	// Text is the task's text, title first. Its check and the files that it names are worth adding.
	Text string
	// Gate is that of the task's pod.
	Gate string
	// Allowance is in tokens, as [Tokens] counts them. Zero is [DefaultAllowance].
	Allowance int
}

// Select returns the lessons relevant to a task, best first, whose [Prompt] fits the allowance.
// A lesson is relevant if it shares the task's rarer words (by BM25) or its domain.
func (b Book) Select(q Query, now time.Time) []Lesson {
	if len(b) == 0 {
		return nil
	}
	given := slices.DeleteFunc(b.Live(now), func(l Lesson) bool { return l.IsWithheld(q.Gate) })
	matches := given.match(q, now)
	best := 0.0
	for _, m := range matches {
		best = max(best, m.score(nil))
	}
	matches = slices.DeleteFunc(matches, func(m match) bool { return m.score(nil) <= weakMatch*best })
	var chosen []Lesson
	covered := map[string]int{}
	for len(matches) > 0 && len(chosen) < maxSelected {
		next := 0
		for i, m := range matches {
			if m.score(covered) > matches[next].score(covered) {
				next = i
			}
		}
		if more := append(chosen, matches[next].lesson); Tokens(Prompt(more)) <= cmp.Or(q.Allowance, DefaultAllowance) {
			chosen = more
			for _, h := range matches[next].hits {
				covered[h.term]++
			}
		}
		matches = slices.Delete(matches, next, next+1)
	}
	return chosen
}

// A match is what a lesson has in common with a task.
type match struct {
	lesson Lesson
	hits   []hit
}

type hit struct {
	term   string
	weight float64
}

// score discounts the terms that chosen lessons already cover, so that many lessons on one
// side of a task cannot crowd out the only one on another.
func (m match) score(covered map[string]int) (sum float64) {
	for _, h := range m.hits {
		sum += h.weight / float64(1+covered[h.term])
	}
	return sum
}

// match scores each lesson against the task by BM25, term by term.
func (b Book) match(q Query, now time.Time) []match {
	const saturation, lengthEffect, evidenceWeight, titleWeight = 1.2, 0.5, 0.5, 2.0
	v := vocabulary{}
	text := strings.TrimSpace(q.Text[:min(len(q.Text), queryBytes)])
	title, _, _ := strings.Cut(text, "\n")
	queryTerms, inTitle := v.count(text, strings.Join(q.Labels, " ")), v.count(title)

	found := make([]map[string]float64, len(b))
	lengths := make([]float64, len(b))
	holders, meanLength := map[string]float64{}, 0.0
	for i, l := range b {
		found[i] = map[string]float64{}
		for term := range v.count(l.Evidence...) {
			found[i][term] = evidenceWeight
		}
		for term, n := range v.count(l.Text) {
			found[i][term] += float64(n)
			lengths[i] += float64(n)
		}
		maps.DeleteFunc(found[i], func(term string, _ float64) bool { return queryTerms[term] == 0 })
		for term := range found[i] {
			holders[term]++
		}
		meanLength += lengths[i] / float64(len(b))
	}
	matches := make([]match, len(b))
	for i, l := range b {
		m := match{lesson: l}
		// Age breaks ties, but does not hide a lesson that fits much better.
		boost := 0.75 + 0.25*min(float64(l.Expires().Sub(now))/float64(l.lifetime()), 1)
		if l.Domain != "" && strings.EqualFold(l.Domain, strings.TrimSpace(q.Domain)) {
			boost *= 1.25
			m.hits = append(m.hits, hit{weight: 0.2 * boost})
		}
		damping := saturation * (1 - lengthEffect + lengthEffect*lengths[i]/max(meanLength, 1))
		for _, term := range slices.Sorted(maps.Keys(found[i])) {
			rarity := math.Log(1 + (float64(len(b))-holders[term]+0.5)/(holders[term]+0.5))
			if inTitle[term] > 0 {
				rarity *= titleWeight
			}
			m.hits = append(m.hits, hit{term, boost * rarity * found[i][term] * (saturation + 1) / (found[i][term] + damping)})
		}
		matches[i] = m
	}
	return matches
}

// Prompt writes lessons for a dispatch. It is empty if there are none.
func Prompt(lessons []Lesson) string {
	if len(lessons) == 0 {
		return ""
	}
	var b strings.Builder
	b.WriteString("Lessons from this pod's earlier work (advice; the task comes first):\n")
	for _, l := range lessons {
		b.WriteString("- " + l.Text + "\n")
	}
	return b.String()
}

// Tokens estimates a text's length on the high side: three ASCII characters make a token, and
// any other character makes one.
func Tokens(text string) int {
	thirds := 0
	for _, r := range text {
		thirds++
		if r >= utf8.RuneSelf {
			thirds += 2
		}
	}
	return (thirds + 2) / 3
}
