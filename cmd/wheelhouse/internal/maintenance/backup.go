package maintenance

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"
	"time"
	"unicode/utf8"

	"wheelhouse/cmd/wheelhouse/internal/cli"
	"wheelhouse/cmd/wheelhouse/internal/term"
	"wheelhouse/internal/storage/backup"
	"wheelhouse/internal/support/lists"
)

const shortestPassphrase = 12

// Backup writes one org, or all for an empty name, to a new file or, for "-", to standard output.
func (in *Installation) Backup(ctx context.Context, org, path string) (err error) {
	from := backup.Source{Org: org, Release: in.release}
	if from.Passphrase, err = in.passphrase(); err != nil {
		return err
	} else if from.Passphrase != "" {
		if utf8.RuneCountInString(from.Passphrase) < shortestPassphrase {
			return cli.Usagef("the passphrase is too short; give one of at least %d characters", shortestPassphrase)
		}
		keys, err := in.keys.Read()
		if err != nil {
			return err
		}
		from.Keys = in.ring(keys)
	}
	var made backup.Summary
	fill := func(to io.Writer) error {
		return in.local.WithDatabase(ctx, in.url, func(url string) (err error) {
			from.URL = url
			made, err = backup.Write(ctx, to, from)
			return err
		})
	}
	if path == "-" {
		err = fill(in.IO.Out)
		in.Out = in.Err
	} else {
		err = createAtomically(path, fill)
	}
	if err != nil {
		return err
	}
	in.summarise(made, "Copied", func() {
		if made.Salt != nil {
			in.Out.Printf("The secrets are under the passphrase.")
		}
		if len(made.KeyIDs) > 0 {
			in.Out.Printf("A restore needs the secrets key with the id %s, which is not in the file. Keep a copy of %s apart from it.",
				strings.Join(made.KeyIDs, " and "), in.keys.Source())
		}
		listUnset(in.Err, "secrets go along only under a passphrase, so after a restore these must be set again", made.Unset)
	})
	return nil
}

// createAtomically makes a new file with mode 0600 and syncs it. If anything fails, there is no file at the path.
func createAtomically(path string, fill func(io.Writer) error) error {
	if _, err := os.Lstat(path); err == nil {
		return fmt.Errorf("%s exists, and is not overwritten; name a new file", path)
	}
	draft, err := os.CreateTemp(filepath.Dir(path), "."+filepath.Base(path)+".*.unfinished")
	if err != nil {
		return fmt.Errorf("cannot create %s: %w", path, errors.Unwrap(err))
	}
	defer os.Remove(draft.Name())
	if err := errors.Join(fill(draft), draft.Sync(), draft.Close()); err != nil {
		return err
	}
	if err := os.Rename(draft.Name(), path); err != nil {
		return err
	}
	dir, err := os.Open(filepath.Dir(path))
	if err != nil {
		return err
	}
	return errors.Join(dir.Sync(), dir.Close())
}

func (in *Installation) summarise(of backup.Summary, did string, more func()) {
	at := of.Time.Format(time.RFC3339)
	in.show(map[string]any{
		"time": at, "release": of.Release, "keyIds": anys(of.KeyIDs), "unsetSecrets": anys(of.Unset),
		"orgs": lists.Map(of.Orgs, func(o backup.Org) any {
			return map[string]any{"id": o.ID, "name": o.Name, "events": o.Events, "headHash": o.HeadHash}
		}),
	}, func() {
		in.Out.Printf("%s, as of %s:", did, at)
		in.Out.Table([]string{"ORG", "EVENTS", "HEAD HASH"}, lists.Map(of.Orgs, func(o backup.Org) term.Row { return term.Row{o.Name, o.Events, o.HeadHash} }))
		more()
	})
}
