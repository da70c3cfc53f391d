package llm

import (
	"strings"
	"testing"
)

func FuzzCalls(f *testing.F) {
	f.Add(`{"name": "read", "arguments": {"path": "a"}}`, false)
	f.Add("Now "+openCall+`{"name": "read", "parameters": "{}"}`+closeCall, true)
	f.Fuzz(func(t *testing.T, reply string, asked bool) {
		text, calls := findCalls(reply, []Tool{{Name: "read"}}, asked)
		if !strings.HasPrefix(reply, text) || len(calls) == 0 && text != reply || !asked && len(calls) > 0 && calls[0].Name != "read" {
			t.Fatalf("got %q and %v", text, calls)
		}
	})
}
