//go:build unix

package platformcmd

import (
	"context"

	"github.com/spf13/cobra"

	"wheelhouse/cmd/wheelhouse/internal/cli"
	"wheelhouse/cmd/wheelhouse/internal/platform"
	"wheelhouse/cmd/wheelhouse/internal/term"
)

func credentialsCommand(a *cli.App) *cobra.Command {
	var d platform.Deployment
	cmd := cli.Verb(cli.Help{
		Use:   "credentials FOLDER",
		Short: "Make the credentials and certificates for several machines",
		Long: "Each part gets a folder with only what it needs, for --credentials or a Kubernetes secret.\n" +
			"Run again, it keeps every key, token and password, and renews the certificates for a year.",
		Example: "wheelhouse credentials deploy/credentials\nwheelhouse credentials prod --hub-names hub.example.com --postgres db.example.com:5432",
	}, func(_ context.Context, args []string) error {
		if err := d.Issue(args[0]); err != nil {
			return err
		}
		a.Show(cli.Object("folder", args[0]), func() {
			a.Out.Printf("The credentials are in %s. Give each part its own folder and no other.", args[0])
			a.Out.Printf("%v", term.Faint(platform.BackupAdvice(args[0])))
		})
		return nil
	})
	cmd.Flags().StringSliceVar(&d.HubNames, "hub-names", []string{"hub", "hub-0.hubs", "hub-1.hubs", "localhost", "127.0.0.1"},
		"the `NAMES` or IP addresses in the hubs' certificate")
	cmd.Flags().StringSliceVar(&d.NATSNames, "nats-names", []string{"nats-0.nats", "nats-1.nats", "nats-2.nats"}, "the `NAMES` of the NATS nodes")
	cmd.Flags().StringVar(&d.Postgres, "postgres", "postgres:5432", "the database's `HOST:PORT`")
	return cmd
}
