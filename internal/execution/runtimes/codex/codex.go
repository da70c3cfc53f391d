// Package codex is the runtime codex, which runs OpenAI's Codex.
package codex

import (
	"cmp"
	"context"
	"net/http"

	"wheelhouse/internal/execution/meterproxy"
	"wheelhouse/internal/execution/runtimes"
	"wheelhouse/internal/execution/runtimes/codingagent"
)

// Runtime runs Codex.
type Runtime struct {
	// loginURL takes the provider's place in tests.
	loginURL string
}

// Run implements runtimes.Runtime.
func (r Runtime) Run(ctx context.Context, s *runtimes.Session) (runtimes.Report, error) {
	return r.program().Run(ctx, s, s.Assignment.GetWorker().GetCodex())
}

// Probe implements runtimes.Runtime.
func (r Runtime) Probe(ctx context.Context, s *runtimes.Session) (runtimes.Report, error) {
	return r.program().Probe(ctx, s, s.Assignment.GetWorker().GetCodex())
}

func (r Runtime) program() codingagent.Program {
	return codingagent.Program{
		Name: "codex", Package: "@openai/codex", API: meterproxy.Responses,
		Sessions: "sessions", Variables: []string{"CODEX_"},
		Login: login, LoginURL: cmp.Or(r.loginURL, "https://chatgpt.com/backend-api/codex"),
		Plan: plan, Read: read,
	}
}

// login takes only a ChatGPT login: an API key in the same file would be metered use without consent. It never renews the
// token, which would use up the refresh token and sign the host's user out.
func login() (meterproxy.Credential, error) {
	var file struct {
		Tokens struct {
			Access  string `json:"access_token"`
			Account string `json:"account_id"`
		}
	}
	if err := codingagent.ReadLogin("CODEX_HOME", ".codex", "auth.json", &file); err != nil || file.Tokens.Access == "" {
		return meterproxy.Credential{}, codingagent.Unavailablef(
			"the host has no ChatGPT login in Codex's auth.json: run `codex login` as the worker service's user")
	}
	header := http.Header{"Authorization": {"Bearer " + file.Tokens.Access}}
	if file.Tokens.Account != "" {
		header.Set("ChatGPT-Account-ID", file.Tokens.Account)
	}
	return meterproxy.Credential{Header: header, Secret: file.Tokens.Access}, nil
}
