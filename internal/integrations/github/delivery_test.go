package github_test

import (
	"encoding/json"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/google/go-cmp/cmp"

	"wheelhouse/internal/integrations/github"
)

const (
	asJSON = "application/json"
	asForm = "application/x-www-form-urlencoded"
)

// payload wraps an event's own fields in those that all events share.
func payload(fields string) []byte {
	return []byte(`{"sender":{"login":"ada"},"repository":{"id":9007199254740993,"full_name":"Acme/Shop","html_url":"https://g.test/r"},` + fields + `}`)
}

const labelled = `"action":"labeled","label":{"name":"agent"},"issue":{"number":12,"title":"Totals are wrong","state":"open",
	"body":"1 + 1 & more\r\ngives 3","html_url":"https://g.test/12","author_association":"NONE","user":{"login":"bob"},
	"labels":[{"name":"bug"},{"name":"agent"}]}`

func TestVerify(t *testing.T) {
	// The vector in GitHub's documentation.
	const secret, body, digest = "It's a Secret to Everybody", "Hello, World!", "757107ea0eb2509fc211221cce984b8a37570b6d7586c22c46f4379c8b043e17"
	for name, c := range map[string]struct {
		secret, body, header string
		want                 bool
	}{
		"right":          {secret, body, "sha256=" + digest, true},
		"another body":   {secret, body + "\n", "sha256=" + digest, false},
		"another secret": {"other", body, "sha256=" + digest, false},
		"no header":      {secret, body, "", false},
		"no prefix":      {secret, body, digest, false},
		"cut short":      {secret, body, "sha256=" + digest[:32], false},
		"trailing junk":  {secret, body, "sha256=" + digest + "zz", false},
		"empty secret":   {"", "", "sha256=b613679a0814d9ec772f95d778c35fc5ff1697c493715653c6c712144292c5ad", false},
	} {
		if got := github.Verify([]byte(c.secret), []byte(c.body), c.header); got != c.want {
			t.Errorf("%s: got %v, want %v", name, got, c.want)
		}
	}
}

func TestReadGivesTheSameInEveryEncoding(t *testing.T) {
	body := payload(labelled)
	subject := `[Acme/Shop] ada added the label "agent" to issue #12: Totals are wrong`
	want := &github.Delivery{
		Event: "issues", Action: "labeled", Repo: "Acme/Shop", RepoID: 9007199254740993, Sender: "ada", Label: "agent",
		Subject: subject,
		Body:    subject + "\nAuthor: bob\nLabels: bug, agent\n\n1 + 1 & more\ngives 3\n\nhttps://g.test/12",
		URL:     "https://g.test/12", Thread: "acme/shop#12", Payload: body,
		Issue: &github.Issue{
			Number: 12, Title: "Totals are wrong", Body: "1 + 1 & more\ngives 3", URL: "https://g.test/12", State: "open",
			AuthorAssociation: "NONE", Labels: []string{"bug", "agent"},
		},
	}
	for name, c := range map[string]struct{ contentType, body string }{
		"JSON":                  {asJSON + "; charset=utf-8", string(body)},
		"no type":               {"", string(body)},
		"form":                  {asForm + "; charset=utf-8", url.Values{"payload": {string(body)}}.Encode()},
		"JSON labelled as form": {asForm, string(body)},
	} {
		got, err := github.Read("issues", c.contentType, []byte(c.body))
		if diff := cmp.Diff(want, got); err != nil || diff != "" {
			t.Errorf("%s: error %v (-want +got):\n%s", name, err, diff)
		}
	}
}

func TestReadNamesTheMistake(t *testing.T) {
	for _, c := range []struct{ event, contentType, body, want string }{
		{"", asJSON, "{}", "X-GitHub-Event"},
		{"push", asJSON, "", "not a JSON object"},
		{"push", asJSON, "[]", "not a JSON object"},
		{"push", asJSON, `{"ref":`, "not valid JSON"},
		{"push", asJSON, strings.Repeat(`{"a":`, 20_000) + "1" + strings.Repeat("}", 20_000), "not valid JSON"},
		{"push", asForm, "other=1", "field called payload"},
		{"push", asForm, "payload=%zz", "field called payload"},
		{"push", asJSON, "{" + strings.Repeat(" ", github.MaxPayload) + "}", "the limit is 25 MB"},
	} {
		if _, err := github.Read(c.event, c.contentType, []byte(c.body)); err == nil || !strings.Contains(err.Error(), c.want) {
			t.Errorf("%.20q: got %v, want %q", c.body, err, c.want)
		}
	}
}

func TestPublishedPayloadsReadWell(t *testing.T) {
	files, _ := filepath.Glob("../../../../shared/data/github/*/*.json")
	if len(files) == 0 {
		t.Skip("octokit/webhooks' example payloads are not in ../shared/data/github")
	}
	for _, file := range files {
		body, err := os.ReadFile(file)
		if err != nil {
			t.Fatal(err)
		}
		event := filepath.Base(filepath.Dir(file))
		d, err := github.Read(event, asJSON, body)
		if err != nil {
			t.Fatalf("%s: %v", file, err)
		}
		checkStrings(t, d)
		type thing struct{ Title, Body string }
		var plain struct {
			Sender          struct{ Login string }
			Issue           thing
			Pull            thing `json:"pull_request"`
			Comment, Review thing
		}
		if err := json.Unmarshal(body, &plain); err != nil {
			t.Fatal(err)
		}
		text := map[string]string{"issues": plain.Issue.Body, "pull_request": plain.Pull.Body}[event] + plain.Comment.Body + plain.Review.Body
		title := plain.Issue.Title + plain.Pull.Title
		for _, part := range []string{plain.Sender.Login, title, strings.TrimSpace(strings.ReplaceAll(text, "\r", "")), d.URL} {
			if !strings.Contains(d.Body, part) {
				t.Errorf("%s lacks %q:\n%s", file, part, d.Body)
			}
		}
		if len(d.Body) > len(text)+1500 || title != "" && (d.Thread == "" || d.URL == "") {
			t.Errorf("%s: thread %q, URL %q, body:\n%s", file, d.Thread, d.URL, d.Body)
		}
	}
}

func FuzzRead(f *testing.F) {
	f.Add("issues", payload(labelled))
	f.Add("issues\x00\xff", payload(`"action":"a\u0000\n\u001b[2J","issue":{"number":1,"title":"\ud800`+"\xff"+`","body":"\u0000`+"\xc3"+`"}`))
	f.Add("issues", payload(`"issue":{"number":1,"title":"`+strings.Repeat("é", 3000)+`","labels":[1,null,"x",{"name":[]}]}`))
	f.Add("issues", []byte(`{"action":7,"issue":"none","repository":[],"sender":null}`))
	f.Add("push", []byte("payload=%7B%22ref%22%3A%22%00%22%7D"))
	for _, c := range gists {
		f.Add(c.event, payload(c.fields))
	}
	f.Fuzz(func(t *testing.T, event string, body []byte) {
		if d, err := github.Read(event, asForm, body); err == nil {
			checkStrings(t, d)
		}
	})
}

// checkStrings checks what any message made of a delivery relies on.
func checkStrings(t *testing.T, d *github.Delivery) {
	t.Helper()
	lines, texts := []string{d.Event, d.Action, d.Repo, d.Sender, d.Subject, d.URL, d.Thread, d.Label}, []string{d.Body}
	if i := d.Issue; i != nil {
		lines = append(append(lines, i.Title, i.URL, i.State, i.AuthorAssociation), i.Labels...)
		texts = append(texts, i.Body)
	}
	for _, line := range lines {
		if strings.ContainsAny(line, "\r\n\x1b") {
			t.Errorf("%q is not one plain line", line)
		}
	}
	for _, text := range append(lines, texts...) {
		if !utf8.ValidString(text) || strings.Contains(text, "\x00") {
			t.Errorf("%q is not clean text", text)
		}
	}
	if d.Subject == "" || len(d.Subject) > 2048 || len(d.Thread) > 512 || len(d.Body) > 4<<20 || !json.Valid(d.Payload) {
		t.Errorf("subject %q, thread %q, the body or the payload does not fit a message", d.Subject, d.Thread)
	}
}
