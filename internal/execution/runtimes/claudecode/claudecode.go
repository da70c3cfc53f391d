// Package claudecode is the runtime claude_code, which runs Anthropic's Claude Code.
package claudecode

import (
	"cmp"
	"context"
	"net/http"
	"os"
	"slices"
	"strings"
	"time"

	"wheelhouse/internal/execution/meterproxy"
	"wheelhouse/internal/execution/runtimes"
	"wheelhouse/internal/execution/runtimes/codingagent"
)

// Runtime runs Claude Code.
type Runtime struct {
	// loginURL takes the provider's place in tests.
	loginURL string
}

// Run implements runtimes.Runtime.
func (r Runtime) Run(ctx context.Context, s *runtimes.Session) (runtimes.Report, error) {
	return r.program().Run(ctx, s, s.Assignment.GetWorker().GetClaudeCode())
}

// Probe implements runtimes.Runtime.
func (r Runtime) Probe(ctx context.Context, s *runtimes.Session) (runtimes.Report, error) {
	return r.program().Probe(ctx, s, s.Assignment.GetWorker().GetClaudeCode())
}

func (r Runtime) program() codingagent.Program {
	return codingagent.Program{
		Name: "claude", Package: "@anthropic-ai/claude-code", API: meterproxy.Messages,
		Sessions: "projects", Variables: []string{"ANTHROPIC_", "CLAUDE"},
		Login: login, LoginURL: cmp.Or(r.loginURL, "https://api.anthropic.com/v1"), Family: family,
		Plan: plan, Read: read,
	}
}

// family admits the models that Claude Code's short names stand for.
func family(id string) string {
	if slices.Contains([]string{"haiku", "sonnet", "opus", "fable"}, id) {
		return "claude-" + id + "-"
	}
	return ""
}

// login never renews a token: that would use up the refresh token, and sign the host's user out.
func login() (meterproxy.Credential, error) {
	const remedy = "run `claude setup-token`, and give its token to the worker service as CLAUDE_CODE_OAUTH_TOKEN"
	token := strings.TrimSpace(os.Getenv("CLAUDE_CODE_OAUTH_TOKEN"))
	if token == "" {
		var file struct {
			Login struct {
				AccessToken string
				ExpiresAt   int64
			} `json:"claudeAiOauth"`
		}
		err := codingagent.ReadLogin("CLAUDE_CONFIG_DIR", ".claude", ".credentials.json", &file)
		token = file.Login.AccessToken
		if err != nil || token == "" {
			return meterproxy.Credential{}, codingagent.Unavailablef("the host has no readable login to Claude Code: %s", remedy)
		}
		if expiry := file.Login.ExpiresAt; expiry != 0 && time.UnixMilli(expiry).Before(time.Now()) {
			return meterproxy.Credential{}, codingagent.Unavailablef("the host's login to Claude Code has expired: start `claude` there, or %s", remedy)
		}
	}
	return meterproxy.Credential{Header: http.Header{"Authorization": {"Bearer " + token}}, Secret: token}, nil
}
