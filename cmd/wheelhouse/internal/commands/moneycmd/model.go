package moneycmd

import (
	"context"

	"github.com/spf13/cobra"

	"wheelhouse/cmd/wheelhouse/internal/cli"
	"wheelhouse/cmd/wheelhouse/internal/term"
	"wheelhouse/cmd/wheelhouse/internal/view"
	v1 "wheelhouse/gen/wheelhouse/v1"
	"wheelhouse/internal/domain/chart"
	"wheelhouse/internal/support/money"
	"wheelhouse/internal/support/phrase"
)

func modelCommand(a *cli.App) *cobra.Command {
	cmd := cli.Noun("model", "See the org's catalogue of models", cli.HubVerb(a, cli.Help{
		Use:   "list",
		Short: "List the models, with their prices for a million tokens",
		Long:  "Change the catalogue under `models` in the org file.",
	}, func(ctx context.Context, _ []string) error {
		res, err := a.Hub().Orgs.GetChart(ctx, &v1.GetChartRequest{Org: a.Org()})
		if err != nil {
			return err
		}
		users := map[string][]string{}
		for _, worker := range res.GetChart().GetWorkers() {
			model := chart.AgentOf(worker).GetModel()
			users[model] = append(users[model], worker.GetName())
		}
		cli.Listing[*v1.Model]{
			Header: "NAME,PROVIDER,ID,LANE,TIER,PRICE,PRICED ON,WORKERS",
			Row: func(m *v1.Model) term.Row {
				return term.Row{
					m.GetName(), m.GetProvider(), m.GetId(), chart.LaneOf(m), phrase.If(m.GetTier() != 0, m.GetTier().String()),
					pricesText(m), m.GetPricedOn(), view.Commas(users[m.GetName()]),
				}
			},
			Empty: "There are no models. Add them under `models` in the org file.",
		}.Print(a, res.GetChart().GetModels())
		return nil
	}))
	cmd.AddCommand(modelRefresh(a))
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
