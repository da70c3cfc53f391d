package filter

import (
	"testing"

	v1 "wheelhouse/gen/wheelhouse/v1"
	"wheelhouse/internal/support/fault"
)

func FuzzFilter(f *testing.F) {
	f.Add(`body.matches("a+") && subject != ""`, "aaa")
	f.Add(`to.exists(x, x == from) || extra.kind == 1`, "")
	f.Fuzz(func(t *testing.T, expr, body string) {
		refusal := Check(expr)
		matched, err := Match(expr, &v1.Message{Body: body})
		if refusal != nil && (fault.KindOf(refusal) == 0 || matched || err == nil) {
			t.Fatalf("it is refused with %v, and gives %t, %v", refusal, matched, err)
		}
	})
}
