package workcmd

import (
	"github.com/spf13/cobra"

	"wheelhouse/cmd/wheelhouse/internal/cli"
	v1 "wheelhouse/gen/wheelhouse/v1"
	"wheelhouse/internal/formats/orgfile"
	"wheelhouse/internal/support/money"
)

// budgetFlags fill in a budget, which stays nil unless one of them is given.
func budgetFlags(cmd *cobra.Command, target **v1.Budget, usd, count string) {
	budget := &v1.Budget{}
	amount := func(field **int64, parse func(string) (int64, error)) func(string) error {
		return func(text string) error {
			value, err := parse(text)
			*field, *target = &value, budget
			return err
		}
	}
	cmd.Flags().Var(cli.ParsedFlag("USD", amount(&budget.LimitNanos, money.Parse)), usd, "the most dollars to spend on it, in total")
	cmd.Flags().Var(cli.ParsedFlag("NUMBER", amount(&budget.Tokens, orgfile.ParseCount)), count, "the most tokens to use on it, in total, such as 2M")
}

func podFlag(cmd *cobra.Command, target *string) {
	cmd.Flags().StringVar(target, "pod", "", "the `POD`; needed if the org has several")
}
