package org

import (
	"cmp"
	"fmt"
	"hash/fnv"
	"slices"
	"time"

	statev1 "wheelhouse/gen/wheelhouse/state/v1"
	v1 "wheelhouse/gen/wheelhouse/v1"
	"wheelhouse/internal/domain/routing"
	"wheelhouse/internal/domain/settings"
)

const (
	// casesAtOnce is the most tasks that the router is shown in one call.
	casesAtOnce = 256
	// keptRoutes is how many decisions a task remembers. The log has them all.
	keptRoutes = 10
	// stepAttempts lets an advisor correct a malformed answer once.
	stepAttempts = 2
)

// routingRoom is how many more first attempts may be routed. The router stays just ahead of the hosts, so that each
// decision gains from the outcomes before it. Each place has its own room, so that work whose host is away holds up no other.
func (s *State) routingRoom(place string, now time.Time) int {
	room := int(settings.Concurrency.Number(s.Settings))
	for l, jobs := range s.index().lanes {
		worker := s.Workers[l.worker]
		if l.stage != routed || s.placeOf(l.pod) != place || s.runWait(l.pod, worker, now).lasting() != nil {
			continue
		}
		for _, job := range jobs {
			if s.jobWait(job, worker, now).lasting() != nil {
				continue
			}
			if room--; room == 0 {
				return 0
			}
		}
	}
	return room
}

// mayLackRoutingRoom is a quick test: if it is false, routingRoom is above zero.
func (s *State) mayLackRoutingRoom() bool {
	waiting := 0
	for l, jobs := range s.index().lanes {
		if l.stage == routed {
			waiting += len(jobs)
		}
	}
	return int64(waiting) >= settings.Concurrency.Number(s.Settings)
}

// routable returns the roster of a lane whose tasks need a decision: they have none, or its worker cannot work for now.
// Otherwise it has no candidates, and later is when that may change by itself.
func (s *State) routable(l lane, now time.Time) (r roster, later time.Time) {
	if l.stage != unrouted && (l.stage != routed || s.runWait(l.pod, s.Workers[l.worker], now).lasting() == nil) {
		return roster{}, time.Time{}
	}
	r, w := s.roster(l, now)
	if w != nil {
		return roster{}, w.until
	}
	return r, time.Time{}
}

// routeTime is when the router next has a task to decide on. Zero means never.
func (s *State) routeTime(now time.Time) (due time.Time) {
	if s.GoalsAreDue() {
		return now
	}
	full := map[string]bool{}
	for l := range s.index().lanes {
		r, later := s.routable(l, now)
		if due = sooner(due, later); len(r.candidates) == 0 {
			continue
		}
		place := s.placeOf(l.pod)
		if l.failed != "" || !full[place] && (!s.mayLackRoutingRoom() || s.routingRoom(place, now) > 0) {
			return now
		}
		full[place] = true
	}
	return due
}

// RoutingCases returns the oldest tasks that need a worker and could have one.
func (s *State) RoutingCases(now time.Time) *v1.ListRoutingCasesResponse {
	type pending struct {
		job    *statev1.TaskState
		roster roster
		first  bool
	}
	s.encodeModels()
	var all []pending
	for l, jobs := range s.index().lanes {
		if r, _ := s.routable(l, now); len(r.candidates) > 0 {
			for _, job := range jobs[:min(len(jobs), casesAtOnce)] {
				all = append(all, pending{job, r, l.failed == ""})
			}
		}
	}
	slices.SortFunc(all, func(a, b pending) int { return cmp.Compare(a.job.Task.Sequence, b.job.Task.Sequence) })
	reply, rooms := &v1.ListRoutingCasesResponse{Sentinels: map[string][]byte{}, DueGoals: s.dueGoals()}, map[string]int{}
	for _, p := range all {
		place := s.placeOf(p.job.Task.Pod)
		room, known := rooms[place]
		if !known {
			room = s.routingRoom(place, now)
		}
		if p.first {
			room--
		}
		rooms[place] = room
		if (!p.first || room >= 0) && len(reply.Cases) < casesAtOnce {
			reply.Cases = append(reply.Cases, s.routingCase(p.job, p.roster, now))
			reply.Sentinels[p.job.Task.Pod] = s.Sentinels[p.job.Task.Pod].GetModel()
		}
	}
	return reply
}

func (s *State) routingCase(job *statev1.TaskState, r roster, now time.Time) *v1.RoutingCase {
	task, pod := job.Task, s.Pods[job.Task.Pod]
	seed := fnv.New64a()
	fmt.Fprint(seed, task.Id, task.Revision)
	failed, limit := failures(job)
	r = s.affordable(r, task, failed, now)
	return &v1.RoutingCase{
		Task: task.Id, Revision: task.Revision, Pod: task.Pod, Candidates: r.candidates, Exclusions: r.exclusions,
		Failures: asFailures(failed), Features: featuresOf(task), HasCheck: hasCheck(task), MaxAttempts: int32(limit), Seed: seed.Sum64(),
		Target: pod.GetTarget(), ConfidenceFloor: pod.GetConfidenceFloor(), SentinelRevision: s.Sentinels[task.Pod].GetRevision(),
	}
}

// hasCheck reports whether a task's failure can be told from its success. In a goal it always can, and the gate has shown
// itself a check of any task that it has failed.
func hasCheck(task *v1.Task) bool {
	return task.Check != "" || task.MendGate || task.Part != nil ||
		slices.ContainsFunc(task.Attempts, func(a *v1.Attempt) bool { return a.Result.GetOutcome() == v1.Result_gate_failed })
}

// failures returns the failed attempts that the router must weigh, and how many attempts the task may have with them.
// A retry starts a checked task afresh, and gives one without a check, which has a single attempt, one more.
func failures(job *statev1.TaskState) (failed []*v1.Attempt, limit int) {
	earlier, since := workersFailures(job.Task.Attempts[:job.EarlierAttempts]), workersFailures(job.Task.Attempts[job.EarlierAttempts:])
	if isStep(job.Task) {
		return since, stepAttempts
	}
	if hasCheck(job.Task) {
		return since, routing.DefaultMaxAttempts
	}
	return append(earlier, since...), len(earlier) + 1
}

func workersFailures(attempts []*v1.Attempt) []*v1.Attempt {
	return slices.DeleteFunc(slices.Clone(attempts), func(a *v1.Attempt) bool { return !IsWorkersFailure(a.Result.GetOutcome()) })
}

// RouteTasks records the router's decisions, except those that events have overtaken.
func (d *Decision) RouteTasks(routes []*v1.Route) {
	for _, route := range routes {
		job := d.Tasks[route.Case.GetTask()]
		if job == nil || job.Task.Revision != route.Case.Revision {
			continue
		}
		task := job.Task
		switch r, _ := d.routable(d.index().laneOf(job), d.Now); {
		case len(r.candidates) == 0:
		case route.Worker == "":
			blocked := &v1.TaskBlocked{Id: task.Id, Reason: route.Reason, Route: route}
			failed, _ := failures(job)
			if len(failed) > 0 {
				last := failed[len(failed)-1]
				blocked.Reason += fmt.Sprintf(" The last attempt, by %s: %s", last.Worker, last.Result.Detail)
				blocked.OutputBlob = last.Result.OutputBlob
			}
			d.emitFrom(taskOrigin(task), blocked)
			if hasCheck(task) {
				d.observe(task, failed, false)
			}
		case slices.ContainsFunc(r.candidates, func(c *v1.Candidate) bool { return c.Worker == route.Worker }):
			d.emitFrom(taskOrigin(task), &v1.TaskRouted{Id: task.Id, Route: route})
		}
	}
}

func withRoute(routes []*v1.Route, route *v1.Route) []*v1.Route {
	if route == nil {
		return routes
	}
	return append(routes[max(0, len(routes)+1-keptRoutes):], route)
}
