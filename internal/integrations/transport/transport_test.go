package transport

import (
	"slices"
	"strings"
	"testing"
	"time"

	"buf.build/go/protovalidate"

	v1 "wheelhouse/gen/wheelhouse/v1"
)

func TestRetryAfterIsSecondsOrADate(t *testing.T) {
	now := time.Date(2030, time.January, 1, 0, 0, 0, 0, time.UTC)
	for value, want := range map[string]time.Duration{
		"120": 2 * time.Minute, "Tue, 01 Jan 2030 01:00:00 GMT": time.Hour, "": 0, "-5": 0, "soon": 0, "99999999999999999999": (1<<32 - 1) * time.Second,
	} {
		if got := retryAfter(value, now); got != want {
			t.Errorf("%q is %s, want %s", value, got, want)
		}
	}
}

func TestADraftThatIsTooLargeKeepsItsTextAndSaysWhatIsMissing(t *testing.T) {
	long := strings.Repeat("é", 3<<20)
	d := Fit(&v1.Draft{Subject: "a\r\nb" + long, Body: long, To: slices.Repeat([]string{"x"}, 200), Attachments: slices.Repeat([]*v1.Upload{{Name: long}}, 40)})
	if err := protovalidate.Validate(d); err != nil {
		t.Fatal(err)
	}
	if string(d.Attachments[0].Content) != long || !strings.Contains(d.Body, "The other 9 are") || !strings.HasPrefix(d.Subject, "a b") {
		t.Errorf("the body ends %q, and the subject begins %.10q", d.Body[len(d.Body)-150:], d.Subject)
	}
}
