package money_test

import (
	"strings"
	"testing"

	"wheelhouse/internal/support/money"
)

func TestParseIsExact(t *testing.T) {
	for text, want := range map[string]int64{
		"25": 25e9, "$25": 25e9, "$ 1,200.50": 1200_500_000_000, "0.001": 1e6, ".5": 5e8, "1e-3": 1e6, "0": 0,
		"0.000000001": 1, "0.29": 29e7,
	} {
		if got, err := money.Parse(text); err != nil || got != want {
			t.Errorf("Parse(%q) = %d, %v; want %d", text, got, err, want)
		}
		if back, err := money.Parse(money.Decimal(want)); err != nil || back != want {
			t.Errorf("%d came back from Decimal as %d, %v", want, back, err)
		}
	}
}

func TestParseNamesTheCause(t *testing.T) {
	for text, want := range map[string]string{
		"": "not an amount", "ten": "not an amount", "0,001": "point for decimals", "2,5": "point for decimals",
		"1/2": "not an amount", "-1": "negative", "1e-10": "nine decimals", "1e30": "over the limit", ".": "not an amount",
	} {
		if _, err := money.Parse(text); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("Parse(%q) gave %v; want %q", text, err, want)
		}
	}
}

func TestFormat(t *testing.T) {
	for nanos, want := range map[int64]string{
		0: "$0.00", 1: "$0.000000001", 1e6: "$0.001", 11e6: "$0.011", 5e8: "$0.50", 25e9: "$25.00", 1_234_567_890: "$1.23", -1e9: "-$1.00",
	} {
		if got := money.Format(nanos); got != want {
			t.Errorf("Format(%d) = %s; want %s", nanos, got, want)
		}
	}
}
