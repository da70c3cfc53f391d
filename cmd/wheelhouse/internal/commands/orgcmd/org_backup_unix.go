//go:build unix

package orgcmd

import (
	"context"

	"github.com/spf13/cobra"

	"wheelhouse/cmd/wheelhouse/internal/cli"
	"wheelhouse/cmd/wheelhouse/internal/maintenance"
)

func orgBackupVerbs(a *cli.App) []*cobra.Command {
	return []*cobra.Command{orgBackup(a), orgRestore(a)}
}

func orgBackup(a *cli.App) *cobra.Command {
	in := &maintenance.Installation{App: a}
	return in.WithPassphrase(in.Verb(cli.Help{
		Use:   "backup NAME FILE",
		Short: "Copy an org to a file, with its log and all its data",
		Long: "It is for `org restore` on another installation; `wheelhouse export` gives only the org file.\n" +
			"FILE must be new, or - for standard output. Secrets go along only under a passphrase.",
	}, func(ctx context.Context, args []string) error {
		if args[0] == "" {
			return cli.Usagef("NAME is empty")
		}
		return in.Backup(ctx, args[0], args[1])
	}))
}

func orgRestore(a *cli.App) *cobra.Command {
	r := &maintenance.Restore{Installation: maintenance.Installation{App: a}, OneOrg: true}
	return r.Verb(cli.Help{
		Use:   "restore FILE",
		Short: "Add an org from a file of `org backup`",
		Long: "FILE may be - for standard input, and the hub may be running. The org arrives paused: it starts no work,\n" +
			"polls nothing and delivers nothing until `wheelhouse resume`.",
	})
}
