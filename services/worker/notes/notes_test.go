package notes

import (
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
)

func TestNotesOfConcurrentActivationsMerge(t *testing.T) {
	t.Parallel()
	parse := func(text string) Notes {
		n := Notes{}
		for field := range strings.FieldsSeq(text) {
			name, content, _ := strings.Cut(field, "=")
			n[name] = []byte(content)
		}
		return n
	}
	latest := parse("both=theirs edited=theirs untouched=theirs dropped=0 theirs=1 place=file")
	latest.merge(parse("both=0 edited=0 untouched=0 dropped=0 erased=0"), parse("both=mine untouched=0 erased=0 mine=1 place/in=folder"))
	want := parse("both=mine both.other=theirs edited=theirs untouched=theirs theirs=1 mine=1 place.other=file place/in=folder")
	if diff := cmp.Diff(want, latest); diff != "" {
		t.Error(diff)
	}
}
