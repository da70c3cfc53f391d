package risks

import (
	"fmt"
	"time"

	v1 "wheelhouse/gen/wheelhouse/v1"
	"wheelhouse/internal/domain/settings"
)

// stalePrices finds a metered model that is charged at prices which nobody has confirmed for a long time.
var stalePrices = rule{
	name:   "stale-prices",
	topics: []string{"model.*"},
	find: func(r *review) []*v1.Risk {
		return each(r.GetPrices(), func(price *v1.Evidence_Price) *v1.Risk {
			if !r.reached(price.GetConfirmTime(), settings.RiskPriceAge.Duration(r.Settings)) {
				return nil
			}
			name := price.GetModel()
			return &v1.Risk{
				Subject: name, Likelihood: v1.Risk_medium, Impact: v1.Risk_low,
				Title:    fmt.Sprintf("The prices of model %s are stale", name),
				Detail:   fmt.Sprintf("They were last confirmed on %s. If they have changed, costs and budgets are out by as much.", price.GetConfirmTime().AsTime().Format(time.DateOnly)),
				Action:   fmt.Sprintf("Bring %s up to date with `wheelhouse model refresh`, or set its prices and priced_on in the org file.", name),
				Evidence: []int64{price.GetSequence()},
			}
		})
	},
}
