package backupcmd

import (
	"context"
	"errors"
	"io/fs"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"wheelhouse/cmd/wheelhouse/internal/cli"
	"wheelhouse/cmd/wheelhouse/internal/term"
	"wheelhouse/internal/storage/backup"
	"wheelhouse/internal/storage/vault"
)

// hubPatience is how long running hubs get to notice a new key in their files, which they read every second.
const hubPatience = 10 * time.Second

// Key returns `wheelhouse key`.
func Key(a *cli.App) *cobra.Command {
	s := &site{App: a}
	return cli.Noun("key", "Manage the key that encrypts secrets",
		s.command("list", "List the keys that secrets and running hubs use", s.listKeys),
		s.command("rotate", "Reseal every secret with a new key, while the hubs run\n"+
			"The new key is the first of several in secrets.key or WHEELHOUSE_SECRETS_KEY; if the file has just one, a new one is made.\n"+
			"Nothing changes until every running hub has it. If this is cut short, run it again.",
			func(ctx context.Context, _ []string) error { return s.changeKey(ctx, false) }),
		s.command("reset", "Start afresh after the key has been lost or stolen\n"+
			"Stop the hubs first. It is `key rotate` that needs no old key, and lists the secrets that must be set again.\n"+
			"It ends the console's sessions and forgets the idempotency keys. Tokens stay good until they are revoked.",
			func(ctx context.Context, _ []string) error { return s.changeKey(ctx, true) }),
	)
}

func (s *site) listKeys(ctx context.Context, _ []string) error {
	return s.local.WithDatabase(ctx, s.url, func(url string) error {
		uses, err := backup.Keys(ctx, url)
		var rows []term.Row
		for _, u := range uses {
			s.show(map[string]any{"id": u.ID, "inForce": u.InForce, "secrets": u.Secrets, "hubs": anys(u.Hubs)}, func() {
				rows = append(rows, term.Row{u.ID, map[bool]string{true: "yes", false: "no"}[u.InForce], u.Secrets, strings.Join(u.Hubs, ", ")})
			})
		}
		if len(rows) > 0 {
			s.Out.Table([]string{"KEY", "IN FORCE", "SECRETS", "HUBS"}, rows)
		}
		return err
	})
}

// changeKey saves the new key beside the old before it is used, and puts the old away only afterwards. So the file
// has the key in force wherever this stops, and a file with several keys means that a change is to be finished.
func (s *site) changeKey(ctx context.Context, reset bool) error {
	change := rotateWhenReady
	if reset {
		change = backup.Reset
	}
	return s.local.WithDatabase(ctx, s.url, func(url string) (err error) {
		unlock, err := s.keys.Lock()
		if err != nil {
			return err
		}
		defer func() { err = errors.Join(err, unlock()) }()
		keys, err := s.keys.Read()
		if err != nil && (!reset || !errors.Is(err, fs.ErrNotExist)) {
			return err
		}
		if len(keys) <= 1 && s.keys.InFile() {
			keys = append([][]byte{vault.NewKey()}, keys...)
			if err := s.keys.Save(keys...); err != nil {
				return err
			}
		}
		ring := s.ring(keys)
		done, err := change(ctx, url, ring)
		if err != nil {
			return err
		}
		if len(keys) > 1 && s.keys.InFile() {
			if err := s.keys.Retire(keys); err != nil {
				return err
			}
		}
		s.tellOfChange(ring.First().ID(), done, len(keys) > 1)
		return nil
	})
}

func (s *site) tellOfChange(id string, done backup.Rotation, hadOthers bool) {
	s.show(map[string]any{"id": id, "resealed": done.Resealed, "unsetSecrets": anys(done.Unreadable)}, func() {
		s.Out.Printf("Key %s, in %s, is in force. Secrets resealed: %d.", id, s.keys.Source(), done.Resealed)
		switch {
		case hadOthers && s.keys.InFile():
			s.Out.Printf("Keep a copy of it. The old key, which only earlier backups need, is in %s.", s.keys.RetiredFile())
		case hadOthers:
			s.Out.Printf("The hubs no longer need the old key. Earlier backups do.")
		default:
			s.Out.Printf("To change it, put a new key before it, with a comma between, on every hub and here.")
		}
		listUnset(s.Err, "no key opens these secrets, so they must be set again", done.Unreadable)
	})
}

func rotateWhenReady(ctx context.Context, url string, keys *vault.Ring) (backup.Rotation, error) {
	for start := time.Now(); ; {
		done, err := backup.Rotate(ctx, url, keys)
		if !errors.Is(err, backup.ErrHubsLackKey) || time.Since(start) > hubPatience {
			return done, err
		}
		select {
		case <-ctx.Done():
			return done, ctx.Err()
		case <-time.After(250 * time.Millisecond):
		}
	}
}
