package orgcmd

import (
	"github.com/spf13/cobra"

	"wheelhouse/cmd/wheelhouse/internal/chartentry"
	"wheelhouse/cmd/wheelhouse/internal/cli"
	"wheelhouse/cmd/wheelhouse/internal/term"
	"wheelhouse/cmd/wheelhouse/internal/view"
	v1 "wheelhouse/gen/wheelhouse/v1"
)

func roleCommand(a *cli.App) *cobra.Command {
	kind := chartentry.Kind[*v1.Role]{
		Name:    "role",
		Created: "Created",
		Create:  chartentry.MethodOf(chartentry.Service.CreateRole),
		Get:     chartentry.MethodOf(chartentry.Service.GetRole),
		List:    chartentry.MethodOf(chartentry.Service.ListRoles),
		Update:  chartentry.MethodOf(chartentry.Service.UpdateRole),
		Delete:  chartentry.MethodOf(chartentry.Service.DeleteRole),
		CreateHelp: cli.Help{
			Use:     "create NAME",
			Short:   "Create a role",
			Example: `wheelhouse role create engineer --description "$(cat engineer.md)"`,
		},
		DeleteHelp: cli.Help{Use: "delete NAME", Short: "Delete a role that no position has"},
		Listing: cli.Listing[*v1.Role]{
			Header: "NAME,DESCRIPTION",
			Row: func(role *v1.Role) term.Row {
				return term.Row{role.GetName(), view.Excerpt(role.GetDescription())}
			},
			Empty: "There are no roles. `wheelhouse role create` makes one.",
		},
	}
	return cli.Noun("role", "Manage job descriptions", kind.Verbs(a)...)
}
