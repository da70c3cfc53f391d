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

// polledEvent is a delivery that a webhook would have brought.
type polledEvent struct {
	id, event string
	time      time.Time
	payload   map[string]any
}

// poll makes deliveries of what has happened to issues since the cursor. One that comes twice is known by its id.
func (ss *streamSync) poll(ctx context.Context) (time.Duration, error) {
	if ss.cursor.StartTime == nil {
		ss.cursor.StartTime = timestamppb.New(ss.githubTime().Add(-firstPollReach).Truncate(time.Second))
		ss.cursor.CommentTime = ss.cursor.StartTime
		ss.cursor.DeliveryTime = nil
	}
	next := proto.CloneOf(ss.cursor)
	var all []polledEvent
	// Issues are read last and taken first, so that nothing is said of one before it has been opened.
	for _, read := range []func(context.Context, *statev1.GitHubCursor) ([]polledEvent, error){ss.pollComments, ss.pollEvents, ss.pollIssues} {
		found, err := read(ctx, next)
		if err != nil {
			return 0, err
		}
		all = append(found, all...)
	}
	slices.SortStableFunc(all, func(a, b polledEvent) int { return a.time.Compare(b.time) })
	for _, n := range all {
		if err := ss.takePolled(ctx, n); err != nil {
			return 0, err
		}
	}
	ss.cursor = next
	return ss.link.GitHub.Poll.AsDuration(), nil
}

func (ss *streamSync) take(ctx context.Context, event, id string, payload []byte) (*v1.Delivery, error) {
	return ss.Take(ctx, ss.orgID, org.RawDelivery{
		Transport: "github", Stream: ss.stream, Payload: payload,
		Headers: map[string]string{"X-GitHub-Event": event, "X-GitHub-Delivery": id, "Content-Type": "application/json"},
	})
}

// issueEvent says that somebody did something to an issue or a pull request.
func issueEvent(id, action string, issue gh.Issue, by *gh.User, at gh.Timestamp) polledEvent {
	issue.UpdatedAt = &at
	if !issue.IsPullRequest() {
		return polledEvent{id, "issues", at.Time, map[string]any{"action": action, "sender": by, "issue": issue}}
	}
	pull := struct {
		gh.Issue
		Merged bool `json:"merged"`
	}{issue, issue.PullRequestLinks.MergedAt != nil}
	return polledEvent{id, "pull_request", at.Time, map[string]any{"action": action, "sender": by, "pull_request": pull}}
}

func (ss *streamSync) pollIssues(ctx context.Context, cursor *statev1.GitHubCursor) (found []polledEvent, _ error) {
	issues, err := ss.client.NewIssues(ctx, int(cursor.Issue), cursor.StartTime.AsTime())
	for _, issue := range issues {
		found = append(found, issueEvent(fmt.Sprint("issue-", issue.GetNumber()), "opened", *issue, issue.User, issue.GetCreatedAt()))
		cursor.Issue = int32(issue.GetNumber()) //nolint:gosec // GitHub's numbers fit.
	}
	return found, err
}

func (ss *streamSync) pollEvents(ctx context.Context, cursor *statev1.GitHubCursor) (found []polledEvent, _ error) {
	events, err := ss.client.IssueEvents(ctx, cursor.Event, cursor.StartTime.AsTime())
	for _, e := range events {
		cursor.Event = e.GetID()
		if e.Issue != nil && slices.Contains(polledActions, e.GetEvent()) {
			n := issueEvent(fmt.Sprint("event-", e.GetID()), e.GetEvent(), *e.Issue, e.Actor, e.GetCreatedAt())
			n.payload["label"] = e.Label
			n.payload["assignee"] = e.Assignee
			n.payload["milestone"] = e.Milestone
			found = append(found, n)
		}
	}
	return found, err
}

func (ss *streamSync) pollComments(ctx context.Context, cursor *statev1.GitHubCursor) (found []polledEvent, _ error) {
	comments, err := ss.client.Comments(ctx, 0, cursor.CommentTime.AsTime())
	if err != nil {
		return nil, err
	}
	for _, c := range comments {
		if c.GetID() <= cursor.Comment || c.GetCreatedAt().Before(cursor.StartTime.AsTime()) {
			continue
		}
		cursor.Comment = c.GetID()
		cursor.CommentTime = timestamppb.New(c.GetCreatedAt().Time)
		number, _ := strconv.Atoi(path.Base(c.GetIssueURL())) // GitHub refuses a zero.
		issue, err := ss.client.Issue(ctx, number)
		if status := rest.Status(err); status == http.StatusNotFound || status == http.StatusGone {
			continue // The issue is deleted or hidden, and must not hold up all later events.
		} else if err != nil {
			return nil, err
		}
		issue.UpdatedAt = c.CreatedAt
		found = append(found, polledEvent{fmt.Sprint("comment-", c.GetID()), "issue_comment", c.GetCreatedAt().Time,
			map[string]any{"action": "created", "sender": c.User, "issue": *issue, "comment": c}})
	}
	return found, nil
}
