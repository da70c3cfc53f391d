package github_test

import (
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"wheelhouse/internal/integrations/github"
)

const pull = `"pull_request":{"number":7,"title":"Fix totals","html_url":"https://g.test/7"}`

var gists = []struct{ event, fields, thread, body string }{
	{
		"issues", `"action":"closed","issue":{"number":3,"title":"T","body":null,"state_reason":"not_planned","html_url":"javascript:x"}`,
		"acme/shop#3", "ada closed issue #3 as not planned: T\n\nhttps://g.test/r",
	},
	{
		"issue_comment", `"action":"created","issue":{"number":7,"title":"Fix totals","pull_request":{}},"comment":{"body":"Why?","html_url":"https://g.test/c"}`,
		"acme/shop#7", "ada commented on pull request #7: Fix totals\n\nWhy?\n\nhttps://g.test/c",
	},
	{
		"pull_request", `"action":"closed","pull_request":{"number":7,"title":"Fix totals","merged":true,"head":{"ref":"fix","sha":"0123456789"},"base":{"ref":"main"}}`,
		"acme/shop#7", "ada merged pull request #7: Fix totals\nBranch: fix at 0123456 into main\n\nhttps://g.test/r",
	},
	{
		"pull_request", `"action":"closed",` + pull,
		"acme/shop#7", "ada closed, without merging, pull request #7: Fix totals\n\nhttps://g.test/7",
	},
	{
		"pull_request_review", `"action":"submitted","review":{"state":"changes_requested","body":"Add a test."},` + pull,
		"acme/shop#7", "ada requested changes to pull request #7: Fix totals\n\nAdd a test.\n\nhttps://g.test/7",
	},
	{
		"pull_request_review_comment", `"action":"created","comment":{"body":"Off by one.","path":"a.go","line":null,"original_line":4,"diff_hunk":"@@\n+i++"},` + pull,
		"acme/shop#7", "ada commented on pull request #7: Fix totals\nFile: a.go:4\n\n> @@\n> +i++\n\nOff by one.\n\nhttps://g.test/7",
	},
	{
		"push", `"ref":"refs/heads/main","forced":true,"compare":"https://g.test/d","head_commit":{"message":"Two"},
			"commits":[{"id":"aaaaaaaaa","message":"One\n\nWhy.","author":{"name":"Bob"}},{"id":"bbbbbbbbb","message":"Two"}]`,
		"", "ada force-pushed 2 commits to branch main: Two\n\n- aaaaaaa One by Bob\n- bbbbbbb Two\n\nhttps://g.test/d",
	},
	{
		"push", `"ref":"refs/heads/main","commits":[` + strings.Repeat(`{"id":"a"},`, 2047) + `{"id":"a"}]`,
		"", "ada pushed 2048 commits to branch main\n\n" + strings.Repeat("- a\n", 20) + "and 2028 more\n\nhttps://g.test/r",
	},
	{
		"push", `"ref":"refs/tags/v1","deleted":true,"head_commit":null,"commits":[]`,
		"", "ada deleted tag v1\n\nhttps://g.test/r",
	},
	{
		"release", `"action":"published","release":{"tag_name":"v2","name":"Spring","body":"Notes","prerelease":true,"html_url":"https://g.test/v2"}`,
		"", "ada published pre-release v2: Spring\n\nNotes\n\nhttps://g.test/v2",
	},
	{
		"workflow_run", `"action":"completed","workflow_run":{"name":"CI","status":"completed","conclusion":"timed_out","head_branch":"fix","head_sha":"0123456789",
			"html_url":"https://g.test/run","pull_requests":[{"number":1,"base":{"repo":{"id":5}}},{"number":7,"base":{"repo":{"id":9007199254740993}}}]}`,
		"acme/shop#7", "Workflow \"CI\" timed out on fix at 0123456\nPull request: #7\nStarted by: ada\n\nhttps://g.test/run",
	},
	{
		"workflow_job", `"action":"completed","workflow_job":{"name":"test","conclusion":"failure","steps":[{"name":"Build","conclusion":"success"},{"name":"Lint","conclusion":"failure"}]}`,
		"", "Job \"test\" failed\nFailed step: Lint\nStarted by: ada\n\nhttps://g.test/r",
	},
	{
		"check_suite", `"action":"rerequested","check_suite":{"app":{"name":"Lint"},"conclusion":"success","head_sha":"abc"}`,
		"", "Check suite \"Lint\" was requested again at abc\nStarted by: ada\n\nhttps://g.test/r/commit/abc/checks",
	},
	{
		"status", `"context":"ci","state":"pending","sha":"abc","description":"Building","branches":[{"name":"main"}]`,
		"", "Status \"ci\" is pending at abc: Building\nBranches: main\nReported by: ada\n\nhttps://g.test/r",
	},
	{
		"discussion", `"action":"created","discussion":{"number":9,"title":"Ideas","body":"Any?","category":{"name":"General"},"html_url":"https://g.test/9"}`,
		"acme/shop#9", "ada created discussion #9: Ideas\nCategory: General\n\nAny?\n\nhttps://g.test/9",
	},
	{
		"installation_repositories", `"action":"added","installation":{"app_slug":"bot","account":{"login":"Acme"}},"repositories_added":[{"full_name":"Acme/Web"}]`,
		"", "ada added repositories to the app \"bot\" for Acme\n\n- Acme/Web\n\nhttps://g.test/r",
	},
	{
		"ping", `"zen":"Be brief.","hook":{"events":["issues","push"]}`,
		"", "GitHub tested the webhook\nEvents: issues, push\nSet up by: ada\n\nBe brief.\n\nhttps://g.test/r",
	},
	{
		"future_thing", `"action":"went_live","widget":{"title":"Sprocket","description":"It turns.","state":"in_use","html_url":"https://g.test/w"}`,
		"", "Event \"future thing went live\" from ada: Sprocket\nState: in use\n\nIt turns.\n\nhttps://g.test/w",
	},
}

func TestEachEventReadsAsAMessage(t *testing.T) {
	for _, c := range gists {
		d, err := github.Read(c.event, asJSON, payload(c.fields))
		if err != nil {
			t.Fatalf("%s: %v", c.event, err)
		}
		body := "[Acme/Shop] " + c.body
		subject, _, _ := strings.Cut(body, "\n")
		if diff := cmp.Diff([]string{subject, c.thread, body}, []string{d.Subject, d.Thread, d.Body}); diff != "" {
			t.Errorf("%s (-want +got):\n%s", c.event, diff)
		}
	}
}
