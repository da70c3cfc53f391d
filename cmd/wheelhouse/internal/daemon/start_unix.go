//go:build unix

package daemon

import (
	"context"
	"errors"
	"fmt"
	"net"
	"net/http"
	"os"
	"os/exec"
	"strings"
	"syscall"
	"time"

	"wheelhouse/cmd/wheelhouse/internal/cli"
	"wheelhouse/cmd/wheelhouse/internal/platform"
	"wheelhouse/internal/support/certs"
)

const (
	pollEvery = 50 * time.Millisecond
	// startLimit allows for a first start, which may have to download Postgres.
	startLimit = 10 * time.Minute
	// maxLog is the size past which the log is set aside at the next start.
	maxLog = 16 << 20
)

// Ensure starts the local platform unless it runs already, or the user has named another. It calls starting before
// it waits for one, and reports whether it started one.
func Ensure(ctx context.Context, a *cli.App, starting func()) (started bool, err error) {
	if server, _ := a.Named(); server != "" {
		return false, nil
	}
	local, err := platform.Locate("", a.IO.Getenv)
	if err != nil {
		return false, err
	}
	saved, err := cli.LoadContext(a.IO.Getenv)
	if err != nil || saved.Server != "" && saved.TokenFile != local.TokenFile() {
		return false, err
	}
	if !local.Running() {
		starting()
		return true, start(ctx, local, a.IO.Getenv)
	}
	if !isReady(ctx, local) {
		starting()
		if err := awaitReady(ctx, local, nil); err != nil {
			return false, err
		}
	}
	saved, _ = cli.LoadContext(a.IO.Getenv)
	if saved.Server == "" {
		return false, cli.SaveContext(a.IO.Getenv, cli.Context{Server: local.Address().Server, TokenFile: local.TokenFile()})
	}
	return false, nil
}

func start(ctx context.Context, local platform.Local, getenv func(string) string) error {
	if local.UsedExternalDatabase() && getenv("WHEELHOUSE_DATABASE_URL") == "" {
		return errors.New("the platform is not running, and it last ran with --database-url; start it that way with `wheelhouse up`")
	}
	self, err := os.Executable()
	if err != nil {
		return err
	}
	log, err := openLog(LogPath(local))
	if err != nil {
		return fmt.Errorf("cannot start the platform: %w", err)
	}
	defer log.Close()
	before, err := log.Stat()
	if err != nil {
		return err
	}
	args := []string{"up", "--data", local.Data}
	if getenv("WHEELHOUSE_LISTEN") == "" {
		args = append(args, "--listen", freeAddress(strings.TrimPrefix(local.Address().Server, "http://"), platform.DefaultListen))
	}
	// A session of its own puts it beyond the terminal's Ctrl-C and hang-up.
	up := exec.Command(self, args...)
	up.Dir = "/"
	up.Stdout = log
	up.Stderr = log
	up.SysProcAttr = &syscall.SysProcAttr{Setsid: true}
	if err := up.Start(); err != nil {
		return fmt.Errorf("cannot start the platform: %w", err)
	}
	exited := make(chan struct{})
	go func() {
		defer close(exited)
		_ = up.Wait() // Its log says why.
	}()
	err = awaitReady(ctx, local, exited)
	if err != nil && ctx.Err() == nil {
		output, _, _ := LastLines(LogPath(local), before.Size(), 10)
		return fmt.Errorf("%w\n%s", err, output)
	}
	return err
}

// freeAddress returns the first of the addresses that nothing listens on, or else one that takes any port.
func freeAddress(addresses ...string) string {
	for _, address := range addresses {
		if address == "" {
			continue
		}
		if listener, err := net.Listen("tcp", address); err == nil && listener.Close() == nil {
			return address
		}
	}
	return "127.0.0.1:0"
}

// awaitReady waits until the platform is ready. exited, which may be nil, closes when the process that the caller started
// ends. That alone is no failure: of two that start at once, one exits and the other serves both callers.
func awaitReady(ctx context.Context, local platform.Local, exited <-chan struct{}) error {
	limit := time.After(startLimit)
	for {
		switch running := local.Running(); {
		case running && isReady(ctx, local):
			return nil
		case !running && exited == nil:
			return errors.New("the platform stopped as it started; `wheelhouse logs` says why")
		}
		select {
		case <-exited:
			exited = nil
		case <-time.After(pollEvery):
		case <-limit:
			return fmt.Errorf("the platform has not answered for %s; see `wheelhouse logs`", startLimit)
		case <-ctx.Done():
			return ctx.Err()
		}
	}
}

// isReady reports whether the hub answers /readyz. By then it has saved its address and the context.
func isReady(ctx context.Context, local platform.Local) bool {
	ctx, cancel := context.WithTimeout(ctx, 5*time.Second)
	defer cancel()
	req, err := http.NewRequestWithContext(ctx, http.MethodGet, local.Address().Server+"/readyz", nil)
	if err != nil {
		return false
	}
	res, err := http.DefaultClient.Do(req)
	if err != nil {
		return certs.Unverified(err) != nil // A hub with a private authority has answered.
	}
	defer res.Body.Close()
	return res.StatusCode == http.StatusOK
}
