package chans

import (
	"context"
	"time"
)

// Lingering returns a context that has ctx's values and ends grace after ctx does. The caller must call the cancel
// function.
func Lingering(ctx context.Context, grace time.Duration) (context.Context, context.CancelFunc) {
	if grace <= 0 {
		return context.WithCancel(ctx)
	}
	later, cancel := context.WithCancel(context.WithoutCancel(ctx))
	stop := context.AfterFunc(ctx, func() { time.AfterFunc(grace, cancel) })
	return later, func() { stop(); cancel() }
}
