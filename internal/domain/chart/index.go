package chart

import v1 "wheelhouse/gen/wheelhouse/v1"

// index finds the things of one chart by name. The chart need not be valid.
type index struct {
	roles     map[string]*v1.Role
	models    map[string]*v1.Model
	pods      map[string]*v1.Pod
	positions map[string]*v1.Position
	workers   map[string]*v1.Worker
	streams   map[string]*v1.Stream
	orgBudget *v1.Budget
	workersIn map[string][]*v1.Worker // by position
	staffed   map[string]bool         // the pods that have an AI worker
	advised   map[string]bool         // the pods that have an AI advisor
}

func newIndex(c *v1.Chart) *index {
	x := &index{
		roles:     byName(c.GetRoles()),
		models:    byName(c.GetModels()),
		orgBudget: c.GetBudget(),
		pods:      byName(c.GetPods()),
		positions: byName(c.GetPositions()),
		workers:   byName(c.GetWorkers()),
		streams:   byName(c.GetStreams()),
		workersIn: map[string][]*v1.Worker{},
		staffed:   map[string]bool{},
		advised:   map[string]bool{},
	}
	for _, worker := range c.GetWorkers() {
		x.workersIn[worker.Position] = append(x.workersIn[worker.Position], worker)
		if !isPerson(worker) {
			pod := x.podOf(worker).GetName()
			x.staffed[pod] = true
			x.advised[pod] = x.advised[pod] || worker.Advisor
		}
	}
	return x
}

// podOf returns nil for a worker in no pod.
func (x *index) podOf(worker *v1.Worker) *v1.Pod {
	return x.pods[x.positions[worker.GetPosition()].GetPod()]
}

// span is a position's place in a depth-first walk of the tree. The zero span is above nothing and below nothing.
type span struct{ first, last int }

// above reports whether the other position reports to this one, directly or not.
func (s span) above(other span) bool { return s.first < other.first && other.first <= s.last }

func spans(c *v1.Chart) map[string]span {
	children := map[string][]string{}
	for _, position := range c.Positions {
		children[position.ReportsTo] = append(children[position.ReportsTo], position.Name)
	}
	all, count := map[string]span{}, 0
	var walk func(parent string)
	walk = func(parent string) {
		for _, child := range children[parent] {
			count++
			first := count
			walk(child)
			all[child] = span{first, count}
		}
	}
	walk("")
	return all
}
