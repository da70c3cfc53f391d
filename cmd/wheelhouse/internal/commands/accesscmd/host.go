package accesscmd

import (
	"context"

	"github.com/spf13/cobra"

	"wheelhouse/cmd/wheelhouse/internal/cli"
	"wheelhouse/cmd/wheelhouse/internal/term"
	"wheelhouse/cmd/wheelhouse/internal/view"
	v1 "wheelhouse/gen/wheelhouse/v1"
	"wheelhouse/internal/support/lists"
	"wheelhouse/internal/support/phrase"
)

func hostCommand(a *cli.App) *cobra.Command {
	list := cli.HubVerb(a, cli.Help{Use: "list", Short: "List the worker hosts, what each runs for the org, and the pods pinned to it"}, func(ctx context.Context, _ []string) error {
		res, err := a.Hub().Hosts.ListHosts(ctx, &v1.ListHostsRequest{Org: a.Org()})
		if err == nil {
			cli.Listing[*v1.Host]{
				Header: "ID,KIND,HEARD,SLOTS,RUNNING,PINNED",
				Row:    hostRow,
				Empty:  "No worker host has been heard from. `wheelhouse serve worker` runs one.",
			}.Print(a, res.GetHosts())
		}
		return err
	})
	pin := cli.HubVerb(a, cli.Help{
		Use:   "pin POD HOST",
		Short: "Move a pod whose repository is a local path to another worker host",
		Long:  "The host takes the pod's work once it has a repository at that path. Nothing is copied there, and what is running finishes where it is.",
	}, func(ctx context.Context, args []string) error {
		res, err := a.Hub().Hosts.PinPod(ctx, &v1.PinPodRequest{Org: a.Org(), Pod: args[0], Host: args[1]})
		if err == nil {
			a.Confirm(res, "Pinned pod %v to %s.", term.Bold(args[0]), args[1])
		}
		return err
	})
	return cli.Noun("host", "See the worker hosts, and move pods between them", list, pin)
}

func hostRow(host *v1.Host) term.Row {
	kind := "shared"
	heard := term.Plain(view.Ago(host.GetHeardTime()))
	if host.GetTokenId() != "" {
		kind = "dedicated"
	}
	if host.GetSilent() {
		heard = term.Warn(phrase.Join(", ", view.Ago(host.GetHeardTime()), "silent"))
	}
	pods := lists.Map(host.GetPins(), func(pin *v1.Pin) string { return pin.GetPod() + phrase.If(!pin.GetFound(), " (not found yet)") })
	return term.Row{host.GetId(), kind, heard, host.GetSlots(), len(host.GetActivations()), view.Commas(pods)}
}
