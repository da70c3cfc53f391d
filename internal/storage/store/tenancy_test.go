package store_test

import (
	"context"
	"errors"
	"fmt"
	"os"
	"strings"
	"testing"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgconn"

	"wheelhouse/internal/storage/postgres/pgtest"
	"wheelhouse/internal/storage/store"
)

func TestMain(m *testing.M) { os.Exit(pgtest.Main(m)) }

// database is a migrated database, with a connection as its owner.
type database struct {
	*store.Store
	t     *testing.T
	url   string
	owner *pgx.Conn
}

func open(t *testing.T) database {
	t.Parallel()
	d := database{t: t, url: pgtest.URL(t)}
	var err error
	d.Store, err = store.Open(t.Context(), d.url)
	d.ok(err)
	t.Cleanup(d.Close)
	d.owner, err = pgx.Connect(t.Context(), d.url)
	d.ok(err)
	t.Cleanup(func() { _ = d.owner.Close(context.Background()) })
	return d
}

func (d database) ok(err error) {
	d.t.Helper()
	if err != nil {
		d.t.Fatal(err)
	}
}

func (d database) exec(sql string) {
	d.t.Helper()
	_, err := d.owner.Exec(d.t.Context(), sql)
	d.ok(err)
}

func (d database) column(sql string, args ...any) []string {
	d.t.Helper()
	rows, _ := d.owner.Query(d.t.Context(), sql, args...)
	values, err := pgx.CollectRows(rows, pgx.RowTo[string])
	d.ok(err)
	return values
}

const ourRelations = `FROM pg_class WHERE relnamespace = current_schema()::regnamespace AND relkind IN ('r', 'p', 'v', 'm') AND relname <> 'goose_db_version'`

// fill gives org_a and org_b a row in every table of the catalogue, and returns the tables.
func (d database) fill() []string {
	tables := d.column("SELECT relname " + ourRelations)
	if len(tables) < 14 {
		d.t.Fatalf("the catalogue has only %v", tables)
	}
	for _, table := range tables {
		d.exec(d.insert(table, "org_a") + ";" + d.insert(table, "org_b"))
	}
	return tables
}

func (d database) insert(table, orgID string) string {
	values := d.column(`SELECT CASE typcategory WHEN 'N' THEN '1' WHEN 'B' THEN 'true' WHEN 'D' THEN 'now()' WHEN 'A' THEN '''{}''' ELSE quote_literal($2::text) END
		FROM pg_attribute JOIN pg_type t ON t.oid = atttypid WHERE attrelid = $1::text::regclass AND attnum > 0 ORDER BY attnum`, table, orgID)
	return fmt.Sprintf("INSERT INTO %s VALUES (%s)", table, strings.Join(values, ", "))
}

func (d database) orgsIn(table string) string {
	return strings.Join(d.column("SELECT org_id FROM "+table+" ORDER BY 1"), " ")
}

func isDenied(err error) bool {
	failure, ok := errors.AsType[*pgconn.PgError](err)
	return ok && failure.Code == "42501"
}

func TestEveryTableIsSealed(t *testing.T) {
	d := open(t)
	tables := d.fill()
	if unsealed := d.column("SELECT relname " + ourRelations + " AND NOT (relrowsecurity AND relforcerowsecurity)"); len(unsealed) > 0 {
		t.Errorf("%v lack forced row-level security; CALL seal in their migration", unsealed)
	}
	d.exec("SET ROLE wheelhouse_app")
	for _, table := range tables {
		d.exec("RESET wheelhouse.org")
		if seen := d.orgsIn(table); seen != "" {
			t.Errorf("with no org, %s shows %q", table, seen)
		}
		d.exec("SET wheelhouse.org = 'org_a'")
		if seen := d.orgsIn(table); seen != "org_a" {
			t.Errorf("to org_a, %s shows %q", table, seen)
		}
		for _, sql := range []string{d.insert(table, "org_c"), "UPDATE " + table + " SET org_id = 'org_c'"} {
			if _, err := d.owner.Exec(t.Context(), sql); !isDenied(err) {
				t.Errorf("as org_a, %s gave %v", sql, err)
			}
		}
	}
	for _, sql := range []string{"UPDATE events SET data = ''", "DELETE FROM events", "TRUNCATE events", "ALTER TABLE events DISABLE ROW LEVEL SECURITY"} {
		if _, err := d.owner.Exec(t.Context(), sql); !isDenied(err) {
			t.Errorf("as the serving role, %s gave %v", sql, err)
		}
	}
	if loose := d.column(`SELECT proname FROM pg_proc WHERE pronamespace = current_schema()::regnamespace AND prosecdef
		AND (proconfig IS NULL OR has_function_privilege('public', oid, 'EXECUTE'))`); len(loose) > 0 {
		t.Errorf("%v look across orgs, and are open to all or have no fixed search_path", loose)
	}
}

func TestTheStoreServesAsTheConfinedRole(t *testing.T) {
	d := open(t)
	d.fill()
	head := func(tx *store.Tx) error {
		_, err := tx.Head(t.Context())
		return err
	}
	d.ok(d.In(t.Context(), "org_a", head))
	d.exec("ALTER POLICY tenant ON orgs USING (false)")
	if err := d.In(t.Context(), "org_a", head); !errors.Is(err, store.ErrNotFound) {
		t.Errorf("a row that the tenants' policy hides gave %v", err)
	}
	if err := d.In(t.Context(), "org_a'", head); err == nil || !strings.Contains(err.Error(), "not an org's id") {
		t.Errorf("a malformed id gave %v", err)
	}
}

func TestErasingAnOrgLeavesNoRowOfItAndAllOfAnother(t *testing.T) {
	d := open(t)
	tables := d.fill()
	d.ok(d.In(t.Context(), "org_a", func(tx *store.Tx) error { return tx.EraseOrg(t.Context()) }))
	for _, table := range tables {
		if left := d.orgsIn(table); left != "org_b" {
			t.Errorf("%s has rows of %q", table, left)
		}
	}
}

func TestADatabaseOfALaterVersionIsRefused(t *testing.T) {
	d := open(t)
	d.exec("INSERT INTO goose_db_version (version_id, is_applied) VALUES (9999, true)")
	if _, err := store.Open(t.Context(), d.url); err == nil || !strings.Contains(err.Error(), "run a later wheelhouse") {
		t.Errorf("got %v", err)
	}
}

func TestOnlyOneProcessLeads(t *testing.T) {
	d := open(t)
	led := false
	d.ok(d.Lead(t.Context(), "relay", func(ctx context.Context) error {
		d.ok(d.Lead(ctx, "relay", func(context.Context) error { return errors.New("a second one leads") }))
		d.exec("SELECT pg_terminate_backend(pid) FROM pg_locks WHERE locktype = 'advisory' AND database = (SELECT oid FROM pg_database WHERE datname = current_database())")
		<-ctx.Done()
		led = true
		return nil
	}))
	if !led {
		t.Error("nobody led")
	}
}
