// Package periodic repeats the work that every hub does in the background.
package periodic

import (
	"context"
	"log/slog"
	"time"
)

// Task is one piece of background work.
type Task struct {
	// Name completes the sentence "cannot ..." in the log.
	Name string
	// Every is the pause between the end of one pass and the start of the next.
	Every time.Duration
	// Do makes one pass. It returns when its context ends, if not before.
	Do func(context.Context) error
}

// Run makes a pass at once and then after each pause, until ctx ends. Of consecutive failures it logs only the first.
func (t Task) Run(ctx context.Context, logger *slog.Logger) {
	failing := false
	for {
		err := t.Do(ctx)
		if err != nil && !failing && ctx.Err() == nil {
			logger.Warn("cannot "+t.Name+"; trying again", "error", err)
		}
		failing = err != nil
		select {
		case <-ctx.Done():
			return
		case <-time.After(t.Every):
		}
	}
}
