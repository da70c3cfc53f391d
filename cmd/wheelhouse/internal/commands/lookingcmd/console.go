package lookingcmd

import (
	"context"
	"strings"

	"github.com/spf13/cobra"

	"wheelhouse/cmd/wheelhouse/internal/cli"
	v1 "wheelhouse/gen/wheelhouse/v1"
)

func consoleCommand(a *cli.App) *cobra.Command {
	return cli.HubVerb(a, cli.Help{
		Use:   "console",
		Short: "Print a link that opens the console in a browser, signed in",
		Long:  "The link works once, within 15 minutes. The browser can then do what your token can, until that is revoked.",
	}, func(ctx context.Context, _ []string) error {
		link, err := a.Hub().Access.CreateConsoleLink(ctx, &v1.CreateConsoleLinkRequest{Org: a.Org()})
		if err != nil {
			return err
		}
		a.Show(link, func() {
			a.Out.Printf("%s%s", strings.TrimRight(a.Server(), "/"), link.GetPath())
			a.Hint("Open it in a browser. It works once, within 15 minutes.")
		})
		return nil
	})
}
