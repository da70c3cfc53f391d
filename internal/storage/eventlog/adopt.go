package eventlog

import (
	"context"
	"time"

	"wheelhouse/internal/domain/org"
	"wheelhouse/internal/storage/store"
)

// Adopt checks the whole hash chain of an org whose events have been put in place from a file, and makes its
// projections, its snapshot and its due times. It returns the head, and the state there.
func Adopt(ctx context.Context, tx *store.Tx, orgID string, dormant bool) (store.Head, *org.State, error) {
	w := &writer{Log: &Log{Config: Config{Now: time.Now}}, orgID: orgID}
	r := &replica{state: org.New(orgID)}
	if dormant {
		if err := tx.SetDormant(ctx, true); err != nil {
			return store.Head{}, nil, err
		}
	}
	if err := w.rebuild(ctx, tx, r); err != nil || !r.state.Dormant {
		return r.head(), r.state, err
	}
	return r.head(), r.state, tx.SetDormant(ctx, true) // The rebuild has made streams due, and these must be held too.
}
