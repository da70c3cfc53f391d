package chart_test

import (
	"strings"
	"testing"

	v1 "wheelhouse/gen/wheelhouse/v1"
	"wheelhouse/internal/domain/chart"
	"wheelhouse/internal/support/fault"
)

func TestUpdate(t *testing.T) {
	pod := func(fields string) *v1.Pod { return parse(t, `pods {name: "p" `+fields+`}`).Pods[0] }
	const budget, timeout = ` budget {limit_nanos: 5, per: day}`, ` check_timeout {seconds: 1, nanos: 5}`
	for _, c := range []struct{ stored, given, mask, want string }{
		{`gate: "a"` + budget, `base: "b"`, "", `gate: "a" base: "b"` + budget},
		{budget + timeout, `budget {limit_nanos: 9} check_timeout {seconds: 2}`, "", `budget {limit_nanos: 9, per: day} check_timeout {seconds: 2}`},
		{`gate: "a"` + budget, `base: "b" repo: "/c"`, "gate base", `base: "b"` + budget},
		{budget, ``, "budget", ``},
		{budget, `budget {per: month}`, "budget.per", `budget {limit_nanos: 5, per: month}`},
		{budget, ``, "budget.limit_nanos", `budget {per: day}`},
		{``, ``, "budget.per", ``},
		{`gate: "a"` + budget, `base: "b"`, "*", `base: "b"`},
	} {
		got := pod(c.stored)
		if err := chart.Update(got, pod(c.given), strings.Fields(c.mask)); err != nil {
			t.Fatal(err)
		}
		mustEqual(t, got, pod(c.want))
	}
	for mask, want := range map[string]string{"gat": `mean "gate"`, "budget.usd": "limit_nanos, per", "check_timeout.seconds": "as a whole"} {
		if err := chart.Update(pod(""), pod(""), []string{mask}); fault.KindOf(err) != fault.Invalid || !strings.Contains(err.Error(), want) {
			t.Errorf("mask %s gave %v, want %q", mask, err, want)
		}
	}
}

func TestUpdateReplacesListsWithCopies(t *testing.T) {
	role, given := &v1.Role{Tools: []string{"dm"}}, &v1.Role{Tools: []string{"publish"}}
	if err := chart.Update(role, given, nil); err != nil {
		t.Fatal(err)
	}
	given.Tools[0] = "changed"
	mustEqual(t, role.Tools, []string{"publish"})
}
