package lessons_test

import (
	"testing"

	"wheelhouse/internal/domain/lessons"
)

func TestAdviceThatNamesAFileALineOrTheTaskIsNotGeneral(t *testing.T) {
	for text, want := range map[string]bool{
		"Every flag type needs a test of its default, e.g. an empty slice.": true,
		"Regenerate the stubs after editing any .proto file.":               true,
		"Wrap errors with fmt.Errorf, and keep I/O out of the user model.":  true,
		"Add a test to uint16_slice_test.go.":                               false,
		"Add a test to uint16_slice_test.":                                  false,
		"Follow bool.go.":                                                   false,
		"See internal/flags/parse for the pattern.":                         false,
		"Keep .envrc up to date.":                                           false,
		"The loop at line 40 is off by one.":                                false,
		"This task also needs docs.":                                        false,
		"As task_8c1v0q2m7hxa showed, be careful.":                          false,
		"When you add uint16 slices, test them.":                            false,
	} {
		if got := lessons.IsGeneral(text, "Add uint16 slices", []string{"uint16_slice_test.go", "model/user.go", ".envrc"}); got != want {
			t.Errorf("%q: got %t", text, got)
		}
	}
}

func TestStoredLessonsAboutOneAttemptReachNoWorker(t *testing.T) {
	fix := func(text string) lessons.Lesson { return lessons.Lesson{Text: text, Source: lessons.FromFix} }
	review := func(evidence string) lessons.Lesson {
		return lessons.Lesson{Text: "Add a test.", Source: lessons.FromReview, Evidence: []string{evidence}}
	}
	for _, c := range []struct {
		lessons.Lesson
		given int
	}{
		{review("task_1 (Fix): boss rejected the work of coder"), 0},
		{review("task_1 (Fix): boss reviewed the work of coder"), 1},
		{fix("Run `make test` before you finish: an earlier attempt failed it (there is no branch fxi)."), 0},
		{fix("Look first at a.go, and run `make test` before you finish: an earlier attempt failed it, and the fix was there."), 0},
		{fix("Run `test -f hi` before you finish: an earlier attempt failed it with \"no such file\"."), 0},
		{fix("Run `make test` before you finish: an earlier attempt failed it with \"run sqlc generate\"."), 1},
		{fix("When you change a.go, see whether a.sql must change too: an attempt that left that out ran `make test` and failed it in TestA."), 1},
	} {
		var b lessons.Book
		c.Domain = "go"
		add(t, &b, c.Lesson, now)
		if got := b.Select(lessons.Query{Domain: "go", Gate: "make test"}, now); len(got) != c.given {
			t.Errorf("%+v gave %v", c.Lesson, got)
		}
	}
}

func TestAStoredFindingDoesNotSwallowALesson(t *testing.T) {
	var b lessons.Book
	add(t, &b, lessons.Lesson{Text: "Add a test.", Source: lessons.FromReview, Evidence: []string{"task_1 (Fix): boss rejected the work of coder"}}, now)
	add(t, &b, lessons.Lesson{Text: "Add a test.", Source: lessons.FromWorker}, now)
	if got := b.Select(lessons.Query{Text: "Test the parser"}, now); len(got) != 1 || got[0].Source != lessons.FromWorker {
		t.Errorf("the book %v gave %v", b, got)
	}
}
