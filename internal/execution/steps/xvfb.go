package steps

import (
	"bufio"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"io"
	"log"
	"os"
	"path/filepath"
	"strings"

	"github.com/jezek/xgb"
	"github.com/jezek/xgb/xtest"

	"wheelhouse/internal/execution/launcher"
)

// DesktopVariable enables desktop checks when it is 1.
const DesktopVariable = "WHEELHOUSE_DESKTOP"

// display is an Xvfb that admits only those who can read its cookie.
type display struct {
	// env leads a program to it.
	env    []string
	conn   *xgb.Conn
	server *launcher.Process
	folder string
	// unshare is set once it is shared.
	unshare func()
}

func startDisplay(ctx context.Context) (*display, error) {
	if os.Getenv(DesktopVariable) != "1" {
		return nil, errors.New("desktop checks are off; set " + DesktopVariable + "=1, for tasks in the pod's env")
	}
	d, err := newDisplay(ctx)
	if socket := os.Getenv(DisplaySocketVariable); err == nil && socket != "" {
		// A watcher's keys or pointer could change the verdict. Nor may the verdict depend on whether it can be watched.
		_ = d.share(ctx, socket, "-viewonly")
	}
	return d, err
}

func newDisplay(ctx context.Context) (*display, error) {
	folder, err := os.MkdirTemp("", "display")
	if err != nil {
		return nil, fmt.Errorf("cannot use TMPDIR: %w", err)
	}
	d := &display{folder: folder}
	if err := d.start(ctx); err != nil {
		d.close()
		return nil, err
	}
	return d, nil
}

func (d *display) start(ctx context.Context) (err error) {
	// One entry of an authority file, for any address and display: a family, then four counted strings.
	authority := filepath.Join(d.folder, "authority")
	if err := os.WriteFile(authority, []byte("\xff\xff\x00\x00\x00\x00\x00\x12MIT-MAGIC-COOKIE-1\x00\x10"+rand.Text()[:16]), 0o600); err != nil {
		return err
	}
	var complaints tail
	announced, announce := io.Pipe()
	defer announced.Close()
	d.server, err = launcher.Start(ctx, launcher.Command{
		Args: []string{"Xvfb", "-displayfd", "1", "-auth", authority, "-nolisten", "tcp", "-noreset",
			"-screen", "0", fmt.Sprintf("%dx%dx24", Width, Height)},
		Env: os.Environ(), Stdout: announce, Stderr: &complaints,
	})
	if errors.Is(err, launcher.ErrNotFound) {
		return errors.New("there is no Xvfb on PATH; install it (the package is xvfb on Debian and Ubuntu)")
	} else if err != nil {
		return err
	}
	go func() {
		<-d.server.Done()
		_ = announce.Close()
	}()
	number, err := bufio.NewReader(announced).ReadString('\n')
	if err != nil {
		return fmt.Errorf("the display did not start; it needs /tmp, which a sandbox has only where namespaces are allowed\n%s",
			strings.Join(complaints.lines("Xvfb: ", 10), "\n"))
	}
	name := ":" + strings.TrimSpace(number)
	// If they could find a Wayland display, most toolkits would open their windows on the user's own screen.
	d.env = []string{"DISPLAY=" + name, "XAUTHORITY=" + authority, "WAYLAND_DISPLAY=", "XDG_SESSION_TYPE=x11", "GDK_BACKEND=x11", "QT_QPA_PLATFORM=xcb"}
	xgb.Logger = log.New(io.Discard, "", 0)
	if err := os.Setenv("XAUTHORITY", authority); err != nil { // The library takes a cookie from nowhere else.
		return err
	}
	d.conn, err = xgb.NewConnDisplay(name)
	if err != nil {
		return fmt.Errorf("cannot connect to the display: %w", err)
	}
	return xtest.Init(d.conn)
}

func (d *display) close() {
	if d.unshare != nil {
		d.unshare()
	}
	if d.conn != nil {
		d.conn.Close()
	}
	if d.server != nil {
		d.server.Stop()
	}
	_ = os.RemoveAll(d.folder)
}
