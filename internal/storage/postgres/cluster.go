package postgres

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strconv"
	"strings"
	"syscall"
)

const (
	dataName = "data"
	// draftName is where initdb works. Only a finished database is renamed to dataName.
	draftName = "draft"
)

// cluster is the folder that Postgres owns, and the means to run programs on it.
type cluster struct {
	Config
	path     string
	handle   *os.File // Locked, and inherited by every program as descriptor 3.
	name     string   // Unique to the folder; it shows in the title of every Postgres process.
	account  *syscall.Credential
	binaries binaries
}

// openCluster returns the cluster once no earlier process is using it. The
// caller holds the lock on cfg.Dir.
func openCluster(ctx context.Context, cfg Config) (_ *cluster, err error) {
	c := &cluster{Config: cfg, path: filepath.Join(cfg.Dir, "cluster")}
	if err := os.MkdirAll(c.path, 0o700); err != nil {
		return nil, fmt.Errorf("create the Postgres folder: %w", err)
	}
	if c.handle, err = os.Open(c.path); err != nil {
		return nil, fmt.Errorf("open the Postgres folder (run as the user who created it): %w", err)
	}
	defer func() {
		if err != nil {
			err = errors.Join(err, c.close())
		}
	}()
	info, err := c.handle.Stat()
	if err != nil {
		return nil, err
	}
	c.name = fmt.Sprintf("wheelhouse-%x-%x", statOf(info).Dev, statOf(info).Ino)
	if err := c.claim(ctx); err != nil {
		return nil, err
	}
	major, err := c.major()
	if err != nil {
		return nil, err
	}
	if c.account, err = unprivileged(filepath.Join(c.path, dataName)); err != nil {
		return nil, err
	}
	if err := chownAll(c.path, c.account); err != nil {
		return nil, err
	}
	if c.binaries, err = findBinaries(ctx, major, c.account, c.Logger); err != nil {
		return nil, err
	}
	return c, nil
}

func (c *cluster) close() error {
	err := c.handle.Close()
	if c.binaries.release != nil {
		err = errors.Join(err, c.binaries.release())
	}
	return err
}

func (c *cluster) exists() bool {
	_, err := os.Lstat(filepath.Join(c.path, dataName))
	return !errors.Is(err, fs.ErrNotExist)
}

// major returns the version that wrote the data, or anyMajor if there is none.
func (c *cluster) major() (int, error) {
	if !c.exists() {
		return anyMajor, nil
	}
	data := filepath.Join(c.path, dataName)
	text, err := os.ReadFile(filepath.Join(data, "PG_VERSION"))
	major, parseErr := strconv.Atoi(strings.TrimSpace(string(text)))
	if err == nil {
		err = parseErr
	}
	if err != nil {
		return 0, fmt.Errorf("%s is damaged (%w): restore it from a backup, or move it away to start empty", data, err)
	}
	return major, nil
}

// command prepares one of Postgres's programs to work on the named data folder.
// It gets a session of its own, out of reach of the terminal's Ctrl-C.
func (c *cluster) command(program, folder string, args ...string) *exec.Cmd {
	args = append(args, "-D", filepath.Join(inheritedPath(c.path), folder))
	cmd := exec.Command(filepath.Join(c.binaries.dir, program), args...) //nolint:noctx // Ended by signals that let Postgres clean up.
	cmd.Dir, cmd.Env = "/", environment()
	cmd.ExtraFiles = []*os.File{c.handle}
	cmd.SysProcAttr = &syscall.SysProcAttr{Setsid: true, Credential: c.account}
	signalOnParentDeath(cmd.SysProcAttr, c.stopSignal())
	return cmd
}

// stopSignal asks for a fast shutdown, or an immediate one if the data is disposable.
func (c *cluster) stopSignal() syscall.Signal {
	if c.Disposable {
		return syscall.SIGQUIT
	}
	return syscall.SIGINT
}

// run runs cmd to its end, or kills it when ctx ends. An error carries its output.
func run(ctx context.Context, cmd *exec.Cmd) error {
	var output bytes.Buffer
	cmd.Stderr = &output
	exit, err := spawn(cmd)
	if err != nil {
		return err
	}
	select {
	case err := <-exit:
		if err != nil {
			return fmt.Errorf("%s: %w: %s", cmd.Path, err, bytes.TrimSpace(output.Bytes()))
		}
		return nil
	case <-ctx.Done():
		_ = syscall.Kill(-cmd.Process.Pid, syscall.SIGTERM) // It may just have ended.
		<-exit                                              //nolint:errcheck // It only reports the signal.
		return ctx.Err()
	}
}

// spawn starts cmd and returns the channel that gets the result of its Wait.
func spawn(cmd *exec.Cmd) (<-chan error, error) {
	started, exit := make(chan error), make(chan error, 1)
	go func() {
		// The parent-death signal is sent when the parent thread ends, so keep that thread.
		runtime.LockOSThread()
		defer runtime.UnlockOSThread()
		err := cmd.Start()
		started <- err
		if err == nil {
			exit <- cmd.Wait()
		}
	}()
	return exit, <-started
}
