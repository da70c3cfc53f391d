package orgcmd

import (
	"context"
	"errors"

	"github.com/spf13/cobra"

	"wheelhouse/cmd/wheelhouse/internal/cli"
	"wheelhouse/cmd/wheelhouse/internal/term"
	v1 "wheelhouse/gen/wheelhouse/v1"
	"wheelhouse/internal/support/phrase"
)

func policyCommand(a *cli.App) *cobra.Command {
	return cli.HubVerb(a, cli.Help{Use: "policy", Short: "Show the policy that every agent reads, and the org's limits"}, func(ctx context.Context, _ []string) error {
		res, err := a.Hub().Orgs.ListSettings(ctx, &v1.ListSettingsRequest{Org: a.Org()})
		if err != nil {
			return err
		}
		var policy *v1.Setting
		var limits []*v1.Setting
		for _, setting := range res.GetSettings() {
			if setting.GetName() == policySetting {
				policy = setting
			} else if setting.GetType() == "number" || setting.GetType() == "usd" {
				limits = append(limits, setting)
			}
		}
		if policy == nil {
			return errors.New("the hub has no " + policySetting + " setting; see `wheelhouse setting list`")
		}
		a.Show(policy, func() {
			a.Out.Printf("%v  %v", term.Bold("Worker policy"), term.Faint(phrase.If(!policy.GetIsSet(), "the default")))
			a.Out.Block("  ", policy.GetValue())
			a.Heading("Limits")
		})
		settingListing.Print(a, limits)
		return nil
	})
}
