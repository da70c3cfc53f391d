package pgtest_test

import (
	"context"
	"errors"
	"os"
	"testing"

	"github.com/jackc/pgx/v5"

	"wheelhouse/internal/storage/postgres/pgtest"
)

func TestMain(m *testing.M) { os.Exit(pgtest.Main(m)) }

func TestEachTestOwnsAnEmptyDatabase(t *testing.T) {
	for range 4 {
		t.Run("parallel", func(t *testing.T) {
			t.Parallel()
			// The connection stays open, so the drop must cope with it.
			conn, err := pgx.Connect(t.Context(), pgtest.URL(t))
			if err != nil {
				t.Fatal(err)
			}
			if _, err := conn.Exec(t.Context(), "CREATE TABLE same_name (id int)"); err != nil {
				t.Fatal(err)
			}
			var likeProduction bool
			err = conn.QueryRow(t.Context(), `SELECT rolcreaterole AND NOT rolsuper AND NOT rolbypassrls AND r.oid = datdba
				FROM pg_roles r, pg_database WHERE rolname = current_user AND datname = current_database()`).Scan(&likeProduction)
			if err != nil || !likeProduction {
				t.Fatalf("an owner with CREATEROLE and no more = %t, %v", likeProduction, err)
			}
		})
	}
}

func TestAPoolLendsNothingThatAnEarlierTestLeft(t *testing.T) {
	// The connections stay open, so emptying must cope with them.
	run := func(ctx context.Context, url, sql string) error {
		conn, err := pgx.Connect(ctx, url)
		if err == nil {
			_, err = conn.Exec(ctx, sql)
		}
		return err
	}
	migrations := 0
	pool := pgtest.Pool{Migrate: func(ctx context.Context, url string) error {
		migrations++
		return run(ctx, url, "CREATE TABLE notes (id int PRIMARY KEY); CREATE TABLE version AS SELECT 1 AS n")
	}}
	for _, step := range []struct {
		leave      string
		migrations int
	}{
		{"", 1},
		{"BEGIN; LOCK notes", 1},
		{"ALTER TABLE notes ADD CHECK (id > 1) NOT VALID", 1},
		{"UPDATE version SET n = 2", 2},
		{"", 3},
	} {
		t.Run("", func(t *testing.T) {
			url := pool.URL(t)
			err := errors.Join(run(t.Context(), url, "INSERT INTO notes VALUES (1), (2); INSERT INTO notes SELECT n + 2 FROM version; INSERT INTO notes VALUES (4)"),
				run(t.Context(), url, step.leave))
			if err != nil || migrations != step.migrations {
				t.Errorf("got %d migrations and %v, want %d", migrations, err, step.migrations)
			}
		})
	}
}
