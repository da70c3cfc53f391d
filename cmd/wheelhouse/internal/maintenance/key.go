package maintenance

import (
	"context"
	"errors"
	"io/fs"
	"strings"
	"time"

	"wheelhouse/cmd/wheelhouse/internal/term"
	"wheelhouse/internal/storage/backup"
	"wheelhouse/internal/storage/vault"
	"wheelhouse/internal/support/retry"
)

// hubPatience is how long running hubs get to notice a new key in their files, which they read every second.
const hubPatience = 10 * time.Second

// ListKeys prints the keys that secrets and running hubs use. It is a [cli.RunFunc].
func (in *Installation) ListKeys(ctx context.Context, _ []string) error {
	return in.local.WithDatabase(ctx, in.url, func(url string) error {
		uses, err := backup.Keys(ctx, url)
		var rows []term.Row
		for _, u := range uses {
			in.show(map[string]any{"id": u.ID, "inForce": u.InForce, "secrets": u.Secrets, "hubs": anys(u.Hubs)}, func() {
				rows = append(rows, term.Row{u.ID, map[bool]string{true: "yes", false: "no"}[u.InForce], u.Secrets, strings.Join(u.Hubs, ", ")})
			})
		}
		if len(rows) > 0 {
			in.Out.Table([]string{"KEY", "IN FORCE", "SECRETS", "HUBS"}, rows)
		}
		return err
	})
}

// ChangeKey reseals every secret with a new key. With reset it needs no old key, and gives up the secrets that it cannot open.
//
// It saves the new key beside the old before using it, and retires the old only afterwards. So the file has the key in force
// wherever this stops, and a file with several keys means that a change is to be finished.
func (in *Installation) ChangeKey(ctx context.Context, reset bool) error {
	change := rotateWhenReady
	if reset {
		change = backup.Reset
	}
	return in.local.WithDatabase(ctx, in.url, func(url string) (err error) {
		unlock, err := in.keys.Lock()
		if err != nil {
			return err
		}
		defer func() { err = errors.Join(err, unlock()) }()
		keys, err := in.keys.Read()
		if err != nil && (!reset || !errors.Is(err, fs.ErrNotExist)) {
			return err
		}
		if len(keys) <= 1 && in.keys.InFile() {
			keys = append([][]byte{vault.NewKey()}, keys...)
			if err := in.keys.Save(keys...); err != nil {
				return err
			}
		}
		ring := in.ring(keys)
		done, err := change(ctx, url, ring)
		if err != nil {
			return err
		}
		if len(keys) > 1 && in.keys.InFile() {
			if err := in.keys.Retire(keys); err != nil {
				return err
			}
		}
		in.printKeyChange(ring.First().ID(), done, len(keys) > 1)
		return nil
	})
}

func (in *Installation) printKeyChange(id string, done backup.Rotation, hadOthers bool) {
	in.show(map[string]any{"id": id, "resealed": done.Resealed, "unsetSecrets": anys(done.Unreadable)}, func() {
		in.Out.Printf("Key %s, in %s, is in force. Secrets resealed: %d.", id, in.keys.Source(), done.Resealed)
		switch {
		case hadOthers && in.keys.InFile():
			in.Out.Printf("Keep a copy of it. The old key, which only earlier backups need, is in %s.", in.keys.RetiredFile())
		case hadOthers:
			in.Out.Printf("The hubs no longer need the old key. Earlier backups do.")
		default:
			in.Out.Printf("To change it, put a new key before it, with a comma between, on every hub and here.")
		}
		listUnset(in.Err, "no key opens these secrets, so they must be set again", done.Unreadable)
	})
}

// rotateWhenReady rotates once every running hub has the new key, and waits at most hubPatience for that.
func rotateWhenReady(ctx context.Context, url string, keys *vault.Ring) (backup.Rotation, error) {
	const pause = 250 * time.Millisecond
	var done backup.Rotation
	start := time.Now()
	err := retry.Do(ctx, retry.Backoff{First: pause, Longest: pause}, func(int) (err error) {
		done, err = backup.Rotate(ctx, url, keys)
		if !errors.Is(err, backup.ErrHubsLackKey) || time.Since(start) > hubPatience {
			return retry.Stop(err)
		}
		return err
	})
	if err != nil && ctx.Err() != nil {
		return done, ctx.Err()
	}
	return done, err
}
