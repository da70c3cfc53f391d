package accesscmd

import (
	"context"

	"github.com/spf13/cobra"

	"wheelhouse/cmd/wheelhouse/internal/cli"
	"wheelhouse/cmd/wheelhouse/internal/term"
	"wheelhouse/cmd/wheelhouse/internal/view"
	v1 "wheelhouse/gen/wheelhouse/v1"
)

func grantCommand(a *cli.App) *cobra.Command {
	list := cli.HubVerb(a, cli.Help{Use: "list [WORKER]", Short: "List the grants"}, func(ctx context.Context, args []string) error {
		res, err := a.Hub().Charts.ListGrants(ctx, &v1.ListGrantsRequest{Org: a.Org(), Worker: cli.OptionalArg(args, 0)})
		if err == nil {
			cli.Listing[*v1.Grant]{
				Header: "WORKER,TOOL",
				Row: func(grant *v1.Grant) term.Row {
					return term.Row{grant.GetWorker(), grant.GetTool()}
				},
				Empty: "There are no grants. `wheelhouse grant add` gives one.",
			}.Print(a, res.GetGrants())
		}
		return err
	})
	add := cli.HubVerb(a, cli.Help{
		Use:     "add WORKER TOOL...",
		Short:   "Let a worker call tools",
		Example: "wheelhouse grant add moderniser publish read_messages",
	}, func(ctx context.Context, args []string) error {
		for _, tool := range args[1:] {
			if _, err := a.Hub().Charts.GrantTool(ctx, &v1.GrantToolRequest{Org: a.Org(), Worker: args[0], Tool: tool}); err != nil {
				return err
			}
			a.Confirm(&v1.Grant{Worker: args[0], Tool: tool}, "Granted %v to %s.", term.Bold(tool), args[0])
		}
		return nil
	})
	var dryRun bool
	revoke := cli.HubVerb(a, cli.Help{Use: "revoke WORKER TOOL", Short: "Take a tool from a worker"}, func(ctx context.Context, args []string) error {
		res, err := a.Hub().Charts.RevokeTool(ctx, &v1.RevokeToolRequest{Org: a.Org(), Worker: args[0], Tool: args[1], DryRun: dryRun})
		if err == nil {
			view.PrintChanges(a, res.GetChanges(), dryRun)
		}
		return err
	})
	return cli.Noun("grant", "Say which tools a worker may call", list, add, cli.DryRunFlag(revoke, &dryRun))
}
