// Package secrets encrypts and decrypts orgs' secrets, and holds the keys for that.
//
// A secrets key, which the operator supplies, seals each secret and the database's signing key. Tokens, sessions and
// idempotency records derive from the signing key, so rotating the secrets key changes none of them. Each hub reports
// the ids of its secrets keys to the database, and a rotation waits until every hub has the new one.
package secrets

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"wheelhouse/internal/storage/store"
	"wheelhouse/internal/storage/vault"
	"wheelhouse/services/hub/require"
)

// keyReportLife is how long a hub that has died goes on holding up a rotation or a restore.
const keyReportLife = 30 * time.Second

// Config is what a Manager needs.
type Config struct {
	Store *store.Store
	// Key has 32 bytes. It or one of ReadKeys must be the database's key in force.
	Key []byte
	// ReadKeys is asked for more secrets keys at each call of ReportKeys.
	ReadKeys func() ([][]byte, error) `require:"no"`
	// Holder names this hub in its reports. A hub that starts again under the same name takes over the report.
	Holder string
	Now    func() time.Time
}

// Manager reads and writes secrets. Except for ReportKeys, its methods are safe for concurrent use.
type Manager struct {
	cfg    Config
	keys   *vault.Ring
	signer *vault.Vault
	// reported has the ids of the keys in the last report.
	reported   []string
	reportTime time.Time
}

// Open reports this hub's keys and opens the signing key, which it makes at a database's first start. It fails if no
// key of this hub's is the one in force. The caller closes the Manager.
func Open(ctx context.Context, cfg Config) (*Manager, error) {
	if err := require.Fields(cfg); err != nil {
		return nil, err
	}
	keys, err := vault.NewRing(cfg.Key)
	if err != nil {
		return nil, err
	}
	m := &Manager{cfg: cfg, keys: keys}
	if err := m.openSigningKey(ctx); err != nil {
		m.Close()
		return nil, err
	}
	return m, nil
}

func (m *Manager) openSigningKey(ctx context.Context) error {
	// The report comes first, so that no rotation passes this hub over once it has the signing key.
	if err := m.ReportKeys(ctx); err != nil {
		return err
	}
	sealed, err := m.cfg.Store.EnsureSigningKey(ctx, m.keys.First().Seal(store.Platform, store.SigningKey, vault.NewKey()))
	if err != nil {
		return err
	}
	key, err := m.keys.Open(store.Platform, store.SigningKey, sealed)
	if err != nil {
		return fmt.Errorf("the database's secrets key has the id %s, and this hub has only %s; give it that key, in secrets.key or "+
			"WHEELHOUSE_SECRETS_KEY. If the key is lost, run `wheelhouse key reset`", vault.KeyOf(sealed), strings.Join(m.keys.IDs(), " and "))
	}
	m.signer, err = vault.New(key)
	return err
}

// Signer has the database's signing key, which is the same for every hub and outlasts rotations.
func (m *Manager) Signer() *vault.Vault { return m.signer }

// ReportKeys takes in new secrets keys, and tells the database which ones this hub has if they have changed or the
// last report is getting old. Keys that cannot be read are an error, but do not stop the report.
func (m *Manager) ReportKeys(ctx context.Context) error {
	var unread error
	if m.cfg.ReadKeys != nil {
		keys, err := m.cfg.ReadKeys()
		unread = errors.Join(err, m.keys.Add(keys...))
	}
	ids := m.keys.IDs()
	if slices.Equal(ids, m.reported) && m.cfg.Now().Sub(m.reportTime) <= keyReportLife/3 {
		return unread
	}
	if err := m.cfg.Store.ReportKeys(ctx, m.cfg.Holder, ids, keyReportLife); err != nil {
		return err
	}
	m.reported = ids
	m.reportTime = m.cfg.Now()
	return unread
}

// Close withdraws this hub's report of its keys.
func (m *Manager) Close() {
	ctx, cancel := context.WithTimeout(context.Background(), time.Second)
	defer cancel()
	_ = m.cfg.Store.ReportKeys(ctx, m.cfg.Holder, nil, 0) // If this fails, the report runs out.
}
