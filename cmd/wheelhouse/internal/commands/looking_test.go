package commands_test

import (
	"strings"
	"testing"

	v1 "wheelhouse/gen/wheelhouse/v1"
)

func TestAFilterThatNamesNothingIsRefused(t *testing.T) {
	u, hub := operator(t)
	for line, want := range map[string]string{
		"risk list --pod wbe": "web", "risk list --owner chiif": "chief", "task list --pod wbe": "web",
		"activation list --worker chaep": "cheap", "activation list --task task_0": "no task",
	} {
		u.fails(1, strings.Fields(line)...).has(want)
	}
	u.ok("risk", "list", "--pod", "web", "--owner", "chief")
	if _, err := hub.Operator.Goals.ListGoals(t.Context(), &v1.ListGoalsRequest{Pod: "wbe"}); err == nil {
		t.Error("the goals of a pod that does not exist were listed")
	}
}

func TestADiffMayStartBeforeTheOrgAndASubjectIsShownOnce(t *testing.T) {
	u, _ := operator(t)
	u.ok("diff", "24h").has("From event 1 ", "web")
	u.ok("publish", "news", "--subject", "Headline", "Headline\nThe rest")
	if shown := u.ok("stream", "read", "news").has("The rest").String(); strings.Count(shown, "Headline") != 1 {
		t.Errorf("want the subject once, got:\n%s", shown)
	}
}
