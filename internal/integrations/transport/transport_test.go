package transport

import (
	"slices"
	"strings"
	"testing"

	"buf.build/go/protovalidate"

	v1 "wheelhouse/gen/wheelhouse/v1"
)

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
