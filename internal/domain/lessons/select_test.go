package lessons_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"wheelhouse/internal/domain/lessons"
)

// paraphrases pairs a lesson with a task that needs it, in other words.
var paraphrases = [][2]string{
	{"Regenerate the stubs with buf after editing any .proto file.", "Add a nickname field to the user protobuf message"},
	{"Monetary amounts are integers of cents; never round with floats.", "The billing total is off by a cent because of rounding"},
	{"Schema migrations must be reversible, so write the down step too.", "Migrate the orders table to add a column"},
	{"TestUploadRetry is flaky unless the clock is injected.", "Uploads fail intermittently when retried in CI"},
	{"Store timestamps in UTC and convert to the user's timezone for display.", "The search page displays times in the wrong tz"},
	{"Auth tokens expire after an hour; refresh them in the middleware.", "People are sent back to the login screen once their token has expired"},
	{"New strings need an entry in every i18n catalogue.", "Translate the checkout button into German"},
	{"Resize images on the worker queue, since large ones block requests.", "Resizing a big profile photo hangs the server"},
	{"Call parse_csv_header first: exported spreadsheets start with a BOM.", "Importing a CSV from Excel garbles the first header"},
	{"修改数据库之前先备份。", "给数据库增加一列"},
}

// crowd is 500 lessons. The others share the tasks' everyday words, and are newer.
func crowd() lessons.Book {
	var b lessons.Book
	for _, pair := range paraphrases {
		b = append(b, lessons.Lesson{Text: pair[0], Source: lessons.FromReview, Confirmed: now.Add(-80 * day)})
	}
	areas := strings.Fields("billing search checkout profile orders user upload login message server import report admin mobile")
	advice := []string{
		"Add a test for each new field in the %s %s.", "The %s %s fails in CI when the cache is cold.", "Keep the %s %s small, and log what went wrong.",
		"Ask the owners first about a big change to the %s %s.", "The %s %s times out unless its fixtures are loaded.",
		"Update the docs when you rename the %s %s.", "Review the metrics of the %s %s after a release.",
	}
	for i := range 490 {
		text := fmt.Sprintf(advice[i%7], areas[i/7%14], []string{"page", "table", "screen", "button", "module"}[i/98])
		b = append(b, lessons.Lesson{Text: text, Source: lessons.FromFix, Confirmed: now})
	}
	return b
}

func TestTheRelevantLessonIsPickedAmong500(t *testing.T) {
	b := crowd()
	for _, pair := range paraphrases {
		got := b.Select(lessons.Query{Text: pair[1]}, now)
		if !slices.ContainsFunc(got, func(l lessons.Lesson) bool { return l.Text == pair[0] }) {
			t.Errorf("%q got\n%s", pair[1], lessons.Prompt(got))
		}
	}
}

func TestSelectionKeepsToItsAllowance(t *testing.T) {
	b := crowd()
	for allowance, some := range map[int]bool{5: false, 50: true, 100: true} {
		prompt := lessons.Prompt(b.Select(lessons.Query{Text: "Add a test to the billing page", Allowance: allowance}, now))
		if len(prompt) > 3*allowance || (prompt != "") != some {
			t.Errorf("%d tokens gave %q", allowance, prompt)
		}
	}
}

func TestUnrelatedLessonsStayOut(t *testing.T) {
	b := lessons.Book{{Text: "Use British spelling.", Domain: "docs", Confirmed: now}}
	for domain, want := range map[string]int{"Docs": 1, "bug": 0, "": 0} {
		if got := b.Select(lessons.Query{Domain: domain, Text: "Describe the installer"}, now); len(got) != want {
			t.Errorf("domain %q got %v", domain, got)
		}
	}
}

func BenchmarkSelectAmong500(b *testing.B) {
	book := crowd()
	for b.Loop() {
		book.Select(lessons.Query{Text: paraphrases[0][1]}, now)
	}
}
