package orgfile_test

import (
	"strings"
	"testing"

	"google.golang.org/protobuf/proto"
	"pgregory.net/rapid"

	v1 "wheelhouse/gen/wheelhouse/v1"
	"wheelhouse/internal/formats/orgfile"
)

func TestWriteGivesBackAFileAsAPersonWroteIt(t *testing.T) {
	file, err := read(sample(t))
	if err != nil {
		t.Fatal(err)
	}
	if got := orgfile.Write(file.Chart); got != sample(t) {
		t.Errorf("got\n%s", got)
	}
}

func roundTrip(t interface{ Fatalf(string, ...any) }, chart *v1.Chart) {
	text := orgfile.Write(chart)
	again, err := read(text)
	if err != nil {
		t.Fatalf("%v in\n%s", err, text)
	}
	if !proto.Equal(again.Chart, chart) {
		t.Fatalf("got  %v\nwant %v\nfrom\n%s", again.Chart, chart, text)
	}
}

func TestAnyTextSurvivesWriteAndRead(t *testing.T) {
	pieces := strings.Split("a|a|b c|é|\n|\n|\n\n| |  |\t|\r|:|: |#| #|-|- |---|...|'|\"|\\|[|]|{|}|,|*|&|!|>|%|@|`|?|<<|~|null|no|1|$|./|“|”|\x00|\x1b|\u0085|\u00a0|\u2028|\ufeff|😀", "|")
	text := rapid.Map(rapid.SliceOfN(rapid.SampledFrom(append(pieces, "|")), 0, 6), func(parts []string) string { return strings.Join(parts, "") })
	rapid.Check(t, func(t *rapid.T) {
		for _, s := range rapid.SliceOfN(text, 10, 10).Draw(t, "texts") {
			roundTrip(t, &v1.Chart{
				Org: "a", Description: s,
				Roles:     []*v1.Role{{Name: "r", Description: s, Tools: []string{s, "t"}}},
				Pods:      []*v1.Pod{{Name: "p", Budget: &v1.Budget{}}},
				Positions: []*v1.Position{{Name: "p", Subscribes: []*v1.Subscription{{Stream: "s", Filter: s}}}},
				Workers:   []*v1.Worker{{Name: "w", Secrets: map[string]string{s: s}}},
				Settings:  map[string]string{"k": s},
			})
		}
	})
}

// FuzzRead checks that nothing crashes the reader, and that whatever it accepts can be exported.
func FuzzRead(f *testing.F) {
	f.Add(sample(f))
	f.Add(`{"org": "a", "pods": {"p": {"budget": {"usd": 1}}}}`)
	f.Add("x-a: &a {kind: ai}\nworkers: {w: {<<: [*a], identity: !!str 1}}\ndescription: >\n  a\n  b\n")
	f.Fuzz(func(t *testing.T, text string) {
		if file, err := read(text); err == nil {
			file.Chart.Org = "a"
			roundTrip(t, file.Chart)
		}
	})
}
