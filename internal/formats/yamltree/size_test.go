package yamltree

import (
	"fmt"
	"strings"
	"testing"
)

func TestWhatWouldStallTheParserIsRefused(t *testing.T) {
	for _, c := range [][2]string{
		{strings.Repeat("a: ", 100) + "b", "64 deep"},
		{"a: " + strings.Repeat("&a ", 100) + "b", "64 deep"},
		{"a: " + strings.Repeat("!a ", 100) + "b", "64 deep"},
		{"a:\n" + strings.Repeat(" k: 1\n", maxKeys+1), "20000 keys"},
		{"[" + strings.Repeat("a,", maxMarks) + "]", "500000 commas"},
	} {
		found := new(Findings)
		if root := Parse(c[0], "", found); root != nil || !strings.Contains(fmt.Sprint(found.All), c[1]) {
			t.Errorf("%.20q: got %v, want %q", c[0], found.All, c[1])
		}
	}
	found := new(Findings)
	if Parse(strings.Repeat("- &a a: &b 1\n  b:\n    c: [{d: 1}]\n", 100), "", found) == nil || len(found.All) > 0 {
		t.Errorf("a long list is refused: %v", found.All)
	}
}
