package lessons_test

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"wheelhouse/internal/domain/lessons"
	"wheelhouse/internal/support/fault"
)

var now = time.Date(2026, 3, 1, 12, 0, 0, 0, time.UTC)

const day = 24 * time.Hour

func add(t testing.TB, b *lessons.Book, l lessons.Lesson, at time.Time) lessons.Lesson {
	t.Helper()
	stored, _, err := b.Add(l, at)
	if err != nil {
		t.Fatal(err)
	}
	return stored
}

func TestOnlyDuplicatesMerge(t *testing.T) {
	for _, c := range []struct {
		a, b  string
		merge bool
	}{
		{"Run make generate after editing proto files.", "Always run `make generate` after you change a protobuf file!", true},
		{"Don't edit the generated client.", "Never modify the generated client by hand", true},
		{"🙂", "🙂", true},
		{"🙂", "🙁", false},
		{"Use pnpm, not npm.", "Use npm, not pnpm.", false},
		{"Mock the clock in tests.", "Do not mock the clock in tests.", false},
		{"Run lint before tests.", "Run tests before lint.", false},
		{"Turn the cache on in tests.", "Turn the cache off in tests.", false},
		{"The test server listens on port 8080 by default.", "The test server listens on port 9090 by default.", false},
		{"Start Redis for the slow integration tests of the billing service.", "Start Redis for the slow integration tests of the shipping service.", false},
		{"Run tests.", "Run tests with the race detector on the scheduler package.", false},
	} {
		var b lessons.Book
		add(t, &b, lessons.Lesson{Text: c.a}, now)
		if _, merged, _ := b.Add(lessons.Lesson{Text: c.b}, now); merged != c.merge || merged != (len(b) == 1) {
			t.Errorf("%q and %q: merged is %v", c.a, c.b, merged)
		}
	}
}

func TestMergingKeepsEvidenceAndLeavesSnapshotsAlone(t *testing.T) {
	var b lessons.Book
	first := add(t, &b, lessons.Lesson{Text: "Pin the\ntime zone.", Evidence: []string{"task 0"}}, now)
	snapshot := b
	for i := range 7 {
		add(t, &b, lessons.Lesson{Text: "pin time zones", Evidence: []string{fmt.Sprint("task ", i)}}, now.Add(day))
	}
	want := lessons.Book{{
		ID: first.ID, Text: "Pin the time zone.", Source: lessons.FromPerson, Count: 8, Confirmed: now.Add(day),
		Evidence: []string{"task 2", "task 3", "task 4", "task 5", "task 6"},
	}}
	add(t, &b, want[0], now.Add(2*day)) // an import of itself
	if diff := cmp.Diff(want, b); diff != "" {
		t.Error(diff)
	}
	if !b.Forget(first.ID) || b.Forget(first.ID) || len(b) != 0 {
		t.Errorf("after forgetting: %v", b)
	}
	if diff := cmp.Diff(lessons.Book{first}, snapshot); diff != "" {
		t.Error(diff)
	}
}

func TestStaleLessonsFade(t *testing.T) {
	var b lessons.Book
	for _, text := range []string{"once", "repeated", "repeated"} {
		add(t, &b, lessons.Lesson{Text: text, Source: lessons.FromFix}, now)
	}
	add(t, &b, lessons.Lesson{Text: "noted"}, now)
	for days, want := range map[int]int{89: 3, 90: 2, 180: 1, 365: 0} {
		if got := b.Live(now.AddDate(0, 0, days)); len(got) != want {
			t.Errorf("after %d days: %v", days, got)
		}
	}
	if got := b.Select(lessons.Query{Text: "repeated"}, now.Add(200*day)); len(got) != 0 {
		t.Errorf("selected %v", got)
	}
}

func TestAFullBookDropsTheNearestToFading(t *testing.T) {
	b := lessons.Book{{ID: "note", Text: "note", Source: lessons.FromPerson, Confirmed: now.Add(-day)}}
	for i := 1; i < lessons.MaxLessons; i++ {
		b = append(b, lessons.Lesson{ID: fmt.Sprint(i), Text: fmt.Sprint("lesson ", i), Source: lessons.FromFix, Confirmed: now})
	}
	added := add(t, &b, lessons.Lesson{ID: "note", Text: "another", Source: lessons.FromFix}, now)
	if len(b) != lessons.MaxLessons || b[0].ID != "note" || b[1].ID != "2" || added.ID == "note" {
		t.Errorf("%d lessons, starting with %v; added %v", len(b), b[:2], added)
	}
}

func TestBadLessonsAreRefused(t *testing.T) {
	for want, l := range map[string]lessons.Lesson{
		"empty": {Text: " \x00\n"}, "limit is 1000": {Text: strings.Repeat("é", 1001)}, `not "oracle"`: {Text: "x", Source: "oracle"},
	} {
		if _, _, err := new(lessons.Book).Add(l, now); fault.KindOf(err) == 0 || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}
