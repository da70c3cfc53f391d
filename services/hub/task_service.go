package hub

import (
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

type taskService struct{ *Hub }

func (h taskService) SubmitTask(ctx context.Context, req *v1.SubmitTaskRequest) (*v1.SubmitTaskResponse, error) {
	return write(ctx, h.Hub, req, func(turn *eventlog.Turn) (*v1.SubmitTaskResponse, error) {
		id, err := turn.SubmitTask(req)
		if err != nil {
			return nil, err
		}
		task := proto.CloneOf(turn.Tasks[id].Task)
		turn.Explain(task, turn.Now)
		return &v1.SubmitTaskResponse{Task: task, Repo: turn.Pods[task.Pod].GetRepo()}, nil
	})
}

func (h taskService) GetTask(ctx context.Context, req *v1.GetTaskRequest) (*v1.GetTaskResponse, error) {
	task, err := h.task(ctx, req.Org, req.Id)
	return &v1.GetTaskResponse{Task: task}, err
}

// task returns a task with its whole text, its answer and what it waits for.
func (h *Hub) task(ctx context.Context, ref, id string) (*v1.Task, error) {
	var live *v1.Task
	orgID, err := h.view(ctx, ref, func(s *org.State, _ org.Caller) error {
		if job := s.Tasks[id]; job != nil {
			live = proto.CloneOf(job.Task)
			s.Explain(live, time.Now())
		}
		return nil
	})
	if err != nil {
		return nil, err
	}
	if live != nil && live.TextBlob == "" && live.AnswerBlob == "" {
		return live, nil
	}
	return fetch(ctx, h, orgID, func(tx *store.Tx) (task *v1.Task, err error) {
		if task = live; task == nil {
			if task, err = storedTask(ctx, tx, id); err != nil {
				return nil, err
			}
		}
		return task, fillTask(ctx, tx, task)
	})
}

func storedTask(ctx context.Context, tx *store.Tx, id string) (*v1.Task, error) {
	task, err := tx.Task(ctx, id)
	if errors.Is(err, store.ErrNotFound) {
		return nil, fault.New(fault.NotFound, "there is no task %.80q; `wheelhouse task list` shows them", id)
	}
	return task, err
}

func fillTask(ctx context.Context, tx store.Reader, task *v1.Task) error {
	blobs, err := tx.Blobs(ctx, task.TextBlob, task.AnswerBlob)
	if text, ok := blobs[task.TextBlob]; ok {
		task.Text = string(text)
	} else if task.TextBlob != "" {
		task.Text = org.Expired(task.Text)
	}
	answer, kept := blobs[task.AnswerBlob]
	if task.Answer = string(answer); !kept && task.AnswerBlob != "" {
		task.Answer = org.Expired("")
	}
	return err
}

func (h taskService) ListTasks(ctx context.Context, req *v1.ListTasksRequest) (*v1.ListTasksResponse, error) {
	page, err := query(ctx, h.Hub, req.Org, func(tx *store.Tx) (*v1.ListTasksResponse, error) {
		tasks, next, err := newestFirst(req, func(page store.Page) ([]*v1.Task, error) { return tx.Tasks(ctx, req.Pod, req.Status, page) })
		return &v1.ListTasksResponse{Tasks: tasks, NextPageToken: next}, err
	})
	if err != nil {
		return nil, err
	}
	if _, err := h.view(ctx, req.Org, func(s *org.State, _ org.Caller) error {
		for _, task := range page.Tasks {
			s.Explain(task, time.Now())
			task.Routes = nil
		}
		return nil
	}); err != nil {
		return nil, err
	}
	return page, h.checkFilters(ctx, req.Org, len(page.Tasks), org.Filters{Pod: req.Pod})
}

// notAMessage matches the events that can change what work waits for.
func notAMessage(e *v1.Event) bool { return e.GetMessagePublished() == nil }

func (h taskService) WatchTask(ctx context.Context, req *v1.WatchTaskRequest, stream api.TaskServiceWatchTaskServerStream) error {
	var sent *v1.Task
	return h.follow(ctx, req.Org, notAMessage, nil, func(orgID string) (bool, error) {
		task, err := h.task(ctx, orgID, req.Id)
		if err != nil || proto.Equal(task, sent) {
			return false, err
		}
		sent = task
		return task.Status != v1.Task_queued && task.Status != v1.Task_running, stream.Send(&v1.WatchTaskResponse{Task: task})
	})
}

// onOpenTask runs a command on a task. If the task has ended, the error says so instead of that there is none.
func onOpenTask[T any, M message[T]](ctx context.Context, h *Hub, req orgRequest, id string, decide func(*eventlog.Turn) error) (M, error) {
	return write(ctx, h, req, func(turn *eventlog.Turn) (M, error) {
		refusal := decide(turn)
		if fault.KindOf(refusal) != fault.NotFound || !org.IsID(id) {
			return nil, refusal
		}
		return nil, turn.Tx(func(ctx context.Context, tx *store.Tx) error {
			task, err := tx.Task(ctx, id)
			if err == nil {
				return fault.New(fault.Refused, "task %s has already ended as %s", id, task.Status)
			} else if errors.Is(err, store.ErrNotFound) {
				return refusal
			}
			return err
		})
	})
}

func (h taskService) CancelTask(ctx context.Context, req *v1.CancelTaskRequest) (*v1.CancelTaskResponse, error) {
	return onOpenTask[v1.CancelTaskResponse](ctx, h.Hub, req, req.Id, func(turn *eventlog.Turn) error { return turn.CancelTask(req.Id) })
}

func (h taskService) SetTaskBudget(ctx context.Context, req *v1.SetTaskBudgetRequest) (*v1.SetTaskBudgetResponse, error) {
	return onOpenTask[v1.SetTaskBudgetResponse](ctx, h.Hub, req, req.Id, func(turn *eventlog.Turn) error { return turn.SetTaskBudget(req.Id, req.Budget) })
}

func (h taskService) RetryTask(ctx context.Context, req *v1.RetryTaskRequest) (*v1.RetryTaskResponse, error) {
	return onOpenTask[v1.RetryTaskResponse](ctx, h.Hub, req, req.Id, func(turn *eventlog.Turn) error { return turn.RetryTask(req.Id, req.MendGate) })
}

func (h taskService) HandOverTask(ctx context.Context, req *v1.HandOverTaskRequest) (*v1.HandOverTaskResponse, error) {
	return onOpenTask[v1.HandOverTaskResponse](ctx, h.Hub, req, req.Id, func(turn *eventlog.Turn) error { return turn.HandOverTask(req) })
}

func (h taskService) JudgeTask(ctx context.Context, req *v1.JudgeTaskRequest) (*v1.JudgeTaskResponse, error) {
	return write(ctx, h.Hub, req, func(turn *eventlog.Turn) (*v1.JudgeTaskResponse, error) {
		reply := new(v1.JudgeTaskResponse)
		return reply, turn.Tx(func(ctx context.Context, tx *store.Tx) error {
			task, err := storedTask(ctx, tx, req.Id)
			if err == nil {
				reply.Task, err = turn.Judge(task, req.Accept, req.Note)
			}
			return err
		})
	})
}

func (h taskService) GetActivation(ctx context.Context, req *v1.GetActivationRequest) (*v1.GetActivationResponse, error) {
	activation, err := h.activation(ctx, req.Org, req.Id)
	return &v1.GetActivationResponse{Activation: activation}, err
}

func (h *Hub) activation(ctx context.Context, ref, id string) (*v1.Activation, error) {
	activation, err := query(ctx, h, ref, func(tx *store.Tx) (*v1.Activation, error) { return tx.Activation(ctx, id) })
	if errors.Is(err, store.ErrNotFound) {
		return nil, fault.New(fault.NotFound, "there is no activation %.80q; `wheelhouse activation list` shows them", id)
	}
	return activation, err
}

func (h taskService) ListActivations(ctx context.Context, req *v1.ListActivationsRequest) (*v1.ListActivationsResponse, error) {
	page, err := query(ctx, h.Hub, req.Org, func(tx *store.Tx) (*v1.ListActivationsResponse, error) {
		activations, next, err := newestFirst(req, func(page store.Page) ([]*v1.Activation, error) {
			return tx.Activations(ctx, req.Worker, req.Task, req.Status, page)
		})
		if err == nil && len(activations) == 0 && req.Task != "" {
			_, err = storedTask(ctx, tx, req.Task)
		}
		return &v1.ListActivationsResponse{Activations: activations, NextPageToken: next}, err
	})
	if err != nil {
		return nil, err
	}
	return page, h.checkFilters(ctx, req.Org, len(page.Activations), org.Filters{Worker: req.Worker})
}

func (h taskService) CancelActivation(ctx context.Context, req *v1.CancelActivationRequest) (*v1.CancelActivationResponse, error) {
	return write(ctx, h.Hub, req, func(turn *eventlog.Turn) (*v1.CancelActivationResponse, error) {
		return nil, turn.CancelActivation(req.Id)
	})
}
