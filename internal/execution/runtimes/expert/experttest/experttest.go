// Package experttest is an outside MCP server for tests, on stdio or HTTP.
//
// Its tools each take a text: echo returns all its arguments, say returns the text and the value of the variable named by leak,
// fail reports the text as an error, hang reports it backwards as progress and never returns,
// and die ends a server on stdio.
package experttest

import (
	"context"
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"slices"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"wheelhouse/internal/execution/runtimes"
)

const serveOnStdio = "serve-mcp-on-stdio"

const schema = `{"type": "object", "required": ["text"], "properties": {
	"text": {"type": "string"}, "leak": {"type": "string"}, "depth": {"type": "integer"}, "label": {"type": ["string", "null"]}}}`

// Main serves on stdio and exits, if the test binary was started by Command. Call it from TestMain.
func Main() {
	if len(os.Args) == 2 && os.Args[1] == serveOnStdio {
		_ = newServer().Run(context.Background(), &mcp.StdioTransport{}) // It ends when its client leaves.
		os.Exit(0)
	}
}

// Command returns a shell command that serves on stdio, at a site that Admit has prepared.
func Command(t testing.TB) string {
	self, err := os.Executable()
	if err != nil {
		t.Fatal(err)
	}
	return fmt.Sprintf("'%s' %s", self, serveOnStdio)
}

// Admit lets a site's commands run the test binary.
func Admit(site *runtimes.Site) {
	if self, err := os.Executable(); err == nil && site.Sandbox != nil {
		site.Sandbox.Readable = append(site.Sandbox.Readable, self)
	}
}

// Serve serves on loopback until the test ends, to requests with this bearer token if it is not empty.
func Serve(t testing.TB, token string) *httptest.Server {
	handler := mcp.NewStreamableHTTPHandler(func(*http.Request) *mcp.Server { return newServer() }, nil)
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if token != "" && r.Header.Get("Authorization") != "Bearer "+token {
			w.WriteHeader(http.StatusUnauthorized)
			return
		}
		handler.ServeHTTP(w, r)
	}))
	t.Cleanup(func() {
		server.CloseClientConnections()
		server.Close()
	})
	return server
}

func newServer() *mcp.Server {
	server := mcp.NewServer(&mcp.Implementation{Name: "experttest", Version: "1"}, nil)
	for _, name := range []string{"echo", "say", "fail", "hang", "die"} {
		server.AddTool(&mcp.Tool{Name: name, InputSchema: json.RawMessage(schema)}, call)
	}
	return server
}

func call(ctx context.Context, request *mcp.CallToolRequest) (*mcp.CallToolResult, error) {
	var arguments struct{ Text, Leak string }
	if err := json.Unmarshal(request.Params.Arguments, &arguments); err != nil {
		return nil, err
	}
	text := arguments.Text + os.Getenv(arguments.Leak)
	switch request.Params.Name {
	case "echo":
		text = string(request.Params.Arguments)
	case "hang":
		words := []rune(text)
		slices.Reverse(words)
		if token := request.Params.GetProgressToken(); token != nil {
			_ = request.Session.NotifyProgress(ctx, &mcp.ProgressNotificationParams{ProgressToken: token, Message: string(words)}) // The client may have left.
		}
		<-ctx.Done()
	case "die":
		fmt.Fprintln(os.Stderr, text)
		os.Exit(7)
	}
	return &mcp.CallToolResult{Content: []mcp.Content{&mcp.TextContent{Text: text}}, IsError: request.Params.Name == "fail"}, nil
}
