package github

import (
	"cmp"
	"fmt"

	"wheelhouse/internal/support/phrase"
)

// runKinds names the things that CI runs, by event.
var runKinds = map[string]string{
	"check_run":    "Check run",
	"check_suite":  "Check suite",
	"workflow_run": "Workflow",
	"workflow_job": "Job",
}

// runStates words the statuses and conclusions of runs, commits and deployments.
var runStates = map[string]string{
	"success":         "passed",
	"failure":         "failed",
	"error":           "failed with an error",
	"startup_failure": "failed to start",
	"timed_out":       "timed out",
	"cancelled":       "was cancelled",
	"skipped":         "was skipped",
	"neutral":         "ended without a verdict",
	"action_required": "needs action",
	"completed":       "ended",
	"in_progress":     "is running",
}

func runState(state string) string {
	return cmp.Or(runStates[state], prefixed("is", spaced(state)), "changed")
}

func describeRun(d *Delivery, p node) description {
	run := p.at(d.Event)
	state := runState(run.name("conclusion", "status"))
	// A run that is asked for again still carries its old conclusion.
	switch d.Action {
	case "rerequested":
		state = "was requested again"
	case "requested_action":
		state = phrase.Join(" ", "was asked for the action", quoted(p.name("requested_action.identifier")))
	}
	desc := description{
		headline: phrase.Join(" ", runKinds[d.Event], quoted(run.name("name", "app.name")), state,
			prefixed("on", run.name("head_branch", "check_suite.head_branch")), prefixed("at", run.commit("head_sha"))),
		title: cmp.Or(run.line("output.title", "display_title"), firstLine(run.text("head_commit.message"))),
		text:  phrase.Join("\n\n", run.text("output.summary"), run.text("output.text")),
		url:   run.link("html_url", "details_url"),
	}
	pulls, _ := run.items("pull_requests", maxNames)
	for _, pull := range pulls {
		// The list also holds pull requests that forks have opened among themselves.
		if base := pull.number("base.repo.id"); base == 0 || base == d.RepoID {
			desc.number = cmp.Or(desc.number, pull.number("number"))
			desc.note("Pull request", fmt.Sprintf("#%d", pull.number("number")))
		}
	}
	steps, _ := run.items("steps", maxNames)
	for _, step := range steps {
		if step.name("conclusion") == "failure" {
			desc.note("Failed step", step.name("name"))
		}
	}
	desc.note("Started by", d.Sender)
	if repo, hash := p.link("repository.html_url"), run.name("head_sha"); desc.url == "" && repo != "" && hash != "" {
		desc.url = repo + "/commit/" + hash + "/checks"
	}
	return desc
}

func describeStatus(d *Delivery, p node) description {
	desc := description{
		headline: phrase.Join(" ", "Status", quoted(p.name("context")), runState(p.name("state")), prefixed("at", p.commit("sha"))),
		title:    p.line("description"),
		url:      p.link("target_url", "commit.html_url"),
	}
	desc.note("Branches", p.names("branches", "name")...)
	desc.note("Reported by", d.Sender)
	return desc
}

func describeDeployment(d *Delivery, p node) description {
	state := "was requested"
	if status := p.name("deployment_status.state"); status == "success" {
		state = "succeeded"
	} else if status != "" {
		state = runState(status)
	}
	desc := description{
		headline: phrase.Join(" ", "Deployment", prefixed("of", p.name("deployment.ref")), prefixed("to", p.name("deployment.environment")), state),
		text:     p.text("deployment_status.description", "deployment.description"),
		url:      p.link("deployment_status.log_url", "deployment_status.target_url"),
	}
	desc.note("Commit", p.commit("deployment.sha"))
	desc.note("Started by", d.Sender)
	return desc
}
