//go:build unix

package daemon

import (
	"context"
	"errors"
	"fmt"
	"syscall"
	"time"

	"wheelhouse/cmd/wheelhouse/internal/platform"
)

const stopLimit = 2 * time.Minute

// Stop asks the platform in a data folder to stop, and waits until it has. It gives up after stopLimit.
func Stop(ctx context.Context, local platform.Local) error {
	ctx, cancel := context.WithTimeoutCause(ctx, stopLimit, fmt.Errorf("the platform has not stopped within %s; see `wheelhouse logs`", stopLimit))
	defer cancel()
	for signalled := false; local.Running(); {
		// Until its hub answers, the folder may name an earlier run's process, whose number is now another's.
		if !signalled && isReady(ctx, local) {
			pid := local.Address().PID
			if pid <= 1 {
				return fmt.Errorf("the platform in %s runs in a container; stop that", local.Data)
			}
			if err := syscall.Kill(pid, syscall.SIGTERM); err != nil && !errors.Is(err, syscall.ESRCH) {
				return fmt.Errorf("cannot stop process %d: %w", pid, err)
			}
			signalled = true
		}
		select {
		case <-time.After(pollEvery):
		case <-ctx.Done():
			return context.Cause(ctx)
		}
	}
	return nil
}
