package org

import (
	"fmt"
	"time"

	"google.golang.org/protobuf/proto"

	statev1 "wheelhouse/gen/wheelhouse/state/v1"
	v1 "wheelhouse/gen/wheelhouse/v1"
)

// ShowGoal returns a copy of a goal that is in the state, explained, or nil.
func (s *State) ShowGoal(id string, now time.Time) *v1.Goal {
	p := s.Goals[id]
	if p == nil {
		return nil
	}
	goal := proto.CloneOf(p.Goal)
	if goal.Status == v1.Goal_running {
		goal.Status, goal.Reason = s.doing(p, now)
	}
	return goal
}

var doings = map[v1.Part_Kind]string{
	v1.Part_define: "setting the completion check", v1.Part_plan: "planning", v1.Part_scout: "scouting", v1.Part_examine: "running the completion check",
}

// doing says what a running goal is at. If all its work is held up by a budget, a credential or the like, it is blocked.
func (s *State) doing(p *statev1.GoalState, now time.Time) (v1.Goal_Status, string) {
	var stuck *wait
	doing := routerWait
	for _, job := range s.jobsOf(p) {
		if job.Held != nil || job.Task.Status == v1.Task_blocked {
			continue
		}
		if doing = doings[job.Task.Part.Kind]; doing == "" {
			doing = fmt.Sprintf("round %d", p.Goal.Round)
		}
		if job.Task.Status == v1.Task_running {
			return v1.Goal_running, doing
		}
		switch w := s.taskWait(job, now); {
		case w.passing:
			return v1.Goal_running, doing
		case w.retries:
			return v1.Goal_running, doing + ": " + w.reason
		default:
			stuck = w
		}
	}
	if stuck != nil {
		return v1.Goal_blocked, stuck.reason
	}
	return v1.Goal_running, doing
}

// heldWait says what a task whose result is held waits for.
func (s *State) heldWait(job *statev1.TaskState, now time.Time) *wait {
	p := s.Goals[job.Task.Part.Goal]
	if ask := askAbout(p, job.Task.Id); ask != nil {
		return waitFor("waiting for a person to approve its commit; run `wheelhouse answer %s`", ask.Asked.Question.Id)
	}
	for _, other := range s.jobsOf(p) {
		if step := other.Task; step.Part.Subject == job.Task.Id {
			if step.Status == v1.Task_queued && other.Held == nil {
				return waitFor("its %s has not started: %s", step.Part.Kind, s.taskWait(other, now).reason)
			}
			return waitFor("its %s, by %s, is %s", step.Part.Kind, step.Worker, step.Status)
		}
	}
	if w := s.goalWait(job.Task); w != nil {
		return w
	}
	return waitFor("it has passed, and waits its turn to be merged")
}

func (s *State) goalWait(task *v1.Task) *wait {
	if g := s.Goals[task.Part.GetGoal()].GetGoal(); g.GetStatus() == v1.Goal_paused {
		return waitFor("its goal is paused; run `wheelhouse goal resume %s`", g.Id)
	}
	return nil
}
