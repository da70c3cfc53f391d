// Package desktop is the runtime of a worker that performs steps with a private X display.
package desktop

import (
	"context"

	"wheelhouse/internal/execution/runtimes"
	"wheelhouse/internal/execution/runtimes/stepped"
	"wheelhouse/internal/execution/steps"
)

// Runtime runs `wheelhouse check desktop`, and is tested with that command.
type Runtime struct{}

// Run implements runtimes.Runtime.
func (Runtime) Run(ctx context.Context, s *runtimes.Session) (runtimes.Report, error) {
	return stepped.Run(ctx, s, steps.Desktop, s.Assignment.GetWorker().GetDesktop())
}

// Probe implements runtimes.Runtime.
func (Runtime) Probe(ctx context.Context, s *runtimes.Session) (runtimes.Report, error) {
	return stepped.Probe(ctx, s, steps.Desktop)
}
