package plan_test

import (
	"fmt"

	v1 "wheelhouse/gen/wheelhouse/v1"
	"wheelhouse/internal/domain/plan"
)

// Items share a round unless one must follow another, or their files overlap.
func ExampleRounds() {
	items := []*v1.PlanItem{
		{Id: "parser", Files: []string{"parser/*.go"}},
		{Id: "web", Files: []string{"web/*.go"}},
		{Id: "lexer", Files: []string{"parser/lex.go"}},
		{Id: "readme", Files: []string{"/README"}, After: []string{"web"}},
	}
	const teams = 3
	for i, round := range plan.Rounds(items, teams) {
		fmt.Println("round", i+1, round.Items)
	}
	// Output:
	// round 1 [parser web]
	// round 2 [lexer readme]
}

func ExampleValidate() {
	err := plan.Validate([]*v1.PlanItem{
		{Id: "parser", Description: "Accept trailing commas.", After: []string{"tests"}},
		{Id: "tests", Description: "Test trailing commas.", After: []string{"parser"}},
	})
	fmt.Println(err)
	// Output:
	// the tasks wait for each other in a cycle: parser after tests after parser; remove one of these from after
}
