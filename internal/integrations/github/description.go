package github

import (
	"cmp"
	"fmt"
	"strings"

	"wheelhouse/internal/support/phrase"
)

// describers holds the events that have their own wording. All others go to describeOther.
var describers = map[string]func(*Delivery, node) description{
	"issues":                      describeIssue,
	"pull_request":                describeIssue,
	"issue_comment":               describeComment,
	"pull_request_review":         describeReview,
	"pull_request_review_comment": describeComment,
	"pull_request_review_thread":  describeReviewThread,
	"discussion":                  describeDiscussion,
	"discussion_comment":          describeComment,
	"commit_comment":              describeComment,
	"check_run":                   describeRun,
	"check_suite":                 describeRun,
	"workflow_run":                describeRun,
	"workflow_job":                describeRun,
	"status":                      describeStatus,
	"deployment":                  describeDeployment,
	"deployment_status":           describeDeployment,
	"push":                        describePush,
	"create":                      describeRef,
	"delete":                      describeRef,
	"release":                     describeRelease,
	"ping":                        describePing,
	"installation":                describeInstallation,
	"installation_repositories":   describeInstallation,
	"star":                        describeStar,
	"watch":                       describeStar,
	"fork":                        describeFork,
	"gollum":                      describeWiki,
}

// description is what a person would want to know of a delivery. Any part but the headline may be empty.
type description struct {
	// headline says who did what, and title what the thing is called.
	headline, title string
	// facts are lines that come before the text.
	facts []string
	text  string
	url   string
	// number is that of the issue, pull request or discussion concerned, where it is not the delivery's Issue.
	number int64
}

// note adds a fact, unless its value is empty.
func (desc *description) note(name string, values ...string) {
	if value := strings.Join(values, ", "); value != "" {
		desc.facts = append(desc.facts, name+": "+value)
	}
}

func (desc description) writeTo(d *Delivery, p node) {
	heading := desc.headline
	if desc.title != "" {
		heading += ": " + desc.title
	}
	d.Subject = oneLine(heading, maxLine)
	if place := cmp.Or(d.Repo, p.name("organization.login")); place != "" {
		d.Subject = "[" + place + "] " + d.Subject
	}
	d.URL = cmp.Or(desc.url, p.link("repository.html_url"))
	if d.Issue != nil {
		desc.number = int64(d.Issue.Number)
	}
	if desc.number > 0 && d.Repo != "" {
		d.Thread = fmt.Sprintf("%s#%d", strings.ToLower(d.Repo), desc.number)
	}
	d.Body = phrase.Join("\n\n", phrase.Join("\n", d.Subject, phrase.Join("\n", desc.facts...)), desc.text, d.URL)
}

// did makes a headline about the sender from the parts that are not empty.
func (d *Delivery) did(parts ...string) string {
	return cmp.Or(d.Sender, "Somebody") + " " + phrase.Join(" ", parts...)
}

// verb is the action as prose.
func (d *Delivery) verb() string { return cmp.Or(spaced(d.Action), "changed") }

// prefixed puts a word before a value, unless the value is empty.
func prefixed(word, value string) string {
	if value == "" {
		return ""
	}
	return word + " " + value
}

func quoted(name string) string {
	if name == "" {
		return ""
	}
	return `"` + name + `"`
}

func counted(n int, one, many string) string {
	if n == 1 {
		return "1 " + one
	}
	return fmt.Sprintf("%d %s", n, many)
}
