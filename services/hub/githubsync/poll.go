package githubsync

import (
	"context"
	"fmt"
	"net/http"
	"path"
	"slices"
	"strconv"
	"time"

	gh "github.com/google/go-github/v93/github"
	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/types/known/timestamppb"

	statev1 "wheelhouse/gen/wheelhouse/state/v1"
	v1 "wheelhouse/gen/wheelhouse/v1"
	"wheelhouse/internal/domain/org"
	"wheelhouse/internal/integrations/github/rest"
)

// firstPollReach is how far back the first poll looks, so that a label given just after connecting is not missed.
const firstPollReach = time.Minute

// polledActions are the issue events that a webhook would send under the same name.
var polledActions = []string{"labeled", "unlabeled", "closed", "reopened", "assigned", "unassigned", "milestoned", "demilestoned", "locked", "unlocked"}

// news is a delivery that a webhook would have brought.
type news struct {
	id, event string
	time      time.Time
	payload   map[string]any
}

// poll makes deliveries of what has happened to issues since the cursor. The ingress knows one that comes twice.
func (k *keeper) poll(ctx context.Context) (time.Duration, error) {
	if k.cursor.StartTime == nil {
		k.cursor.StartTime = timestamppb.New(k.githubTime().Add(-firstPollReach).Truncate(time.Second))
		k.cursor.CommentTime, k.cursor.DeliveryTime = k.cursor.StartTime, nil
	}
	next := proto.CloneOf(k.cursor)
	var all []news
	// Issues are read last and taken first, so that nothing is said of one before it has been opened.
	for _, read := range []func(context.Context, *statev1.GitHubCursor) ([]news, error){k.pollComments, k.pollEvents, k.pollIssues} {
		found, err := read(ctx, next)
		if err != nil {
			return 0, err
		}
		all = append(found, all...)
	}
	slices.SortStableFunc(all, func(a, b news) int { return a.time.Compare(b.time) })
	for _, n := range all {
		if err := k.takeNews(ctx, n); err != nil {
			return 0, err
		}
	}
	k.cursor = next
	return k.link.GitHub.Poll.AsDuration(), nil
}

func (k *keeper) take(ctx context.Context, event, id string, payload []byte) (*v1.Delivery, error) {
	return k.Take(ctx, k.orgID, org.Parcel{
		Transport: "github", Stream: k.stream, Payload: payload,
		Headers: map[string]string{"X-GitHub-Event": event, "X-GitHub-Delivery": id, "Content-Type": "application/json"},
	})
}

// aboutIssue is the news that somebody did something to an issue or a pull request.
func aboutIssue(id, action string, issue gh.Issue, by *gh.User, at gh.Timestamp) news {
	issue.UpdatedAt = &at
	if !issue.IsPullRequest() {
		return news{id, "issues", at.Time, map[string]any{"action": action, "sender": by, "issue": issue}}
	}
	pull := struct {
		gh.Issue
		Merged bool `json:"merged"`
	}{issue, issue.PullRequestLinks.MergedAt != nil}
	return news{id, "pull_request", at.Time, map[string]any{"action": action, "sender": by, "pull_request": pull}}
}

func (k *keeper) pollIssues(ctx context.Context, cursor *statev1.GitHubCursor) (found []news, _ error) {
	issues, err := k.client.NewIssues(ctx, int(cursor.Issue), cursor.StartTime.AsTime())
	for _, issue := range issues {
		found = append(found, aboutIssue(fmt.Sprint("issue-", issue.GetNumber()), "opened", *issue, issue.User, issue.GetCreatedAt()))
		cursor.Issue = int32(issue.GetNumber()) //nolint:gosec // GitHub's numbers fit.
	}
	return found, err
}

func (k *keeper) pollEvents(ctx context.Context, cursor *statev1.GitHubCursor) (found []news, _ error) {
	events, err := k.client.IssueEvents(ctx, cursor.Event, cursor.StartTime.AsTime())
	for _, e := range events {
		if cursor.Event = e.GetID(); e.Issue != nil && slices.Contains(polledActions, e.GetEvent()) {
			n := aboutIssue(fmt.Sprint("event-", e.GetID()), e.GetEvent(), *e.Issue, e.Actor, e.GetCreatedAt())
			n.payload["label"], n.payload["assignee"], n.payload["milestone"] = e.Label, e.Assignee, e.Milestone
			found = append(found, n)
		}
	}
	return found, err
}

func (k *keeper) pollComments(ctx context.Context, cursor *statev1.GitHubCursor) (found []news, _ error) {
	comments, err := k.client.Comments(ctx, 0, cursor.CommentTime.AsTime())
	if err != nil {
		return nil, err
	}
	for _, c := range comments {
		if c.GetID() <= cursor.Comment || c.GetCreatedAt().Before(cursor.StartTime.AsTime()) {
			continue
		}
		cursor.Comment, cursor.CommentTime = c.GetID(), timestamppb.New(c.GetCreatedAt().Time)
		number, _ := strconv.Atoi(path.Base(c.GetIssueURL())) // GitHub refuses a zero.
		issue, err := k.client.Issue(ctx, number)
		if status := rest.Status(err); status == http.StatusNotFound || status == http.StatusGone {
			continue // The issue is deleted or hidden, and must not hold up all later news.
		} else if err != nil {
			return nil, err
		}
		issue.UpdatedAt = c.CreatedAt
		found = append(found, news{fmt.Sprint("comment-", c.GetID()), "issue_comment", c.GetCreatedAt().Time,
			map[string]any{"action": "created", "sender": c.User, "issue": *issue, "comment": c}})
	}
	return found, nil
}
