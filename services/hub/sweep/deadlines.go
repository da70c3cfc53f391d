package sweep

import (
	"context"

	"wheelhouse/internal/storage/eventlog"
	"wheelhouse/internal/storage/store"
	"wheelhouse/services/hub/dispatch"
)

func (sw *sweeper) deadlines(ctx context.Context) error {
	orgs, err := dispatch.DueOrgs(ctx, sw.cfg.Store, store.Sweeping, sw.cfg.Now())
	if err != nil {
		return err
	}
	return dispatch.Maintain(ctx, sw.cfg.Log, orgs, func(turn *eventlog.Turn) error {
		turn.Sweep()
		return nil
	})
}
