//go:build unix

package platformcmd

import (
	"context"

	"github.com/spf13/cobra"

	"wheelhouse/cmd/wheelhouse/internal/cli"
	"wheelhouse/cmd/wheelhouse/internal/maintenance"
)

func backupCommand(a *cli.App) *cobra.Command {
	in := &maintenance.Installation{App: a}
	return in.WithPassphrase(in.Verb(cli.Help{
		Use:   "backup FILE",
		Short: "Copy every org to a file",
		Long: "The copy is of one moment, and the hub may be running. FILE must be new, or - for standard output.\n" +
			"The secrets key is not in the file. A restore needs that key or, if one is given here, the passphrase.\n" +
			"All but the secrets can be read by whoever has the file.",
	}, func(ctx context.Context, args []string) error { return in.Backup(ctx, "", args[0]) }))
}

func restoreCommand(a *cli.App) *cobra.Command {
	r := &maintenance.Restore{Installation: maintenance.Installation{App: a}}
	cmd := r.Verb(cli.Help{
		Use:   "restore FILE",
		Short: "Restore a backup into a new data folder or an empty database",
		Long: "FILE may be - for standard input. It overwrites nothing, checks every log, and takes effect wholly or not at all.\n" +
			"No hub may be running there.",
	})
	cmd.Flags().StringVar(&r.KeyFile, "key-file", "", "the `FILE` with the secrets key that was in force at the backup")
	cmd.Flags().BoolVar(&r.Paused, "paused", false, "do nothing for an org until it is resumed, as for a trial beside the original")
	return cmd
}
