package lookingcmd

import (
	"context"

	"github.com/spf13/cobra"

	"wheelhouse/cmd/wheelhouse/internal/cli"
	v1 "wheelhouse/gen/wheelhouse/v1"
)

func blobCommand(a *cli.App) *cobra.Command {
	return cli.Noun("blob", "Fetch a long body, an attachment or a check's output", cli.HubVerb(a, cli.Help{
		Use:     "get HASH",
		Short:   "Print a blob",
		Long:    "A file or a pipe gets its exact bytes, whatever -o says.",
		Example: "wheelhouse blob get HASH > notes.pdf",
	}, func(ctx context.Context, args []string) error {
		res, err := a.Hub().Streams.GetBlob(ctx, &v1.GetBlobRequest{Org: a.Org(), Hash: args[0]})
		a.Out.Raw(res.GetContent())
		return err
	}))
}
