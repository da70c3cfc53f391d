package github

import (
	"cmp"
	"fmt"
	"strings"

	"wheelhouse/internal/support/phrase"
)

// hunkLines is how many lines of the diff are quoted above a review comment.
const hunkLines = 8

// topic names the issue, pull request, discussion or commit of a payload, and starts a description with its title and link.
func topic(d *Delivery, p node) (string, description) {
	if d.Issue != nil {
		kind := "issue"
		if d.Issue.PullRequest {
			kind = "pull request"
		}
		return fmt.Sprintf("%s #%d", kind, d.Issue.Number), description{title: d.Issue.Title, url: d.Issue.URL}
	}
	if number := p.number("discussion.number"); number > 0 {
		return fmt.Sprintf("discussion #%d", number),
			description{title: p.line("discussion.title"), url: p.link("discussion.html_url"), number: number}
	}
	return cmp.Or(prefixed("commit", p.commit("comment.commit_id")), "an issue"), description{}
}

func describeIssue(d *Delivery, p node) description {
	what, desc := topic(d, p)
	desc.headline = d.did(actionPhrase(d, p, what))
	pull := p.at("pull_request")
	if head, base := pull.name("head.ref"), pull.name("base.ref"); head != "" && base != "" {
		desc.note("Branch", phrase.Join(" ", head, prefixed("at", pull.commit("head.sha")), "into", base))
	}
	if pull.is("draft") {
		desc.note("Draft", "yes")
	}
	if author := p.name("issue.user.login", "pull_request.user.login"); author != d.Sender {
		desc.note("Author", author)
	}
	if d.Issue != nil {
		desc.note("Labels", d.Issue.Labels...)
		desc.text = d.Issue.Body
	}
	desc.note("Title before", p.line("changes.title.from"))
	desc.note("Moved from", p.link("changes.old_issue.html_url"))
	desc.note("Moved to", p.link("changes.new_issue.html_url"))
	return desc
}

// actionPhrase says what the sender did to an issue, a pull request or a discussion.
func actionPhrase(d *Delivery, p node, what string) string {
	assignee := cmp.Or(p.name("assignee.login"), "somebody")
	reviewer := cmp.Or(p.name("requested_reviewer.login", "requested_team.name"), "somebody")
	milestone := phrase.Join(" ", "the milestone", quoted(p.name("milestone.title")))
	switch d.Action {
	case "labeled":
		return phrase.Join(" ", "added the label", quoted(d.Label), "to", what)
	case "unlabeled":
		return phrase.Join(" ", "removed the label", quoted(d.Label), "from", what)
	case "assigned":
		return "assigned " + assignee + " to " + what
	case "unassigned":
		return "unassigned " + assignee + " from " + what
	case "milestoned":
		return "added " + what + " to " + milestone
	case "demilestoned":
		return "removed " + what + " from " + milestone
	case "review_requested":
		return "asked " + reviewer + " to review " + what
	case "review_request_removed":
		return "removed " + reviewer + " as a reviewer of " + what
	case "ready_for_review":
		return "marked " + what + " as ready for review"
	case "converted_to_draft":
		return "turned " + what + " into a draft"
	case "synchronize":
		return "pushed to " + what
	case "auto_merge_enabled":
		return "turned on auto-merge for " + what
	case "auto_merge_disabled":
		return "turned off auto-merge for " + what
	case "category_changed":
		return "changed the category of " + what
	case "closed":
		if p.is("pull_request.merged") {
			return "merged " + what
		}
		if p.at("pull_request").IsObject() {
			return "closed, without merging, " + what
		}
		return phrase.Join(" ", "closed", what, prefixed("as", p.words("issue.state_reason")))
	}
	return d.verb() + " " + what
}

func describeDiscussion(d *Delivery, p node) description {
	what, desc := topic(d, p)
	desc.headline = d.did(actionPhrase(d, p, what))
	desc.note("Category", p.name("discussion.category.name"))
	desc.text = p.text("answer.body", "discussion.body")
	desc.url = cmp.Or(p.link("answer.html_url"), desc.url)
	return desc
}

func describeComment(d *Delivery, p node) description {
	what, desc := topic(d, p)
	comment := p.at("comment")
	desc.headline = d.did("commented on", what)
	if d.Action != "created" {
		desc.headline = d.did(d.verb(), "a comment on", what)
	}
	if author := comment.name("user.login"); author != d.Sender {
		desc.note("Comment by", author)
	}
	desc.note("File", place(comment))
	desc.text = phrase.Join("\n\n", hunk(comment), comment.text("body"))
	desc.url = cmp.Or(comment.link("html_url"), desc.url)
	return desc
}

// place gives the file and line that a comment is about.
func place(comment node) string {
	path := comment.line("path")
	if line := cmp.Or(comment.number("line"), comment.number("original_line")); path != "" && line > 0 {
		return fmt.Sprintf("%s:%d", path, line)
	}
	return path
}

// hunk quotes the end of a comment's diff, which is the line commented on.
func hunk(comment node) string {
	diff := comment.text("diff_hunk")
	if diff == "" {
		return ""
	}
	lines := strings.Split(diff, "\n")
	return "> " + strings.Join(lines[max(0, len(lines)-hunkLines):], "\n> ")
}

func describeReview(d *Delivery, p node) description {
	what, desc := topic(d, p)
	review := p.at("review")
	switch state := strings.ToLower(review.name("state")); {
	case d.Action != "submitted":
		desc.headline = d.did(d.verb(), "a review of", what)
		desc.note("Review by", review.name("user.login"))
	case state == "approved":
		desc.headline = d.did("approved", what)
	case state == "changes_requested":
		desc.headline = d.did("requested changes to", what)
	default:
		desc.headline = d.did("reviewed", what)
	}
	desc.note("Commit", review.commit("commit_id"))
	desc.text = review.text("body")
	desc.url = cmp.Or(review.link("html_url"), desc.url)
	return desc
}

func describeReviewThread(d *Delivery, p node) description {
	what, desc := topic(d, p)
	comment := p.at("thread.comments.0")
	desc.headline = d.did(d.verb(), "a review thread on", what)
	desc.note("File", place(comment))
	desc.text = comment.text("body")
	desc.url = cmp.Or(comment.link("html_url"), desc.url)
	return desc
}
