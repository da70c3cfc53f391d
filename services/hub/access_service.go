package hub

import (
	"context"
	"strings"

	v1 "wheelhouse/gen/wheelhouse/v1"
	"wheelhouse/internal/domain/org"
	"wheelhouse/internal/storage/eventlog"
	"wheelhouse/internal/storage/store"
	"wheelhouse/internal/support/fault"
)

type accessService struct{ *Hub }

func (h accessService) GetCaller(ctx context.Context, _ *v1.GetCallerRequest) (*v1.GetCallerResponse, error) {
	c := callOf(ctx)
	by, err := h.identify(ctx, c.credential)
	if err != nil {
		return nil, err
	}
	return &v1.GetCallerResponse{Level: by.Level, Org: c.org.Name, Worker: by.Worker, Activation: by.Activation, Tools: toolsOf(by)}, nil
}

func (h accessService) CreateToken(ctx context.Context, req *v1.CreateTokenRequest) (*v1.CreateTokenResponse, error) {
	cmd := command(ctx, h.Hub, req, func(turn *eventlog.Turn) (*v1.CreateTokenResponse, error) {
		token, err := turn.CreateToken(req)
		if err != nil {
			return nil, err
		}
		hash := hashToken(h.orgToken(turn.Org.Id, token.Id))
		return &v1.CreateTokenResponse{Token: token}, turn.Tx(func(ctx context.Context, tx *store.Tx) error {
			return tx.SaveTokenHash(ctx, hash[:], token)
		})
	})
	reply := new(v1.CreateTokenResponse)
	return reply, h.inOrg(ctx, req.Org, func(orgID string) error {
		if err := h.log.Submit(ctx, orgID, cmd, reply); err != nil {
			return err
		}
		reply.Value = h.orgToken(orgID, reply.Token.Id) // Added here, so that the stored reply lacks it.
		return nil
	})
}

func (h accessService) ListTokens(ctx context.Context, req *v1.ListTokensRequest) (*v1.ListTokensResponse, error) {
	return read(ctx, h.Hub, req.Org, func(s *org.State, _ org.Caller) (*v1.ListTokensResponse, error) {
		return &v1.ListTokensResponse{Tokens: s.TokenList()}, nil
	})
}

func (h accessService) RevokeToken(ctx context.Context, req *v1.RevokeTokenRequest) (*v1.RevokeTokenResponse, error) {
	return write(ctx, h.Hub, req, func(turn *eventlog.Turn) (*v1.RevokeTokenResponse, error) { return nil, turn.RevokeToken(req.Id) })
}

func (h accessService) SetSecret(ctx context.Context, req *v1.SetSecretRequest) (*v1.SetSecretResponse, error) {
	return write(ctx, h.Hub, req, func(turn *eventlog.Turn) (*v1.SetSecretResponse, error) {
		return nil, h.setSecret(turn, req.Name, req.Value)
	})
}

func (h accessService) ListSecrets(ctx context.Context, req *v1.ListSecretsRequest) (*v1.ListSecretsResponse, error) {
	return read(ctx, h.Hub, req.Org, func(s *org.State, _ org.Caller) (*v1.ListSecretsResponse, error) {
		return &v1.ListSecretsResponse{Secrets: s.SecretList()}, nil
	})
}

func (h accessService) DeleteSecret(ctx context.Context, req *v1.DeleteSecretRequest) (*v1.DeleteSecretResponse, error) {
	return write(ctx, h.Hub, req, func(turn *eventlog.Turn) (*v1.DeleteSecretResponse, error) { return nil, deleteSecret(turn, req.Name) })
}

func (h *Hub) setSecret(turn *eventlog.Turn, name, value string) error {
	if value == "" || strings.ContainsRune(value, 0) {
		return fault.New(fault.Invalid, "a secret cannot be empty or hold a NUL byte; encode binary data, for example as base64")
	}
	if err := turn.SetSecret(name); err != nil {
		return err
	}
	return turn.Tx(func(ctx context.Context, tx *store.Tx) error {
		return h.saveSecret(ctx, tx, turn.Org.Id, name, value)
	})
}

func deleteSecret(turn *eventlog.Turn, name string) error {
	if err := turn.DeleteSecret(name); err != nil {
		return err
	}
	return turn.Tx(func(ctx context.Context, tx *store.Tx) error { return tx.DeleteSecret(ctx, name) })
}
