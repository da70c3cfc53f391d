package agent_test

import (
	"testing"

	v1 "wheelhouse/gen/wheelhouse/v1"
	"wheelhouse/internal/execution/agent"
)

func TestASignalStartsALine(t *testing.T) {
	for answer, want := range map[string]struct {
		outcome v1.Result_Outcome
		words   string
	}{
		"I added slug().\r\nWHEELHOUSE_UNABLE: truncate() needs a spec.\r\n": {v1.Result_gave_up, "truncate() needs a spec."},
		"**WHEELHOUSE_QUESTION:** Which one?\n- a\n- b":                      {v1.Result_asked, "Which one?\n- a\n- b"},
		"- `WHEELHOUSE_DISPUTE:` 2+2 is not 5":                               {v1.Result_disputed, "2+2 is not 5"},
		"I had no need to say WHEELHOUSE_UNABLE: here.":                      {},
	} {
		if outcome, words, found := agent.Signal(answer); outcome != want.outcome || words != want.words || found != (want.words != "") {
			t.Errorf("%q signals %s, %q", answer, outcome, words)
		}
	}
}
