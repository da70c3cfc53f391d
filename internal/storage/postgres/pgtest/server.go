package pgtest

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"log/slog"
	"net/url"
	"os"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/testcontainers/testcontainers-go"
	container "github.com/testcontainers/testcontainers-go/modules/postgres"

	"wheelhouse/internal/storage/postgres"
)

const (
	image            = "postgres:18-alpine"
	statementTimeout = time.Minute
)

type server struct {
	superuser string
	owner     *url.URL
	stop      func() error
}

// startServer prefers installed binaries, then Docker, then the managed download.
func startServer(ctx context.Context) (*server, error) {
	if !postgres.Installed(ctx) && dockerAnswers(ctx) {
		return startContainer(ctx)
	}
	return startManaged(ctx)
}

func startManaged(ctx context.Context) (*server, error) {
	dir, err := os.MkdirTemp("", "wheelhouse-pgtest-")
	if err != nil {
		return nil, err
	}
	managed, err := postgres.Start(ctx, postgres.Config{Dir: dir, Logger: slog.New(slog.DiscardHandler), Disposable: true})
	if err != nil {
		return nil, errors.Join(err, os.RemoveAll(dir))
	}
	s := &server{
		superuser: managed.SuperuserURL(),
		stop:      func() error { return errors.Join(managed.Stop(), os.RemoveAll(dir)) },
	}
	if s.owner, err = url.Parse(managed.URL()); err != nil {
		return nil, errors.Join(err, s.stop())
	}
	return s, nil
}

// startContainer leaves it to testcontainers' reaper to clear up after a killed process.
func startContainer(ctx context.Context) (_ *server, err error) {
	c, err := container.Run(ctx, image, container.WithPassword(rand.Text()), container.BasicWaitStrategies(),
		testcontainers.WithCmdArgs("-c", "max_connections=500"))
	s := &server{stop: func() error { return testcontainers.TerminateContainer(c) }}
	defer func() {
		if err != nil {
			err = errors.Join(err, s.stop())
		}
	}()
	if err != nil {
		return nil, err
	}
	if s.superuser, err = c.ConnectionString(ctx, "sslmode=disable"); err != nil {
		return nil, err
	}
	if s.owner, err = url.Parse(s.superuser); err != nil {
		return nil, err
	}
	password := rand.Text()
	s.owner.User = url.UserPassword(postgres.Owner, password)
	if err := s.exec(fmt.Sprintf("CREATE ROLE %s LOGIN CREATEROLE PASSWORD '%s'", postgres.Owner, password)); err != nil {
		return nil, err
	}
	return s, nil
}

func dockerAnswers(ctx context.Context) (answers bool) {
	// testcontainers panics when it finds no engine.
	defer func() { answers = recover() == nil && answers }()
	provider, err := testcontainers.NewDockerProvider()
	if err != nil {
		return false
	}
	defer provider.Close()
	return provider.Health(ctx) == nil
}

// exec runs a statement as the superuser.
func (s *server) exec(statement string) error {
	ctx, cancel := context.WithTimeout(context.Background(), statementTimeout)
	defer cancel()
	conn, err := pgx.Connect(ctx, s.superuser)
	if err != nil {
		return err
	}
	_, err = conn.Exec(ctx, statement)
	return errors.Join(err, conn.Close(ctx))
}
