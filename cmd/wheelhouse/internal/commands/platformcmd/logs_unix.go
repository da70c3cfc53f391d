//go:build unix

package platformcmd

import (
	"context"
	"errors"
	"io/fs"
	"math"
	"time"

	"github.com/spf13/cobra"

	"wheelhouse/cmd/wheelhouse/internal/cli"
	"wheelhouse/cmd/wheelhouse/internal/daemon"
	"wheelhouse/cmd/wheelhouse/internal/platform"
)

const followEvery = 200 * time.Millisecond

func logsCommand(a *cli.App) *cobra.Command {
	var follow bool
	var count uint16
	cmd := localVerb(a, cli.Help{
		Use:   "logs",
		Short: "Show what the platform has printed while running in the background",
		Long:  "For a worker's transcript, see `activation log`.",
	}, func(ctx context.Context, local platform.Local) error {
		for from, wanted := int64(0), int(count); a.Out.Err() == nil; wanted = math.MaxInt {
			lines, end, err := daemon.LastLines(daemon.LogPath(local), from, wanted)
			if errors.Is(err, fs.ErrNotExist) {
				return errors.New("there is no log: only a platform that `wheelhouse do` started keeps one, and `wheelhouse up` prints its own")
			} else if err != nil {
				return err
			}
			a.Out.Raw(lines)
			if !follow {
				break
			}
			select {
			case <-time.After(followEvery):
				from = end
			case <-ctx.Done():
				return nil
			}
		}
		return nil
	})
	cmd.Flags().BoolVarP(&follow, "follow", "f", false, "go on printing new lines, until Ctrl-C")
	cmd.Flags().Uint16VarP(&count, "lines", "n", 100, "how many of the latest lines to show, as a `NUMBER`")
	return cmd
}
