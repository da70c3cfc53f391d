package backupcmd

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

	"github.com/spf13/cobra"

	"wheelhouse/cmd/wheelhouse/internal/cli"
	"wheelhouse/cmd/wheelhouse/internal/term"
	"wheelhouse/internal/storage/backup"
	"wheelhouse/internal/support/lists"
)

const shortestPassphrase = 12

// Backup returns `wheelhouse backup`.
func Backup(a *cli.App) *cobra.Command {
	s := &site{App: a}
	return s.withPassphrase(s.command("backup FILE", "Copy every org to a file\n"+
		"The copy is of one moment, and the hub may be running. FILE must be new, or - for standard output.\n"+
		"The secrets key is not in the file. A restore needs that key or, if one is given here, the passphrase.\n"+
		"All but the secrets can be read by whoever has the file.",
		func(ctx context.Context, args []string) error { return s.write(ctx, "", args[0]) }))
}

// OrgBackup returns `wheelhouse org backup`.
func OrgBackup(a *cli.App) *cobra.Command {
	s := &site{App: a}
	return s.withPassphrase(s.command("backup NAME FILE", "Copy an org to a file, with its log and all its data\n"+
		"It is for `org restore` on another installation; `wheelhouse export` gives only the org file.\n"+
		"FILE must be new, or - for standard output. Secrets go along only under a passphrase.",
		func(ctx context.Context, args []string) error {
			if args[0] == "" {
				return cli.Usagef("NAME is empty")
			}
			return s.write(ctx, args[0], args[1])
		}))
}

func (s *site) write(ctx context.Context, org, path string) (err error) {
	from := backup.Source{Org: org, Release: s.release}
	if from.Passphrase, err = s.passphrase(); err != nil {
		return err
	} else if from.Passphrase != "" {
		if utf8.RuneCountInString(from.Passphrase) < shortestPassphrase {
			return cli.Usagef("the passphrase is too short; give one of at least %d characters", shortestPassphrase)
		}
		keys, err := s.keys.Read()
		if err != nil {
			return err
		}
		from.Keys = s.ring(keys)
	}
	var made backup.Summary
	fill := func(to io.Writer) error {
		return s.local.WithDatabase(ctx, s.url, func(url string) (err error) {
			from.URL = url
			made, err = backup.Write(ctx, to, from)
			return err
		})
	}
	if path == "-" {
		err, s.Out = fill(s.IO.Out), s.Err
	} else {
		err = createWhole(path, fill)
	}
	if err != nil {
		return err
	}
	s.summarise(made, "Copied", func() {
		if made.Salt != nil {
			s.Out.Printf("The secrets are under the passphrase.")
		}
		if len(made.KeyIDs) > 0 {
			s.Out.Printf("A restore needs the secrets key with the id %s, which is not in the file. Keep a copy of %s apart from it.",
				strings.Join(made.KeyIDs, " and "), s.keys.Source())
		}
		listUnset(s.Err, "secrets go along only under a passphrase, so after a restore these must be set again", made.Unset)
	})
	return nil
}

// createWhole makes a private file that is on disk and whole, or makes none.
func createWhole(path string, fill func(io.Writer) error) error {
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

func (s *site) summarise(of backup.Summary, did string, more func()) {
	at := of.Time.Format(time.RFC3339)
	s.show(map[string]any{
		"time": at, "release": of.Release, "keyIds": anys(of.KeyIDs), "unsetSecrets": anys(of.Unset),
		"orgs": lists.Map(of.Orgs, func(o backup.Org) any {
			return map[string]any{"id": o.ID, "name": o.Name, "events": o.Events, "headHash": o.HeadHash}
		}),
	}, func() {
		s.Out.Printf("%s, as of %s:", did, at)
		s.Out.Table([]string{"ORG", "EVENTS", "HEAD HASH"}, lists.Map(of.Orgs, func(o backup.Org) term.Row { return term.Row{o.Name, o.Events, o.HeadHash} }))
		more()
	})
}
