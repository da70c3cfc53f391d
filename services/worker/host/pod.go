package host

import (
	"slices"
	"sync"

	"wheelhouse/internal/execution/git"
	"wheelhouse/services/worker/snapshot"
)

// Pod is what the activations of one pod share.
type Pod struct {
	Dir    string
	Mirror *git.Mirror
	Cache  *snapshot.Snapshot
	// GateTurn is held while the gate runs on a base, so that activations that start together run it once.
	GateTurn chan struct{}

	mu sync.Mutex
	// green has the latest runs of the gate that passed, on bases and on goals' work.
	green []GateRun
}

// GateRun names a run of the gate. Recipe changes with anything in the pod that bears on it.
type GateRun struct{ Commit, Recipe string }

// IsGreen reports whether a run is remembered to have passed.
func (p *Pod) IsGreen(run GateRun) bool {
	p.mu.Lock()
	defer p.mu.Unlock()
	return slices.Contains(p.green, run)
}

// SetGreen remembers that a run passed, or forgets it.
func (p *Pod) SetGreen(run GateRun, green bool) {
	const remembered = 64
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.green = slices.DeleteFunc(p.green, func(r GateRun) bool { return r == run }); green {
		p.green = append(p.green[max(0, len(p.green)+1-remembered):], run)
	}
}
