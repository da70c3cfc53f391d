package mcpbridge

import (
	"bytes"
	"context"
	"io"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/spf13/cobra"

	"wheelhouse/cmd/wheelhouse/internal/cli"
	v1 "wheelhouse/gen/wheelhouse/v1"
	"wheelhouse/services/hub/hubtest"
)

func TestMain(m *testing.M) { hubtest.Main(m) }

const initialize = `{"jsonrpc":"2.0","id":1,"method":"initialize","params":{"protocolVersion":"2025-06-18","capabilities":{},"clientInfo":{"name":"test","version":"1"}}}` + "\n"

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// setup starts a hub and returns the token of ada, who may publish.
func setup(t *testing.T) (context.Context, *hubtest.Hub, *v1.CreateTokenResponse) {
	t.Helper()
	t.Parallel()
	h := hubtest.Start(t)
	ctx, cancel := context.WithTimeout(t.Context(), time.Minute)
	t.Cleanup(cancel)
	_, err := h.Operator.Orgs.Apply(ctx, &v1.ApplyRequest{Chart: &v1.Chart{
		Org: "acme", Roles: []*v1.Role{{Name: "staff"}}, Positions: []*v1.Position{{Name: "lead", Role: "staff"}},
		Workers: []*v1.Worker{{Name: "ada", Kind: v1.Worker_human, Position: "lead", Grants: []string{"publish"}}},
		Streams: []*v1.Stream{{Name: "general"}},
	}})
	check(t, err)
	token, err := h.Operator.Access.CreateToken(ctx, &v1.CreateTokenRequest{Org: "acme", Worker: "ada"})
	check(t, err)
	return ctx, h, token
}

// group has only `mcp`. The program's own declaration of it imports this package.
var group = cli.Group{Title: "Access", Commands: func(a *cli.App) []*cobra.Command {
	return []*cobra.Command{cli.Verb(cli.Help{Use: "mcp"}, func(ctx context.Context, _ []string) error { return Run(ctx, a) })}
}}

func run(ctx context.Context, in io.Reader, out, errs io.Writer, args ...string) int {
	return cli.Run(ctx, append([]string{"mcp"}, args...), cli.IO{In: in, Out: out, Err: errs, Getenv: func(string) string { return "" }}, group)
}

// line stands between the bridge and the hub, and fails as a restart does.
type line struct {
	*httptest.Server
	down, loseReply atomic.Bool
}

func newLine(t *testing.T, hubURL string) *line {
	t.Helper()
	target, err := url.Parse(hubURL)
	check(t, err)
	proxy := httputil.NewSingleHostReverseProxy(target)
	l := &line{}
	l.Server = httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		switch {
		case l.down.Load():
			panic(http.ErrAbortHandler)
		case r.Header.Get("Mcp-Method") == "tools/call" && l.loseReply.Swap(false):
			proxy.ServeHTTP(httptest.NewRecorder(), r)
			panic(http.ErrAbortHandler)
		}
		proxy.ServeHTTP(w, r)
	}))
	t.Cleanup(l.Close)
	return l
}

func TestASessionOutlivesAnOutage(t *testing.T) {
	for _, version := range []string{"2025-06-18", "2026-07-28"} {
		t.Run(version, func(t *testing.T) {
			ctx, h, token := setup(t)
			l := newLine(t, h.URL)
			stdin, toBridge := io.Pipe()
			fromBridge, stdout := io.Pipe()
			var stderr bytes.Buffer
			exit := make(chan int, 1)
			changed := make(chan struct{}, 100)
			go func() {
				exit <- run(ctx, stdin, stdout, &stderr, "--server", l.URL, "--token", token.GetValue())
				stdout.Close()
			}()
			session, err := mcp.NewClient(&mcp.Implementation{Name: "test"}, &mcp.ClientOptions{
				ToolListChangedHandler: func(context.Context, *mcp.ToolListChangedRequest) { changed <- struct{}{} },
			}).Connect(ctx, &mcp.IOTransport{Reader: fromBridge, Writer: toBridge}, &mcp.ClientSessionOptions{ProtocolVersion: version})
			check(t, err)
			defer session.Close()
			if got := session.InitializeResult(); got.ProtocolVersion != version || !strings.Contains(got.Instructions, "ada") {
				t.Errorf("agreed %+v", got)
			}
			grant := func(tool string) {
				_, err := h.Operator.Charts.GrantTool(ctx, &v1.GrantToolRequest{Org: "acme", Worker: "ada", Tool: tool})
				check(t, err)
			}
			hear := func(tools int) {
				select {
				case <-changed:
				case <-ctx.Done():
					t.Fatal("no change was announced")
				}
				list, err := session.ListTools(ctx, nil)
				check(t, err)
				if len(list.Tools) != tools {
					t.Errorf("got %d tools, want %d", len(list.Tools), tools)
				}
			}

			l.loseReply.Store(true)
			result, err := session.CallTool(ctx, &mcp.CallToolParams{Name: "publish", Arguments: map[string]any{"stream": "general", "body": "Once."}})
			check(t, err)
			stored, err := h.Operator.Streams.ListMessages(ctx, &v1.ListMessagesRequest{Org: "acme", Source: &v1.ListMessagesRequest_Stream{Stream: "general"}})
			check(t, err)
			if result.IsError || l.loseReply.Load() || len(stored.GetMessages()) != 1 {
				t.Errorf("after a lost reply: %+v, and %d messages", result.Content[0], len(stored.GetMessages()))
			}

			grant("dm")
			hear(2)
			l.down.Store(true)
			l.CloseClientConnections()
			grant("read_chart")
			l.down.Store(false)
			hear(3)

			_, err = h.Operator.Access.RevokeToken(ctx, &v1.RevokeTokenRequest{Org: "acme", Id: token.GetToken().GetId()})
			check(t, err)
			if code := <-exit; code != 1 || !strings.Contains(stderr.String(), "does not accept the token") {
				t.Errorf("after revoking: exit %d, %s", code, &stderr)
			}
		})
	}
}

func TestPipedInputGetsEveryReply(t *testing.T) {
	ctx, h, _ := setup(t)
	_, err := h.Operator.Orgs.CreateOrg(ctx, &v1.CreateOrgRequest{Name: "beta"})
	check(t, err)
	input := initialize + `{"jsonrpc":"2.0","method":"notifications/initialized"}
nonsense

[]
{"jsonrpc":"2.0","id":"slow","method":"tools/call","params":{"name":"read_messages","arguments":{"stream":"direct.owner","wait_seconds":50}}}
{"jsonrpc":"2.0","method":"notifications/cancelled","params":{"requestId":"slow"}}
{"jsonrpc":"2.0","id":2,"method":"tools/call","params":{"name":"read_chart"}}`
	var stdout bytes.Buffer
	code := run(ctx, strings.NewReader(input), &stdout, t.Output(), "--server", h.URL, "--token", h.OperatorToken, "--org", "beta")
	replies := strings.Split(strings.TrimSpace(stdout.String()), "\n")
	want := []string{"serverInfo", "-32700", "-32600", `{\"org\":\"beta\"`}
	if code != 0 || len(replies) != len(want) {
		t.Fatalf("exit %d, with:\n%s", code, &stdout)
	}
	for i, part := range want {
		if !strings.Contains(replies[i], part) {
			t.Errorf("reply %d lacks %s: %s", i, part, replies[i])
		}
	}
}

func TestAWrongAddressIsExplained(t *testing.T) {
	other := httptest.NewServer(http.NotFoundHandler())
	gone := httptest.NewServer(nil)
	defer other.Close()
	gone.Close()
	for address, want := range map[string]string{other.URL: "answered 404", gone.URL: "check that `wheelhouse up` is running"} {
		var stdout bytes.Buffer
		check(t, relay(t.Context(), &hub{url: address, warn: func(string) {}}, strings.NewReader(initialize), &stdout))
		if !strings.Contains(stdout.String(), `"id":1,"error"`) || !strings.Contains(stdout.String(), want) {
			t.Errorf("%q is not in %s", want, &stdout)
		}
	}
}
