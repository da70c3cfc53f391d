// Package ceo is the service that looks across an org's pods. It keeps the register of risks, and composes the executive
// summaries. Each of the two has a loop of its own, so that a failure of one does not hold up the other.
package ceo

import (
	"context"
	"fmt"

	"golang.org/x/sync/errgroup"

	"wheelhouse/internal/wire/react"
)

// Run reviews every org's risks and publishes its summaries until ctx ends. Any number of processes may run it at once.
func Run(ctx context.Context, cfg react.Config) error {
	if err := cfg.Check(); err != nil {
		return fmt.Errorf("ceo: %w", err)
	}
	reviews := reviewer{hub: cfg.Hub, bus: cfg.Bus, logger: cfg.Logger}
	summaries := summariser{hub: cfg.Hub, bus: cfg.Bus}
	group, ctx := errgroup.WithContext(ctx)
	group.Go(func() error { return react.Run(ctx, reviews, reviews.events, cfg.Logger.With("loop", "reviews")) })
	group.Go(func() error { return react.Run(ctx, summaries, summaries.events, cfg.Logger.With("loop", "summaries")) })
	return group.Wait()
}
