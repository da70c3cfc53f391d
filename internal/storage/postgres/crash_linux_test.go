package postgres

import (
	"bufio"
	"context"
	"fmt"
	"io"
	"os"
	"os/exec"
	"os/signal"
	"path/filepath"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/jackc/pgx/v5/pgconn"
)

const ownerDirVariable = "POSTGRES_TEST_OWNER_DIR"

// TestMain doubles as a process that owns a server until its input ends.
func TestMain(m *testing.M) {
	dir := os.Getenv(ownerDirVariable)
	if dir == "" {
		os.Exit(m.Run())
	}
	signal.Notify(make(chan os.Signal, 1), os.Interrupt)
	s, err := Start(context.Background(), config(dir))
	if err == nil {
		fmt.Println(s.URL())
		_, _ = io.Copy(io.Discard, os.Stdin)
		err = s.Stop()
	}
	if err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
}

type owner struct {
	*exec.Cmd
	input  io.Closer
	output *bufio.Reader
}

func startOwner(t *testing.T, dir string, account *syscall.Credential) owner {
	t.Helper()
	ctx, cancel := context.WithTimeout(t.Context(), patience)
	cmd := exec.CommandContext(ctx, "/proc/self/exe")
	cmd.Env = append(os.Environ(), ownerDirVariable+"="+dir)
	cmd.Dir, cmd.Stderr = "/", t.Output()
	cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true, Credential: account}
	input, err := cmd.StdinPipe()
	check(t, err)
	output, err := cmd.StdoutPipe()
	check(t, err)
	check(t, cmd.Start())
	t.Cleanup(func() { cancel(); _ = cmd.Wait() })
	return owner{cmd, input, bufio.NewReader(output)}
}

func (o owner) url(t *testing.T) string {
	t.Helper()
	line, err := o.output.ReadString('\n')
	check(t, err)
	return strings.TrimSpace(line)
}

func (o owner) kill(t *testing.T) {
	t.Helper()
	check(t, o.Process.Kill())
	_ = o.Wait() // It reports the kill.
}

// alive is false for a zombie too.
func alive(pid int) bool {
	line, _ := os.ReadFile(fmt.Sprintf("/proc/%d/cmdline", pid))
	return len(line) > 0
}

func TestOrdinaryUserAndCtrlC(t *testing.T) {
	t.Parallel()
	home, err := os.MkdirTemp("", "home") //nolint:usetesting // Another user cannot enter t.TempDir.
	check(t, err)
	t.Cleanup(func() { check(t, os.RemoveAll(home)) })
	var account *syscall.Credential
	if os.Geteuid() == 0 {
		const nobody = 65534
		account = &syscall.Credential{Uid: nobody, Gid: nobody}
		check(t, os.Chown(home, nobody, nobody))
	}
	dir := awkwardPath(home)
	o := startOwner(t, dir, account)
	address := o.url(t)

	// A terminal signals the whole foreground group.
	check(t, syscall.Kill(-o.Process.Pid, syscall.SIGINT))
	remember(t, address)
	check(t, o.input.Close())
	check(t, o.Wait())

	// Root, too, can start what the user created.
	recall(t, start(t, dir).URL())
}

// The steps share a database because creating one is slow.
func TestCrashes(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	files := &cluster{path: filepath.Join(dir, "cluster")}

	t.Run("owner killed during initdb", func(t *testing.T) {
		o := startOwner(t, dir, nil)
		eventually(t, "initdb", func() bool {
			_, err := os.Stat(filepath.Join(files.path, draftName, "global", "pg_control"))
			return err == nil || files.exists()
		})
		o.kill(t)
		remember(t, start(t, dir).URL())
	})

	t.Run("owner killed", func(t *testing.T) {
		o := startOwner(t, dir, nil)
		o.url(t)
		pid, _ := files.readPIDFile()
		o.kill(t)
		eventually(t, "Postgres to follow its owner", func() bool { return !alive(pid) })
		recall(t, start(t, dir).URL())
	})

	t.Run("postmaster killed during a query", func(t *testing.T) {
		s := start(t, dir)
		conn, err := pgconn.Connect(t.Context(), s.URL())
		check(t, err)
		conn.Exec(t.Context(), "DO $$ BEGIN LOOP END LOOP; END $$") // This backend will not notice.
		eventually(t, "the query", func() bool {
			return query(t, s.URL(), "SELECT count(*) FROM pg_stat_activity WHERE query LIKE 'DO%'") == "1"
		})
		check(t, s.postmaster.process.Kill())
		select {
		case <-s.Done():
		case <-time.After(patience):
			t.Fatal("Done stays open")
		}
		if err := s.Stop(); err == nil || !strings.Contains(err.Error(), "killed") {
			t.Errorf("Stop = %v, want the cause of death", err)
		}
		recall(t, start(t, dir).URL())
	})

	t.Run("our surviving postmaster is stopped", func(t *testing.T) {
		c, err := openCluster(t.Context(), config(dir))
		check(t, err)
		survivor, err := startPostmaster(t.Context(), c)
		check(t, err)
		check(t, c.close())
		recall(t, start(t, dir).URL())
		if err := survivor.stop(); err == nil || !strings.Contains(err.Error(), "another process shut it down") {
			t.Errorf("the survivor ended with %v, want a clean shutdown by its successor", err)
		}
	})

	t.Run("a postmaster started by hand is left alone", func(t *testing.T) {
		c, err := openCluster(t.Context(), config(dir))
		check(t, err)
		defer c.close()
		c.name = "theirs"
		theirs, err := startPostmaster(t.Context(), c)
		check(t, err)
		check(t, syscall.Flock(int(c.handle.Fd()), syscall.LOCK_UN))
		refusal(t, dir, "did not start")
		if !alive(theirs.process.Pid) {
			t.Error("it was stopped")
		}
		check(t, theirs.stop())
	})

	t.Run("a process that reuses the id is left alone", func(t *testing.T) {
		account, err := unprivileged(filepath.Join(files.path, dataName))
		check(t, err)
		bystander := exec.CommandContext(t.Context(), "sleep", "600")
		bystander.SysProcAttr = &syscall.SysProcAttr{Credential: account}
		check(t, bystander.Start())
		t.Cleanup(func() { _ = bystander.Wait() })
		check(t, os.WriteFile(files.pidPath(), []byte(strconv.Itoa(bystander.Process.Pid)+"\n"), 0o600))
		recall(t, start(t, dir).URL())
		if !alive(bystander.Process.Pid) {
			t.Error("it was stopped")
		}
	})
}
