package agent_test

import (
	"encoding/json"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"wheelhouse/internal/execution/agent"
)

func request(model string, messages ...string) []byte {
	encoded, _ := json.Marshal(map[string]any{"model": model, "messages": messages})
	return encoded
}

func TestBoundHoldsHoweverAConversationChanges(t *testing.T) {
	// Each message has a density of its own, up to a token for every byte.
	pool := []string{"", "a", strings.Repeat("b", 3000), strings.Repeat("c", 9000), strings.Repeat("é", 2000), strings.Repeat("d", 50_000)}
	rapid.Check(t, func(t *rapid.T) {
		var estimator agent.TokenEstimator
		tokens := map[[2]string]int64{}
		for range 6 {
			model := rapid.SampledFrom([]string{"m", "m", "n"}).Draw(t, "model")
			messages := rapid.SliceOfN(rapid.SampledFrom(pool), 0, 6).Draw(t, "messages")
			exact := int64(700)
			for _, message := range messages {
				key := [2]string{model, message}
				if tokens[key] == 0 {
					tokens[key] = 5 + rapid.Int64Range(0, int64(len(message))).Draw(t, "tokens")
				}
				exact += tokens[key]
			}
			body := request(model, messages...)
			if bound := estimator.Bound(body); bound < exact {
				t.Fatalf("the bound is %d, and the count %d", bound, exact)
			}
			estimator.Observe(body, exact)
		}
	})
}

func TestBoundIsTightOnceACountIsKnown(t *testing.T) {
	past := strings.Repeat("word ", 80_000)
	var first, resumed agent.TokenEstimator
	first.Observe(request("m", past), 80_000)
	stored, err := json.Marshal(first.Baseline())
	var baseline agent.Baseline
	if err != nil || json.Unmarshal(stored, &baseline) != nil {
		t.Fatalf("the baseline does not survive as JSON: %v", err)
	}
	resumed.Restore(baseline)
	next := request("m", past, strings.Repeat("x", 600))
	if bound, estimate := resumed.Bound(next), resumed.Estimate(next); bound > 82_000 || estimate < 80_100 || estimate > 80_300 {
		t.Errorf("the bound is %d and the estimate %d, for 80,000 tokens and 600 bytes", bound, estimate)
	}
	if estimate := resumed.Estimate(request("m", "a summary")); estimate > 100 {
		t.Errorf("what was dropped still counts: %d", estimate)
	}
}
