package moneycmd

import (
	"context"
	"strings"

	"github.com/spf13/cobra"

	"wheelhouse/cmd/wheelhouse/internal/cli"
	"wheelhouse/cmd/wheelhouse/internal/term"
	"wheelhouse/cmd/wheelhouse/internal/view"
	v1 "wheelhouse/gen/wheelhouse/v1"
)

func consentCommand(a *cli.App) *cobra.Command {
	list := cli.HubVerb(a, cli.Help{Use: "list", Short: "List the providers that have consent or need it"}, func(ctx context.Context, _ []string) error {
		res, err := a.Hub().Spend.ListConsents(ctx, &v1.ListConsentsRequest{Org: a.Org()})
		if err != nil {
			return err
		}
		cli.Listing[*v1.Consent]{
			Header: "PROVIDER,CONSENT,BY,AT,MODELS",
			Row: func(c *v1.Consent) term.Row {
				state := term.Good("given")
				if c.GetGiveTime() == nil {
					state = term.Warn("needed")
				}
				return term.Row{c.GetProvider(), state, c.GetGivenBy(), view.Time(c.GetGiveTime()), view.Commas(c.GetModels())}
			},
			Empty: "No model is metered, so none needs consent.",
		}.Print(a, res.GetConsents())
		return nil
	})
	set := func(h cli.Help, given bool, done string) *cobra.Command {
		return cli.HubVerb(a, h, func(ctx context.Context, args []string) error {
			res, err := a.Hub().Spend.SetConsent(ctx, &v1.SetConsentRequest{Org: a.Org(), Provider: args[0], Given: given})
			if err == nil {
				a.Confirm(res, done, term.Bold(strings.ToLower(args[0])))
			}
			return err
		})
	}
	return cli.Noun("consent", "Say which providers may be paid by the token", list,
		set(cli.Help{
			Use:     "give PROVIDER",
			Short:   "Let the org spend money with a provider",
			Long:    "PROVIDER is anthropic, openai or, for a model with a url, its host.",
			Example: "wheelhouse consent give anthropic",
		}, true, "The org may now spend money with %v, within its budgets."),
		set(cli.Help{Use: "revoke PROVIDER", Short: "Refuse a provider's calls, from the very next one"}, false, "The org may no longer spend money with %v."))
}
