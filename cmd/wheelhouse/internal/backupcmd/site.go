// Package backupcmd has the operator's commands that work on the database itself, whether or not a hub is running:
// backup, restore, org backup, org restore and key.
package backupcmd

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"strings"

	"github.com/spf13/cobra"
	"google.golang.org/protobuf/types/known/structpb"

	"wheelhouse/cmd/wheelhouse/internal/cli"
	"wheelhouse/cmd/wheelhouse/internal/platform"
	"wheelhouse/cmd/wheelhouse/internal/term"
	"wheelhouse/internal/storage/vault"
	"wheelhouse/internal/support/lists"
	"wheelhouse/internal/support/usertext"
)

// site is the installation that a command works on.
type site struct {
	*cli.App
	local platform.Local
	keys  platform.Keys
	// url is empty for the folder's own Postgres.
	url, release, passphraseFile string
}

// command returns a verb that fills in the site before it runs.
func (s *site) command(use, about string, run func(ctx context.Context, args []string) error) *cobra.Command {
	var cmd *cobra.Command
	var data, credentials string
	cmd = cli.Verb(use, about, func(ctx context.Context, args []string) (err error) {
		if cmd.Flags().Changed("server") {
			return cli.Usagef("this command works on the database, not through a hub; give --data or --database-url in place of --server")
		}
		if cmd.Flags().Changed("org") {
			return cli.Usagef("this command does not take --org; to copy one org, run `wheelhouse org backup NAME FILE`")
		}
		if s.local, err = platform.Locate(data, s.IO.Getenv); err != nil {
			return err
		}
		s.keys, s.url, s.release = s.local.Keys(credentials, s.IO.Getenv), cmp.Or(s.url, s.IO.Getenv("WHEELHOUSE_DATABASE_URL")), cmd.Root().Version
		return run(ctx, args)
	})
	cmd.Flags().StringVar(&data, "data", "", "the platform's data `FOLDER` (or WHEELHOUSE_DATA; default ~/.local/share/wheelhouse)")
	cmd.Flags().StringVar(&credentials, "credentials", "", "the `FOLDER` with secrets.key, if the hub has one of its own (or WHEELHOUSE_CREDENTIALS)")
	cmd.Flags().StringVar(&s.url, "database-url", "", "the external Postgres's `URL`, as the database's owner (or WHEELHOUSE_DATABASE_URL)")
	return cmd
}

func (s *site) withPassphrase(cmd *cobra.Command) *cobra.Command {
	cmd.Flags().StringVar(&s.passphraseFile, "passphrase-file", "", "the `FILE` with the passphrase of the secrets (or WHEELHOUSE_PASSPHRASE has it)")
	return cmd
}

// passphrase is empty if none was given.
func (s *site) passphrase() (string, error) {
	if s.passphraseFile == "" {
		return strings.TrimSpace(s.IO.Getenv("WHEELHOUSE_PASSPHRASE")), nil
	}
	text, err := readText(s.passphraseFile)
	if err == nil && text == "" {
		err = fmt.Errorf("%s is empty; put the passphrase in it", s.passphraseFile)
	}
	return text, err
}

func readText(path string) (string, error) {
	data, err := os.ReadFile(path)
	if err != nil {
		return "", err
	}
	text, err := usertext.Decode(data)
	if err != nil {
		return "", fmt.Errorf("%s: %w", path, err)
	}
	return strings.TrimSpace(text), nil
}

// ring has these keys, and after them the folder's retired ones.
func (s *site) ring(keys [][]byte) *vault.Ring {
	ring, _ := vault.NewRing(keys[0], keys[1:]...) // They have been parsed, and so have the right size.
	_ = ring.Add(s.keys.Retired()...)
	return ring
}

func (s *site) show(fields map[string]any, forPeople func()) {
	result, _ := structpb.NewStruct(fields) // They are JSON's own types.
	s.Show(result, forPeople)
}

func anys(texts []string) []any { return lists.Map(texts, func(text string) any { return text }) }

// listUnset names secrets, given as ORG/NAME, with the command that sets each.
func listUnset(out *term.Printer, why string, secrets []string) {
	if len(secrets) > 0 {
		out.Printf("%v %s:", term.Warn("warning:"), why)
	}
	for _, secret := range secrets {
		org, name, _ := strings.Cut(secret, "/")
		out.Printf("  wheelhouse secret set %s --org %s", name, org)
	}
}
