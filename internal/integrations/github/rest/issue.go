package rest

import (
	"context"
	"fmt"
	"slices"
	"time"

	gh "github.com/google/go-github/v93/github"
)

// Issue returns an issue or a pull request.
func (c *Client) Issue(ctx context.Context, number int) (*gh.Issue, error) {
	issue, _, err := c.api.Issues.Get(ctx, c.owner, c.name, number)
	return issue, failed(fmt.Sprintf("read issue #%d", number), err)
}

// Comments lists, oldest first, the comments changed since a time on an issue or, if number is zero, on any.
func (c *Client) Comments(ctx context.Context, number int, since time.Time) ([]*gh.IssueComment, error) {
	comments, err := pages(nil, func(page gh.ListOptions) ([]*gh.IssueComment, *gh.Response, error) {
		options := &gh.IssueListCommentsOptions{ListOptions: page}
		if !since.IsZero() {
			options.Since = &since
		}
		return c.api.Issues.ListComments(ctx, c.owner, c.name, number, options)
	})
	return comments, failed("list comments", err)
}

// Comment adds a comment to an issue or a pull request.
func (c *Client) Comment(ctx context.Context, number int, body string) (*gh.IssueComment, error) {
	comment, _, err := c.api.Issues.CreateComment(ctx, c.owner, c.name, number, gh.IssueCommentRequest{Body: body})
	return comment, failed(fmt.Sprintf("comment on #%d", number), err)
}

// EditComment replaces a comment's text.
func (c *Client) EditComment(ctx context.Context, id int64, body string) (*gh.IssueComment, error) {
	comment, _, err := c.api.Issues.UpdateComment(ctx, c.owner, c.name, id, gh.IssueCommentRequest{Body: body})
	return comment, failed("edit a comment", err)
}

// IssueEvents lists, oldest first, what was done to issues and pull requests after one event and not before a time.
func (c *Client) IssueEvents(ctx context.Context, after int64, since time.Time) ([]*gh.IssueEvent, error) {
	events, err := pages(func(e *gh.IssueEvent) bool { return e.GetID() <= after || e.GetCreatedAt().Before(since) },
		func(page gh.ListOptions) ([]*gh.IssueEvent, *gh.Response, error) {
			return c.api.Issues.ListRepositoryEvents(ctx, c.owner, c.name, &page)
		})
	slices.Reverse(events)
	return events, failed("list issue events", err)
}

// NewIssues lists, oldest first, the issues and pull requests opened after one of them and not before a time.
func (c *Client) NewIssues(ctx context.Context, after int, since time.Time) ([]*gh.Issue, error) {
	issues, err := pages(func(i *gh.Issue) bool { return i.GetNumber() <= after || i.GetCreatedAt().Before(since) },
		func(page gh.ListOptions) ([]*gh.Issue, *gh.Response, error) {
			return c.api.Issues.ListByRepo(ctx, c.owner, c.name, &gh.IssueListByRepoOptions{State: "all", Sort: "created", Direction: "desc", ListOptions: page})
		})
	slices.Reverse(issues)
	return issues, failed("list issues", err)
}
