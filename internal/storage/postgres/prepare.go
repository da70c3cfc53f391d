package postgres

import (
	"context"
	"crypto/rand"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
)

type passwords struct {
	Owner     string `json:"owner"`
	Superuser string `json:"superuser"`
}

// prepare creates whichever of the database and its passwords is missing. It
// can be killed at any point and run again.
func (c *cluster) prepare(ctx context.Context) (passwords, error) {
	file := filepath.Join(c.Dir, "passwords")
	if !c.exists() {
		c.Logger.Info("creating the database", "dir", c.Dir)
		if err := errors.Join(os.RemoveAll(file), os.RemoveAll(filepath.Join(c.path, draftName))); err != nil {
			return passwords{}, fmt.Errorf("clear an unfinished database: %w", err)
		}
		if err := c.create(ctx); err != nil {
			return passwords{}, fmt.Errorf("create the database in %s: %w", c.Dir, err)
		}
	}
	var saved passwords
	if text, err := os.ReadFile(file); err == nil && json.Unmarshal(text, &saved) == nil && saved.Owner != "" {
		return saved, nil
	}
	fresh, err := c.resetPasswords(ctx, file)
	if err != nil {
		return passwords{}, fmt.Errorf("set the database's passwords: %w", err)
	}
	return fresh, nil
}

func (c *cluster) create(ctx context.Context) error {
	// The C locale keeps indexes valid when the system's collations change.
	args := []string{
		"--username=" + superuser, "--auth-local=reject", "--auth-host=scram-sha-256",
		"--encoding=UTF8", "--locale=C", "--data-checksums", "--no-sync",
	}
	if err := run(ctx, c.command("initdb", draftName, args...)); err != nil {
		// Only initdb's own look-up counts: Go's may not see the accounts of a directory service.
		if strings.Contains(err.Error(), "could not look up effective user ID") {
			return fmt.Errorf("user id %d has no account, which Postgres needs; add one to /etc/passwd, "+
				"run as another user, or give --database-url", os.Geteuid())
		}
		return err
	}
	err := c.offline(ctx, draftName, false,
		"CREATE ROLE "+Owner+" LOGIN CREATEROLE",
		"CREATE DATABASE "+database+" OWNER "+Owner)
	if err != nil {
		return err
	}
	if !c.Disposable {
		if err := run(ctx, c.command("initdb", draftName, "--sync-only")); err != nil {
			return err
		}
	}
	if err := os.Rename(filepath.Join(c.path, draftName), filepath.Join(c.path, dataName)); err != nil {
		return err
	}
	return c.handle.Sync()
}

// resetPasswords writes the file last, and a missing or torn file brings it back here.
func (c *cluster) resetPasswords(ctx context.Context, file string) (passwords, error) {
	fresh := passwords{Owner: rand.Text(), Superuser: rand.Text()}
	err := c.offline(ctx, dataName, !c.Disposable,
		fmt.Sprintf("ALTER ROLE %s PASSWORD '%s'", Owner, fresh.Owner),
		fmt.Sprintf("ALTER ROLE %s PASSWORD '%s'", superuser, fresh.Superuser))
	if err != nil {
		return passwords{}, err
	}
	text, err := json.Marshal(fresh)
	if err != nil {
		return passwords{}, err
	}
	return fresh, os.WriteFile(file, text, 0o600)
}

// offline runs statements in single-user mode, which needs no port or password.
func (c *cluster) offline(ctx context.Context, folder string, fsync bool, statements ...string) error {
	cmd := c.command("postgres", folder, "--single", "--exit_on_error=on", "--log_min_error_statement=panic",
		"--password_encryption=scram-sha-256", fmt.Sprintf("--fsync=%t", fsync))
	// The default database is named after the account, and so exists only for some.
	cmd.Args = append(cmd.Args, "postgres")
	cmd.Stdin = strings.NewReader(strings.Join(statements, "\n") + "\n")
	return run(ctx, cmd)
}
