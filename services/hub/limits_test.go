package hub_test

import (
	"context"
	"fmt"
	"io"
	"net/http"
	"strings"
	"testing"
	"time"

	"connectrpc.com/connect/v2"

	v1 "wheelhouse/gen/wheelhouse/v1"
	"wheelhouse/internal/support/ratelimit"
	"wheelhouse/internal/wire/client"
	"wheelhouse/services/hub"
)

const (
	getOrgPath = "/wheelhouse.v1.OrgService/GetOrg"
	listTools  = `{"jsonrpc": "2.0", "id": 1, "method": "tools/list"}`
)

func (o tenant) send(method, path, body string) *http.Response {
	req := must(http.NewRequestWithContext(o.ctx, method, o.hub.URL+path, strings.NewReader(body)))
	req.Header = http.Header{"Authorization": {"Bearer " + o.token}, "Content-Type": {"application/json"}, "Accept": {"application/json, text/event-stream"}}
	req.Close = true
	return must(http.DefaultClient.Do(req))
}

// answer gives a reply's status, Retry-After and body on one line.
func (o tenant) answer(method, path, body string) string {
	reply := o.send(method, path, body)
	defer reply.Body.Close()
	return fmt.Sprintf("%d %s %s", reply.StatusCode, reply.Header.Get("Retry-After"), must(io.ReadAll(reply.Body)))
}

// exhaust repeats a request until it is refused, which at one a second must be after a whole burst.
func (o tenant) exhaust(request func() string, limit string) {
	o.Helper()
	for passed := range 500 {
		if answer := request(); !strings.HasPrefix(answer, "200") {
			if o.says(answer, limit); passed < ratelimit.BurstSeconds || !strings.HasPrefix(answer, "429 1 ") {
				o.Errorf("after %d the answer is %s", passed, answer)
			}
			return
		}
	}
	o.Fatalf("nothing is refused for %s", limit)
}

func TestAnOrgIsHeldToItsRatesAndNobodyElseIs(t *testing.T) {
	o := startTenant(t, func(c *hub.Config) { c.RateLimits = &v1.RateLimits{Mcp: 1} })
	defer o.rescue()
	o.setHookSecret()
	made := must(o.Access.CreateToken(o.ctx, &v1.CreateTokenRequest{}))
	must(o.Access.RevokeToken(o.ctx, &v1.RevokeTokenRequest{Id: made.Token.Id}))
	slow := &v1.Allowance{RateLimits: &v1.RateLimits{Calls: 1, Deliveries: 1}}
	o.refused(connect.CodePermissionDenied, "operator")(o.Hosts.SetAllowance(o.ctx, &v1.SetAllowanceRequest{Allowance: slow}))
	o.allow(slow)
	o.same("in force", must(o.hub.Operator.Hosts.GetAllowance(o.ctx, &v1.GetAllowanceRequest{})).RateLimits,
		&v1.RateLimits{Calls: 1, Mcp: 1, Deliveries: 1, Tails: ratelimit.Defaults().Tails})

	for range 2 * ratelimit.BurstSeconds {
		o.says(o.with(made.Value).answer("POST", getOrgPath, "{}"), "401 ")
		o.says(o.with(made.Value).answer("POST", "/mcp", listTools), "401 ")
		status, _ := o.deliver(hookPost{secret: "wrong"})
		o.same("an unsigned delivery", status, http.StatusUnauthorized)
	}
	o.exhaust(func() string { return o.answer("POST", "/mcp", listTools) }, "1 MCP requests a second")
	o.exhaust(func() string {
		if status, _ := o.deliver(hookPost{}); status == http.StatusOK {
			return "200"
		}
		// The refusal comes before the signature is looked at, unless the second has just passed.
		return strings.Replace(o.answer("POST", "/hooks/acme/issues", ""), "401", "200", 1)
	}, "1 webhook deliveries a second")
	o.exhaust(func() string { return o.answer("POST", getOrgPath, "{}") }, "1 API calls a second")

	patient := client.New(client.Config{Server: o.hub.URL, Token: o.token, Patience: time.Minute})
	must(patient.Orgs.GetOrg(o.ctx, &v1.GetOrgRequest{}))
	other := o.neighbour("other")
	for range 2 * ratelimit.BurstSeconds {
		other.status()
		must(o.hub.Operator.Orgs.GetOrg(o.ctx, &v1.GetOrgRequest{Org: o.name}))
		o.route()
	}
}

func TestAnOrgMayKeepOnlySoManyTailsOpen(t *testing.T) {
	o := startTenant(t)
	defer o.rescue()
	o.allow(&v1.Allowance{RateLimits: &v1.RateLimits{Tails: 2}})
	tail := func(ctx context.Context) (any, error) {
		return must(o.Streams.TailMessages(ctx, &v1.TailMessagesRequest{Source: &v1.TailMessagesRequest_Stream{Stream: "general"}})).Receive()
	}
	first, closeFirst := context.WithCancel(o.ctx)
	defer closeFirst()
	must(tail(first))
	stream := o.send("GET", "/mcp", "")
	defer stream.Body.Close()
	o.refused(connect.CodeResourceExhausted, "2 open tails")(tail(o.ctx))
	o.says(o.answer("GET", "/mcp", ""), "429 1 the org is at its limit of 2 open tails")

	closeFirst()
	for _, err := tail(o.ctx); err != nil; _, err = tail(o.ctx) {
		if client.RetryAfter(err) == 0 {
			t.Fatal(err)
		}
	}
}

func TestEveryEndpointRefusesDeepNestingAndLongBatches(t *testing.T) {
	o := startTenant(t)
	defer o.rescue()
	deep := strings.Repeat("[", 200) + strings.Repeat("]", 200)
	o.says(o.answer("POST", getOrgPath, deep), `429  {"code":"resource_exhausted","message":"the request is nested deeper`)
	o.says(o.answer("POST", "/mcp", deep), "413  the request is nested deeper")
	o.says(o.answer("POST", "/mcp", "["+strings.Repeat(listTools+",", 20)+listTools+"]"), "413  the batch is over the limit of 20")

	email := transportCases["email"]
	stream := email.stream("")
	stream.Name = "mail"
	must(o.hub.Operator.Orgs.Apply(o.ctx, &v1.ApplyRequest{Chart: &v1.Chart{Org: o.name, Streams: []*v1.Stream{stream}}}))
	must(o.Access.SetSecret(o.ctx, &v1.SetSecretRequest{Name: "in", Value: inSecret}))
	header, _ := email.request(inSecret, "id", "")
	o.answered(postHook(o.ctx, http.DefaultClient, o.hub.URL+"/hooks/acme/mail", header, deep), "413")
}
