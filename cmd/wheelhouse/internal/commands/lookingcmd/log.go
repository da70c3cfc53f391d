package lookingcmd

import (
	"context"

	"github.com/spf13/cobra"

	"wheelhouse/cmd/wheelhouse/internal/cli"
	"wheelhouse/cmd/wheelhouse/internal/term"
	v1 "wheelhouse/gen/wheelhouse/v1"
	"wheelhouse/internal/support/phrase"
)

func logCommand(a *cli.App) *cobra.Command {
	verify := cli.HubVerb(a, cli.Help{
		Use:   "verify",
		Short: "Check every event's sequence and hash",
		Long:  "Keep the last hash elsewhere: it shows later that history was not rewritten.",
	}, func(ctx context.Context, _ []string) error {
		res, err := a.Hub().Log.VerifyLog(ctx, &v1.VerifyLogRequest{Org: a.Org()})
		if err == nil {
			a.Confirm(res, "%v The log is whole: %s, ending in hash %s.", term.Good("✓"), phrase.Count(res.GetEvents(), "event"), res.GetHeadHash())
		}
		return err
	})
	rebuild := cli.HubVerb(a, cli.Help{
		Use:   "rebuild",
		Short: "Make the projections and the snapshot again from the events",
		Long:  "The org's writes wait meanwhile.",
	}, func(ctx context.Context, _ []string) error {
		res, err := a.Hub().Log.RebuildLog(ctx, &v1.RebuildLogRequest{Org: a.Org()})
		if err == nil {
			a.Confirm(res, "Rebuilt from %s.", phrase.Count(res.GetEvents(), "event"))
		}
		return err
	})
	return cli.Noun("log", "Verify the log, or rebuild from it", verify, rebuild)
}
