package risks

import (
	"fmt"
	"strconv"

	v1 "wheelhouse/gen/wheelhouse/v1"
)

// cappedChain finds a chain that was stopped at a cap, as when two workers keep answering each other.
var cappedChain = rule{
	name:   "capped-chain",
	topics: []string{"chain.capped", "chain.resumed"},
	find: func(r *review) []*v1.Risk {
		return each(r.GetCappedChains(), func(chain *v1.CappedChain) *v1.Risk {
			root := strconv.FormatInt(chain.GetRoot(), 10)
			risk := &v1.Risk{
				Subject: root, Likelihood: v1.Risk_high, Impact: v1.Risk_medium,
				Title:    fmt.Sprintf("Chain %s reached its cap", root),
				Detail:   fmt.Sprintf("The chain that began with event %s is stopped, and its messages are held: %s", root, chain.GetReason()),
				Action:   fmt.Sprintf("If its workers are not going round in a loop, let it go on with `wheelhouse chain resume %s`.", root),
				Evidence: []int64{chain.GetRoot(), chain.GetSequence()},
			}
			if chain.GetParked() {
				risk.Title, risk.Detail = "A message is parked in chain "+root, "Later messages go on, but "+chain.GetReason()
				risk.Action = fmt.Sprintf("Once the cause is mended, give it to its worker again with `wheelhouse chain resume %s`.", root)
			}
			return risk
		})
	},
}
