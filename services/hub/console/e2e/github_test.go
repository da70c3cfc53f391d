package e2e_test

import (
	"io"
	"net/http"
	"strings"
	"testing"

	"github.com/chromedp/chromedp/kb"

	v1 "wheelhouse/gen/wheelhouse/v1"
	"wheelhouse/internal/integrations/github/githubtest"
)

func TestConnectingAndRepairingGitHub(t *testing.T) {
	o := start(t)
	gh := githubtest.Start(t, map[string]string{"README.md": "A shop.\n"})
	must(o.hub.Operator.Hosts.SetAllowance(t.Context(), &v1.SetAllowanceRequest{Org: o.name, Allowance: &v1.Allowance{Endpoints: []string{strings.TrimPrefix(gh.URL, "http://")}}}))
	b := o.open("/streams")
	b.click("New stream")
	b.choose("Transport", "GitHub")
	b.fill("Enterprise address", gh.URL)
	b.fill("Access token", "ghp_mistyped")
	b.click("Sign in")
	b.see("Bad credentials")
	b.screenshot("github-sign-in")
	b.click("Browser")
	b.fill("Client ID", githubtest.ClientID)
	entered := make(chan struct{})
	gh.Once(http.MethodPost, "/oauth/access_token", func(w http.ResponseWriter, serve func()) {
		select {
		case <-entered:
		case <-t.Context().Done():
		}
		serve()
		w.Header().Set("Content-Type", "application/json")
		_, _ = io.WriteString(w, `{"error": "authorization_pending"}`)
	})
	b.click("Sign in")
	b.see(githubtest.UserCode, gh.URL+"/login/device")
	b.screenshot("github-device")
	close(entered)
	b.see("Signed in as "+githubtest.Owner, "Acme/App")
	b.fill("Repository", "shop")
	b.see("No repository matches")
	b.fill("Repository", "app")
	b.inspect("github-repositories")
	b.press(kb.Enter)
	b.see(o.hub.URL + " is a loopback address")
	b.screenshot("github-unreachable")
	gh.Open(githubtest.Member, "The basket is empty", "It should not be.")
	b.click("Poll GitHub")
	b.see("Every 30 seconds", "its issues start no work")
	b.click("Messages")
	b.see("The basket is empty")

	// A webhook that cannot be reached leaves it polling. This GitHub is on loopback too, so a stated address will do.
	b.click("Connection")
	b.click("Webhook or polling")
	b.click("Webhook")
	b.click("Set up the webhook")
	b.see("is a loopback address")
	if stream := must(o.Charts.GetStream(t.Context(), &v1.GetStreamRequest{Name: "github-app"})).Stream; stream.GetGithub().Poll == nil {
		t.Errorf("the stream has stopped polling: %v", stream)
	}
	b.fill("Public address", o.hub.URL)
	b.click("Set up the webhook")
	b.see(o.hub.URL+"/hooks/acme/github-app", "Connected")

	b.click("Choose a pod")
	b.choose("Pod", "shop")
	b.fill("Check", "make test")
	b.click("Save")
	b.gone("Giving an issue")
	gh.Label(githubtest.Owner, 1, "wheelhouse")
	b.see("Issues being followed")

	gh.EditHook(func(h *githubtest.Hook) { h.Active = false })
	b.click("Check again")
	b.see("Needs attention", "it is switched off")
	b.inspect("github-connection")
	b.click("Repair")
	b.gone("Needs attention")
	if hooks := gh.Hooks(); len(hooks) != 1 || !hooks[0].Active {
		t.Errorf("the webhooks are %+v", hooks)
	}

	b.click("Sign in again")
	b.fill("Access token", githubtest.Token)
	b.click("Sign in")
	b.until(`!document.querySelector("dialog")`)

	// The next repository needs no sign-in.
	b.visit("/streams")
	b.click("Connect GitHub")
	b.see("Signed in as "+githubtest.Owner, "Connected")
}
