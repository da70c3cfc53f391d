package workcmd

import (
	"context"

	"github.com/spf13/cobra"

	"wheelhouse/cmd/wheelhouse/internal/cli"
	"wheelhouse/cmd/wheelhouse/internal/shell"
)

func shellCommand(a *cli.App) *cobra.Command {
	var pod, language string
	cmd := cli.Verb(cli.Help{
		Use:   "shell",
		Short: "Start goals and steer them from a prompt",
		Long: "Plain text starts a goal in the pod of the current repository, and /help lists the commands.\n" +
			"It speaks English and Chinese. From a pipe it reads one line at a time, asks nothing, and\n" +
			"exits with 1 if any line failed.",
	}, func(ctx context.Context, _ []string) error {
		return shell.Run(ctx, a, pod, language)
	})
	cmd.Flags().StringVar(&pod, "pod", "", "the `POD`, if not that of the current repository")
	cmd.Flags().StringVar(&language, "language", "", "`en` or zh (default: the last one chosen, or else the locale's)")
	return cmd
}
