package orgcmd

import (
	"context"
	"errors"
	"fmt"

	"github.com/spf13/cobra"

	"wheelhouse/cmd/wheelhouse/internal/chartentry"
	"wheelhouse/cmd/wheelhouse/internal/cli"
	"wheelhouse/cmd/wheelhouse/internal/term"
	"wheelhouse/cmd/wheelhouse/internal/view"
	v1 "wheelhouse/gen/wheelhouse/v1"
)

func orgCommand(a *cli.App) *cobra.Command {
	cmd := cli.Noun("org", "Manage tenants", orgList(a), orgShow(a), orgCreate(a), orgUpdate(a), orgDelete(a))
	cmd.AddCommand(orgBackupVerbs(a)...)
	return cmd
}

// orgNamed returns the org of a verb whose first argument may name one.
func orgNamed(a *cli.App, args []string) string {
	if len(args) > 0 {
		return args[0]
	}
	return a.Org()
}

func orgList(a *cli.App) *cobra.Command {
	return cli.HubVerb(a, cli.Help{Use: "list", Short: "List the orgs that the token can see"}, func(ctx context.Context, _ []string) error {
		res, err := a.Hub().Orgs.ListOrgs(ctx, &v1.ListOrgsRequest{})
		if err == nil {
			cli.Listing[*v1.Org]{
				Header: "NAME,CREATED,DESCRIPTION",
				Row: func(org *v1.Org) term.Row {
					return term.Row{org.GetName(), view.Ago(org.GetCreateTime()), view.Excerpt(org.GetDescription())}
				},
				Empty: "There are no orgs. `wheelhouse apply -f FILE` makes one.",
			}.Print(a, res.GetOrgs())
		}
		return err
	})
}

func orgShow(a *cli.App) *cobra.Command {
	return cli.HubVerb(a, cli.Help{
		Use:     "show [NAME]",
		Short:   "Show an org",
		Aliases: []string{"get"},
	}, func(ctx context.Context, args []string) error {
		res, err := a.Hub().Orgs.GetOrg(ctx, &v1.GetOrgRequest{Org: orgNamed(a, args)})
		if org := res.GetOrg(); err == nil {
			a.Show(org, func() {
				a.Out.Fields("Name", org.GetName(), "Id", org.GetId(), "Created", view.Time(org.GetCreateTime()), "Description", org.GetDescription())
			})
		}
		return err
	})
}

func orgCreate(a *cli.App) *cobra.Command {
	req := &v1.CreateOrgRequest{}
	cmd := cli.HubVerb(a, cli.Help{Use: "create NAME", Short: "Create an org, with an owner in a root position"}, func(ctx context.Context, args []string) error {
		req.Name = args[0]
		res, err := a.Hub().Orgs.CreateOrg(ctx, req)
		if err == nil {
			a.Confirm(res.GetOrg(), "Created org %v.", term.Bold(res.GetOrg().GetName()))
		}
		return err
	})
	cmd.Flags().StringVar(&req.Description, "description", "", "what the org is for, as `TEXT`")
	return cmd
}

func orgUpdate(a *cli.App) *cobra.Command {
	var given *chartentry.KeyFlags
	cmd := cli.HubVerb(a, cli.Help{
		Use:     "update [NAME]",
		Short:   "Change an org's description or budget",
		Long:    "Only what a flag names changes.",
		Example: "wheelhouse org update --budget-usd 200 --budget-per month\nwheelhouse org update --unset budget",
	}, func(ctx context.Context, args []string) error {
		req := &v1.UpdateOrgRequest{}
		mask, err := given.Changes(req)
		if err != nil {
			return err
		}
		req.Org = orgNamed(a, args)
		req.UpdateMask = mask
		res, err := a.Hub().Orgs.UpdateOrg(ctx, req)
		if err == nil {
			a.Confirm(res.GetOrg(), "Updated org %v.", term.Bold(res.GetOrg().GetName()))
		}
		return err
	})
	given = chartentry.AddKeyFlags(cmd, "org", &v1.UpdateOrgRequest{}, "org", "update_mask")
	given.AddUnset(cmd)
	return cmd
}

func orgDelete(a *cli.App) *cobra.Command {
	req := &v1.DeleteOrgRequest{}
	var yes bool
	cmd := cli.HubVerb(a, cli.Help{
		Use:   "delete NAME",
		Short: "Erase an org, with its log and all its data",
		Long:  "This cannot be undone, so on a terminal it asks first. Branches that were delivered to a repository stay.",
	}, func(ctx context.Context, args []string) error {
		req.Org = args[0]
		if ask := a.Terminal(); ask != nil && !yes && !req.DryRun {
			settings, err := a.Settings()
			if err != nil {
				return err
			}
			if !ask(ctx, fmt.Sprintf("Erase org %s at %s, with its log and all its data?", req.Org, settings.Server), false) {
				return errors.New("nothing was erased")
			}
		}
		res, err := a.Hub().Orgs.DeleteOrg(ctx, req)
		if err == nil {
			view.PrintChanges(a, res.GetChanges(), req.GetDryRun())
		}
		return err
	})
	cmd.Flags().BoolVarP(&yes, "yes", "y", false, "erase it without asking")
	return cli.DryRunFlag(cmd, &req.DryRun)
}
