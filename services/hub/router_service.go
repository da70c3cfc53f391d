package hub

import (
	"context"
	"time"

	v1 "wheelhouse/gen/wheelhouse/v1"
	"wheelhouse/internal/domain/org"
	"wheelhouse/internal/storage/eventlog"
	"wheelhouse/internal/storage/store"
)

type routerService struct{ *Hub }

func (h routerService) ListRoutingOrgs(ctx context.Context, _ *v1.ListRoutingOrgsRequest) (*v1.ListRoutingOrgsResponse, error) {
	ids, err := h.dueOrgs(ctx, store.Routing)
	return &v1.ListRoutingOrgsResponse{OrgIds: ids}, err
}

func (h routerService) ListRoutingCases(ctx context.Context, req *v1.ListRoutingCasesRequest) (*v1.ListRoutingCasesResponse, error) {
	return read(ctx, h.Hub, req.Org, func(s *org.State, _ org.Caller) (*v1.ListRoutingCasesResponse, error) {
		return s.RoutingCases(time.Now()), nil
	})
}

func (h routerService) RouteTasks(ctx context.Context, req *v1.RouteTasksRequest) (*v1.RouteTasksResponse, error) {
	return write(ctx, h.Hub, req, func(turn *eventlog.Turn) (*v1.RouteTasksResponse, error) {
		turn.RouteTasks(req.Routes)
		return nil, nil
	})
}

func (h routerService) AdvanceGoals(ctx context.Context, req *v1.AdvanceGoalsRequest) (*v1.AdvanceGoalsResponse, error) {
	return write(ctx, h.Hub, req, func(turn *eventlog.Turn) (*v1.AdvanceGoalsResponse, error) {
		if req.Goal != "" {
			return nil, turn.AdvanceGoal(req.Goal, turn.Blob)
		}
		return nil, turn.Advance(turn.Blob)
	})
}

func (h routerService) ParkRouting(ctx context.Context, req *v1.ParkRoutingRequest) (*v1.ParkRoutingResponse, error) {
	return write(ctx, h.Hub, req, func(turn *eventlog.Turn) (*v1.ParkRoutingResponse, error) {
		turn.ParkRouting(req)
		return nil, nil
	})
}
