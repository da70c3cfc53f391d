package hub

import (
	"context"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"
	"time"

	"wheelhouse/internal/storage/store"
	"wheelhouse/internal/storage/vault"
	"wheelhouse/internal/support/fault"
)

// keyReportLife is how long a hub that has died goes on holding up a rotation or a restore.
const keyReportLife = 30 * time.Second

// unlock opens the signing key, which it makes at a database's first start. The secrets key only seals that one, so
// rotating it changes no token, session or idempotency record.
func (h *Hub) unlock(ctx context.Context) (err error) {
	if h.keys, err = vault.NewRing(h.cfg.SecretsKey); err != nil {
		return err
	}
	// The report comes first, so that no rotation passes this hub over once it has the signing key.
	if err := h.keyReporter()(ctx); err != nil {
		return err
	}
	sealed, err := h.store.EnsureSigningKey(ctx, h.keys.First().Seal(store.Platform, store.SigningKey, vault.NewKey()))
	if err != nil {
		return err
	}
	key, err := h.keys.Open(store.Platform, store.SigningKey, sealed)
	if err != nil {
		return fmt.Errorf("the database's secrets key has the id %s, and this hub has only %s; give it that key, in secrets.key or "+
			"WHEELHOUSE_SECRETS_KEY. If the key is lost, run `wheelhouse key reset`", vault.KeyOf(sealed), strings.Join(h.keys.IDs(), " and "))
	}
	h.vault, err = vault.New(key)
	return err
}

// keyReporter returns a chore that takes in new secrets keys, and tells the database which ones this hub has.
func (h *Hub) keyReporter() func(context.Context) error {
	var reported []string
	var at time.Time
	return func(ctx context.Context) (unread error) {
		if h.cfg.ReadKeys != nil {
			keys, err := h.cfg.ReadKeys()
			unread = errors.Join(err, h.keys.Add(keys...))
		}
		if ids := h.keys.IDs(); !slices.Equal(ids, reported) || time.Since(at) > keyReportLife/3 {
			if err := h.store.ReportKeys(ctx, h.keyHolder(), ids, keyReportLife); err != nil {
				return err
			}
			reported, at = ids, time.Now()
		}
		return unread
	}
}

// keyHolder names this hub. One that starts again in the same place takes over its report.
func (h *Hub) keyHolder() string {
	host, _ := os.Hostname() // Without it the address is still of use.
	return fmt.Sprintf("%s (%s)", host, h.cfg.Listener.Addr())
}

func (h *Hub) withdrawKeys() {
	ctx, cancel := context.WithTimeout(context.Background(), time.Second)
	defer cancel()
	_ = h.store.ReportKeys(ctx, h.keyHolder(), nil, 0) // If this fails, the report runs out.
}

// saveSecret seals a value with the key in force, which need not be this hub's first.
func (h *Hub) saveSecret(ctx context.Context, tx *store.Tx, orgID, name, value string) error {
	signing, err := tx.SealedSigningKey(ctx)
	if err != nil {
		return err
	}
	key := h.keys.For(signing)
	if key == nil {
		return fault.New(fault.Unavailable, "this hub lacks the secrets key in force, %s; its operator must give it that key", vault.KeyOf(signing))
	}
	return tx.SaveSecret(ctx, name, key.Seal(orgID, name, []byte(value)))
}
