package steps

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"net/url"
	"os"
	"strings"
	"sync"
	"time"

	"wheelhouse/internal/execution/launcher"
	"wheelhouse/internal/support/retry"
)

// application is the program under test. Without a command, somebody else runs it.
type application struct {
	command string
	echo    io.Writer
	env     []string
	port    string
	// address is where it must listen to be ready.
	address string

	process *launcher.Process
	output  tail
}

// choosePort prefers the PORT that a task's check is given, since a shell may already have put that into a URL.
func (a *application) choosePort() error {
	a.port = os.Getenv("PORT")
	if a.command == "" {
		return nil
	}
	listener, err := net.Listen("tcp", "127.0.0.1:"+cmp.Or(a.port, "0"))
	if err != nil {
		listener, err = net.Listen("tcp", "127.0.0.1:0")
	}
	if err != nil {
		return fmt.Errorf("cannot find a free port: %w", err)
	}
	_, a.port, _ = net.SplitHostPort(listener.Addr().String())
	return listener.Close()
}

// locate completes a step's URL. The first that is on this machine is the application's address.
func (a *application) locate(step *Step) error {
	expand := strings.NewReplacer("${PORT}", a.port, "$PORT", a.port).Replace
	if step.Action == "expect_url_contains" && a.port != "" {
		step.Value = expand(step.Value)
	}
	if step.URL == "" {
		return nil
	}
	text := step.URL
	if strings.HasPrefix(text, "/") {
		text = "http://localhost:$PORT" + text
	} else if strings.HasPrefix(text, "localhost") || strings.HasPrefix(text, "127.") {
		text = "http://" + text
	}
	if a.port == "" && expand(text) != text {
		return fmt.Errorf("%s needs a port; start the application with --serve, or set PORT", step.URL)
	}
	u, err := url.Parse(expand(text))
	switch {
	case err != nil || u.Scheme == "" || u.Host == "" && strings.HasPrefix(u.Scheme, "http"):
		return fmt.Errorf("%q is not a URL; write http://HOST/PATH, or /PATH for the application of --serve", step.URL)
	case strings.HasSuffix(u.Host, ":"):
		return fmt.Errorf("%s has an empty port; put single quotes round a URL with $PORT, so that the shell leaves it", step.URL)
	}
	step.URL = expand(text)
	if host := u.Hostname(); a.address == "" && (host == "localhost" || net.ParseIP(host).IsLoopback()) {
		a.address = net.JoinHostPort(host, cmp.Or(u.Port(), u.Scheme))
	}
	return nil
}

// listening is the readiness of an application that is reached over TCP.
func (a *application) listening(ctx context.Context) error {
	address := cmp.Or(a.address, "localhost:"+a.port)
	conn, err := (&net.Dialer{Timeout: time.Second}).DialContext(ctx, "tcp", address)
	if err != nil {
		return fmt.Errorf("nothing listens on %s; the application must listen on the port in $PORT, or the one in the URL", address)
	}
	return conn.Close()
}

func (a *application) start(ctx context.Context) (err error) {
	if a.address != "" && a.listening(ctx) == nil {
		return fmt.Errorf("another program already listens on %s, and would be checked instead; stop it, or use $PORT", a.address)
	}
	output := io.Writer(&a.output)
	if a.echo != nil {
		output = io.MultiWriter(output, a.echo)
	}
	a.process, err = launcher.Start(ctx, launcher.Command{
		Args: []string{"sh", "-c", a.command}, Env: append(append(os.Environ(), "PORT="+a.port), a.env...), Stdout: output, Stderr: output,
	})
	if err != nil {
		return fmt.Errorf("cannot start the application: %w", err)
	}
	return nil
}

func (a *application) await(ctx context.Context, timeout time.Duration, ready func(context.Context) error) error {
	limited, cancel := context.WithTimeout(ctx, timeout)
	defer cancel()
	err := eventually(limited, func() error {
		if exit, ended := a.exit(); ended && exit.Code == 0 {
			return retry.Stop(errors.New("the application ended before it was ready; its command must stay in the foreground"))
		} else if ended {
			return retry.Stop(fmt.Errorf("the application exited with %d before it was ready", exit.Code))
		}
		return ready(limited)
	})
	switch {
	case err == nil || ctx.Err() != nil:
		return ctx.Err()
	case limited.Err() != nil:
		err = fmt.Errorf("after %s (--serve-timeout), %w", timeout, err)
	}
	return errors.New(strings.Join(append([]string{err.Error()}, a.clues()...), "\n"))
}

func (a *application) exit() (exit launcher.Exit, ended bool) {
	if a.process == nil {
		return exit, false
	}
	select {
	case <-a.process.Done():
		exit, _ = a.process.Wait() // The error is the caller's own context's.
		return exit, true
	default:
		return exit, false
	}
}

// crashed fails if the application has. One that quits with success may have been told to.
func (a *application) crashed() error {
	if exit, _ := a.exit(); exit.Code != 0 {
		return fmt.Errorf("the application exited with %d", exit.Code)
	}
	return nil
}

func (a *application) clues() []string {
	if a.echo != nil {
		return nil
	}
	return a.output.lines("application: ", 20)
}

// tail keeps at least the last MiB that was written to it. It is safe for concurrent use.
type tail struct {
	mu   sync.Mutex
	kept []byte
}

func (t *tail) Write(p []byte) (int, error) {
	const keep = 1 << 20
	t.mu.Lock()
	defer t.mu.Unlock()
	t.kept = append(t.kept, p...)
	if len(t.kept) > 2*keep {
		t.kept = append(t.kept[:0], t.kept[len(t.kept)-keep:]...)
	}
	return len(p), nil
}

func (t *tail) String() string {
	t.mu.Lock()
	defer t.mu.Unlock()
	return string(t.kept)
}

// lines returns the last n lines that are not blank, each shortened and after the label.
func (t *tail) lines(label string, n int) []string {
	var lines []string
	for line := range strings.Lines(t.String()) {
		line = strings.TrimSpace(line)
		if line != "" {
			lines = append(lines, label+strings.ToValidUTF8(line[:min(len(line), 500)], ""))
		}
	}
	return lines[max(len(lines)-n, 0):]
}
