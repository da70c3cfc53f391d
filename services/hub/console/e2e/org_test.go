package e2e_test

import (
	"testing"
	"time"

	v1 "wheelhouse/gen/wheelhouse/v1"
	"wheelhouse/internal/support/money"
	"wheelhouse/internal/wire/client"
	"wheelhouse/services/hub"
	"wheelhouse/services/hub/hubtest"
)

// org is the org of chart on a hub of its own, with its admin's client. The test plays the other services.
type org struct {
	testing.TB
	*client.Client
	hub         *hubtest.Hub
	name, token string
}

func start(t testing.TB, options ...func(*hub.Config)) *org {
	needBrowser(t)
	if test, ok := t.(*testing.T); ok {
		test.Parallel()
	}
	// No worker service is there to renew leases.
	options = append(options, func(c *hub.Config) { c.Lease = time.Hour })
	o := &org{TB: t, hub: hubtest.Start(t, options...), name: "acme"}
	must(o.hub.Operator.Orgs.Apply(t.Context(), &v1.ApplyRequest{Chart: chart(o.name)}))
	o.token = must(o.hub.Operator.Access.CreateToken(t.Context(), &v1.CreateTokenRequest{Org: o.name, Label: "laptop"})).Value
	o.Client = o.hub.Client(o.token)
	return o
}

func nanos(usd string) int64 { return must(money.Parse(usd)) }

func monthly(usd string) *v1.Budget {
	return &v1.Budget{LimitNanos: new(nanos(usd)), Per: v1.Budget_month}
}

func chart(name string) *v1.Chart {
	shell := func(name, position, usd string) *v1.Worker {
		return &v1.Worker{
			Name: name, Position: position, Grants: []string{"ask_person", "publish"},
			Runtime: &v1.Worker_Shell{Shell: &v1.Shell{Run: "./" + name, CostNanos: new(nanos(usd))}},
		}
	}
	return &v1.Chart{
		Org: name, Description: "A shop and its documentation.", Budget: monthly("50"),
		Roles: []*v1.Role{
			{Name: "owner", Description: "Sets the direction."},
			{Name: "engineer", Description: "Fixes what is reported, **with a test**.", Tools: []string{"publish"}},
			{Name: "writer", Description: "Keeps the manual true."},
		},
		Pods: []*v1.Pod{
			{Name: "shop", Repo: "https://git.example/acme/shop.git", Gate: "make test", Budget: monthly("20")},
			{Name: "docs", Repo: "https://git.example/acme/docs.git", Budget: monthly("5")},
		},
		Streams: []*v1.Stream{{Name: "general", Description: "Whatever concerns everybody."}, {Name: "releases"}},
		Positions: []*v1.Position{
			{Name: "owner", Role: "owner", Subscribes: []*v1.Subscription{{Stream: "general"}}},
			{Name: "engineer", Role: "engineer", Pod: "shop", ReportsTo: "owner"},
			{Name: "senior-engineer", Role: "engineer", Pod: "shop", ReportsTo: "owner"},
			{Name: "writer", Role: "writer", Pod: "docs", ReportsTo: "owner", Subscribes: []*v1.Subscription{{Stream: "releases"}}},
		},
		Workers: []*v1.Worker{
			{Name: "owner", Kind: v1.Worker_human, Position: "owner"},
			shell("patcher", "engineer", "0.04"), shell("builder", "engineer", "0.25"),
			shell("architect", "senior-engineer", "1.20"), shell("scribe", "writer", "0.08"),
		},
	}
}
