package hub

import (
	"context"
	"errors"
	"maps"
	"net/http"

	"wheelhouse/internal/domain/settings"
	"wheelhouse/internal/integrations/github"
	"wheelhouse/internal/integrations/transport"
	"wheelhouse/services/hub/githubsync"
)

func (h *Hub) startGitHub() {
	h.github = githubsync.New(githubsync.Config{
		Timing: h.cfg.GitHub, Log: h.log, Store: h.store, Logger: h.logger, Secret: h.sendSecret, Take: h.takeDelivery,
	})
	hooks := map[string]SecretHook{"github": h.github.WorkerToken}
	maps.Copy(hooks, h.cfg.SecretHooks)
	h.cfg.SecretHooks = hooks
}

func (h *Hub) syncGitHub(ctx context.Context) error { return h.store.Lead(ctx, "github", h.github.Run) }

func (h *Hub) githubTransport() transport.Transport {
	return transport.Transport{
		Name: "github", Mark: "X-GitHub-Event", OrgSecret: settings.GitHubWebhookSecret.Name, MaxBytes: github.MaxPayload, MaxFormBytes: 2 * github.MaxPayload,
		Verify: verifyGitHub, Headers: []string{"X-GitHub-Event", "X-GitHub-Delivery", "Content-Type"}, Read: githubsync.Read, Send: h.github.Send,
	}
}

func verifyGitHub(secret []byte, header http.Header, body []byte) error {
	if !github.Verify(secret, body, header.Get("X-Hub-Signature-256")) {
		return errors.New("X-Hub-Signature-256 is missing or wrong; give the webhook the same secret as the stream")
	}
	return nil
}
