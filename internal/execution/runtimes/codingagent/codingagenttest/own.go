package codingagenttest

import (
	"os"
	"path/filepath"
	"testing"

	v1 "wheelhouse/gen/wheelhouse/v1"
)

// Tool is a call of one of a real program's own tools, which a double does not have.
type Tool struct{ Name, Input string }

// OwnTools has a real program and a model make the calls, which must leave "mended" in edit.txt. Then it reports the context
// as full, and the program must shorten it through the proxy. It returns the transcript.
func OwnTools(t *testing.T, subject Subject, model string, calls ...Tool) string {
	subject.ModelID = model
	o := subject.start(t)
	var turns []turn
	for _, call := range calls {
		turns = append(turns, turn{own: call})
	}
	got := o.activate(v1.Result_passed, append(turns, turn{say: "It was teal."})...)
	if edit, err := os.ReadFile(filepath.Join(got.dir, "edit.txt")); string(edit) != "mended\n" {
		t.Errorf("the edit is %q (%v)", edit, err)
	}
	lacks(t, "the transcript", got.transcript, "Error")

	full := o.activate(v1.Result_passed, turn{run: "true", input: 127_000}, turn{say: "<summary>In short, plum.</summary>"}, turn{say: "Done."})
	if len(full.calls) != 3 {
		t.Fatalf("a full context led to %d calls", len(full.calls))
	}
	has(t, "the call after a summary", full.calls[2].body, "In short, plum.")
	lacks(t, "the call after a summary", full.calls[2].body, "It was teal.")
	return got.transcript
}
