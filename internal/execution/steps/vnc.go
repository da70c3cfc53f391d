package steps

import (
	"context"
	"errors"
	"fmt"
	"net"
	"os"
	"os/exec"
	"slices"
	"strings"
	"sync"

	"wheelhouse/internal/execution/launcher"
)

// DisplaySocketVariable names a Unix socket on which a desktop check lets its display be watched, by VNC.
const DisplaySocketVariable = "WHEELHOUSE_DISPLAY_SOCKET"

// ShareDisplay starts a display that can be seen and used by VNC on a Unix socket. env leads a program to it.
func ShareDisplay(ctx context.Context, socket string) (env []string, stop func(), err error) {
	if _, err := exec.LookPath("x11vnc"); err != nil {
		return nil, nil, errors.New("there is no x11vnc on the worker host's PATH; install it (the package is x11vnc on Debian and Ubuntu)")
	}
	d, err := newDisplay(ctx)
	if err != nil {
		return nil, nil, err
	}
	if err := d.share(ctx, socket); err != nil {
		d.close()
		return nil, nil, fmt.Errorf("cannot share the display: %w", err)
	}
	return d.env, d.close, nil
}

// share starts an x11vnc, with these further flags, for each connection to a socket. None runs while nobody watches.
func (d *display) share(ctx context.Context, socket string, flags ...string) error {
	listener, err := net.ListenUnix("unix", &net.UnixAddr{Net: "unix", Name: socket})
	if err != nil {
		return err
	}
	ctx, cancel := context.WithCancel(ctx)
	var serving sync.WaitGroup
	d.unshare = func() {
		cancel()
		_ = listener.Close()
		serving.Wait()
	}
	serving.Go(func() {
		for {
			conn, err := listener.AcceptUnix()
			if err != nil {
				return
			}
			serving.Go(func() { d.serve(ctx, conn, flags) })
		}
	})
	return nil
}

// serve hands a connection to x11vnc, which then listens on no port. The watcher sees any failure as the connection's end.
func (d *display) serve(ctx context.Context, conn *net.UnixConn, flags []string) {
	defer conn.Close()
	file, err := conn.File()
	if err != nil {
		return
	}
	defer file.Close()
	// Shared memory would outlive a server that is killed, and remote control would let the display's programs change these flags.
	args := []string{"x11vnc", "-inetd", "-norc", "-nopw", "-quiet", "-noshm", "-noremote", "-nocmds", "-nosel", "-noipv6", "-nowf", "-noscr"}
	// It refuses to start if WAYLAND_DISPLAY is set, even to nothing.
	env := slices.DeleteFunc(append(os.Environ(), d.env...), func(entry string) bool { return strings.HasPrefix(entry, "WAYLAND_DISPLAY=") })
	_, _ = launcher.Run(ctx, launcher.Command{Args: append(args, flags...), Env: env, Stdin: file, Stdout: file})
}
