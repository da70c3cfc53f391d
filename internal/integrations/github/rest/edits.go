package rest

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"time"
)

// REST tells only when an issue last changed in any way. GraphQL tells who last edited its body and its title, and when.
const textQuery = `query($owner: String!, $name: String!, $number: Int!) {
  repository(owner: $owner, name: $name) {
    issue(number: $number) {
      title body lastEditedAt editor { login }
      timelineItems(last: 1, itemTypes: [RENAMED_TITLE_EVENT]) { nodes { ... on RenamedTitleEvent { createdAt actor { login } } } }
    }
  }
}`

// Text is an issue's text, with the last edit of its body and of its title, where they have had one.
type Text struct {
	Title, Body string
	Edits       []Edit
}

// Edit has no By if the account has been deleted.
type Edit struct {
	By   string
	Time time.Time
}

type actor struct{ Login string }

type textReply struct {
	Errors []struct{ Type, Message string }
	Data   struct {
		Repository struct {
			Issue *struct {
				Title, Body   string
				LastEditedAt  *time.Time
				Editor        actor
				TimelineItems struct {
					Nodes []struct {
						CreatedAt time.Time
						Actor     actor
					}
				}
			}
		}
	}
}

// IssueText reads an issue's text and its edits at one moment. It returns nil if the issue has been deleted or moved.
// owner and name are the repository's present ones.
func (c *Client) IssueText(ctx context.Context, owner, name string, number int) (*Text, error) {
	var reply textReply
	req, err := c.api.NewRequest(ctx, http.MethodPost, c.graphQL, map[string]any{
		"query": textQuery, "variables": map[string]any{"owner": owner, "name": name, "number": number},
	})
	if err == nil {
		_, err = c.api.Do(req, &reply)
	}
	issue := reply.Data.Repository.Issue
	switch {
	case err != nil:
	case len(reply.Errors) > 0 && issue == nil && reply.Errors[0].Type == "NOT_FOUND":
		return nil, nil
	case len(reply.Errors) > 0:
		err = fmt.Errorf("GitHub answered %.300q", reply.Errors[0].Message)
	case issue == nil:
		err = errors.New("GitHub's answer has no issue")
	}
	if err != nil {
		return nil, failed(fmt.Sprintf("read the edits of issue #%d", number), err)
	}
	text := &Text{Title: issue.Title, Body: issue.Body}
	if issue.LastEditedAt != nil {
		text.Edits = append(text.Edits, Edit{issue.Editor.Login, *issue.LastEditedAt})
	}
	for _, rename := range issue.TimelineItems.Nodes {
		text.Edits = append(text.Edits, Edit{rename.Actor.Login, rename.CreatedAt})
	}
	return text, nil
}
