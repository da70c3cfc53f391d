package store

import (
	"context"
	"strings"
	"time"
)

// SigningKey names the one secret of Platform: the key from which tokens and idempotency records are derived.
// Whichever secrets key has sealed it is the key in force.
const SigningKey = "signing-key"

// EnsureSigningKey stores a sealed signing key unless there is one, and returns the one that there then is.
func (s *Store) EnsureSigningKey(ctx context.Context, fresh []byte) (sealed []byte, err error) {
	err = s.In(ctx, Platform, func(tx *Tx) error {
		if err := tx.queries.AddSecret(ctx, Platform, SigningKey, fresh); err != nil {
			return err
		}
		sealed, err = tx.SealedSigningKey(ctx)
		return err
	})
	return sealed, err
}

// SealedSigningKey returns the signing key, sealed with the key in force, or nil. A rotation waits until the transaction ends.
func (t *Tx) SealedSigningKey(ctx context.Context) ([]byte, error) {
	sealed, err := t.queries.GetSealedSigningKey(ctx)
	return sealed, translate(err)
}

// ReportKeys records, for a time, that a hub runs with these secrets keys. A length of zero says that it has stopped.
func (s *Store) ReportKeys(ctx context.Context, hub string, keyIDs []string, length time.Duration) error {
	return s.In(ctx, Platform, func(tx *Tx) error {
		if err := tx.queries.SaveHubKeys(ctx, Platform, hub, strings.Join(keyIDs, " "), length); err != nil {
			return err
		}
		return tx.queries.ForgetHubKeys(ctx, Platform)
	})
}
