// Package sessions signs people in to the console, with a token or a one-time link, and lets the session's cookie
// stand for that token in calls of the API.
package sessions

import (
	"bytes"
	"context"
	"crypto/rand"
	"errors"
	"log/slog"
	"regexp"
	"time"

	v1 "wheelhouse/gen/wheelhouse/v1"
	"wheelhouse/internal/storage/store"
	"wheelhouse/internal/storage/vault"
	"wheelhouse/internal/support/fault"
	"wheelhouse/services/hub/auth"
	"wheelhouse/services/hub/require"
)

// Config is what Sessions needs.
type Config struct {
	Auth  *auth.Authenticator
	Store *store.Store
	// Signer gives the cookie a name that is the database's own.
	Signer *vault.Vault
	Logger *slog.Logger
	Now    func() time.Time
}

// Sessions issues and checks the console's sessions and links. It is safe for concurrent use.
type Sessions struct{ cfg Config }

// New fails if cfg lacks a field.
func New(cfg Config) (*Sessions, error) {
	if err := require.Fields(cfg); err != nil {
		return nil, err
	}
	return &Sessions{cfg: cfg}, nil
}

// A ticket is a random secret that stands for a token, and is good only while that token is. It is written
// SCOPE.SECRET, where the scope is the token's org id or auth.OperatorScope. Only its hash is stored.
type ticketKind struct {
	name     string
	lifetime time.Duration
	// refusal is for one that is unknown, used or expired.
	refusal error
}

var (
	sessionTicket = ticketKind{"session", 30 * 24 * time.Hour, fault.New(fault.Unauthenticated, "the session has ended; sign in again")}
	linkTicket    = ticketKind{"link", 15 * time.Minute,
		fault.New(fault.Unauthenticated, "this link has been used or has expired; run `wheelhouse console` for another")}

	ticketForm = regexp.MustCompile(`^(org_[a-z0-9]{1,64})\.[A-Z2-7]{26,64}$`)
)

func (k ticketKind) hash(ticket string) []byte {
	hash := auth.HashToken(k.name + " " + ticket)
	return hash[:]
}

// IssueLink returns a code that signs in once, within 15 minutes, as a credential. Below the level viewer it is Denied.
func (s *Sessions) IssueLink(ctx context.Context, cred auth.Credential) (string, error) {
	return s.issueTicket(ctx, linkTicket, cred)
}

// issueTicket makes a ticket for a credential that is still good.
func (s *Sessions) issueTicket(ctx context.Context, kind ticketKind, cred auth.Credential) (string, error) {
	by, err := s.cfg.Auth.Identify(ctx, cred)
	if err != nil {
		return "", err
	}
	if by.Level < v1.Access_viewer {
		return "", fault.New(fault.Denied, "the console needs a token of level viewer or above; an admin can make one with `wheelhouse token create`")
	}
	scope := cred.Scope()
	ticket := scope + "." + rand.Text()
	hash := auth.HashToken(s.cfg.Auth.TokenOf(scope, cred.Token))
	return ticket, s.cfg.Store.In(ctx, scope, func(tx *store.Tx) error {
		// A token that was made under another signing key, as an imported org's were, cannot be derived again. What is
		// derived now becomes a second value of the same token.
		if scope != auth.OperatorScope {
			if err := tx.SaveTokenHash(ctx, hash[:], &v1.Token{Id: cred.Token, Level: cred.Level}); err != nil {
				return err
			}
		}
		return tx.SaveSession(ctx, kind.hash(ticket), store.Session{TokenID: cred.Token, TokenHash: hash[:]}, s.cfg.Now().Add(kind.lifetime))
	})
}

// redeemTicket returns the token that a ticket stands for. find is Tx.Session, or Tx.TakeSession to use it up.
func (s *Sessions) redeemTicket(
	ctx context.Context, kind ticketKind, ticket string, find func(*store.Tx, context.Context, []byte) (store.Session, error),
) (string, error) {
	parts := ticketForm.FindStringSubmatch(ticket)
	if parts == nil {
		return "", kind.refusal
	}
	var session store.Session
	err := s.cfg.Store.In(ctx, parts[1], func(tx *store.Tx) (err error) {
		session, err = find(tx, ctx, kind.hash(ticket))
		return err
	})
	if err != nil && !errors.Is(err, store.ErrNotFound) {
		return "", err
	}
	token := s.cfg.Auth.TokenOf(parts[1], session.TokenID)
	// The hashes also differ once the operator's token has been replaced.
	if hash := auth.HashToken(token); !bytes.Equal(hash[:], session.TokenHash) {
		return "", kind.refusal
	}
	return token, nil
}
