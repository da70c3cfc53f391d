package hub

import (
	"cmp"
	"context"

	v1 "wheelhouse/gen/wheelhouse/v1"
	"wheelhouse/internal/domain/org"
	"wheelhouse/internal/storage/eventlog"
	"wheelhouse/internal/support/ratelimit"
)

type hostService struct{ *Hub }

func (h hostService) ListHosts(ctx context.Context, req *v1.ListHostsRequest) (*v1.ListHostsResponse, error) {
	known, err := h.knownHosts(ctx, req.Org)
	if err != nil {
		return nil, err
	}
	return read(ctx, h.Hub, req.Org, func(s *org.State, _ org.Caller) (*v1.ListHostsResponse, error) { return s.Hosts(known), nil })
}

func (h hostService) PinPod(ctx context.Context, req *v1.PinPodRequest) (*v1.PinPodResponse, error) {
	known, err := h.knownHosts(ctx, req.Org)
	if err != nil {
		return nil, err
	}
	return write(ctx, h.Hub, req, func(turn *eventlog.Turn) (*v1.PinPodResponse, error) {
		return nil, turn.PinPod(req.Pod, req.Host, known)
	})
}

func (h hostService) knownHosts(ctx context.Context, ref string) ([]*v1.Host, error) {
	orgID, err := h.view(ctx, ref, nil)
	if err != nil {
		return nil, err
	}
	return h.hostsOf(ctx, orgID)
}

func (h hostService) GetAllowance(ctx context.Context, req *v1.GetAllowanceRequest) (*v1.GetAllowanceResponse, error) {
	return read(ctx, h.Hub, req.Org, func(s *org.State, _ org.Caller) (*v1.GetAllowanceResponse, error) {
		return &v1.GetAllowanceResponse{Allowance: cmp.Or(s.Allowance, new(v1.Allowance)), RateLimits: ratelimit.Or(s.Allowance.GetRateLimits(), h.limits.Defaults)}, nil
	})
}

func (h hostService) SetAllowance(ctx context.Context, req *v1.SetAllowanceRequest) (*v1.SetAllowanceResponse, error) {
	return write(ctx, h.Hub, req, func(turn *eventlog.Turn) (*v1.SetAllowanceResponse, error) {
		return nil, turn.SetAllowance(req.Allowance)
	})
}

func (h hostService) Probe(ctx context.Context, req *v1.ProbeRequest) (*v1.ProbeResponse, error) {
	reply, err := write(ctx, h.Hub, req, func(turn *eventlog.Turn) (*v1.ProbeResponse, error) {
		id, err := turn.RequestProbe(req)
		return &v1.ProbeResponse{Activation: &v1.Activation{Id: id}}, err
	})
	if err != nil {
		return nil, err
	}
	id := reply.Activation.Id
	itsEnd := func(e *v1.Event) bool { return e.GetActivationEnded().GetId() == id }
	return reply, h.follow(ctx, req.Org, itsEnd, nil, func(orgID string) (bool, error) {
		var open bool
		_, err := h.view(ctx, orgID, func(s *org.State, _ org.Caller) error {
			open = s.ProbeIsWaiting(id) || s.Running(id) != nil
			return nil
		})
		if err != nil || open {
			return false, err
		}
		reply.Activation, err = h.activation(ctx, orgID, id)
		return true, err
	})
}
