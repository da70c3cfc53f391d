package accesscmd

import (
	"cmp"
	"context"

	"github.com/spf13/cobra"

	"wheelhouse/cmd/wheelhouse/internal/cli"
	"wheelhouse/cmd/wheelhouse/internal/view"
	v1 "wheelhouse/gen/wheelhouse/v1"
	"wheelhouse/internal/support/phrase"
)

func whoamiCommand(a *cli.App) *cobra.Command {
	return cli.HubVerb(a, cli.Help{Use: "whoami", Short: "Show whom the token stands for"}, func(ctx context.Context, _ []string) error {
		res, err := a.Hub().Access.GetCaller(ctx, &v1.GetCallerRequest{})
		if err == nil {
			a.Show(res, func() {
				a.Out.Fields("Server", a.Server(), "Level", res.GetLevel(), "Org", cmp.Or(res.GetOrg(), a.Org()),
					"Worker", res.GetWorker(), "Activation", res.GetActivation(),
					"Tools", phrase.If(res.GetLevel() == v1.Access_worker, cmp.Or(view.Commas(res.GetTools()), "none")))
			})
		}
		return err
	})
}
