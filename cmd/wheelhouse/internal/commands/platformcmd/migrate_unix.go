//go:build unix

package platformcmd

import (
	"context"

	"github.com/spf13/cobra"
	"google.golang.org/protobuf/types/known/structpb"

	"wheelhouse/cmd/wheelhouse/internal/cli"
	"wheelhouse/cmd/wheelhouse/internal/platform"
)

func migrateCommand(a *cli.App) *cobra.Command {
	var address string
	var security platform.Security
	var cmd *cobra.Command
	cmd = cli.Verb(cli.Help{
		Use:   "migrate",
		Short: "Bring an external database to this program's version",
		Long:  "Run it as the database's owner, for hubs that serve from another login. It is safe to repeat.\n\n" + environmentHelp,
	}, func(ctx context.Context, _ []string) error {
		if err := fillFromEnvironment(cmd.LocalNonPersistentFlags(), a.IO.Getenv); err != nil {
			return err
		}
		security.CAFile = a.CAFile()
		version, err := platform.Migrate(ctx, security, address)
		if err != nil {
			return err
		}
		a.Show(&structpb.Struct{Fields: map[string]*structpb.Value{"version": structpb.NewNumberValue(float64(version))}}, func() {
			a.Out.Printf("The database is at version %d.", version)
		})
		return nil
	})
	cmd.Flags().StringVar(&address, "database-url", "", "the database's `URL`, with its owner as the user")
	credentialsFlag(cmd.Flags(), &security)
	return cmd
}
