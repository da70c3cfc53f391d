package handlers

import (
	"context"
	"net/url"

	v1 "wheelhouse/gen/wheelhouse/v1"
	"wheelhouse/internal/domain/org"
	"wheelhouse/internal/storage/eventlog"
	"wheelhouse/internal/storage/store"
	"wheelhouse/services/hub/auth"
	"wheelhouse/services/hub/dispatch"
	"wheelhouse/services/hub/secrets"
	"wheelhouse/services/hub/sessions"
)

// AccessService manages an org's tokens and secrets.
type AccessService struct {
	Orgs     *dispatch.Orgs
	Log      *eventlog.Log
	Auth     *auth.Authenticator
	Sessions *sessions.Sessions
	Secrets  *secrets.Manager
}

// GetCaller is for any token but a service's.
func (h AccessService) GetCaller(ctx context.Context, _ *v1.GetCallerRequest) (*v1.GetCallerResponse, error) {
	c := auth.CallOf(ctx)
	by, err := h.Auth.Identify(ctx, c.Credential)
	if err != nil {
		return nil, err
	}
	return &v1.GetCallerResponse{Level: by.Level, Org: c.Org.Name, Worker: by.Worker, Activation: by.Activation, Tools: auth.ToolsOf(by)}, nil
}

// CreateToken is for an admin. It returns the token's value, which only a repeat of the idempotency key gives again. It
// returns Invalid for a level that does not suit the worker or a host, NotFound for an unknown worker, and TooLarge at
// the org's limit of tokens.
func (h AccessService) CreateToken(ctx context.Context, req *v1.CreateTokenRequest) (*v1.CreateTokenResponse, error) {
	cmd := dispatch.Command(ctx, h.Orgs, req, func(turn *eventlog.Turn) (*v1.CreateTokenResponse, error) {
		token, err := turn.CreateToken(req)
		if err != nil {
			return nil, err
		}
		hash := auth.HashToken(h.Auth.OrgToken(turn.Org.Id, token.Id))
		return &v1.CreateTokenResponse{Token: token}, turn.Tx(func(ctx context.Context, tx *store.Tx) error {
			return tx.SaveTokenHash(ctx, hash[:], token)
		})
	})
	reply := new(v1.CreateTokenResponse)
	return reply, h.Orgs.In(ctx, req.Org, func(orgID string) error {
		if err := h.Log.Submit(ctx, orgID, cmd, reply); err != nil {
			return err
		}
		reply.Value = h.Auth.OrgToken(orgID, reply.Token.Id) // Added here, so that the stored reply lacks it.
		return nil
	})
}

// ListTokens is for an admin, and returns no token's value.
func (h AccessService) ListTokens(ctx context.Context, req *v1.ListTokensRequest) (*v1.ListTokensResponse, error) {
	return dispatch.Read(ctx, h.Orgs, req.Org, func(s *org.State, _ org.Caller) (*v1.ListTokensResponse, error) {
		return &v1.ListTokensResponse{Tokens: s.TokenList()}, nil
	})
}

// RevokeToken is for an admin. It returns NotFound for an unknown id.
func (h AccessService) RevokeToken(ctx context.Context, req *v1.RevokeTokenRequest) (*v1.RevokeTokenResponse, error) {
	return dispatch.Write(ctx, h.Orgs, req, func(turn *eventlog.Turn) (*v1.RevokeTokenResponse, error) { return nil, turn.RevokeToken(req.Id) })
}

// SetSecret is for an admin. It returns Invalid for a bad name, or a value that is empty or holds a NUL byte, and
// Unavailable if this hub lacks the secrets key in force.
func (h AccessService) SetSecret(ctx context.Context, req *v1.SetSecretRequest) (*v1.SetSecretResponse, error) {
	return dispatch.Write(ctx, h.Orgs, req, func(turn *eventlog.Turn) (*v1.SetSecretResponse, error) {
		return nil, h.Secrets.Set(turn, req.Name, req.Value)
	})
}

// ListSecrets is for an admin, and returns no secret's value.
func (h AccessService) ListSecrets(ctx context.Context, req *v1.ListSecretsRequest) (*v1.ListSecretsResponse, error) {
	return dispatch.Read(ctx, h.Orgs, req.Org, func(s *org.State, _ org.Caller) (*v1.ListSecretsResponse, error) {
		return &v1.ListSecretsResponse{Secrets: s.SecretList()}, nil
	})
}

// DeleteSecret is for an admin. It returns NotFound for a secret that is not set.
func (h AccessService) DeleteSecret(ctx context.Context, req *v1.DeleteSecretRequest) (*v1.DeleteSecretResponse, error) {
	return dispatch.Write(ctx, h.Orgs, req, func(turn *eventlog.Turn) (*v1.DeleteSecretResponse, error) {
		return nil, secrets.Delete(turn, req.Name)
	})
}

// CreateConsoleLink is for a viewer and above. If the request names an org, the link opens the console at that one.
func (h AccessService) CreateConsoleLink(ctx context.Context, req *v1.CreateConsoleLinkRequest) (*v1.CreateConsoleLinkResponse, error) {
	// The code goes in the fragment, which reaches no proxy's log and is not used up by a link's preview.
	fragment := url.Values{}
	if req.Org != "" {
		if _, err := h.Orgs.View(ctx, req.Org, nil); err != nil {
			return nil, err
		}
		fragment.Set("org", req.Org)
	}
	code, err := h.Sessions.IssueLink(ctx, auth.CallOf(ctx).Credential)
	if err != nil {
		return nil, err
	}
	fragment.Set("code", code)
	return &v1.CreateConsoleLinkResponse{Path: "/sign-in#" + fragment.Encode()}, nil
}
