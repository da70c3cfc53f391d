package store

import (
	"context"
	"time"

	"wheelhouse/gen/db"
)

// Session says which token a console session or a one-time link stands for.
type Session struct {
	// TokenID is empty for the operator.
	TokenID   string
	TokenHash []byte
}

// SaveSession stores a session by the hash of its secret, and forgets the org's expired ones.
func (t *Tx) SaveSession(ctx context.Context, hash []byte, s Session, expires time.Time) error {
	if err := t.queries.ForgetExpiredSessions(ctx, t.orgID); err != nil {
		return translate(err)
	}
	return translate(t.queries.InsertSession(ctx, db.InsertSessionParams{
		OrgID: t.orgID, Hash: hash, TokenID: s.TokenID, TokenHash: s.TokenHash, ExpireTime: expires,
	}))
}

// Session returns the session whose secret has this hash, or ErrNotFound if there is none or it has expired.
func (t *Tx) Session(ctx context.Context, hash []byte) (Session, error) {
	row, err := t.queries.FindSession(ctx, t.orgID, hash)
	return Session(row), translate(err)
}

// TakeSession is Session, and deletes it. Of several callers at once, one gets it.
func (t *Tx) TakeSession(ctx context.Context, hash []byte) (Session, error) {
	row, err := t.queries.TakeSession(ctx, t.orgID, hash)
	return Session(row), translate(err)
}
