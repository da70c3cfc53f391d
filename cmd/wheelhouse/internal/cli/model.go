package cli

import (
	"context"
	"strings"

	"github.com/spf13/cobra"

	"wheelhouse/cmd/wheelhouse/internal/term"
	v1 "wheelhouse/gen/wheelhouse/v1"
	"wheelhouse/internal/domain/chart"
	"wheelhouse/internal/support/money"
	"wheelhouse/internal/support/phrase"
)

func (a *App) models() *cobra.Command {
	cmd := noun("model", "See the org's catalogue of models", a.verb(help{
		use: "list", short: "List the models, with their prices for a million tokens",
		long: "Change the catalogue under `models` in the org file.",
	}, func(ctx context.Context, _ []string) error {
		res, err := a.hub.Orgs.GetChart(ctx, &v1.GetChartRequest{Org: a.org()})
		if err != nil {
			return err
		}
		users := map[string][]string{}
		for _, worker := range res.GetChart().GetWorkers() {
			model := chart.AgentOf(worker).GetModel()
			users[model] = append(users[model], worker.GetName())
		}
		listing[*v1.Model]{"NAME,PROVIDER,ID,LANE,TIER,PRICE,PRICED ON,WORKERS", func(m *v1.Model) term.Row {
			return term.Row{
				m.GetName(), m.GetProvider(), m.GetId(), chart.LaneOf(m), phrase.If(m.GetTier() != 0, m.GetTier().String()),
				pricesText(m), m.GetPricedOn(), commas(users[m.GetName()]),
			}
		}, "There are no models. Add them under `models` in the org file."}.print(a, res.GetChart().GetModels())
		return nil
	}))
	cmd.Aliases = []string{"models"}
	return cmd
}

func pricesText(m *v1.Model) string {
	prices := m.GetPerMillion()
	if prices == nil {
		return "unpriced"
	}
	return money.Format(prices.GetInputNanos()) + " in, " + money.Format(prices.GetOutputNanos()) + " out" +
		phrase.If(m.GetLane() == v1.Model_subscription, " (notional)")
}

func (a *App) consents() *cobra.Command {
	list := a.verb(help{use: "list", short: "List the providers that have consent or need it"}, func(ctx context.Context, _ []string) error {
		res, err := a.hub.Spend.ListConsents(ctx, &v1.ListConsentsRequest{Org: a.org()})
		if err != nil {
			return err
		}
		listing[*v1.Consent]{"PROVIDER,CONSENT,BY,AT,MODELS", func(c *v1.Consent) term.Row {
			state := term.Good("given")
			if c.GetGiveTime() == nil {
				state = term.Warn("needed")
			}
			return term.Row{c.GetProvider(), state, c.GetGivenBy(), when(c.GetGiveTime()), commas(c.GetModels())}
		}, "No model is metered, so none needs consent."}.print(a, res.GetConsents())
		return nil
	})
	set := func(h help, given bool, done string) *cobra.Command {
		return a.verb(h, func(ctx context.Context, args []string) error {
			res, err := a.hub.Spend.SetConsent(ctx, &v1.SetConsentRequest{Org: a.org(), Provider: args[0], Given: given})
			if err == nil {
				a.confirm(res, done, term.Bold(strings.ToLower(args[0])))
			}
			return err
		})
	}
	return noun("consent", "Say which providers may be paid by the token", list,
		set(help{
			use: "give PROVIDER", short: "Let the org spend money with a provider",
			long: "PROVIDER is anthropic, openai or, for a model with a url, its host.", example: "wheelhouse consent give anthropic",
		}, true, "The org may now spend money with %v, within its budgets."),
		set(help{use: "revoke PROVIDER", short: "Refuse a provider's calls, from the very next one"}, false, "The org may no longer spend money with %v."))
}
