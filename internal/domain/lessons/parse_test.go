package lessons_test

import (
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"
	"pgregory.net/rapid"

	"wheelhouse/internal/domain/lessons"
	"wheelhouse/internal/domain/routing"
)

func TestSentinelRoundTrips(t *testing.T) {
	piece := rapid.SampledFrom([]string{"a", "é", " ", "|", `\`, "<!--", "-->", "- ", "# ", "\n", "id: x", "---", "`", "1. ", "attempts", "\x00"})
	text := rapid.Map(rapid.SliceOfN(piece, 1, 6), func(s []string) string { return strings.Join(s, "") })
	rapid.Check(t, func(t *rapid.T) {
		var b lessons.Book
		for range 4 {
			l := lessons.Lesson{Text: text.Draw(t, "text"), Domain: text.Draw(t, "domain"), Evidence: rapid.SliceOfN(text, 0, 2).Draw(t, "evidence")}
			_, _, _ = b.Add(l, now) // An empty text is refused.
		}
		want := lessons.Sentinel{Pod: "core", Lessons: b, Stats: []routing.Stat{
			{Worker: "small", Domain: `a|b\`, Attempts: 9, Passes: 4, Confidence: 0.425, MeanCost: routing.Nanos(1234)},
			{Worker: "free", Domain: "docs", Attempts: 1, MeanCost: routing.Nanos(0)},
			{Worker: "plan", Domain: "docs", Attempts: 1, Passes: 1},
		}}
		got, err := lessons.Parse([]byte(lessons.Render(want)))
		if diff := cmp.Diff(want, got, cmpopts.EquateEmpty()); err != nil || diff != "" {
			t.Fatal(err, diff)
		}
	})
}

func TestHandEditsAreRead(t *testing.T) {
	const file = "\ufeff# Our notes\nSome introduction.\n\nPasses | worker | Attempts | Notes\n:--|--|--|--\n3|small|4|good\n\n" +
		"### LESSONS\n<!-- a\n- hidden\n-->\n* Wrap long\n  lines.\n\t+ Domain: Docs\n\t+ seen in review\n\t+ confirmed: 2026-01-31\n" +
		"2) Count from one.\n-\n\nA paragraph counts.\n\n## Other\nNot a lesson.\n"
	got, err := lessons.Parse([]byte(strings.ReplaceAll(file, "\n", "\r\n")))
	want := lessons.Sentinel{
		Stats: []routing.Stat{{Worker: "small", Attempts: 4, Passes: 3}},
		Lessons: []lessons.Lesson{
			{Text: "Wrap long lines.", Domain: "Docs", Evidence: []string{"seen in review"}, Confirmed: time.Date(2026, 1, 31, 0, 0, 0, 0, time.UTC)},
			{Text: "Count from one."}, {Text: "A paragraph counts."},
		},
	}
	if diff := cmp.Diff(want, got); err != nil || diff != "" {
		t.Error(err, diff)
	}
}

func TestMistakesNameTheirLine(t *testing.T) {
	const header = "| Worker | Attempts | Passes | Mean cost |\n"
	for want, file := range map[string]string{
		`line 2: passes is "5"`:                      header + "| a | 4 | 5 |",
		`line 2: mean cost is "lots"`:                header + "| a | 4 | 1 | lots |",
		`line 1: the table has no "attempts" column`: "| Worker | Passes |",
		`line 4: confirmed is "01/02/2026"`:          "<!--\n-->\n- a\n  - confirmed: 01/02/2026",
		"line 1: the lesson has 1001 characters":     "- " + strings.Repeat("x", 1001),
		"no statistics or lessons":                   "hello",
	} {
		if _, err := lessons.Parse([]byte(file)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}
