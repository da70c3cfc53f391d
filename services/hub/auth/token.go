package auth

import (
	"crypto/sha256"
	"encoding/base32"
	"strings"
)

const (
	// OrgTokenPrefix begins every token that an org creates.
	OrgTokenPrefix        = "wh_"
	activationTokenPrefix = "wha_"
)

// TokenHash is all that is stored of a token.
type TokenHash = [sha256.Size]byte

// HashToken returns the hash under which a token is stored.
func HashToken(token string) TokenHash { return sha256.Sum256([]byte(token)) }

// Sign returns a signature of an org's id and another, which any hub on the same database can make again. One made
// for one purpose is of no use for another.
func (a *Authenticator) Sign(purpose, orgID, id string) string {
	return strings.ToLower(base32.StdEncoding.EncodeToString(a.cfg.Signer.MAC(purpose, []byte(orgID), []byte(id))[:25]))
}

// OrgToken derives a token's value, so that a repeated CreateToken can give it again although only its hash is stored.
func (a *Authenticator) OrgToken(orgID, tokenID string) string {
	return OrgTokenPrefix + a.Sign("token", orgID, tokenID)
}

// ActivationToken derives the token of an activation. It is not stored, and is good while the log says that its activation runs.
func (a *Authenticator) ActivationToken(orgID, activation string) string {
	return activationTokenPrefix + orgID + "." + activation + "." + a.Sign("activation", orgID, activation)
}

// TokenOf gives the value of a person's or the operator's token again.
func (a *Authenticator) TokenOf(scope, tokenID string) string {
	if scope == OperatorScope {
		return a.cfg.OperatorToken
	}
	return a.OrgToken(scope, tokenID)
}

// Bearer returns the token in an Authorization header, or nothing if the header has another scheme.
func Bearer(header string) string {
	scheme, token, _ := strings.Cut(strings.TrimSpace(header), " ")
	if !strings.EqualFold(scheme, "Bearer") {
		return ""
	}
	return strings.TrimSpace(token)
}
