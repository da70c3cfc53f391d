package hub

import (
	"context"
	"time"

	v1 "wheelhouse/gen/wheelhouse/v1"
	"wheelhouse/internal/domain/org"
	"wheelhouse/internal/storage/eventlog"
)

type sentinelService struct{ *Hub }

type podRequest interface {
	orgRequest
	GetPod() string
}

func writeInPod[T any, M message[T]](ctx context.Context, h *Hub, req podRequest, decide func(turn *eventlog.Turn, pod string) (M, error)) (M, error) {
	return write(ctx, h, req, func(turn *eventlog.Turn) (M, error) {
		pod, err := turn.PodFor(turn.By, req.GetPod())
		if err != nil {
			return nil, err
		}
		return decide(turn, pod)
	})
}

func readInPod[T any, M message[T]](ctx context.Context, h *Hub, req podRequest, fn func(s *org.State, pod string) (M, error)) (M, error) {
	return read(ctx, h, req.GetOrg(), func(s *org.State, by org.Caller) (M, error) {
		pod, err := s.PodFor(by, req.GetPod())
		if err != nil {
			return nil, err
		}
		return fn(s, pod)
	})
}

func (h sentinelService) GetSentinel(ctx context.Context, req *v1.GetSentinelRequest) (*v1.GetSentinelResponse, error) {
	return readInPod(ctx, h.Hub, req, func(s *org.State, pod string) (*v1.GetSentinelResponse, error) {
		return s.Sentinel(pod, time.Now()), nil
	})
}

func (h sentinelService) PreviewRoute(ctx context.Context, req *v1.PreviewRouteRequest) (*v1.PreviewRouteResponse, error) {
	return readInPod(ctx, h.Hub, req, func(s *org.State, pod string) (*v1.PreviewRouteResponse, error) {
		return s.PreviewRoute(pod, req, time.Now())
	})
}

func (h sentinelService) AddLesson(ctx context.Context, req *v1.AddLessonRequest) (*v1.AddLessonResponse, error) {
	return writeInPod(ctx, h.Hub, req, func(turn *eventlog.Turn, pod string) (*v1.AddLessonResponse, error) {
		return turn.AddLesson(pod, req.Text, req.Domain)
	})
}

func (h sentinelService) ForgetLesson(ctx context.Context, req *v1.ForgetLessonRequest) (*v1.ForgetLessonResponse, error) {
	return writeInPod(ctx, h.Hub, req, func(turn *eventlog.Turn, pod string) (*v1.ForgetLessonResponse, error) {
		return nil, turn.ForgetLesson(pod, req.Id)
	})
}

func (h sentinelService) ImportSentinel(ctx context.Context, req *v1.ImportSentinelRequest) (*v1.ImportSentinelResponse, error) {
	return writeInPod(ctx, h.Hub, req, func(turn *eventlog.Turn, pod string) (*v1.ImportSentinelResponse, error) {
		return turn.ImportSentinel(pod, req)
	})
}
