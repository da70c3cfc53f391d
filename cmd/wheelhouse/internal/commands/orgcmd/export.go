package orgcmd

import (
	"context"
	"strconv"

	"github.com/spf13/cobra"

	"wheelhouse/cmd/wheelhouse/internal/cli"
	v1 "wheelhouse/gen/wheelhouse/v1"
	"wheelhouse/internal/formats/orgfile"
)

func exportCommand(a *cli.App) *cobra.Command {
	return chartVerb(a, cli.Help{
		Use:     "export",
		Short:   "Print the org as an org file, without secret values",
		Example: "wheelhouse export > org.yaml\nwheelhouse export --at 2h",
	}, func(chart *v1.Chart) { a.Out.Raw([]byte(orgfile.Write(chart))) })
}

// chartVerb returns a command that shows the chart as it is or as it was.
func chartVerb(a *cli.App, h cli.Help, forPeople func(*v1.Chart)) *cobra.Command {
	req := &v1.GetChartRequest{}
	cmd := cli.HubVerb(a, h, func(ctx context.Context, _ []string) error {
		req.Org = a.Org()
		res, err := a.Hub().Orgs.GetChart(ctx, req)
		if err == nil {
			a.Show(res.GetChart(), func() { forPeople(res.GetChart()) })
		}
		return err
	})
	cmd.Flags().Var(cli.ParsedFlag("SEQ|TIME", func(text string) error {
		if sequence, err := strconv.ParseInt(text, 10, 64); err == nil {
			req.At = &v1.GetChartRequest_Sequence{Sequence: sequence}
			return nil
		}
		moment, err := cli.ParseTime(text)
		req.At = &v1.GetChartRequest_Time{Time: moment}
		return err
	}), "at", "as it was after this event, at this time, or this long ago")
	return cmd
}
