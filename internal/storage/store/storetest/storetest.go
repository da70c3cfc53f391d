// Package storetest lends tests databases that the store has already migrated. It needs pgtest.Main in TestMain.
package storetest

import (
	"context"
	"testing"

	"wheelhouse/internal/storage/postgres/pgtest"
	"wheelhouse/internal/storage/store"
)

var pool = pgtest.Pool{Migrate: func(ctx context.Context, url string) error {
	s, err := store.Open(ctx, url)
	if err == nil {
		s.Close()
	}
	return err
}}

// URL returns the address of a database with no org, which is the test's alone until it ends.
func URL(t testing.TB) string {
	t.Helper()
	return pool.URL(t)
}
