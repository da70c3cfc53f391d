package hub

import (
	"bytes"
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"net/url"
	"regexp"
	"time"

	v1 "wheelhouse/gen/wheelhouse/v1"
	"wheelhouse/internal/storage/store"
	"wheelhouse/internal/support/fault"
)

// A ticket is a random secret that stands for a token, and is good only while that token is. It is written
// SCOPE.SECRET, where the scope is the token's org id or operatorScope. Only its hash is stored.
type ticketKind struct {
	name     string
	lifetime time.Duration
	// refusal is for one that is unknown, used or expired.
	refusal error
}

// operatorScope has the form of an org id, and is too short to be one.
const operatorScope = "org_0"

var (
	sessionTicket = ticketKind{"session", 30 * 24 * time.Hour, fault.New(fault.Unauthenticated, "the session has ended; sign in again")}
	linkTicket    = ticketKind{"link", 15 * time.Minute,
		fault.New(fault.Unauthenticated, "this link has been used or has expired; run `wheelhouse console` for another")}

	ticketForm = regexp.MustCompile(`^(org_[a-z0-9]{1,64})\.[A-Z2-7]{26,64}$`)
)

func (k ticketKind) hash(ticket string) []byte {
	hash := hashToken(k.name + " " + ticket)
	return hash[:]
}

// tokenOf gives the value of a person's or the operator's token again.
func (h *Hub) tokenOf(scope, tokenID string) string {
	if scope == operatorScope {
		return h.cfg.OperatorToken
	}
	return h.orgToken(scope, tokenID)
}

// issueTicket makes a ticket for a credential that is still good.
func (h *Hub) issueTicket(ctx context.Context, kind ticketKind, cred credential) (string, error) {
	by, err := h.identify(ctx, cred)
	if err != nil {
		return "", err
	}
	if by.Level < v1.Access_viewer {
		return "", fault.New(fault.Denied, "the console needs a token of level viewer or above; an admin can make one with `wheelhouse token create`")
	}
	scope := cmp.Or(cred.org.OrgID, operatorScope)
	ticket, hash := scope+"."+rand.Text(), hashToken(h.tokenOf(scope, cred.Token))
	return ticket, h.store.In(ctx, scope, func(tx *store.Tx) error {
		// A token that was made under another signing key, as an imported org's were, cannot be derived again. What is
		// derived now becomes a second value of the same token.
		if scope != operatorScope {
			if err := tx.SaveTokenHash(ctx, hash[:], &v1.Token{Id: cred.Token, Level: cred.Level}); err != nil {
				return err
			}
		}
		return tx.SaveSession(ctx, kind.hash(ticket), store.Session{TokenID: cred.Token, TokenHash: hash[:]}, time.Now().Add(kind.lifetime))
	})
}

// redeemTicket returns the token that a ticket stands for. find is Tx.Session, or Tx.TakeSession to use it up.
func (h *Hub) redeemTicket(
	ctx context.Context, kind ticketKind, ticket string, find func(*store.Tx, context.Context, []byte) (store.Session, error),
) (string, error) {
	parts := ticketForm.FindStringSubmatch(ticket)
	if parts == nil {
		return "", kind.refusal
	}
	var session store.Session
	err := h.store.In(ctx, parts[1], func(tx *store.Tx) (err error) {
		session, err = find(tx, ctx, kind.hash(ticket))
		return err
	})
	if err != nil && !errors.Is(err, store.ErrNotFound) {
		return "", err
	}
	token := h.tokenOf(parts[1], session.TokenID)
	// The hashes also differ once the operator's token has been replaced.
	if hash := hashToken(token); !bytes.Equal(hash[:], session.TokenHash) {
		return "", kind.refusal
	}
	return token, nil
}

func (h accessService) CreateConsoleLink(ctx context.Context, req *v1.CreateConsoleLinkRequest) (*v1.CreateConsoleLinkResponse, error) {
	// The code goes in the fragment, which reaches no proxy's log and is not used up by a link's preview.
	fragment := url.Values{}
	if req.Org != "" {
		if _, err := h.view(ctx, req.Org, nil); err != nil {
			return nil, err
		}
		fragment.Set("org", req.Org)
	}
	code, err := h.issueTicket(ctx, linkTicket, callOf(ctx).credential)
	if err != nil {
		return nil, err
	}
	fragment.Set("code", code)
	return &v1.CreateConsoleLinkResponse{Path: "/sign-in#" + fragment.Encode()}, nil
}
