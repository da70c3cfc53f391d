package cli

import (
	"context"

	"github.com/spf13/cobra"

	"wheelhouse/cmd/wheelhouse/internal/term"
	v1 "wheelhouse/gen/wheelhouse/v1"
	"wheelhouse/internal/support/lists"
	"wheelhouse/internal/support/phrase"
)

func (a *App) hosts() *cobra.Command {
	list := a.verb(help{use: "list", short: "List the worker hosts, what each runs for the org, and the pods pinned to it"}, func(ctx context.Context, _ []string) error {
		res, err := a.hub.Hosts.ListHosts(ctx, &v1.ListHostsRequest{Org: a.org()})
		if err == nil {
			listing[*v1.Host]{"ID,KIND,HEARD,SLOTS,RUNNING,PINNED", hostRow, "No worker host has been heard from. `wheelhouse serve worker` runs one."}.print(a, res.GetHosts())
		}
		return err
	})
	pin := a.verb(help{
		use: "pin POD HOST", short: "Move a pod whose repository is a local path to another worker host",
		long: "The host takes the pod's work once it has a repository at that path. Nothing is copied there, and what is running finishes where it is.",
	}, func(ctx context.Context, args []string) error {
		res, err := a.hub.Hosts.PinPod(ctx, &v1.PinPodRequest{Org: a.org(), Pod: args[0], Host: args[1]})
		if err == nil {
			a.confirm(res, "Pinned pod %v to %s.", term.Bold(args[0]), args[1])
		}
		return err
	})
	return noun("host", "See the worker hosts, and move pods between them", list, pin)
}

func hostRow(host *v1.Host) term.Row {
	kind, heard := "shared", term.Plain(ago(host.GetHeardTime()))
	if host.GetTokenId() != "" {
		kind = "dedicated"
	}
	if host.GetSilent() {
		heard = term.Warn(phrase.Join(", ", ago(host.GetHeardTime()), "silent"))
	}
	pods := lists.Map(host.GetPins(), func(pin *v1.Pin) string { return pin.GetPod() + phrase.If(!pin.GetFound(), " (not found yet)") })
	return term.Row{host.GetId(), kind, heard, host.GetSlots(), len(host.GetActivations()), commas(pods)}
}
