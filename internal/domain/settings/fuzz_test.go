package settings_test

import (
	"testing"

	"wheelhouse/internal/domain/settings"
)

func FuzzValue(f *testing.F) {
	for _, seed := range []string{"12", "$25", "90d", "1h30m", "15%", "0 9 * * 1"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, value string) {
		for _, spec := range settings.All() {
			_ = spec.Check(value) // It must not panic.
		}
		age, depth := settings.RiskTaskAge, settings.ChainMaxDepth
		values := map[string]string{age.Name: value, depth.Name: value}
		if age.Check(value) == nil && age.Duration(values) < 0 || depth.Check(value) == nil && depth.Number(values) < 1 {
			t.Fatalf("it is taken as %s or %d", age.Duration(values), depth.Number(values))
		}
	})
}
