package eventlog

import (
	"context"
	"errors"

	"wheelhouse/internal/domain/org"
	"wheelhouse/internal/storage/store"
	"wheelhouse/internal/support/fault"
)

// The chart's tables are younger than the log. They lack what was written before their migration, and what a hub that
// predates it writes during a rolling upgrade. The org's head says how far they go (store.Head.ChartSequence), and every
// batch and view brings them up to it first, so no reader of the API finds them behind.

// FillCharts brings the chart's tables up to date for every org, for those who read them with SQL. It is one query if none
// is behind. An org whose log cannot be served is passed over, and its writer logs the cause.
func (l *Log) FillCharts(ctx context.Context) error {
	behind, err := l.Store.OrgsWithChartBehind(ctx)
	if err != nil {
		return err
	}
	var failures []error
	for _, orgID := range behind {
		err := l.View(ctx, orgID, func(*org.State) error { return nil })
		switch {
		case ctx.Err() != nil:
			return ctx.Err()
		case errors.Is(err, ErrNoOrg), errors.Is(err, org.ErrUnknownEvent), fault.KindOf(err) == fault.Corrupt:
		default:
			failures = append(failures, err)
		}
	}
	return errors.Join(failures...)
}

func isChartBehind(head store.Head) bool { return head.ChartSequence != head.Sequence }

// fillChart rewrites the chart's tables if an event that they lack may have changed the chart. The head must be locked.
func (r *replica) fillChart(ctx context.Context, tx *store.Tx, head store.Head) error {
	if r.chartChangedBy <= head.ChartSequence {
		return nil
	}
	return tx.Later(func() error { return tx.ReplaceChart(ctx, r.state.ChartRows()) })
}
