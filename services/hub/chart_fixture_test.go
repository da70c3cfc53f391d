package hub_test

import (
	"slices"
	"strings"
	"testing"

	"connectrpc.com/connect/v2"
	"github.com/google/go-cmp/cmp"
	"google.golang.org/protobuf/encoding/prototext"
	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/testing/protocmp"

	v1 "wheelhouse/gen/wheelhouse/v1"
	"wheelhouse/internal/wire/client"
	"wheelhouse/services/hub/hubtest"
)

const chartOfAcme = `
	org: "acme"
	roles [{name: "chief"}, {name: "engineer"}]
	pods {name: "backend", gate: "true", budget {limit_nanos: 1000000, per: day}}
	positions [
		{name: "chief", role: "chief"},
		{name: "lead", role: "engineer", pod: "backend", reports_to: "chief", subscribes {stream: "general"}},
		{name: "dev", role: "engineer", pod: "backend", reports_to: "lead", subscribes {stream: "general"}}]
	workers [
		{name: "ann", kind: human, position: "chief"},
		{name: "manager", position: "lead", shell {run: "true", cost_nanos: 10}},
		{name: "coder", position: "dev", shell {run: "true", cost_nanos: 10}}]
	streams [{name: "general"}, {name: "news"}]`

// chartOrg is a hub with the org above, and a client of its admin.
type chartOrg struct {
	*client.Client
	t     *testing.T
	login func(token string) *client.Client
}

func startChartOrg(t *testing.T) chartOrg {
	t.Helper()
	t.Parallel()
	h := hubtest.Start(t)
	o := chartOrg{Client: h.Operator, t: t, login: h.Client}
	o.ok(o.Orgs.Apply(t.Context(), &v1.ApplyRequest{Chart: chartText[v1.Chart](t, chartOfAcme)}))
	o.Client = o.as("")
	return o
}

func chartText[M any, P interface {
	*M
	proto.Message
}](t *testing.T, text string) P {
	t.Helper()
	m := P(new(M))
	if err := prototext.Unmarshal([]byte(text), m); err != nil {
		t.Fatal(err)
	}
	return m
}

// as returns the client of a worker, after granting it the tools, or of an admin.
func (o chartOrg) as(worker string, tools ...string) *client.Client {
	o.t.Helper()
	o.grant(worker, tools...)
	reply, err := o.Access.CreateToken(o.t.Context(), &v1.CreateTokenRequest{Worker: worker})
	o.ok(reply, err)
	return o.login(reply.Value)
}

func (o chartOrg) grant(worker string, tools ...string) {
	o.t.Helper()
	for _, tool := range tools {
		o.ok(o.Charts.GrantTool(o.t.Context(), &v1.GrantToolRequest{Worker: worker, Tool: tool}))
	}
}

func (o chartOrg) chart() *v1.Chart {
	o.t.Helper()
	reply, err := o.Orgs.GetChart(o.t.Context(), &v1.GetChartRequest{})
	o.ok(reply, err)
	return reply.Chart
}

func (o chartOrg) ok(_ any, err error) {
	o.t.Helper()
	if err != nil {
		o.t.Fatal(err)
	}
}

// fails returns a check that a call failed in the given way, and left the chart as it is now.
func (o chartOrg) fails(code connect.Code, text string) func(any, error) {
	before := o.chart()
	return func(_ any, err error) {
		o.t.Helper()
		if err == nil || connect.CodeOf(err) != code || !strings.Contains(err.Error(), text) {
			o.t.Errorf("got %v, want %s with %q", err, code, text)
		}
		o.same(o.chart(), before)
	}
}

func (o chartOrg) same(got, want any) {
	o.t.Helper()
	if diff := cmp.Diff(want, got, protocmp.Transform()); diff != "" {
		o.t.Errorf("(-want +got)\n%s", diff)
	}
}

// lists checks that there are changes whose "action kind name" begin as wanted.
func (o chartOrg) lists(changes []*v1.Change, wants ...string) {
	o.t.Helper()
	for _, want := range wants {
		if !slices.ContainsFunc(changes, func(c *v1.Change) bool { return strings.HasPrefix(c.Action.String()+" "+c.Kind+" "+c.Name, want) }) {
			o.t.Errorf("%q is not among %v", want, changes)
		}
	}
}
