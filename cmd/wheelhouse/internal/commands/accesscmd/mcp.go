package accesscmd

import (
	"context"

	"github.com/spf13/cobra"

	"wheelhouse/cmd/wheelhouse/internal/cli"
	"wheelhouse/cmd/wheelhouse/internal/mcpbridge"
)

func mcpCommand(a *cli.App) *cobra.Command {
	return cli.Verb(cli.Help{
		Use:   "mcp",
		Short: "Offer the hub's MCP tools over stdio, for desktop clients",
		Long: "Give this command to the client as an MCP server. The client gets the tools of the token in use:\n" +
			"after a plain `wheelhouse up`, that is the operator's, which has them all.",
		Example: "wheelhouse mcp\nwheelhouse mcp --org acme",
		Args:    cobra.NoArgs,
	}, func(ctx context.Context, _ []string) error {
		return mcpbridge.Run(ctx, a)
	})
}
