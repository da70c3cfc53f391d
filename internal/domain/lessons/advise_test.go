package lessons_test

import (
	"strings"
	"testing"

	"wheelhouse/internal/domain/lessons"
)

func TestAdviceNamesTheCause(t *testing.T) {
	for want, output := range map[string]string{
		`in TestTotal with "got 1, want 2"`:              "=== RUN TestTotal\n--- FAIL: TestTotal (0.00s)\n    sum_test.go:9: got 1, want 2\nFAIL",
		`with "undefined: Total"`:                        "# shop\n./sum.go:4:2: undefined: Total\n",
		`in test_total with "KeyError: 'tax'"`:           "E       KeyError: 'tax'\nFAILED tests/test_sum.py::test_total - KeyError",
		`with "error[E0425]: cannot find value"`:         "   Compiling shop\n\x1b[31merror[E0425]\x1b[0m: cannot find value\n",
		`with "cat: VERSION: No such file or directory"`: strings.Repeat("building\n", 1e5) + "cat: /tmp/run-81/VERSION: No such file or directory\n",
		"ran `make test` and failed it.":                 "\x00\xff",
	} {
		l, ok := lessons.Advise(lessons.Fix{Gate: "make test", Output: output, FailedFiles: []string{"sum.go"}, Files: []string{"sum.go", "VERSION"}})
		if !ok || !strings.HasPrefix(l.Text, "When you change sum.go, see whether VERSION") || !strings.Contains(l.Text, want) || len(l.Text) > 200 {
			t.Errorf("got %q, want %q", l.Text, want)
		}
	}
}

func TestAdviceLeavesOutFilesThatOnlyTheFailureChanged(t *testing.T) {
	l, _ := lessons.Advise(lessons.Fix{FailedFiles: []string{"wrong.go", "cart.go"}, Files: []string{"sum.go", "cart.go"}})
	if strings.Contains(l.Text, "wrong.go") || !strings.Contains(l.Text, "sum.go") {
		t.Errorf("got %q", l.Text)
	}
}

func TestAnAttemptThatWasMerelyWrongTeachesNothing(t *testing.T) {
	for _, fix := range []lessons.Fix{
		{Output: "./sum.go:4:2: undefined: Total", FailedFiles: []string{"sum.go"}, Files: []string{"sum.go"}},
		{Output: "--- FAIL: TestTotal", FailedFiles: []string{"sum.go"}, Files: []string{"sum.go", "sum_test.go"}},
		{Output: "--- FAIL: TestTotal", FailedFiles: []string{"cart.go"}, Files: []string{"sum.go"}},
	} {
		if l, ok := lessons.Advise(fix); ok {
			t.Errorf("%+v taught %q", fix, l.Text)
		}
	}
}

func TestAdviceStaysShort(t *testing.T) {
	long := strings.Repeat("x", 5000)
	files := []string{long + "a", long + "b", long + "c", long + "d"}
	l, _ := lessons.Advise(lessons.Fix{
		Title: long, Gate: long, Output: "--- FAIL: " + long + "\npanic: " + long, FailedFiles: files, Files: append([]string{"1" + long, "2" + long, "3" + long, "4"}, files...),
	})
	add(t, new(lessons.Book), l, now)
	if l, ok := lessons.Advise(lessons.Fix{Gate: "false"}); ok {
		t.Errorf("nothing was learned, but got %q", l.Text)
	}
}

func TestTheSameTroubleMergesAndIsFoundByItsTasks(t *testing.T) {
	var b lessons.Book
	for i, title := range []string{"Add a discount code", "Support gift vouchers"} {
		l, _ := lessons.Advise(lessons.Fix{
			TaskID: title[:1], Title: title, FailedBy: "small", PassedBy: "large", Gate: "make test",
			Output: strings.Repeat("\n", i) + "schema is out of date", FailedFiles: []string{"cart.go"}, Files: []string{"schema.sql", "cart.go"},
		})
		add(t, &b, l, now)
	}
	got := b.Select(lessons.Query{Text: "Let a voucher expire", Gate: "make test"}, now)
	if len(b) != 1 || len(got) != 1 || !strings.HasPrefix(got[0].Text, "When you change cart.go, see whether schema.sql must change too") ||
		got[0].Evidence[1] != "task S (Support gift vouchers): small failed, large passed" {
		t.Errorf("book %v gave %v", b, got)
	}
}
