package lessons_test

import (
	"testing"

	"wheelhouse/internal/domain/lessons"
	"wheelhouse/internal/domain/routing"
)

func FuzzParse(f *testing.F) {
	f.Add("# SENTINEL: api\n\n| Worker | Domain | Attempts | Passes | Mean cost |\n| - | - | - | - | - |\n| bot | docs | 4 | 3 | $0.25 |\n\n" +
		"## Lessons\n\n- Run it\n  twice. <!-- really -->\n  - count: 2\n  - confirmed: 2026-01-31\n  - It failed once.\n")
	f.Fuzz(func(t *testing.T, text string) {
		read, err := lessons.Parse([]byte(text))
		if err != nil {
			return
		}
		written := lessons.Render(read)
		if again, err := lessons.Parse([]byte(written)); err != nil || len(again.Lessons) != len(read.Lessons) || len(again.Stats) != len(read.Stats) {
			t.Fatalf("%+v is written as %q, and read as %+v, %v", read, written, again, err)
		}
	})
}

func TestATableCopiedFromAPageOrATerminalIsRead(t *testing.T) {
	read, err := lessons.Parse([]byte("\x1b[1m| Worker | Attempts | Passes | Mean\u00a0cost |\x1b[0m\n| bot | 4 | 3 | $0.25 |\n"))
	if err != nil || len(read.Stats) != 1 || read.Stats[0].Passes != 3 || read.Stats[0].MeanCost != routing.Nanos(250_000_000) {
		t.Fatalf("got %+v, %v", read, err)
	}
}
