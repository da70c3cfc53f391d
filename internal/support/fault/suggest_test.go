package fault_test

import (
	"testing"

	"wheelhouse/internal/support/fault"
)

func TestUnknown(t *testing.T) {
	pods := []string{"web", "backend"}
	for name, want := range map[string]string{
		"Bakend":  `there is no pod "Bakend"; did you mean "backend"? (choices: backend, web)`,
		"billing": `there is no pod "billing"; choose from backend, web`,
		"":        `no pod was named; choose from backend, web`,
	} {
		if got := fault.Unknown("pod", name, pods); got != want {
			t.Errorf("got  %s\nwant %s", got, want)
		}
	}
}

func TestSuggestPrefersASwap(t *testing.T) {
	choices := []string{"last", "list", "lost", "show", "snow", "ls", "up"}
	for word, want := range map[string]string{"lsit": "list", "shwo": "show", "lsot": "lost", "pu": "up", "xyz": ""} {
		if got := fault.Suggest(word, choices); got != want {
			t.Errorf("%s: got %q, want %q", word, got, want)
		}
	}
}
