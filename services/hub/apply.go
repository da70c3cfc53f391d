package hub

import (
	"context"
	"errors"
	"time"

	"google.golang.org/protobuf/proto"

	v1 "wheelhouse/gen/wheelhouse/v1"
	"wheelhouse/internal/domain/org"
	"wheelhouse/internal/storage/eventlog"
)

func (h orgService) Apply(ctx context.Context, req *v1.ApplyRequest) (*v1.ApplyResponse, error) {
	decide := func(d *org.Decision) (*v1.ApplyResponse, error) { return d.Apply(proto.CloneOf(req.Chart), req.Prune) }
	c, name, reply := callOf(ctx), req.Chart.Org, new(v1.ApplyResponse)
	mayCreate := c.Level == v1.Access_operator && name != ""
	cmd := command(ctx, h.Hub, req, func(turn *eventlog.Turn) (*v1.ApplyResponse, error) { return decide(turn.Decision) })
	switch {
	case req.DryRun:
		if mayCreate && errors.Is(h.inNamedOrg(ctx, name, h.exists(ctx)), eventlog.ErrNoOrg) {
			return decide(org.New("").Decide(c.Caller, time.Now(), eventlog.NewRandom(), org.NewRows()))
		}
		return rehearse(ctx, h.Hub, name, decide)
	case mayCreate:
		return reply, h.createOrUpdate(ctx, name, reply, cmd)
	}
	return reply, h.inOrg(ctx, name, func(id string) error { return h.log.Submit(ctx, id, cmd, reply) })
}

func (h *Hub) exists(ctx context.Context) func(orgID string) error {
	return func(orgID string) error { return h.log.View(ctx, orgID, func(*org.State) error { return nil }) }
}

func (h orgService) GetChart(ctx context.Context, req *v1.GetChartRequest) (*v1.GetChartResponse, error) {
	if req.At == nil {
		now, err := h.readChart(ctx, req.Org)
		return &v1.GetChartResponse{Chart: now}, err
	}
	then, err := h.stateAt(ctx, req.Org, req)
	if err != nil {
		return nil, err
	}
	return &v1.GetChartResponse{Chart: then.Chart()}, nil
}

// readChart returns a copy of an org's chart.
func (h *Hub) readChart(ctx context.Context, ref string) (*v1.Chart, error) {
	return read(ctx, h, ref, func(s *org.State, _ org.Caller) (*v1.Chart, error) { return s.Chart(), nil })
}

// editChart lets edit change a copy of the chart, and makes the org match it. On a repeated key edit is not called.
func (h *Hub) editChart(ctx context.Context, req orgRequest, dryRun bool, edit func(*v1.Chart, org.Caller) error) (*v1.ApplyResponse, error) {
	decide := func(d *org.Decision) (*v1.ApplyResponse, error) {
		next := d.Chart()
		if err := edit(next, d.By); err != nil {
			return nil, err
		}
		return d.SetChart(proto.CloneOf(next)) // The state keeps it, so it must share nothing with the request.
	}
	return writeOrRehearse(ctx, h, req, dryRun, decide)
}
