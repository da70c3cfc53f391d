//go:build unix

package messagescmd_test

import (
	"strings"
	"testing"

	"wheelhouse/internal/integrations/github/githubtest"
)

func TestConnectRepairsWhatItMade(t *testing.T) {
	w := newWorld(t, false)
	w.has(w.connect(), "+ stream issues", "+ secret issues-token", "+ webhook "+w.front.URL+"/hooks/acme/issues", "Give an issue the label wheelhouse")
	w.has(w.run("", "github", "connect", "ACME/app"), "No changes")
	w.gh.EditHook(func(h *githubtest.Hook) {
		h.Active = false
		h.Secret = ""
		h.Events = []string{"push"}
	})
	w.has(w.run("", "github", "status"), "it is switched off", "it has no secret", "it does not send *")
	w.has(w.run("", "github", "connect", "acme/app"), "~ webhook", "repaired")
	issue := w.label()
	w.says(issue, "has queued this")
	status := w.run("", "github", "status")
	w.has(status, "Acme/App", "olga", "#1", w.tasks()[0].Id)
	w.lacks(status, "problem")
	w.has(w.run("", "github", "repos"), "Acme/App", "issues")
	w.lacks(w.run("", "export")+w.run("", "events", "-o", "json"), githubtest.Token, w.gh.Hooks()[0].Secret)

	w.has(w.run("", "github", "connect", "acme/app", "--poll"), "- webhook", "polling every 30s")
	if len(w.gh.Hooks()) != 0 {
		t.Error("a stream that polls still has its webhook")
	}
}

func TestOnLoopbackConnectOffersPolling(t *testing.T) {
	w := newWorld(t, false)
	output, code := w.try("", "github", "connect", "acme/app", "--url", w.gh.URL, "--client-id", githubtest.ClientID)
	w.has(output, githubtest.UserCode, "is a loopback address", "acme/app --poll")
	if code != 1 || len(w.gh.Hooks()) != 0 {
		t.Errorf("it exited with %d, and the hooks are %v", code, w.gh.Hooks())
	}
	w.has(w.run("", "github", "connect", "acme/app", "--poll"), "github-app", "olga", "Run this again with --pod")
}

func TestARefusedSignInChangesNothing(t *testing.T) {
	w := newWorld(t, false)
	before := w.run("", "export")
	admin, _, _ := strings.Cut(w.run("", "token", "create"), "\n")
	for _, c := range []struct {
		stdin, want string
		args        []string
	}{
		{"", "set GH_ENTERPRISE_TOKEN", []string{"acme/app"}},
		{"wrong", "Bad credentials", []string{"acme/app", "--with-token"}},
		{githubtest.Token, "check the repository's name", []string{"acme/nope", "--with-token"}},
		{githubtest.Token, "must be OWNER/NAME", []string{"acme/app/../x", "--with-token"}},
		{githubtest.Token, `did you mean "backend"`, []string{"acme/app", "--with-token", "--pod", "backnd"}},
		{githubtest.Token, "allowed hosts", []string{"acme/app", "--with-token", "--token", admin}},
		{githubtest.AppKey(), "give the App's id too", []string{"acme/app", "--with-token"}},
		{"", "not the private key", []string{"acme/app", "--app", "77", "--key", w.file("junk")}},
		{"", "check the client id", []string{"acme/app", "--client-id", "wrong"}},
	} {
		output, code := w.try(c.stdin, append([]string{"github", "connect", "--url", w.gh.URL}, c.args...)...)
		w.has(output, c.want)
		if code != 1 {
			t.Errorf("%v exited with %d", c.args, code)
		}
	}
	if after := w.run("", "export"); after != before {
		t.Errorf("the org has changed:\n%s", after)
	}
	w.has(w.run("", append([]string{"github", "repos", "--url", w.gh.URL}, w.asApp()...)...), "Acme/App")
}
