package hub

import (
	"cmp"
	"context"
	"errors"
	"time"

	"google.golang.org/protobuf/proto"

	v1 "wheelhouse/gen/wheelhouse/v1"
	api "wheelhouse/gen/wheelhouse/v1/wheelhousev1connect"
	"wheelhouse/internal/domain/org"
	"wheelhouse/internal/storage/eventlog"
	"wheelhouse/internal/storage/store"
	"wheelhouse/internal/support/fault"
)

type goalService struct{ *Hub }

func (h goalService) StartGoal(ctx context.Context, req *v1.StartGoalRequest) (*v1.StartGoalResponse, error) {
	return writeOrRehearse(ctx, h.Hub, req, req.DryRun, func(d *org.Decision) (*v1.StartGoalResponse, error) {
		goal, err := d.StartGoal(req)
		if err != nil || !req.DryRun {
			return &v1.StartGoalResponse{Goal: goal}, err
		}
		goal.Id, goal.Status, goal.Reason = "", v1.Goal_status_unspecified, ""
		return &v1.StartGoalResponse{Goal: goal, Rounds: org.RoundsAhead(goal)}, nil
	})
}

func (h goalService) GetGoal(ctx context.Context, req *v1.GetGoalRequest) (*v1.GetGoalResponse, error) {
	return h.goal(ctx, req.Org, req.Id)
}

// goal reads the projections first and then lays the live state over them, so nothing is older than the call.
func (h *Hub) goal(ctx context.Context, ref, id string) (*v1.GetGoalResponse, error) {
	for {
		reply, err := query(ctx, h, ref, func(tx *store.Tx) (*v1.GetGoalResponse, error) {
			goal, err := tx.Goal(ctx, id)
			if errors.Is(err, store.ErrNotFound) {
				return nil, fault.New(fault.NotFound, "there is no goal %.80q; `wheelhouse goal list` shows them", id)
			} else if err != nil {
				return nil, err
			}
			tasks, err := tx.GoalTasks(ctx, id)
			return &v1.GetGoalResponse{Goal: goal, Tasks: tasks}, err
		})
		if err != nil {
			return nil, err
		}
		overtaken := false
		if _, err := h.view(ctx, ref, func(s *org.State, _ org.Caller) error {
			live := s.ShowGoal(id, time.Now())
			if overtaken = org.GoalIsOpen(reply.Goal) && live.GetRevision() != reply.Goal.Revision; live != nil {
				reply.Goal = live
			}
			for _, task := range reply.Tasks {
				s.Explain(task, time.Now())
				task.Text, task.Routes = "", nil
			}
			return nil
		}); err != nil {
			return nil, err
		}
		if !overtaken {
			return reply, nil
		}
	}
}

func (h goalService) ListGoals(ctx context.Context, req *v1.ListGoalsRequest) (*v1.ListGoalsResponse, error) {
	goals, next, err := newestFirst(req, func(page store.Page) ([]*v1.Goal, error) { return h.matchingGoals(ctx, req, page) })
	if err == nil {
		err = h.checkFilters(ctx, req.Org, len(goals), org.Filters{Pod: req.Pod})
	}
	if err != nil {
		return nil, err
	}
	return &v1.ListGoalsResponse{Goals: goals, NextPageToken: next}, nil
}

// matchingGoals reads on until it has at least a page. The database cannot filter by status, since a goal that it has as
// running is shown as blocked while all its work is held up.
func (h goalService) matchingGoals(ctx context.Context, req *v1.ListGoalsRequest, page store.Page) ([]*v1.Goal, error) {
	var found []*v1.Goal
	for wanted := int(page.Size); len(found) < wanted; page.Size = max(page.Size, defaultPageSize) {
		stored, err := query(ctx, h.Hub, req.Org, func(tx *store.Tx) ([]*v1.Goal, error) { return tx.Goals(ctx, req.Pod, page) })
		if err != nil {
			return nil, err
		}
		if _, err := h.view(ctx, req.Org, func(s *org.State, _ org.Caller) error {
			for _, goal := range stored {
				if goal = cmp.Or(s.ShowGoal(goal.Id, time.Now()), goal); req.Status == 0 || goal.Status == req.Status {
					found = append(found, goal)
				}
			}
			return nil
		}); err != nil {
			return nil, err
		}
		if len(stored) < int(page.Size) {
			break
		}
		page.Before = stored[len(stored)-1].Sequence
	}
	return found, nil
}

func (h goalService) WatchGoal(ctx context.Context, req *v1.WatchGoalRequest, stream api.GoalServiceWatchGoalServerStream) error {
	var sent *v1.GetGoalResponse
	return h.follow(ctx, req.Org, notAMessage, nil, func(orgID string) (bool, error) {
		now, err := h.goal(ctx, orgID, req.Id)
		if err != nil || proto.Equal(now, sent) {
			return false, err
		}
		sent = now
		return !org.GoalIsOpen(now.Goal), stream.Send(&v1.WatchGoalResponse{Goal: now.Goal, Tasks: now.Tasks})
	})
}

func (h goalService) PauseGoal(ctx context.Context, req *v1.PauseGoalRequest) (*v1.PauseGoalResponse, error) {
	return write(ctx, h.Hub, req, func(turn *eventlog.Turn) (*v1.PauseGoalResponse, error) { return nil, turn.PauseGoal(req.Id) })
}

func (h goalService) ResumeGoal(ctx context.Context, req *v1.ResumeGoalRequest) (*v1.ResumeGoalResponse, error) {
	return writeOrRehearse(ctx, h.Hub, req, req.DryRun, func(d *org.Decision) (*v1.ResumeGoalResponse, error) { return d.ResumeGoal(req) })
}

func (h goalService) CancelGoal(ctx context.Context, req *v1.CancelGoalRequest) (*v1.CancelGoalResponse, error) {
	return write(ctx, h.Hub, req, func(turn *eventlog.Turn) (*v1.CancelGoalResponse, error) { return nil, turn.CancelGoal(req.Id) })
}

func (h goalService) SetGoalBudget(ctx context.Context, req *v1.SetGoalBudgetRequest) (*v1.SetGoalBudgetResponse, error) {
	return write(ctx, h.Hub, req, func(turn *eventlog.Turn) (*v1.SetGoalBudgetResponse, error) {
		return nil, turn.SetGoalBudget(req.Id, req.Budget)
	})
}

func (h goalService) SetPlanItem(ctx context.Context, req *v1.SetPlanItemRequest) (*v1.SetPlanItemResponse, error) {
	return write(ctx, h.Hub, req, func(turn *eventlog.Turn) (*v1.SetPlanItemResponse, error) {
		return nil, turn.SetPlanItem(req.Goal, req.Item)
	})
}

func (h goalService) SetProfile(ctx context.Context, req *v1.SetProfileRequest) (*v1.SetProfileResponse, error) {
	return write(ctx, h.Hub, req, func(turn *eventlog.Turn) (*v1.SetProfileResponse, error) { return nil, turn.SetProfile(req.Profile) })
}

func (h goalService) ListProfiles(ctx context.Context, req *v1.ListProfilesRequest) (*v1.ListProfilesResponse, error) {
	return read(ctx, h.Hub, req.Org, func(s *org.State, _ org.Caller) (*v1.ListProfilesResponse, error) {
		return &v1.ListProfilesResponse{Profiles: s.ProfileList()}, nil
	})
}

func (h goalService) DeleteProfile(ctx context.Context, req *v1.DeleteProfileRequest) (*v1.DeleteProfileResponse, error) {
	return write(ctx, h.Hub, req, func(turn *eventlog.Turn) (*v1.DeleteProfileResponse, error) { return nil, turn.DeleteProfile(req.Name) })
}
