package store_test

import (
	"net/url"
	"strings"
	"testing"

	"wheelhouse/internal/storage/store"
)

func TestALoginThatOwnsNothingServesOnlyAMigratedDatabase(t *testing.T) {
	d := open(t)
	d.exec("CREATE ROLE lesser LOGIN PASSWORD 'lesser'")
	address, err := url.Parse(d.url)
	d.ok(err)
	address.User = url.UserPassword("lesser", "lesser")
	refused := func(want string) {
		t.Helper()
		if _, err := store.Open(t.Context(), address.String()); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want an error with %q", err, want)
		}
	}
	refused("GRANT wheelhouse_app TO")
	d.exec("GRANT wheelhouse_app TO lesser")
	served, err := store.Open(t.Context(), address.String())
	d.ok(err)
	defer served.Close()
	_, err = served.Heads(t.Context())
	d.ok(err)
	d.exec("DELETE FROM goose_db_version WHERE version_id > 3")
	refused("`wheelhouse migrate`")
}
