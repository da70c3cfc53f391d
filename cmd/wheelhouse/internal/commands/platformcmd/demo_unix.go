//go:build unix

package platformcmd

import (
	"context"

	"github.com/spf13/cobra"

	"wheelhouse/cmd/wheelhouse/internal/cli"
	"wheelhouse/cmd/wheelhouse/internal/demo"
)

func demoCommand(a *cli.App) *cobra.Command {
	return cli.Verb(cli.Help{
		Use:   "demo",
		Short: "Watch an issue become a checked branch; needs no key or model",
		Lead: "Start the platform in a temporary folder and give it work on a small repository. It leaves your own\n" +
			"data folder and saved context alone. On a terminal it then keeps running, for you to look around.",
		Args: cobra.NoArgs,
	}, func(ctx context.Context, _ []string) error {
		if a.JSON() {
			return cli.Usagef("the demo is for people, and has no -o json")
		}
		return demo.Run(ctx, a)
	})
}
