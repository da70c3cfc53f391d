//go:build unix

package platformcmd

import (
	"context"

	"github.com/spf13/cobra"

	"wheelhouse/cmd/wheelhouse/internal/cli"
	"wheelhouse/cmd/wheelhouse/internal/maintenance"
)

func keyCommand(a *cli.App) *cobra.Command {
	in := &maintenance.Installation{App: a}
	return cli.Noun("key", "Manage the key that encrypts secrets",
		in.Verb(cli.Help{Use: "list", Short: "List the keys that secrets and running hubs use"}, in.ListKeys),
		in.Verb(cli.Help{
			Use:   "rotate",
			Short: "Reseal every secret with a new key, while the hubs run",
			Long: "The new key is the first of several in secrets.key or WHEELHOUSE_SECRETS_KEY; if the file has just one, a new one is made.\n" +
				"Nothing changes until every running hub has it. If this is cut short, run it again.",
		}, func(ctx context.Context, _ []string) error { return in.ChangeKey(ctx, false) }),
		in.Verb(cli.Help{
			Use:   "reset",
			Short: "Start afresh after the key has been lost or stolen",
			Long: "Stop the hubs first. It is `key rotate` that needs no old key, and lists the secrets that must be set again.\n" +
				"It ends the console's sessions and forgets the idempotency keys. Tokens stay good until they are revoked.",
		}, func(ctx context.Context, _ []string) error { return in.ChangeKey(ctx, true) }),
	)
}
