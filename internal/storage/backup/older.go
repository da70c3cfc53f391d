package backup

import (
	"context"
	"crypto/rand"
	"fmt"
	"io/fs"

	"github.com/pressly/goose/v3"

	"wheelhouse/migrations"
)

// loadOlder takes an earlier release's file through the migrations that have come since. It does so in a schema of its
// own, which no other transaction ever sees, and then moves the rows to their place.
func (r *restore) loadOlder(ctx context.Context) error {
	var home, path string
	if err := r.tx.QueryRow(ctx, "SELECT current_schema(), current_setting('search_path')").Scan(&home, &path); err != nil {
		return err
	}
	stage := quote("restoring_" + rand.Text())
	// A migration may refer to goose's own table.
	if _, err := r.tx.Exec(ctx, "CREATE SCHEMA "+stage+"; SET LOCAL search_path = "+stage+"; CREATE TABLE goose_db_version (LIKE "+quote(home, "goose_db_version")+")"); err != nil {
		return err
	}
	if err := r.migrate(ctx, func(version int64) bool { return version <= r.file.Schema }); err != nil {
		return err
	}
	if err := r.loadRows(ctx); err != nil {
		return err
	}
	if err := r.migrate(ctx, func(version int64) bool { return version > r.file.Schema }); err != nil {
		return err
	}
	tables, err := tablesIn(ctx, r.tx)
	if err != nil {
		return err
	}
	for _, t := range tables {
		if r.file.carries(t) {
			if _, err := r.tx.Exec(ctx, t.insertFrom(quote(home, t.Name), quote(t.Name))); err != nil {
				return fmt.Errorf("fill the table %s: %w", t.Name, err)
			}
		}
	}
	if _, err := r.tx.Exec(ctx, "DROP SCHEMA "+stage+" CASCADE"); err != nil {
		return err
	}
	_, err = r.tx.Exec(ctx, "SELECT set_config('search_path', $1, true)", path)
	return err
}

// migrate runs migrations inside the restore's transaction, which goose cannot. None has a Down part.
func (r *restore) migrate(ctx context.Context, wanted func(version int64) bool) error {
	names, _ := fs.Glob(migrations.Files, "*.sql") // The pattern is well formed.
	for _, name := range names {
		if version, _ := goose.NumericComponent(name); wanted(version) { // store.Open has checked the names.
			script, _ := fs.ReadFile(migrations.Files, name)
			if _, err := r.tx.Exec(ctx, string(script)); err != nil {
				return fmt.Errorf("bring the file up to date with %s: %w", name, err)
			}
		}
	}
	return nil
}
