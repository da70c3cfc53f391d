package backup

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/jackc/pgx/v5"

	"wheelhouse/internal/storage/store"
	"wheelhouse/internal/storage/vault"
	"wheelhouse/internal/support/fault"
	"wheelhouse/internal/support/lists"
)

// ErrHubsLackKey reports that a rotation has not begun, because a running hub could not read what it would seal.
var ErrHubsLackKey = errors.New("a running hub lacks the new key")

// KeyUse is what depends on one secrets key.
type KeyUse struct {
	ID      string
	InForce bool
	Secrets int
	// Hubs are the running ones that have it.
	Hubs []string
}

// Keys lists the secrets keys that seal something or that a hub has, the one in force first.
func Keys(ctx context.Context, url string) (uses []KeyUse, err error) {
	err = transact(ctx, url, pgx.TxOptions{}, func(tx pgx.Tx) error {
		hubs, err := runningHubs(ctx, tx)
		if err != nil {
			return err
		}
		secrets, err := secretsIn(ctx, tx)
		use := func(id string) *KeyUse {
			i := slices.IndexFunc(uses, func(u KeyUse) bool { return u.ID == id })
			if i < 0 {
				i, uses = len(uses), append(uses, KeyUse{ID: id})
			}
			return &uses[i]
		}
		for _, s := range secrets {
			if u := use(vault.KeyOf(s.Sealed)); s.OrgID == store.Platform {
				u.InForce = true
			} else {
				u.Secrets++
			}
		}
		for _, hub := range hubs {
			for _, id := range hub.KeyIDs {
				u := use(id)
				u.Hubs = append(u.Hubs, hub.Name)
			}
		}
		return err
	})
	return uses, err
}

// Rotation is what Rotate did.
type Rotation struct {
	Resealed int
	// Unreadable are the secrets that none of the keys opens, as ORG/NAME. They are left as they are.
	Unreadable []string
}

// Rotate puts the ring's first key in force, and reseals every secret with it, while the hubs run. It is one
// transaction, so after a crash it has happened or it has not, and can be run again either way.
func Rotate(ctx context.Context, url string, keys *vault.Ring) (done Rotation, err error) {
	err = transact(ctx, url, pgx.TxOptions{}, func(tx pgx.Tx) error {
		// Secrets that are being set finish first, and later ones wait to learn the new key. Reading goes on.
		signing, err := collect(ctx, tx, pgx.RowTo[[]byte], "SELECT sealed FROM secrets WHERE org_id = $1 FOR UPDATE", store.Platform)
		if err != nil {
			return err
		} else if len(signing) > 0 && keys.For(signing[0]) == nil {
			return lacksKey(vault.KeyOf(signing[0]))
		}
		if _, err := tx.Exec(ctx, "LOCK hub_keys IN EXCLUSIVE MODE"); err != nil { // A hub that is starting waits too.
			return err
		}
		hubs, err := runningHubs(ctx, tx)
		if err != nil {
			return err
		}
		id := keys.First().ID()
		if hubs = slices.DeleteFunc(hubs, func(h runningHub) bool { return slices.Contains(h.KeyIDs, id) }); len(hubs) > 0 {
			return fmt.Errorf("%w, %s: %s; give every hub the new key before its old one, and run this again", ErrHubsLackKey, id, hubNames(hubs))
		}
		done, err = reseal(ctx, tx, keys)
		return err
	})
	return done, err
}

// Reset is Rotate for a key that is lost or a signing key that has leaked. It gives up the signing key, and with it the
// sessions, the idempotency records and the tokens of running activations. No hub may be running.
func Reset(ctx context.Context, url string, keys *vault.Ring) (done Rotation, err error) {
	err = transact(ctx, url, pgx.TxOptions{}, func(tx pgx.Tx) error {
		if _, err := tx.Exec(ctx, "LOCK hub_keys IN EXCLUSIVE MODE; DELETE FROM sessions; DELETE FROM replies"); err != nil {
			return err
		}
		if err := needHubsStopped(ctx, tx); err != nil {
			return err
		}
		fresh := keys.First().Seal(store.Platform, store.SigningKey, vault.NewKey())
		if err := store.Within(tx, store.Platform).SaveSecret(ctx, store.SigningKey, fresh); err != nil {
			return err
		}
		done, err = reseal(ctx, tx, keys)
		return err
	})
	return done, err
}

func reseal(ctx context.Context, tx pgx.Tx, keys *vault.Ring) (done Rotation, err error) {
	secrets, err := secretsIn(ctx, tx)
	if err != nil {
		return done, err
	}
	var updates pgx.Batch
	for _, s := range secrets {
		if keys.For(s.Sealed) == keys.First() {
			continue
		}
		sealed, err := s.resealed(keys, keys.First())
		if err != nil {
			done.Unreadable = append(done.Unreadable, s.Org+"/"+s.Name)
			continue
		}
		updates.Queue("UPDATE secrets SET sealed = $3 WHERE org_id = $1 AND name = $2", s.OrgID, s.Name, sealed)
		if s.OrgID != store.Platform {
			done.Resealed++
		}
	}
	return done, tx.SendBatch(ctx, &updates).Close()
}

type namedSecret struct {
	secret
	Org string
}

// secretsIn lists the signing key, and then the orgs' secrets.
func secretsIn(ctx context.Context, tx pgx.Tx) ([]namedSecret, error) {
	return collect(ctx, tx, func(row pgx.CollectableRow) (s namedSecret, err error) {
		err = row.Scan(&s.OrgID, &s.Name, (*[]byte)(&s.Sealed), &s.Org)
		return s, err
	}, "SELECT org_id, s.name, sealed, coalesce(o.name, '') FROM secrets s LEFT JOIN orgs o USING (org_id) ORDER BY 4, 2")
}

func lacksKey(id string) error {
	return fmt.Errorf("the database's secrets key has the id %s, and is not in secrets.key or WHEELHOUSE_SECRETS_KEY; "+
		"put it there or, if it is lost, run `wheelhouse key reset`", id)
}

type runningHub struct {
	Name   string
	KeyIDs []string
}

func runningHubs(ctx context.Context, tx pgx.Tx) ([]runningHub, error) {
	return collect(ctx, tx, pgx.RowToStructByPos[runningHub], "SELECT hub, string_to_array(key_ids, ' ') FROM hub_keys WHERE expire_time > now() ORDER BY hub")
}

func hubNames(hubs []runningHub) string {
	return fault.List(lists.Map(hubs, func(h runningHub) string { return h.Name }))
}

func needHubsStopped(ctx context.Context, tx pgx.Tx) error {
	hubs, err := runningHubs(ctx, tx)
	if err == nil && len(hubs) > 0 {
		err = fmt.Errorf("the database is in use by a hub: %s; stop it first. One that was killed counts for 30 seconds more", hubNames(hubs))
	}
	return err
}
