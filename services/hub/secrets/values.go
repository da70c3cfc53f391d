package secrets

import (
	"context"
	"errors"
	"fmt"
	"strings"

	v1 "wheelhouse/gen/wheelhouse/v1"
	"wheelhouse/internal/domain/org"
	"wheelhouse/internal/storage/eventlog"
	"wheelhouse/internal/storage/store"
	"wheelhouse/internal/storage/vault"
	"wheelhouse/internal/support/fault"
)

// UnreadableError is for a secret that is needed, and is missing or cannot be opened with this hub's keys.
type UnreadableError struct {
	name  string
	cause error
}

func (e UnreadableError) Error() string {
	return fmt.Sprintf("secret %s cannot be read (%v); restore the hub's key, or set the secret again", e.name, e.cause)
}

// Get returns a secret's value, or store.ErrNotFound, or an UnreadableError.
func (m *Manager) Get(ctx context.Context, tx store.Reader, orgID, name string) ([]byte, error) {
	sealed, err := tx.Secret(ctx, name)
	if err != nil {
		return nil, err
	}
	value, err := m.keys.Open(orgID, name, sealed)
	if err != nil {
		return nil, UnreadableError{name, err}
	}
	return value, nil
}

// Read is Get in a transaction of its own. If the secret is not set, the error says how to set it.
func (m *Manager) Read(ctx context.Context, orgID, name string) (value []byte, err error) {
	err = m.cfg.Store.In(ctx, orgID, func(tx *store.Tx) error {
		value, err = m.Get(ctx, tx, orgID, name)
		return err
	})
	if errors.Is(err, store.ErrNotFound) {
		err = fmt.Errorf("the secret %s is not set; run `wheelhouse secret set %[1]s`", name)
	}
	return value, err
}

// AddTo gives an assignment the stored secrets that it needs, or returns an UnreadableError.
func (m *Manager) AddTo(ctx context.Context, tx store.Reader, a *v1.Assignment) error {
	keys := map[string]string{}
	for _, name := range org.Keys(a.Pod, a.Worker, a.Model) {
		keys[name] = name
	}
	for into, wanted := range map[*map[string]string]map[string]string{
		&a.Secrets: a.Worker.GetSecrets(), &a.PodSecrets: a.Pod.GetSecrets(), &a.Keys: keys,
	} {
		*into = map[string]string{}
		for key, name := range wanted {
			value, err := m.Get(ctx, tx, a.OrgId, name)
			if errors.Is(err, store.ErrNotFound) {
				return UnreadableError{name, err}
			} else if err != nil {
				return err
			}
			(*into)[key] = string(value)
		}
	}
	return nil
}

// Set stores a secret as part of a command. A value that is empty or holds a NUL byte is Invalid.
func (m *Manager) Set(turn *eventlog.Turn, name, value string) error {
	if value == "" || strings.ContainsRune(value, 0) {
		return fault.New(fault.Invalid, "a secret cannot be empty or hold a NUL byte; encode binary data, for example as base64")
	}
	if err := turn.SetSecret(name); err != nil {
		return err
	}
	return turn.Tx(func(ctx context.Context, tx *store.Tx) error {
		return m.save(ctx, tx, turn.Org.Id, name, value)
	})
}

// save seals a value with the key in force, which need not be this hub's first.
func (m *Manager) save(ctx context.Context, tx *store.Tx, orgID, name, value string) error {
	signing, err := tx.SealedSigningKey(ctx)
	if err != nil {
		return err
	}
	key := m.keys.For(signing)
	if key == nil {
		return fault.New(fault.Unavailable, "this hub lacks the secrets key in force, %s; its operator must give it that key", vault.KeyOf(signing))
	}
	return tx.SaveSecret(ctx, name, key.Seal(orgID, name, []byte(value)))
}

// Delete removes a secret as part of a command.
func Delete(turn *eventlog.Turn, name string) error {
	if err := turn.DeleteSecret(name); err != nil {
		return err
	}
	return turn.Tx(func(ctx context.Context, tx *store.Tx) error { return tx.DeleteSecret(ctx, name) })
}
