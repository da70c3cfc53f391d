package handlers

import (
	"context"

	"google.golang.org/protobuf/proto"

	v1 "wheelhouse/gen/wheelhouse/v1"
	"wheelhouse/internal/domain/org"
	"wheelhouse/services/hub/dispatch"
)

// ChartService changes the chart one thing at a time. Every write is an edit that editChart checks as a whole,
// so any may return Invalid, with a Problem for each mistake that the chart would then have.
type ChartService struct {
	Orgs *dispatch.Orgs
}

// editChart lets edit change a copy of the chart, and makes the org match it. On a repeated key edit is not called.
func editChart(ctx context.Context, orgs *dispatch.Orgs, req dispatch.Request, dryRun bool, edit func(*v1.Chart, org.Caller) error) (*v1.ApplyResponse, error) {
	decide := func(d *org.Decision) (*v1.ApplyResponse, error) {
		next := d.Chart()
		if err := edit(next, d.By); err != nil {
			return nil, err
		}
		return d.SetChart(proto.CloneOf(next)) // The state keeps it, so it must share nothing with the request.
	}
	return dispatch.WriteOrRehearse(ctx, orgs, req, dryRun, decide)
}
