package hub_test

import (
	"crypto/hmac"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"net/http"
	"net/url"
	"strings"
	"sync"
	"testing"
	"time"

	v1 "wheelhouse/gen/wheelhouse/v1"
	"wheelhouse/internal/integrations/github"
)

const labelledIssue = `{"action": "labeled", "label": {"name": "Wheelhouse"}, "repository": {"full_name": "Acme/App"}, "sender": {"login": "octocat"},
	"issue": {"number": 7, "state": "open", "title": "Fix $(it)", "body": "a\u0000b", "html_url": "https://github.example/acme/app/issues/7"}}`

// hookPost is a webhook's request. Its zero values make a good delivery of labelledIssue.
type hookPost struct{ stream, event, guid, contentType, secret, body string }

func (o tenant) setHookSecret() {
	must(o.Access.SetSecret(o.ctx, &v1.SetSecretRequest{Name: "hook", Value: "hook-secret-of-" + o.name}))
}

func (o tenant) deliver(p hookPost) (status int, receipt map[string]string) {
	for field, good := range map[*string]string{
		&p.stream: "issues", &p.event: "issues", &p.guid: "guid", &p.contentType: "application/json", &p.secret: "hook-secret-of-" + o.name, &p.body: labelledIssue,
	} {
		if *field == "" {
			*field = good
		}
	}
	mac := hmac.New(sha256.New, []byte(p.secret))
	mac.Write([]byte(p.body))
	req := must(http.NewRequestWithContext(o.ctx, http.MethodPost, o.hub.URL+"/hooks/"+o.name+"/"+p.stream, strings.NewReader(p.body)))
	req.Header = http.Header{
		"Content-Type": {p.contentType}, "X-Github-Event": {p.event}, "X-Github-Delivery": {p.guid}, "X-Hub-Signature-256": {fmt.Sprintf("sha256=%x", mac.Sum(nil))},
	}
	// A body that is refused unread would otherwise race its refusal with a reset.
	req.Header.Set("Expect", "100-continue")
	reply := must((&http.Client{Transport: &http.Transport{ExpectContinueTimeout: time.Minute, DisableKeepAlives: true}}).Do(req))
	defer reply.Body.Close()
	must(0, json.NewDecoder(reply.Body).Decode(&receipt))
	return reply.StatusCode, receipt
}

func TestADeliveryMakesOneTaskHoweverOftenItComes(t *testing.T) {
	o := startTenant(t)
	defer o.rescue()
	o.setHookSecret()
	var posts sync.WaitGroup
	receipts := make([]map[string]string, 11)
	for i := range 10 {
		posts.Go(func() {
			defer o.rescue()
			_, receipts[i] = o.deliver(hookPost{})
		})
	}
	posts.Wait()
	o.hub.Stop()
	o = o.secondHub(false)
	form := hookPost{contentType: "application/x-www-form-urlencoded", body: "payload=" + url.QueryEscape(labelledIssue)}
	_, receipts[10] = o.deliver(form)

	messages, tasks := o.read("issues"), must(o.Tasks.ListTasks(o.ctx, &v1.ListTasksRequest{})).Tasks
	o.same("messages and tasks", []int{len(messages), len(tasks)}, []int{1, 1})
	for _, receipt := range receipts {
		o.same("a receipt", []string{receipt["message"], receipt["task"]}, []string{messages[0].Id, tasks[0].Id})
	}
	o.same("the sender, text and check", []any{messages[0].From, messages[0].FromKind, tasks[0].Title, tasks[0].Check},
		[]any{"octocat", v1.Message_outside, "Fix $(it)", "false"})

	taskOf := func(p hookPost, guid string) string {
		p.guid = guid
		status, receipt := o.deliver(p)
		o.same("the status", status, http.StatusOK)
		return receipt["task"]
	}
	o.same("labelled again while its task is open", taskOf(form, "again"), tasks[0].Id)
	o.handle()
	for _, change := range [][2]string{{"Wheelhouse", "bug"}, {`"open"`, `"closed"`}, {"labeled", "unlabeled"}} {
		o.same("the task for "+change[1], taskOf(hookPost{body: strings.Replace(labelledIssue, change[0], change[1], 1)}, change[1]), "")
	}
	if id := taskOf(hookPost{}, "later"); id == "" || id == tasks[0].Id {
		t.Errorf("labelled again after its task ended, it got the task %q", id)
	}
}

func TestADeliveryThatIsNotTakenSaysWhy(t *testing.T) {
	o := startTenant(t)
	defer o.rescue()
	status, _ := o.deliver(hookPost{})
	o.same("the status with no secret set", status, http.StatusUnauthorized)
	o.setHookSecret()
	o.neighbour("globex").setHookSecret()
	for _, c := range []struct {
		post   hookPost
		status int
		why    string
	}{
		{hookPost{secret: "wrong"}, http.StatusUnauthorized, "X-Hub-Signature-256"},
		{hookPost{secret: "hook-secret-of-globex"}, http.StatusUnauthorized, "X-Hub-Signature-256"},
		{hookPost{stream: "general"}, http.StatusNotFound, "no stream general"},
		{hookPost{body: "{"}, http.StatusBadRequest, "JSON"},
		{hookPost{body: strings.Repeat(" ", github.MaxPayload+1)}, http.StatusRequestEntityTooLarge, "25 MiB"},
		{hookPost{event: "ping", contentType: "application/x-www-form-urlencoded", body: "payload={" + strings.Repeat("%20", github.MaxPayload/3) + "}"}, http.StatusOK, "the hook works"},
		{hookPost{event: "ping"}, http.StatusOK, "the hook works"},
		{hookPost{event: "issue_comment"}, http.StatusOK, "the stream takes issues"},
		{hookPost{body: strings.Replace(labelledIssue, "Acme/App", "acme/other", 1)}, http.StatusOK, "acme/other"},
	} {
		status, receipt := o.deliver(c.post)
		o.same("the status for "+c.why, status, c.status)
		o.says(receipt["error"]+receipt["ignored"], c.why)
	}
	o.same("the messages", len(o.read("issues")), 0)
	if _, receipt := o.deliver(hookPost{}); receipt["task"] == "" {
		t.Errorf("a good delivery with the same GUID then gave %v", receipt)
	}
}
