// Package pgtest gives each test a database of its own on a real Postgres.
//
// A package that calls URL needs:
//
//	func TestMain(m *testing.M) { os.Exit(pgtest.Main(m)) }
//
// All the databases of a test process share one server, and so share its roles.
package pgtest

import (
	"context"
	"fmt"
	"os"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"wheelhouse/internal/storage/postgres"
)

// startTimeout allows for pulling an image or downloading binaries.
const startTimeout = 5 * time.Minute

var (
	inMain    atomic.Bool
	started   atomic.Pointer[server]
	databases atomic.Int64

	shared = sync.OnceValues(func() (*server, error) {
		ctx, cancel := context.WithTimeout(context.Background(), startTimeout)
		defer cancel()
		s, err := startServer(ctx)
		started.Store(s)
		return s, err
	})
)

// Main runs the tests, stops the server if one was started, and returns the exit code.
func Main(m *testing.M) int {
	inMain.Store(true)
	code := m.Run()
	if s := started.Load(); s != nil {
		if err := s.stop(); err != nil {
			fmt.Fprintln(os.Stderr, "pgtest: stop Postgres:", err)
			return max(code, 1)
		}
	}
	return code
}

// URL returns the address of a new, empty database that is dropped when the test
// ends. It connects as the owner, who has the same rights as in production.
// URL is safe in parallel tests, and child processes can use the result.
func URL(t testing.TB) string {
	t.Helper()
	s := serverFor(t)
	name, err := s.create()
	if err != nil {
		t.Fatalf("pgtest: create a database: %v", err)
	}
	t.Cleanup(func() {
		if err := s.drop(name); err != nil {
			t.Errorf("pgtest: drop the database: %v", err)
		}
	})
	return s.url(name)
}

func serverFor(t testing.TB) *server {
	t.Helper()
	if !inMain.Load() {
		t.Fatal("pgtest: add func TestMain(m *testing.M) { os.Exit(pgtest.Main(m)) } to this package")
	}
	s, err := shared()
	if err != nil {
		t.Fatalf("pgtest: start Postgres: %v", err)
	}
	return s
}

func (s *server) create() (name string, err error) {
	name = fmt.Sprintf("test_%d", databases.Add(1))
	return name, s.exec("CREATE DATABASE " + name + " OWNER " + postgres.Owner)
}

func (s *server) drop(name string) error { return s.exec("DROP DATABASE " + name + " WITH (FORCE)") }

func (s *server) url(name string) string {
	address := *s.owner
	address.Path = name
	return address.String()
}
