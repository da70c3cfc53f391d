package plan

import (
	v1 "wheelhouse/gen/wheelhouse/v1"
)

// ScoutPrompt asks for one read-only look-up.
func ScoutPrompt(g *v1.Goal, question string) string {
	var p prompt
	p.say("Look up: " + title(question))
	p.say("You are a scout. Answer the question below from the repository in the current folder. Change nothing. " + dataRule)
	p.quote("The question", question)
	p.quote("The goal that it serves, which is not yours to do", g.GetText())
	p.say("## Your answer\nPlain text, under 300 words. Give only facts that you have read, each with its file and line, such as: " +
		"\"to_json is defined at shop/export.py:12 and called only at shop/cli.py:40.\" If you find nothing, say so, and where you looked.")
	return p.text()
}
