package store

import (
	"context"

	"github.com/jackc/pgx/v5"

	"wheelhouse/gen/db"
)

// Within returns one org's view of a transaction that the database's owner has begun, and will end.
func Within(tx pgx.Tx, orgID string) *Tx {
	w := &wire{conn: tx.Conn()}
	return &Tx{orgID: orgID, tx: w, queries: db.New(w)}
}

// SetDormant also holds the org's leases and streams for good, or lets them go. Its risks are reviewed afresh when it wakes.
func (t *Tx) SetDormant(ctx context.Context, dormant bool) error {
	return translate(t.queries.SetDormant(ctx, dormant, t.orgID))
}
