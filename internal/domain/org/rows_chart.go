package org

import v1 "wheelhouse/gen/wheelhouse/v1"

// ChartRows are the parts of the chart that some events changed, by name. A nil value means that the thing has been deleted.
// A position's row stands for its subscriptions too, and a worker's for its grants. The maps are made on first use.
type ChartRows struct {
	Roles     map[string]*v1.Role
	Pods      map[string]*PodRow
	Positions map[string]*v1.Position
	Workers   map[string]*WorkerRow
	Streams   map[string]*v1.Stream
}

// PodRow is a pod, and whether it has been paused by name.
type PodRow struct {
	Pod    *v1.Pod
	Paused bool
}

// WorkerRow is a worker, and whether it has been paused by name.
type WorkerRow struct {
	Worker *v1.Worker
	Paused bool
}

// IsEmpty reports whether nothing has changed.
func (c *ChartRows) IsEmpty() bool {
	return len(c.Roles)+len(c.Pods)+len(c.Positions)+len(c.Workers)+len(c.Streams) == 0
}

// ChartRows returns the rows of the whole chart. They point into the state.
func (s *State) ChartRows() ChartRows {
	f := fold{State: s, rows: new(Rows)}
	for name := range s.Roles {
		f.projectRole(name)
	}
	for name := range s.Pods {
		f.projectPod(name)
	}
	for name := range s.Positions {
		f.projectPosition(name)
	}
	for name := range s.Workers {
		f.projectWorker(name)
	}
	for name := range s.Streams {
		f.projectStream(name)
	}
	return f.rows.Chart
}

// These add a named thing to the rows as the state now has it, or as deleted if the state lacks it.

func (f fold) projectRole(name string) {
	ensure(&f.rows.Chart.Roles)
	f.rows.Chart.Roles[name] = f.Roles[name]
}

func (f fold) projectPod(name string) {
	var row *PodRow
	if pod := f.Pods[name]; pod != nil {
		row = &PodRow{pod, f.PausedPods[name]}
	}
	ensure(&f.rows.Chart.Pods)
	f.rows.Chart.Pods[name] = row
}

func (f fold) projectPosition(name string) {
	ensure(&f.rows.Chart.Positions)
	f.rows.Chart.Positions[name] = f.Positions[name]
}

func (f fold) projectWorker(name string) {
	var row *WorkerRow
	if worker := f.Workers[name]; worker != nil {
		row = &WorkerRow{worker, f.WorkerStates[name].Paused}
	}
	ensure(&f.rows.Chart.Workers)
	f.rows.Chart.Workers[name] = row
}

func (f fold) projectStream(name string) {
	ensure(&f.rows.Chart.Streams)
	f.rows.Chart.Streams[name] = f.Streams[name]
}
