package platform

import (
	"context"

	"wheelhouse/cmd/wheelhouse/internal/cli"
	"wheelhouse/internal/storage/store"
)

// Migrate brings an external database to this program's version, and returns that version. The address must have the
// database's owner as its user. If it is empty, it is read from the credentials.
func Migrate(ctx context.Context, security Security, address string) (int64, error) {
	if err := security.check(); err != nil {
		return 0, err
	}
	address, err := security.database(address)
	if err != nil {
		return 0, err
	}
	if address == "" {
		return 0, cli.Usagef("name the database with --database-url, or with %s among --credentials", databaseURLFile)
	}
	if _, err := privatePorts(address, ""); err != nil {
		return 0, err
	}
	return store.Migrate(ctx, address)
}
