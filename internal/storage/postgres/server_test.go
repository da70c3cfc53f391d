package postgres

import (
	"context"
	"errors"
	"log/slog"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgconn"
)

const patience = time.Minute

func config(dir string) Config { return Config{Dir: dir, Logger: slog.New(slog.DiscardHandler)} }

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func start(t *testing.T, dir string) *Server {
	t.Helper()
	ctx, cancel := context.WithTimeout(t.Context(), patience)
	defer cancel()
	s, err := Start(ctx, config(dir))
	check(t, err)
	t.Cleanup(func() { _ = s.Stop() }) // Tests that care check it themselves.
	return s
}

func refusal(t *testing.T, dir, want string) {
	t.Helper()
	s, err := Start(t.Context(), config(dir))
	if err == nil {
		_ = s.Stop()
	}
	if err == nil || !strings.Contains(err.Error(), want) {
		t.Fatalf("Start = %v, want an error with %q", err, want)
	}
}

// query returns the first value of the last statement, if it has one.
func query(t *testing.T, address, statements string) string {
	t.Helper()
	conn, err := pgconn.Connect(t.Context(), address)
	check(t, err)
	defer conn.Close(t.Context())
	results, err := conn.Exec(t.Context(), statements).ReadAll()
	check(t, err)
	if rows := results[len(results)-1].Rows; len(rows) > 0 {
		return string(rows[0][0])
	}
	return ""
}

func remember(t *testing.T, address string) {
	t.Helper()
	query(t, address, "CREATE TABLE kept AS SELECT 'acknowledged' AS word")
}

func recall(t *testing.T, address string) {
	t.Helper()
	if got := query(t, address, "SELECT word FROM kept"); got != "acknowledged" {
		t.Fatalf("the row holds %q", got)
	}
}

func eventually(t *testing.T, what string, done func() bool) {
	t.Helper()
	deadline := time.After(patience)
	for !done() {
		select {
		case <-deadline:
			t.Fatalf("still waiting for %s", what)
		case <-time.After(pollInterval):
		}
	}
}

// awkwardPath is longer than Postgres's own limit on paths where it can be.
func awkwardPath(parent string) string {
	if inheritedPath("") == "" {
		return filepath.Join(parent, "a folder with spaces")
	}
	return filepath.Join(parent, strings.Repeat(`it's a "long" $path with spaces é/`, 40))
}

// The steps share a database because creating one is slow.
func TestLifecycle(t *testing.T) {
	t.Parallel()
	home := t.TempDir()
	check(t, os.Chmod(home, 0o700))
	dir := awkwardPath(home)
	s := start(t, dir)
	remember(t, s.URL())

	t.Run("settings and rights", func(t *testing.T) {
		got := query(t, s.URL(), `SELECT concat_ws(' ', current_database(), current_setting('fsync'),
			current_setting('listen_addresses'), rolcreaterole, rolsuper, rolbypassrls) FROM pg_roles WHERE rolname = current_user`)
		if want := "wheelhouse on 127.0.0.1 t f f"; got != want {
			t.Errorf("got %q, want %q", got, want)
		}
		got = query(t, s.SuperuserURL(), "SELECT string_agg(DISTINCT auth_method, ' ') FROM pg_hba_file_rules")
		if want := "reject scram-sha-256"; got != want {
			t.Errorf("authentication methods = %q, want %q", got, want)
		}
		if info, err := os.Stat(home); err != nil || info.Mode().Perm() != 0o700 {
			t.Errorf("the parent was loosened: %v, %v", info, err)
		}
	})

	t.Run("the owner's password is not the superuser's", func(t *testing.T) {
		address, err := url.Parse(s.URL())
		check(t, err)
		address.User = url.UserPassword(superuser, s.passwords.Owner)
		_, err = pgx.Connect(t.Context(), address.String())
		if refused, ok := errors.AsType[*pgconn.PgError](err); !ok || refused.Code != "28P01" {
			t.Errorf("Connect = %v, want a refused password", err)
		}
	})

	t.Run("a second start is refused", func(t *testing.T) {
		if _, err := Start(t.Context(), config(dir)); !errors.Is(err, ErrLocked) {
			t.Errorf("Start = %v, want ErrLocked", err)
		}
		recall(t, s.URL())
	})

	t.Run("stop is repeatable and is no death", func(t *testing.T) {
		check(t, errors.Join(s.Stop(), s.Stop()))
		select {
		case <-s.Done():
			t.Error("Done is closed")
		default:
		}
	})

	t.Run("lost passwords are reset", func(t *testing.T) {
		check(t, os.WriteFile(filepath.Join(dir, "passwords"), []byte(`{"own`), 0o600))
		recall(t, start(t, dir).URL())
	})

	t.Run("a copy starts beside the original", func(t *testing.T) {
		original := start(t, dir)
		copied := filepath.Join(t.TempDir(), "copy")
		check(t, exec.CommandContext(t.Context(), "cp", "-R", dir, copied).Run())
		check(t, os.Remove(filepath.Join(copied, "cluster", dataName, "postmaster.pid")))
		recall(t, start(t, copied).URL())
		recall(t, original.URL())
	})

	t.Run("a failure shows the log", func(t *testing.T) {
		check(t, os.WriteFile(filepath.Join(dir, "cluster", dataName, "postgresql.auto.conf"), []byte("nonsense = 1\n"), 0o600))
		refusal(t, dir, `unrecognized configuration parameter "nonsense"`)
	})
}

func TestUnusableDataIsRefusedAndKept(t *testing.T) {
	t.Parallel()
	for version, want := range map[string]string{"99\n": "needs PostgreSQL 99, which is not installed", "": "is damaged"} {
		dir := t.TempDir()
		file := filepath.Join(dir, "cluster", dataName, "PG_VERSION")
		check(t, os.MkdirAll(filepath.Dir(file), 0o700))
		check(t, os.WriteFile(file, []byte(version), 0o600))
		refusal(t, dir, want)
		if got, err := os.ReadFile(file); err != nil || string(got) != version {
			t.Errorf("PG_VERSION = %q, %v", got, err)
		}
	}
}

func TestBinariesMatchTheData(t *testing.T) {
	install := func(version string) string {
		dir, err := filepath.EvalSymlinks(t.TempDir())
		check(t, err)
		script := []byte("#!/bin/sh\necho 'postgres (PostgreSQL) " + version + "'\n")
		for _, program := range []string{"postgres", "initdb"} {
			check(t, os.WriteFile(filepath.Join(dir, program), script, 0o700)) //nolint:gosec // It must run.
		}
		return dir
	}
	tooOld, first, second := install("14.9"), install("16.2"), install("17beta1")
	t.Setenv("PATH", strings.Join([]string{tooOld, first, second}, ":"))
	for major, want := range map[int]string{anyMajor: first, 17: second, 14: ""} {
		if got := findInstalled(t.Context(), major, nil); got != want {
			t.Errorf("major %d: found %q, want %q", major, got, want)
		}
	}
}
