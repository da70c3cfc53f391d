package store

import (
	"context"

	"github.com/jackc/pgx/v5"

	"wheelhouse/gen/db"
)

// Within returns one org's view of a transaction that the database's owner has begun, and will end.
func Within(tx pgx.Tx, orgID string) *Tx {
	w := &pipeline{conn: tx.Conn()}
	return &Tx{orgID: orgID, tx: w, queries: db.New(w)}
}

// SetDormant marks the org as dormant or awake. While it is dormant its leases never expire and no hub can hold its streams.
// Waking ends both at once, and has its risks reviewed afresh.
func (t *Tx) SetDormant(ctx context.Context, dormant bool) error {
	return translate(t.queries.SetDormant(ctx, dormant, t.orgID))
}
