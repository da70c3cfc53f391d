package plan

import (
	"cmp"
	"fmt"
	"strings"

	v1 "wheelhouse/gen/wheelhouse/v1"
)

// Describe returns a goal's plan as a person is asked to approve it. Every command is shown whole.
func Describe(g *v1.Goal) string {
	var b strings.Builder
	route := g.GetRoute().String()
	if g.GetRouteReason() != "" {
		route += " (" + g.GetRouteReason() + ")"
	}
	detail(&b, "", "Route", route)
	detail(&b, "", "Tests by the advisor", strings.Join(g.GetAdvisorTests().GetLocked(), ", "))
	detail(&b, "", "Seats", seats(g.GetSeats()))
	detail(&b, "", "Completion check", cmp.Or(g.GetCheck(), "none yet"))
	if g.GetProvesNothing() {
		b.WriteString("  It passed before any work, so it proves nothing.\n")
	}
	detail(&b, "", "Out of scope", g.GetOutOfScope())
	for i, item := range g.GetPlan() {
		name := fmt.Sprintf("%d. %s", i+1, item.Id)
		if item.Status != v1.PlanItem_pending {
			name += " (" + item.Status.String() + ")"
		}
		b.WriteString("\n")
		detail(&b, "", name, item.Description)
		detail(&b, "   ", "files", cmp.Or(strings.Join(item.Files, ", "), "any"))
		detail(&b, "   ", "after", strings.Join(item.After, ", "))
		detail(&b, "   ", "run", item.Run)
		detail(&b, "   ", "check", cmp.Or(item.Check, "none"))
	}
	return strings.TrimRight(b.String(), "\n")
}

func seats(s *v1.Seats) string {
	var named []string
	for _, seat := range [][2]string{
		{"advisor", s.GetAdvisor()}, {"builder", s.GetBuilder()}, {"escalation", s.GetEscalation()}, {"mechanical", s.GetMechanical()},
	} {
		if seat[1] != "" {
			named = append(named, seat[0]+" "+seat[1])
		}
	}
	if len(named) > 0 && s.GetBuilder() == "" {
		named = append(named, "the router chooses the builders")
	}
	return cmp.Or(strings.Join(named, ", "), "the router chooses")
}

// detail writes a labelled value, unless it is blank. Further lines are indented, so that they cannot pass for labels.
func detail(b *strings.Builder, indent, label, value string) {
	value = strings.TrimSpace(value)
	if value != "" {
		fmt.Fprintf(b, "%s%s: %s\n", indent, label, strings.ReplaceAll(value, "\n", "\n"+indent+"      "))
	}
}
