package platformcmd

import (
	"context"
	"runtime"

	"github.com/spf13/cobra"

	"wheelhouse/cmd/wheelhouse/internal/cli"
)

func versionCommand(a *cli.App) *cobra.Command {
	return cli.Verb(cli.Help{Use: "version", Short: "Show this program's version"}, func(context.Context, []string) error {
		platform := runtime.GOOS + "/" + runtime.GOARCH
		a.Confirm(cli.Object("version", cli.Version(), "go", runtime.Version(), "platform", platform),
			"wheelhouse %s (%s, %s)", cli.Version(), runtime.Version(), platform)
		return nil
	})
}
