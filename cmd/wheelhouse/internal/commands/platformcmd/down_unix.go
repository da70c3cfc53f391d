//go:build unix

package platformcmd

import (
	"context"
	"fmt"

	"github.com/spf13/cobra"
	"google.golang.org/protobuf/types/known/structpb"

	"wheelhouse/cmd/wheelhouse/internal/cli"
	"wheelhouse/cmd/wheelhouse/internal/daemon"
	"wheelhouse/cmd/wheelhouse/internal/platform"
)

func downCommand(a *cli.App) *cobra.Command {
	return localVerb(a, cli.Help{
		Use:   "down",
		Short: "Stop the platform on this machine",
		Long:  "Nothing is lost: unfinished work goes on at the next start.",
	}, func(ctx context.Context, local platform.Local) error {
		running := local.Running()
		said := fmt.Sprintf("Wheelhouse is not running in %s. Name another data folder with --data.", local.Data)
		if running {
			if err := daemon.Stop(ctx, local); err != nil {
				return err
			}
			said = "Wheelhouse has stopped. Unfinished work goes on at the next start."
		}
		a.Show(&structpb.Struct{Fields: map[string]*structpb.Value{"stopped": structpb.NewBoolValue(running)}}, func() { a.Out.Printf("%s", said) })
		return nil
	})
}

// localVerb returns a command that acts on the data folder of --data.
func localVerb(a *cli.App, h cli.Help, run func(context.Context, platform.Local) error) *cobra.Command {
	var data string
	cmd := cli.Verb(h, func(ctx context.Context, _ []string) error {
		local, err := platform.Locate(data, a.IO.Getenv)
		if err != nil {
			return err
		}
		return run(ctx, local)
	})
	cmd.Flags().StringVar(&data, "data", "", "the platform's data `FOLDER` (or WHEELHOUSE_DATA; default ~/.local/share/wheelhouse)")
	return cmd
}
