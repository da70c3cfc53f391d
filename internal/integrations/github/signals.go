package github

import (
	"strings"
	"time"
)

// Marker begins the hidden note that ends all text that Wheelhouse writes on GitHub.
const Marker = "<!-- wheelhouse:"

// DoubtField is added to a payload that polling has made, unless the issue's text is known to be what the sender saw.
// It says why that is not known.
const DoubtField = "wheelhouse_doubt"

// Signals is what a delivery means to the work that is under way.
type Signals struct {
	// Bot is set if the sender is an App, and ByAuthor if it is the issue's author.
	Bot, ByAuthor bool
	// Spoken is set for a comment or a review, whose text is Words.
	Spoken bool
	Words  string
	// Marked is set if the text that was just written is Wheelhouse's.
	Marked bool
	// Association is the standing of whoever wrote the comment, the review or else the issue.
	Association string
	// Doubt is the value of DoubtField.
	Doubt string
	// Branches are those that were pushed, tested or asked to be merged.
	Branches []string
	// Created and Updated are the issue's times. They are zero if they are missing.
	Created, Updated time.Time
}

// Signals reads them from the payload.
func (d *Delivery) Signals() Signals {
	p := parse(d.Payload)
	s := Signals{
		Bot: p.name("sender.type") == "Bot", ByAuthor: d.Sender != "" && d.Sender == p.name("issue.user.login"),
		Spoken: p.at("comment").IsObject() || p.at("review").IsObject(), Words: p.text("comment.body", "review.body"),
		Association: p.name("comment.author_association", "review.author_association", "issue.author_association", "pull_request.author_association"),
		Branches:    p.names("branches", "name"), Doubt: p.line(DoubtField),
	}
	written := s.Words
	if d.Event == "pull_request" && d.Action == "opened" && d.Issue != nil {
		written = d.Issue.Body
	}
	written = strings.TrimSpace(written)
	s.Marked = strings.HasPrefix(written[strings.LastIndexByte(written, '\n')+1:], Marker)
	if branch := p.name("pull_request.head.ref", "check_run.check_suite.head_branch", "check_suite.head_branch",
		"workflow_run.head_branch", "workflow_job.head_branch", "ref"); branch != "" {
		s.Branches = append(s.Branches, strings.TrimPrefix(branch, "refs/heads/"))
	}
	s.Created, _ = time.Parse(time.RFC3339, p.name("issue.created_at"))
	s.Updated, _ = time.Parse(time.RFC3339, p.name("issue.updated_at"))
	return s
}
