package lessons

import (
	"fmt"
	"strings"
	"time"

	"wheelhouse/internal/domain/routing"
	"wheelhouse/internal/support/money"
	"wheelhouse/internal/support/phrase"
)

// Sentinel is what SENTINEL.md holds.
type Sentinel struct {
	Pod     string
	Stats   []routing.Stat
	Lessons []Lesson
}

const unpriced = "unpriced"

// escape keeps outside text from becoming a tag, a comment or a table's edge; unescape undoes it.
var (
	escape   = strings.NewReplacer(`\`, `\\`, `<`, `\<`, `|`, `\|`)
	unescape = strings.NewReplacer(`\\`, `\`, `\<`, `<`, `\|`, `|`)
)

// Render writes SENTINEL.md. [Parse] reads back the same, with confidence rounded.
func Render(s Sentinel) string {
	var b strings.Builder
	clean := func(text string) string { return escape.Replace(oneLine(text)) }
	fmt.Fprintf(&b, "# SENTINEL: %s\n\n## Statistics\n\n", clean(s.Pod))
	b.WriteString("| Worker | Domain | Attempts | Passes | Confidence | Mean cost |\n| --- | --- | ---: | ---: | ---: | ---: |\n")
	for _, stat := range s.Stats {
		cost := unpriced
		if stat.MeanCost.Known {
			cost = "$" + money.Decimal(stat.MeanCost.Nanos)
		}
		fmt.Fprintf(&b, "| %s | %s | %d | %d | %s | %s |\n", clean(stat.Worker), clean(stat.Domain), stat.Attempts, stat.Passes, phrase.Percent(stat.Confidence), cost)
	}
	b.WriteString("\n## Lessons\n\n<!-- One bullet for each lesson. The details under it are optional. -->\n")
	for _, l := range s.Lessons {
		fmt.Fprintf(&b, "\n- %s\n", clean(l.Text))
		detail := func(key, value string) {
			if value != "" {
				fmt.Fprintf(&b, "  - %s: %s\n", key, clean(value))
			}
		}
		detail("id", l.ID)
		detail("domain", l.Domain)
		detail("source", string(l.Source))
		if l.Count > 0 {
			detail("count", fmt.Sprint(l.Count))
		}
		if !l.Confirmed.IsZero() {
			detail("confirmed", l.Confirmed.UTC().Format(time.RFC3339))
		}
		for _, e := range l.Evidence {
			detail("evidence", e)
		}
	}
	return b.String()
}
