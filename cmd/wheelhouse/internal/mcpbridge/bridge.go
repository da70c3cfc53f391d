// Package mcpbridge does the work of `wheelhouse mcp`: it lets a client that speaks MCP over stdio use a hub's /mcp.
//
// It relays messages as they are, so the client and the hub agree on a protocol version between themselves. The hub
// keeps nothing between requests, so after a restart it is enough to send a request again and to reopen the stream of changes.
package mcpbridge

import (
	"context"
	"net/url"
	"time"

	"wheelhouse/cmd/wheelhouse/internal/cli"
)

// patience is how long a request waits for a hub that cannot be reached.
const patience = 30 * time.Second

// Run relays between the App's standard streams and its hub, until the input or ctx ends or the hub refuses the token.
func Run(ctx context.Context, a *cli.App) error {
	// A client may start this before the hub is up, and then gets the saved org.
	_, settings, err := a.Connect(ctx)
	if err != nil && !cli.HubLost(err) {
		return err
	}
	httpClient, err := settings.HTTP()
	if err != nil {
		return err
	}
	upstream := &hub{
		transport: httpClient.Transport,
		url:       settings.Server + "/mcp",
		token:     settings.Token,
		patience:  patience,
		warn:      func(text string) { a.Err.Printf("%s", text) },
	}
	if settings.Org != "" {
		upstream.url += "?org=" + url.QueryEscape(settings.Org)
	}
	return relay(ctx, upstream, a.IO.In, a.IO.Out)
}
