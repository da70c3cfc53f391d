package money_test

import (
	"testing"

	"wheelhouse/internal/support/money"
)

func FuzzParse(f *testing.F) {
	for _, seed := range []string{"25", "$1,200.50", "1e-9", "0,001"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		nanos, err := money.Parse(text)
		if err != nil {
			return
		}
		if again, err := money.Parse(money.Decimal(nanos)); err != nil || again != nanos || nanos < 0 || nanos > money.Max {
			t.Fatalf("it is %d, and then %d, %v", nanos, again, err)
		}
	})
}
