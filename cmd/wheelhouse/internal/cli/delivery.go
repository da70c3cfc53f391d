package cli

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"github.com/spf13/cobra"

	"wheelhouse/cmd/wheelhouse/internal/term"
	v1 "wheelhouse/gen/wheelhouse/v1"
	"wheelhouse/internal/support/phrase"
)

var deliveryListing = listing[*v1.Delivery]{"ID,WAY,STREAM,STATUS,WHEN,SUBJECT,REASON", func(d *v1.Delivery) term.Row {
	way := map[v1.Delivery_Direction]string{v1.Delivery_inbound: " in", v1.Delivery_outbound: " out"}[d.GetDirection()]
	return term.Row{d.GetId(), d.GetTransport() + way, streamsOf(d), toned(d.GetStatus()), ago(d.GetCreateTime()), excerpt(d.GetSubject()), d.GetReason()}
}, "There are no deliveries to show."}

// streamsOf names the streams that wanted a delivery or, with none, the one that it was addressed to.
func streamsOf(d *v1.Delivery) string {
	var names []string
	for _, outcome := range d.GetOutcomes() {
		if outcome.GetStatus() != v1.Delivery_ignored {
			names = append(names, outcome.GetStream())
		}
	}
	return cmp.Or(commas(names), d.GetStream())
}

func (a *App) deliveries() *cobra.Command {
	replay := a.deliveryChange(help{
		use: "replay [ID...]", short: "Offer inbound deliveries to the streams again, or send outbound ones again",
		long:    "No stream takes a delivery twice. One that is sent again keeps its id, and joins the end of its stream's queue.",
		example: "wheelhouse delivery replay --status unmatched\nwheelhouse delivery replay --status parked --stream alerts\nwheelhouse delivery replay ID --to issues",
	}, func(ctx context.Context, id, to string) (*v1.Delivery, error) {
		res, err := a.hub.Delivery.ReplayDelivery(ctx, &v1.ReplayDeliveryRequest{Org: a.org(), Id: id, Stream: to})
		return res.GetDelivery(), err
	})
	drop := a.deliveryChange(help{use: "drop [ID...]", short: "Give up pending or parked deliveries"}, func(ctx context.Context, id, _ string) (*v1.Delivery, error) {
		res, err := a.hub.Delivery.DropDelivery(ctx, &v1.DropDeliveryRequest{Org: a.org(), Id: id})
		return res.GetDelivery(), err
	})
	return noun("delivery", "See what came in and went out through transports, and why", a.deliveryList(), a.deliveryShow(), replay, drop)
}

func deliveryFilter(cmd *cobra.Command, req *v1.ListDeliveriesRequest, status string) {
	cmd.Flags().StringVar(&req.Stream, "stream", "", "only those of this `STREAM`")
	enumFlag(cmd, &req.Status, "status", status)
}

func (a *App) deliveryList() *cobra.Command {
	req := &v1.ListDeliveriesRequest{}
	var limit int
	cmd := a.verb(help{use: "list", short: "List deliveries, newest first"}, func(ctx context.Context, _ []string) error {
		return deliveryListing.printPages(a, limit, func(token string, size int32) ([]*v1.Delivery, string, error) {
			req.Org, req.PageToken, req.PageSize = a.org(), token, size
			res, err := a.hub.Delivery.ListDeliveries(ctx, req)
			return res.GetDeliveries(), res.GetNextPageToken(), err
		})
	})
	deliveryFilter(cmd, req, "only one of")
	limitFlag(cmd, &limit)
	return cmd
}

func (a *App) deliveryShow() *cobra.Command {
	return a.verb(help{use: "show ID", short: "Show a delivery, and what each stream made of it", aliases: []string{"get"}}, func(ctx context.Context, args []string) error {
		res, err := a.hub.Delivery.GetDelivery(ctx, &v1.GetDeliveryRequest{Org: a.org(), Id: args[0]})
		if d := res.GetDelivery(); err == nil {
			a.Show(d, func() {
				a.Out.Fields("Id", term.Bold(d.GetId()), "Status", toned(d.GetStatus()), "Reason", d.GetReason(), "Subject", d.GetSubject(),
					"Transport", d.GetTransport()+", "+d.GetDirection().String(), "Stream", cmp.Or(d.GetStream(), "any of the org's"),
					"Message", d.GetMessage(), "External id", d.GetExternalId(), "Verified with", commas(d.GetSecrets()),
					"Created", when(d.GetCreateTime()), "Updated", when(d.GetUpdateTime()),
					"Attempts", phrase.If(d.GetAttempts() > 0, fmt.Sprint(d.GetAttempts())), "Next attempt", when(d.GetRetryTime()),
					"Replays", phrase.If(d.GetReplays() > 0, fmt.Sprint(d.GetReplays())),
					"Payload", phrase.If(d.GetPayloadBlob() != "", phrase.Count(d.GetPayloadBytes(), "byte")+": wheelhouse blob get "+d.GetPayloadBlob()))
				var rows []term.Row
				for _, o := range d.GetOutcomes() {
					rows = append(rows, term.Row{o.GetStream(), toned(o.GetStatus()), o.GetMessage(), o.GetTask(), o.GetReason()})
				}
				if len(rows) > 0 {
					a.heading("Outcomes")
					a.Out.Table([]string{"STREAM", "STATUS", "MESSAGE", "TASK", "REASON"}, rows)
				}
			})
		}
		return err
	})
}

// deliveryChange makes a verb that changes the named deliveries or, oldest first, all with a status.
func (a *App) deliveryChange(h help, change func(ctx context.Context, id, to string) (*v1.Delivery, error)) *cobra.Command {
	req := &v1.ListDeliveriesRequest{PageSize: pageSize}
	var to string
	cmd := a.verb(h, func(ctx context.Context, ids []string) (err error) {
		switch byStatus := req.GetStatus() != v1.Delivery_status_unspecified; {
		case len(ids) > 0 && (byStatus || req.GetStream() != ""):
			return Usagef("give ids, or pick deliveries with --status and --stream, and not both")
		case byStatus:
			ids, err = a.deliveryIDs(ctx, req)
		case len(ids) == 0:
			return Usagef("give ids, or pick deliveries with --status, such as --status parked")
		}
		var changed []*v1.Delivery
		for i := 0; i < len(ids) && err == nil; i++ {
			var d *v1.Delivery
			if d, err = change(ctx, ids[i], to); err == nil {
				changed = append(changed, d)
			}
		}
		if err == nil || len(changed) > 0 {
			deliveryListing.print(a, changed)
		}
		return err
	})
	deliveryFilter(cmd, req, "in place of ids, all that are one of")
	if cmd.Name() == "replay" {
		cmd.Flags().StringVar(&to, "to", "", "offer inbound deliveries to this `STREAM`, wherever they were addressed")
	}
	return cmd
}

func (a *App) deliveryIDs(ctx context.Context, req *v1.ListDeliveriesRequest) (ids []string, _ error) {
	for req.Org = a.org(); ; {
		res, err := a.hub.Delivery.ListDeliveries(ctx, req)
		if err != nil {
			return nil, err
		}
		for _, d := range res.GetDeliveries() {
			ids = append(ids, d.GetId())
		}
		if req.PageToken = res.GetNextPageToken(); req.PageToken == "" {
			slices.Reverse(ids)
			return ids, nil
		}
	}
}
