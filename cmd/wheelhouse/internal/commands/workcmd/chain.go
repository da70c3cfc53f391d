package workcmd

import (
	"context"
	"strconv"

	"github.com/spf13/cobra"

	"wheelhouse/cmd/wheelhouse/internal/cli"
	v1 "wheelhouse/gen/wheelhouse/v1"
)

func chainCommand(a *cli.App) *cobra.Command {
	return cli.Noun("chain", "Resume a capped chain of causes", cli.HubVerb(a, cli.Help{
		Use:   "resume ROOT",
		Short: "Let a capped chain go on, with its held messages and its counts at zero",
		Long:  "`wheelhouse status` lists the capped chains.",
	}, func(ctx context.Context, args []string) error {
		root, err := strconv.ParseInt(args[0], 10, 64)
		if err != nil {
			return cli.Usagef("%q is not a chain's root, which is a number; `wheelhouse status` lists the capped chains", args[0])
		}
		res, err := a.Hub().Orgs.ResumeChain(ctx, &v1.ResumeChainRequest{Org: a.Org(), Root: root})
		if err == nil {
			a.Confirm(res, "Resumed chain %d.", root)
		}
		return err
	}))
}
