package platform

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"log/slog"
	"os"
	"slices"

	"wheelhouse/internal/storage/postgres"
)

// WithDatabase calls fn with the owner's URL of the installation's database: the given one or, if that is empty, the
// folder's own. If no hub is running that Postgres, it runs for as long as fn does.
func (l Local) WithDatabase(ctx context.Context, url string, fn func(url string) error) (err error) {
	data := folder(l.Data)
	if url != "" {
		return fn(url)
	}
	if _, err := os.Stat(data.path("postgres")); errors.Is(err, fs.ErrNotExist) {
		return fmt.Errorf("there is no database in %s; name the hub's folder with --data, or its Postgres with --database-url", data)
	}
	if l.Running() {
		if url, err = postgres.RunningURL(data.path("postgres")); err != nil {
			return err
		}
		return fn(url)
	}
	unlock, err := data.lock(ctx)
	if err != nil {
		return err
	}
	return errors.Join(data.withPostgres(ctx, fn), unlock())
}

// WithNewDatabase is WithDatabase for a folder that no hub is using, and that need not exist. If fn fails, whatever has
// been added to the folder is removed again.
func (l Local) WithNewDatabase(ctx context.Context, url string, fn func(url string) error) (err error) {
	data := folder(l.Data)
	before, readErr := os.ReadDir(l.Data)
	unlock, err := data.lock(ctx)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, unlock()) }()
	if url != "" {
		err = fn(url)
	} else {
		err = data.withPostgres(ctx, fn)
	}
	if err == nil {
		return nil
	}
	for _, name := range []string{"postgres", string(secretsKey), lockFile} {
		if (readErr == nil || errors.Is(readErr, fs.ErrNotExist)) && !slices.ContainsFunc(before, func(e fs.DirEntry) bool { return e.Name() == name }) {
			err = errors.Join(err, os.RemoveAll(data.path(name)))
		}
	}
	if errors.Is(readErr, fs.ErrNotExist) {
		err = errors.Join(err, os.Remove(l.Data))
	}
	return err
}

func (f folder) withPostgres(ctx context.Context, fn func(url string) error) error {
	database, err := postgres.Start(ctx, postgres.Config{Dir: f.path("postgres"), Logger: slog.New(slog.DiscardHandler)})
	if err != nil {
		return fmt.Errorf("start Postgres: %w", err)
	}
	return errors.Join(fn(database.URL()), database.Stop())
}
