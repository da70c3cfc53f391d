package pgtest

import (
	"context"
	"errors"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/jackc/pgx/v5"
)

// Pool lends databases that have a schema and no rows. Emptying one is far quicker than creating and migrating
// another. It is safe in parallel tests.
type Pool struct {
	// Migrate gives a new database its schema.
	Migrate func(ctx context.Context, url string) error

	mu   sync.Mutex
	idle []*lent
}

// lent is a migrated database.
type lent struct {
	name string
	// conn is the superuser's, and stays open so that its caches are warm.
	conn *pgx.Conn
	// filled is a query for those of the tables, empty after Migrate, that now have rows.
	filled string
	// stamp is a query whose answer changes with anything but those rows, and clean is its answer.
	stamp, clean string
}

// catalogues are where a test's change to a schema, to rights or to the planner's statistics would show.
var catalogues = []string{
	"pg_class", "pg_attribute", "pg_constraint", "pg_trigger", "pg_policy", "pg_proc", "pg_namespace", "pg_statistic",
	"pg_db_role_setting", "pg_database WHERE datname = current_database()",
}

// URL is like the package's URL, but the database is migrated. A test may change anything in it: one that has had more than
// its rows changed is not lent again.
func (p *Pool) URL(t testing.TB) string {
	t.Helper()
	s := serverFor(t)
	db := p.take()
	if db == nil {
		var err error
		if db, err = p.create(s); err != nil {
			t.Fatalf("pgtest: create a migrated database: %v", err)
		}
	}
	t.Cleanup(func() {
		if db.empty() == nil {
			p.mu.Lock()
			defer p.mu.Unlock()
			p.idle = append(p.idle, db)
		} else if err := s.drop(db.name); err != nil {
			t.Errorf("pgtest: drop the database: %v", err)
		}
	})
	return s.url(db.name)
}

func (p *Pool) take() (db *lent) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if n := len(p.idle); n > 0 {
		db, p.idle = p.idle[n-1], p.idle[:n-1]
	}
	return db
}

func (p *Pool) create(s *server) (db *lent, err error) {
	ctx, cancel := context.WithTimeout(context.Background(), statementTimeout)
	defer cancel()
	db = &lent{}
	if db.name, err = s.create(); err != nil {
		return nil, err
	}
	if err := p.Migrate(ctx, s.url(db.name)); err != nil {
		return nil, err
	}
	config, err := pgx.ParseConfig(s.superuser)
	if err != nil {
		return nil, err
	}
	config.Database = db.name
	if db.conn, err = pgx.ConnectConfig(ctx, config); err != nil {
		return nil, err
	}
	tables, err := db.texts(ctx, "SELECT oid::regclass::text FROM pg_class WHERE relkind = 'r' AND relnamespace = 'public'::regnamespace")
	if err != nil {
		return nil, err
	}
	db.filled = filledAmong(tables)
	kept, err := db.texts(ctx, db.filled)
	if err != nil {
		return nil, err
	}
	db.filled = filledAmong(slices.DeleteFunc(tables, func(table string) bool { return slices.Contains(kept, table) }))
	var stamps []string
	for _, from := range slices.Concat(catalogues, kept) {
		stamps = append(stamps, "(SELECT count(*) || ' ' || coalesce(sum(xmin::text::bigint), 0) FROM "+from+")")
	}
	db.stamp = "SELECT concat_ws(' ', " + strings.Join(stamps, ", ") + ")"
	return db, db.conn.QueryRow(ctx, db.stamp).Scan(&db.clean)
}

func filledAmong(tables []string) string {
	selects := []string{"SELECT '' WHERE false"}
	for _, table := range tables {
		selects = append(selects, "SELECT $name$"+table+"$name$ WHERE EXISTS (SELECT FROM "+table+")")
	}
	return strings.Join(selects, " UNION ALL ")
}

func (db *lent) texts(ctx context.Context, query string) ([]string, error) {
	rows, _ := db.conn.Query(ctx, query) // The rows carry the error.
	return pgx.CollectRows(rows, pgx.RowTo[string])
}

// empty makes the database as Migrate left it, or fails.
func (db *lent) empty() error {
	ctx, cancel := context.WithTimeout(context.Background(), statementTimeout)
	defer cancel()
	// A session that is left could hold a lock, or still commit.
	for {
		ended, err := db.conn.Exec(ctx, `SELECT pg_terminate_backend(pid) FROM pg_stat_activity
			WHERE datname = current_database() AND pid <> pg_backend_pid()`)
		if err != nil {
			return err
		}
		if ended.RowsAffected() == 0 {
			break
		}
		time.Sleep(2 * time.Millisecond) // Postgres's own wait for the end of a session polls every 100 ms.
	}
	var now string
	if err := db.conn.QueryRow(ctx, db.stamp).Scan(&now); err != nil || now != db.clean {
		return errors.Join(err, errors.New("more than its rows has changed"))
	}
	filled, err := db.texts(ctx, db.filled)
	if err != nil || len(filled) == 0 {
		return err
	}
	if _, err := db.conn.Exec(ctx, "TRUNCATE "+strings.Join(filled, ", ")+" RESTART IDENTITY CASCADE"); err != nil {
		return err
	}
	return db.conn.QueryRow(ctx, db.stamp).Scan(&db.clean)
}
