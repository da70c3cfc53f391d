package platform

import (
	"context"

	"github.com/spf13/cobra"
	"google.golang.org/protobuf/types/known/structpb"

	"wheelhouse/cmd/wheelhouse/internal/cli"
	"wheelhouse/internal/storage/store"
)

// Migrate is the command that readies a database for hubs that do not own it.
func Migrate(app *cli.App) *cobra.Command {
	var address string
	var security Security
	var cmd *cobra.Command
	cmd = cli.Verb("migrate", "Bring an external database to this program's version\n"+
		"Run it as the database's owner, for hubs that serve from another login. It is safe to repeat.\n\n"+environmentHelp,
		func(ctx context.Context, _ []string) (err error) {
			if err := fillFromEnvironment(cmd.LocalNonPersistentFlags(), app.IO.Getenv); err != nil {
				return err
			}
			if err := security.check(); err != nil {
				return err
			}
			security.CAFile = app.CAFile()
			if address, err = security.database(address); err != nil {
				return err
			}
			if address == "" {
				return cli.Usagef("name the database with --database-url, or with %s among --credentials", databaseURLFile)
			}
			if _, err := privatePorts(address, ""); err != nil {
				return err
			}
			version, err := store.Migrate(ctx, address)
			if err != nil {
				return err
			}
			app.Show(&structpb.Struct{Fields: map[string]*structpb.Value{"version": structpb.NewNumberValue(float64(version))}}, func() {
				app.Out.Printf("The database is at version %d.", version)
			})
			return nil
		})
	cmd.Flags().StringVar(&address, "database-url", "", "the database's `URL`, with its owner as the user")
	credentialsFlag(cmd.Flags(), &security)
	return cmd
}
