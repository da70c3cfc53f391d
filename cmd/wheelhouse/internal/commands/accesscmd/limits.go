package accesscmd

import (
	"cmp"
	"context"
	"fmt"

	"github.com/spf13/cobra"

	"wheelhouse/cmd/wheelhouse/internal/cli"
	v1 "wheelhouse/gen/wheelhouse/v1"
)

func limitsCommand(a *cli.App) *cobra.Command {
	given := &v1.RateLimits{}
	var cmd *cobra.Command
	cmd = cli.HubVerb(a, cli.Help{
		Use:     "limits",
		Short:   "Show or change an org's rate limits",
		Long:    "Only the operator can change them. Each hub counts for itself.",
		Example: "wheelhouse limits --org shop --calls 200 --tails 50\nwheelhouse limits --org shop --calls 0",
	}, func(ctx context.Context, _ []string) error {
		ask := &v1.GetAllowanceRequest{Org: a.Org()}
		res, err := a.Hub().Hosts.GetAllowance(ctx, ask)
		if err != nil {
			return err
		}
		own := cmp.Or(res.Allowance.RateLimits, &v1.RateLimits{})
		changed := false
		for _, limit := range cli.RateLimits {
			if cmd.Flags().Changed(limit.Name) {
				*limit.In(own) = *limit.In(given)
				changed = true
			}
		}
		if changed {
			res.Allowance.RateLimits = own
			if _, err := a.Hub().Hosts.SetAllowance(ctx, &v1.SetAllowanceRequest{Org: a.Org(), Allowance: res.Allowance}); err != nil {
				return err
			}
			if res, err = a.Hub().Hosts.GetAllowance(ctx, ask); err != nil {
				return err
			}
		}
		a.Show(res.RateLimits, func() {
			var fields []any
			for _, limit := range cli.RateLimits {
				text := fmt.Sprintf("%d %s", *limit.In(res.RateLimits), limit.Usage)
				if *limit.In(own) == 0 {
					text += " (the default)"
				}
				fields = append(fields, limit.Label, text)
			}
			a.Out.Fields(fields...)
		})
		return nil
	})
	cli.RateLimitFlags(cmd.Flags(), "", "allow `N` %s; 0 returns to the default", given)
	return cmd
}
