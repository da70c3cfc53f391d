package mcpserver_test

import (
	"context"
	"encoding/json"
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	v1 "wheelhouse/gen/wheelhouse/v1"
	"wheelhouse/internal/wire/client"
	"wheelhouse/services/hub/hubtest"
)

func TestMain(m *testing.M) { hubtest.Main(m) }

const current = "2026-07-28"

// org is a hub with the org acme, where ada may publish and read, and bot takes tasks.
type org struct {
	t        *testing.T
	ctx      context.Context
	url      string
	operator *client.Client
	hub      *hubtest.Hub
}

func start(t *testing.T) org {
	t.Helper()
	t.Parallel()
	h := hubtest.Start(t)
	ctx, cancel := context.WithTimeout(t.Context(), time.Minute)
	t.Cleanup(cancel)
	o := org{t: t, ctx: ctx, url: h.URL + "/mcp", operator: h.Operator, hub: h}
	o.check(h.Operator.Orgs.Apply(ctx, &v1.ApplyRequest{Chart: &v1.Chart{
		Org:   "acme",
		Roles: []*v1.Role{{Name: "staff", Description: "Does the work."}},
		Pods:  []*v1.Pod{{Name: "team", Budget: &v1.Budget{LimitNanos: new(int64(25e9)), Per: v1.Budget_day}}},
		Positions: []*v1.Position{
			{Name: "lead", Role: "staff", Pod: "team"},
			{Name: "dev", Role: "staff", Pod: "team", ReportsTo: "lead"},
		},
		Workers: []*v1.Worker{
			{Name: "ada", Kind: v1.Worker_human, Position: "lead", Grants: []string{"publish", "read_messages"}},
			{Name: "bot", Position: "dev", Runtime: &v1.Worker_Shell{Shell: &v1.Shell{Run: "true", CostNanos: new(int64(1e7))}}},
		},
		Streams: []*v1.Stream{{Name: "general", Description: "Anything."}},
	}}))
	return o
}

func (o org) check(_ any, err error) {
	o.t.Helper()
	if err != nil {
		o.t.Fatal(err)
	}
}

// token makes a worker's token, or for "" an admin's.
func (o org) token(worker string) *v1.CreateTokenResponse {
	o.t.Helper()
	reply, err := o.operator.Access.CreateToken(o.ctx, &v1.CreateTokenRequest{Org: "acme", Worker: worker})
	o.check(reply, err)
	return reply
}

type bearer string

func (b bearer) RoundTrip(r *http.Request) (*http.Response, error) {
	r = r.Clone(r.Context())
	r.Header.Set("Authorization", "Bearer "+string(b))
	return http.DefaultTransport.RoundTrip(r)
}

// session is the SDK's client, connected.
type session struct {
	org
	*mcp.ClientSession
	changed chan struct{}
}

func (o org) connect(token, version string) session {
	o.t.Helper()
	s := session{org: o, changed: make(chan struct{}, 100)}
	var err error
	s.ClientSession, err = mcp.NewClient(&mcp.Implementation{Name: "test"}, &mcp.ClientOptions{
		ToolListChangedHandler: func(context.Context, *mcp.ToolListChangedRequest) { s.changed <- struct{}{} },
	}).Connect(o.ctx, &mcp.StreamableClientTransport{Endpoint: o.url, HTTPClient: &http.Client{Transport: bearer(token)}},
		&mcp.ClientSessionOptions{ProtocolVersion: version})
	o.check(nil, err)
	o.t.Cleanup(func() { s.Close() })
	return s
}

func (o org) admin() session { return o.connect(o.token("").GetValue(), current) }

func (s session) tools() string {
	s.t.Helper()
	list, err := s.ListTools(s.ctx, nil)
	s.check(nil, err)
	var names []string
	for _, tool := range list.Tools {
		names = append(names, tool.Name)
	}
	return strings.Join(names, " ")
}

func (s session) try(tool, arguments string) (text string, failed bool) {
	s.t.Helper()
	result, err := s.CallTool(s.ctx, &mcp.CallToolParams{Name: tool, Arguments: json.RawMessage(arguments)})
	s.check(nil, err)
	content, _ := result.Content[0].(*mcp.TextContent)
	if len(content.Text) > 24_200 {
		s.t.Errorf("%s gave %d bytes", tool, len(content.Text))
	}
	return content.Text, result.IsError
}

// call expects success, and a result that has each of the parts.
func (s session) call(tool, arguments string, parts ...string) string {
	s.t.Helper()
	text, failed := s.try(tool, arguments)
	if failed {
		s.t.Fatalf("%s %s: %s", tool, arguments, text)
	}
	contains(s.t, text, parts...)
	return text
}

func contains(t *testing.T, text string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if !strings.Contains(text, part) {
			t.Errorf("%s is not in:\n%.2000s", part, text)
		}
	}
}
