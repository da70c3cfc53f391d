package replay_test

import (
	"bytes"
	"reflect"
	"testing"

	"wheelhouse/internal/formats/replay"
)

func FuzzParse(f *testing.F) {
	f.Add(`{"id": "t1", "domain": "docs", "text": "Fix", "outcomes": {"small": {"ok": true, "cost_usd": 0.02}}}`)
	f.Add(`[{"id": 1, "outcomes": {"a": {"ok": "yes", "cost_usd": "$25"}, "b": null}}, {"id": 2, "outcomes": {}}]`)
	f.Fuzz(func(t *testing.T, text string) {
		tasks, err := replay.Parse([]byte(text))
		if err != nil {
			return
		}
		var written bytes.Buffer
		if err := replay.Write(&written, tasks...); err != nil {
			t.Fatal(err)
		}
		again, err := replay.Parse(written.Bytes())
		if err != nil || len(again) != len(tasks) || !reflect.DeepEqual(again[0].Outcomes, tasks[0].Outcomes) {
			t.Fatalf("%s is read as %v, %v", &written, again, err)
		}
	})
}

func TestOutcomesMayBeWrittenAsInASpreadsheet(t *testing.T) {
	tasks, err := replay.Parse([]byte(`{"id": 1, "outcomes": {"a": {"ok": "Yes", "cost_usd": "$1,025.50"}, "b": {"ok": "no", "cost_usd": null}}}`))
	if want := (map[string]replay.Outcome{"a": {OK: true, CostUSD: new(1025.5)}, "b": {}}); err != nil || !reflect.DeepEqual(tasks[0].Outcomes, want) {
		t.Fatalf("got %v, %v", tasks, err)
	}
}
