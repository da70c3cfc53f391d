package githubsync

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"strings"

	gh "github.com/google/go-github/v93/github"

	"wheelhouse/internal/domain/org"
	"wheelhouse/internal/integrations/github"
)

// takePolled records a polled event as a delivery. A poll reads an issue as it is now, not as it was when somebody asked for work
// on it, so its text is in doubt until its edits have been read. That is done only where a rule would act on it, and the
// doubt is in the payload, so that a replay under another rule has it too.
func (ss *streamSync) takePolled(ctx context.Context, n polledEvent) error {
	n.payload["repository"] = ss.repo
	n.payload[github.DoubtField] = "the issue was not checked for later edits"
	payload, err := json.Marshal(n.payload)
	if err != nil {
		return err
	}
	var request *org.IssueRequest
	// What cannot be read is recorded as a failed delivery.
	if d, err := github.Read(n.event, "", payload); err == nil {
		request = inboundDelivery{Delivery: d, Signals: d.Signals()}.request("")
	}
	if request.InDoubt(ss.link.Rule) {
		if err := ss.checkEdits(ctx, n); err != nil {
			return err
		}
		if payload, err = json.Marshal(n.payload); err != nil {
			return err
		}
	}
	delivery, err := ss.take(ctx, n.event, fmt.Sprintf("poll-%d-%s", ss.repo.GetID(), n.id), payload)
	if err != nil || request == nil || !strings.Contains(delivery.GetReason(), org.NotStarted) {
		return err
	}
	// The delivery has the reason too, so a comment that fails need not hold up later events.
	if _, err := ss.client.Comment(ctx, int(request.Number), fmt.Sprintf("**Wheelhouse** has not started: the issue may have changed since the work was asked for. To start it, %s.\n\n%s",
		request.Remedy(), marker("doubt"))); err != nil {
		ss.Logger.Warn("an issue was not told why its work did not start", "org", ss.orgID, "stream", ss.stream, "error", err)
	}
	return nil
}

// checkEdits clears the doubt of an event whose issue nobody but its sender has edited since, or else names the edit.
func (ss *streamSync) checkEdits(ctx context.Context, n polledEvent) error {
	issue, _ := n.payload["issue"].(gh.Issue)
	sender, _ := n.payload["sender"].(*gh.User)
	text, err := ss.client.IssueText(ctx, ss.repo.GetOwner().GetLogin(), ss.repo.GetName(), issue.GetNumber())
	if err != nil || text == nil {
		return err
	}
	// The text must be that of the same moment as the edits.
	issue.Title, issue.Body = &text.Title, &text.Body
	n.payload["issue"] = issue
	delete(n.payload, github.DoubtField)
	for _, edit := range text.Edits {
		// GitHub's times are whole seconds, so an edit in the same one may be the later.
		if !edit.Time.Before(n.time) && (edit.By == "" || !strings.EqualFold(edit.By, sender.GetLogin())) {
			n.payload[github.DoubtField] = cmp.Or(edit.By, "somebody") + " edited the issue after the work was asked for"
		}
	}
	return nil
}
