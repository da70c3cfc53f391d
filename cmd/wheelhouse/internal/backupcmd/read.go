package backupcmd

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"

	"github.com/spf13/cobra"

	"wheelhouse/cmd/wheelhouse/internal/cli"
	"wheelhouse/internal/storage/backup"
	"wheelhouse/internal/storage/vault"
)

// arrival is a restore, of an installation or of one org.
type arrival struct {
	site
	to             backup.Target
	keyFile        string
	oneOrg, dryRun bool
}

// Restore returns `wheelhouse restore`.
func Restore(a *cli.App) *cobra.Command {
	r := &arrival{site: site{App: a}}
	cmd := r.command("restore FILE", "Restore a backup into a new data folder or an empty database\n"+
		"FILE may be - for standard input. It overwrites nothing, checks every log, and takes effect wholly or not at all.\n"+
		"No hub may be running there.")
	cmd.Flags().StringVar(&r.keyFile, "key-file", "", "the `FILE` with the secrets key that was in force at the backup")
	cmd.Flags().BoolVar(&r.to.Paused, "paused", false, "do nothing for an org until it is resumed, as for a trial beside the original")
	return cmd
}

// OrgRestore returns `wheelhouse org restore`.
func OrgRestore(a *cli.App) *cobra.Command {
	r := &arrival{site: site{App: a}, oneOrg: true}
	return r.command("restore FILE", "Add an org from a file of `org backup`\n"+
		"FILE may be - for standard input, and the hub may be running. The org arrives paused: it starts no work,\n"+
		"polls nothing and delivers nothing until `wheelhouse resume`.")
}

func (r *arrival) command(use, about string) *cobra.Command {
	cmd := r.withPassphrase(r.site.command(use, about, func(ctx context.Context, args []string) error { return r.run(ctx, args[0]) }))
	cmd.Flags().BoolVar(&r.to.WithoutSecrets, "without-secrets", false, "leave out the secrets that cannot be opened, and list them")
	cmd.Flags().BoolVar(&r.dryRun, "dry-run", false, "only check that the file is whole, and list its orgs")
	return cmd
}

func (r *arrival) run(ctx context.Context, path string) (err error) {
	if r.to.Passphrase, err = r.passphrase(); err != nil {
		return err
	}
	file, err := r.open(path)
	if err != nil {
		return err
	}
	defer file.Close()
	// A first reading finds damage before any database is made or migrated.
	var came backup.Summary
	switch came.Header, err = backup.Check(file); {
	case err != nil:
		return err
	case came.OneOrg && !r.oneOrg:
		return errors.New("the file holds only one org; add it with `wheelhouse org restore`")
	case !came.OneOrg && r.oneOrg:
		return errors.New("the file is a backup of a whole installation; `wheelhouse restore --paused` it into a new folder, and back up the org from there")
	case r.dryRun:
		r.summarise(came, "The file is whole", func() {})
		return nil
	}
	if _, err := file.Seek(0, io.SeekStart); err != nil {
		return err
	}
	with := r.local.WithNewDatabase
	if r.oneOrg {
		with = r.local.WithDatabase
	}
	if err := with(ctx, r.url, func(url string) (err error) {
		if r.to.Keys, err = r.allKeys(); err == nil {
			r.to.URL = url
			came, err = backup.Restore(ctx, file, r.to)
		}
		return err
	}); err != nil {
		return err
	}
	r.summarise(came, "Verified and in place", func() {
		if !r.oneOrg {
			r.Out.Printf("The secrets are now under the key in %s. Start the platform with the same --data and --database-url.", r.keys.Source())
		}
		if r.oneOrg || r.to.Paused {
			r.Out.Printf("Nothing is done for an org until `wheelhouse resume --org NAME`. Stop or delete its original first.")
		}
		listUnset(r.Err, "these secrets did not come along, and must be set again", came.Unset)
	})
	return nil
}

// open returns a file that can be read twice.
func (r *arrival) open(path string) (*os.File, error) {
	from := r.IO.In
	if path != "-" {
		file, err := os.Open(path)
		if err != nil {
			return nil, err
		}
		if info, err := file.Stat(); err == nil && info.Mode().IsRegular() {
			return file, nil
		}
		defer file.Close()
		from = file
	}
	spool, err := os.CreateTemp("", "wheelhouse-restore-")
	if err != nil {
		return nil, err
	}
	if err = os.Remove(spool.Name()); err == nil {
		if _, err = io.Copy(spool, from); err == nil {
			_, err = spool.Seek(0, io.SeekStart)
		}
	}
	if err != nil {
		return nil, errors.Join(err, spool.Close())
	}
	return spool, nil
}

// allKeys returns the installation's keys, of which a restore may make the first, and those of --key-file.
func (r *arrival) allKeys() (*vault.Ring, error) {
	keys, err := r.keys.Read()
	if errors.Is(err, fs.ErrNotExist) && !r.oneOrg {
		keys = [][]byte{vault.NewKey()}
		err = r.keys.Save(keys...)
	}
	if err != nil {
		return nil, err
	}
	if r.keyFile != "" {
		text, err := readText(r.keyFile)
		if err != nil {
			return nil, err
		}
		others, err := vault.ParseKeys(text)
		if err != nil {
			return nil, fmt.Errorf("%s %w", r.keyFile, err)
		}
		keys = append(keys, others...)
	}
	return r.ring(keys), nil
}
