package lookingcmd

import (
	"context"
	"fmt"
	"strconv"

	"github.com/spf13/cobra"

	"wheelhouse/cmd/wheelhouse/internal/cli"
	"wheelhouse/cmd/wheelhouse/internal/term"
	"wheelhouse/cmd/wheelhouse/internal/view"
	v1 "wheelhouse/gen/wheelhouse/v1"
)

func diffCommand(a *cli.App) *cobra.Command {
	return cli.HubVerb(a, cli.Help{
		Use:     "diff FROM [TO]",
		Short:   "Compare the org at two moments",
		Long:    "A moment is an event's sequence, a time, or a length of time ago. TO is now by default.",
		Example: "wheelhouse diff 24h\nwheelhouse diff 120 480\nwheelhouse diff 2026-03-01 2026-04-01",
	}, func(ctx context.Context, args []string) error {
		var moments [2]*v1.Moment
		for i, text := range args {
			if sequence, err := strconv.ParseInt(text, 10, 64); err == nil {
				moments[i] = &v1.Moment{At: &v1.Moment_Sequence{Sequence: sequence}}
			} else if at, err := cli.ParseTime(text); err == nil {
				moments[i] = &v1.Moment{At: &v1.Moment_Time{Time: at}}
			} else {
				return cli.Usagef("%v", err)
			}
		}
		res, err := a.Hub().History.Diff(ctx, &v1.DiffRequest{Org: a.Org(), From: moments[0], To: moments[1]})
		if err != nil {
			return err
		}
		a.Show(res, func() {
			a.Out.Printf("%v", term.Faint(fmt.Sprintf("From event %d to event %d", res.GetFromSequence(), res.GetToSequence())))
			a.Heading("Chart")
			view.PrintChanges(a, res.GetChanges(), false)
			if len(res.GetWork()) > 0 {
				a.Heading("Work")
			}
			for _, field := range res.GetWork() {
				view.PrintDifference(a, field)
			}
		})
		return nil
	})
}
