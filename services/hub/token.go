package hub

import (
	"context"
	"crypto/hmac"
	"crypto/sha256"
	"encoding/base32"
	"errors"
	"fmt"
	"strings"
	"time"

	v1 "wheelhouse/gen/wheelhouse/v1"
	"wheelhouse/internal/domain/org"
	"wheelhouse/internal/storage/eventlog"
	"wheelhouse/internal/storage/store"
	"wheelhouse/internal/support/fault"
)

// OrgTokenPrefix begins every token that an org creates.
const OrgTokenPrefix = "wh_"

const (
	activationTokenPrefix = "wha_"
	shortestToken         = 16
)

var (
	errNoToken      = fault.New(fault.Unauthenticated, "no token was given; send the header `Authorization: Bearer TOKEN`")
	errUnknownToken = fault.New(fault.Unauthenticated, "the token is not known to this hub; check it, or ask an admin for another")
)

type tokenHash = [sha256.Size]byte

func hashToken(token string) tokenHash { return sha256.Sum256([]byte(token)) }

// credential is what never changes about a token, and so can be cached. Whether it is still good is for identify.
type credential struct {
	org.Caller
	// org is empty for the operator and the services, except a dedicated host.
	org store.OrgRef
}

// principal separates one credential's idempotency keys from another's.
func (c credential) principal() []byte { return []byte(c.Service + "/" + c.Token + "/" + c.Activation) }

func platformCredentials(cfg Config) (map[tokenHash]credential, error) {
	callers := map[string]org.Caller{cfg.OperatorToken: {Level: v1.Access_operator}}
	for _, service := range []string{"router", "worker", "ceo"} {
		callers[cfg.ServiceTokens[service]] = org.Caller{Service: service}
	}
	credentials := map[tokenHash]credential{}
	for token, caller := range callers {
		if len(token) < shortestToken || len(callers) < 4 {
			return nil, fmt.Errorf("the operator, router, worker and ceo each need a token of their own, of at least %d characters", shortestToken)
		}
		credentials[hashToken(token)] = credential{Caller: caller}
	}
	return credentials, nil
}

func (h *Hub) signature(purpose, orgID, id string) string {
	return strings.ToLower(base32.StdEncoding.EncodeToString(h.vault.MAC(purpose, []byte(orgID), []byte(id))[:25]))
}

// orgToken derives a token's value, so that a repeated CreateToken can give it again although only its hash is stored.
func (h *Hub) orgToken(orgID, tokenID string) string {
	return OrgTokenPrefix + h.signature("token", orgID, tokenID)
}

// activationToken needs no storage: it is good while the log says that its activation runs.
func (h *Hub) activationToken(orgID, activation string) string {
	return activationTokenPrefix + orgID + "." + activation + "." + h.signature("activation", orgID, activation)
}

func bearer(header string) string {
	scheme, token, _ := strings.Cut(strings.TrimSpace(header), " ")
	if !strings.EqualFold(scheme, "Bearer") {
		return ""
	}
	return strings.TrimSpace(token)
}

// authenticate says whose a token is.
func (h *Hub) authenticate(ctx context.Context, token string) (credential, error) {
	if token == "" {
		return credential{}, errNoToken
	}
	hash := hashToken(token)
	if cred, ok := h.platform[hash]; ok {
		return cred, nil
	}
	if cred, ok := h.tokens.Get(hash); ok {
		return cred, nil
	}
	cred, err := h.lookUp(ctx, token, hash)
	if err == nil {
		cred.org, err = h.store.FindOrg(ctx, cred.org.OrgID)
	}
	if errors.Is(err, store.ErrNotFound) {
		return credential{}, errUnknownToken
	}
	if err == nil {
		h.tokens.Add(hash, cred)
	}
	return cred, err
}

func (h *Hub) lookUp(ctx context.Context, token string, hash tokenHash) (credential, error) {
	if rest, ok := strings.CutPrefix(token, activationTokenPrefix); ok {
		parts := strings.Split(rest, ".")
		if len(parts) != 3 || !hmac.Equal([]byte(token), []byte(h.activationToken(parts[0], parts[1]))) {
			return credential{}, errUnknownToken
		}
		return credential{org.Caller{Level: v1.Access_worker, Activation: parts[1]}, store.OrgRef{OrgID: parts[0]}}, nil
	}
	found, err := h.store.FindToken(ctx, hash[:])
	caller := org.Caller{Level: found.Level, Token: found.TokenID}
	if found.Level == v1.Access_level_unspecified { // Only a host token has no level.
		caller.Service = "worker"
	}
	return credential{caller, store.OrgRef{OrgID: found.OrgID}}, err
}

// identify checks that a credential is still good, and says which worker it acts as.
func (h *Hub) identify(ctx context.Context, cred credential) (org.Caller, error) {
	if cred.org.OrgID == "" {
		return cred.Caller, nil
	}
	var by org.Caller
	err := h.log.View(ctx, cred.org.OrgID, func(s *org.State) (err error) {
		by, err = s.Identify(cred.Caller, time.Now())
		return err
	})
	if errors.Is(err, eventlog.ErrNoOrg) {
		err = errUnknownToken
	}
	if err != nil {
		return org.Caller{}, err
	}
	return by, nil
}
