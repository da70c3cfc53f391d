package plan

import (
	"strings"

	v1 "wheelhouse/gen/wheelhouse/v1"
)

// Dispatch returns the text of the task that builds an item. Its first line is a short title.
func Dispatch(g *v1.Goal, item *v1.PlanItem, notes []string) string {
	var p prompt
	if item.GetTrouble() != "" {
		p.WriteString("Fix: ")
	}
	p.say(title(item.GetDescription()))
	p.say("You are the builder of one task of a goal. Do all of this task, and nothing else, by changing the files " +
		"in the current folder. " + dataRule)
	p.quote("Your task", item.GetDescription())
	p.quote("Earlier work on this task was not merged. Do it again on the present files, and avoid this", item.GetTrouble())
	p.quote("The only files that you may add, change or delete, as .gitignore patterns", strings.Join(item.GetFiles(), "\n"))
	p.quote("The command that must pass when you have finished", item.GetCheck())
	p.quote("The advisor's tests, which you may not change. Until the whole goal is done they may fail, and the gate runs without them",
		strings.Join(g.GetAdvisorTests().GetLocked(), "\n"))
	p.goalOfTask("The whole goal, for context", g, item.GetDescription())
	p.quote("Merged already, and in the current folder", outline(withStatus(g.GetPlan(), v1.PlanItem_merged)))
	var others []string
	for _, other := range withStatus(g.GetPlan(), v1.PlanItem_pending, v1.PlanItem_started) {
		if other.Id != item.GetId() && len(others) < defaultMaxTasks {
			others = append(others, "- "+title(other.Description))
		}
	}
	p.quote("Left to other builders", strings.Join(others, "\n"))
	p.notes(notes)
	p.say("Run the checks before you finish, and never weaken a test to pass one.")
	return p.text()
}
