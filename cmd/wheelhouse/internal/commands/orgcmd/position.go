package orgcmd

import (
	"github.com/spf13/cobra"

	"wheelhouse/cmd/wheelhouse/internal/chartentry"
	"wheelhouse/cmd/wheelhouse/internal/cli"
	"wheelhouse/cmd/wheelhouse/internal/term"
	v1 "wheelhouse/gen/wheelhouse/v1"
)

func positionCommand(a *cli.App) *cobra.Command {
	kind := chartentry.Kind[*v1.Position]{
		Name:    "position",
		Created: "Created",
		Create:  chartentry.MethodOf(chartentry.Service.CreatePosition),
		Get:     chartentry.MethodOf(chartentry.Service.GetPosition),
		List:    chartentry.MethodOf(chartentry.Service.ListPositions),
		Update:  chartentry.MethodOf(chartentry.Service.UpdatePosition),
		Delete:  chartentry.MethodOf(chartentry.Service.DeletePosition),
		CreateHelp: cli.Help{
			Use:     "create NAME",
			Short:   "Create a position",
			Example: "wheelhouse position create backend-dev --role engineer --pod backend --reports-to backend-lead",
		},
		DeleteHelp: cli.Help{Use: "delete NAME", Short: "Delete a position, firing its workers and dropping its unread messages"},
		Listing: cli.Listing[*v1.Position]{
			Header: "NAME,ROLE,POD,REPORTS TO,SUBSCRIBES",
			Row: func(p *v1.Position) term.Row {
				return term.Row{p.GetName(), p.GetRole(), p.GetPod(), p.GetReportsTo(), subscriptions(p)}
			},
			Empty: "There are no positions. `wheelhouse position create` makes one.",
		},
	}
	return cli.Noun("position", "Manage positions, which keep their messages and work", kind.Verbs(a)...)
}
