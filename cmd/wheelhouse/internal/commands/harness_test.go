package commands_test

import (
	"context"
	"io"
	"net"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"time"

	"google.golang.org/protobuf/encoding/protojson"
	"google.golang.org/protobuf/proto"

	"wheelhouse/cmd/wheelhouse/internal/cli"
	"wheelhouse/cmd/wheelhouse/internal/commands"
	"wheelhouse/services/hub/hubtest"
)

const patience = 60 * time.Second

func TestMain(m *testing.M) { hubtest.Main(m) }

const shop = `org: shop
roles:
  builder: {description: Builds.}
pods:
  web: {budget: {usd: 5, per: day}}
positions:
  chief: {role: builder, subscribes: [news]}
  dev: {role: builder, pod: web, reports_to: chief}
workers:
  owner: {kind: human, position: chief}
  cheap: {position: dev, grants: [publish], shell: {run: "true", cost_usd: 0.001}}
  dear: {position: dev, shell: {run: "true", cost_usd: 0.25}}
streams:
  news: {}
`

// user runs commands with an environment of its own.
type user struct {
	t     *testing.T
	env   map[string]string
	stdin string
}

func newUser(t *testing.T) user {
	t.Parallel()
	return user{t: t, env: map[string]string{"XDG_CONFIG_HOME": t.TempDir()}}
}

// operator returns the operator of a new hub, with the shop applied.
func operator(t *testing.T) (user, *hubtest.Hub) {
	u := newUser(t)
	hub := hubtest.Start(t)
	u.env["WHEELHOUSE_SERVER"], u.env["WHEELHOUSE_TOKEN"] = hub.URL, hub.OperatorToken
	u.piping(shop).ok("apply", "-f", "-")
	return u, hub
}

func (u user) piping(stdin string) user {
	u.stdin = stdin
	return u
}

func (u user) file(name, content string) string {
	path := filepath.Join(u.t.TempDir(), name)
	check(u.t, os.WriteFile(path, []byte(content), 0o600))
	return path
}

// run is a command that has been started.
type run struct {
	t         *testing.T
	args      []string
	out, err  *screen
	code      chan int
	interrupt func()
}

func (u user) start(args ...string) *run {
	ctx, cancel := context.WithCancel(u.t.Context())
	r := &run{u.t, args, newScreen(u.t), newScreen(u.t), make(chan int, 1), cancel}
	stdio := cli.IO{In: strings.NewReader(u.stdin), Out: r.out, Err: r.err, Getenv: func(name string) string { return u.env[name] }}
	go func() {
		defer cancel()
		r.code <- cli.Run(ctx, args, stdio, commands.Groups...)
	}()
	return r
}

func (r *run) exits(want int) *run {
	r.t.Helper()
	var got int
	select {
	case got = <-r.code:
	case <-time.After(patience):
		r.t.Fatalf("%v did not end; it printed\n%s%s", r.args, r.err, r.out)
	}
	r.t.Logf("$ wheelhouse %s\n%s%s", strings.Join(r.args, " "), r.err, r.out)
	if got != want {
		r.t.Fatalf("exit code %d, want %d", got, want)
	}
	return r
}

// ok returns the standard output of a command that must succeed.
func (u user) ok(args ...string) *screen {
	u.t.Helper()
	return u.start(args...).exits(0).out
}

// fails returns the standard error of a command that must exit with the code, and print no result.
func (u user) fails(code int, args ...string) *screen {
	u.t.Helper()
	r := u.start(args...).exits(code)
	r.out.is("")
	return r.err
}

// screen is an output stream that a test can wait on.
type screen struct {
	t       *testing.T
	mu      sync.Mutex
	text    strings.Builder
	written chan struct{}
}

func newScreen(t *testing.T) *screen { return &screen{t: t, written: make(chan struct{}, 1)} }

func (s *screen) Write(p []byte) (int, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	select {
	case s.written <- struct{}{}:
	default:
	}
	return s.text.Write(p)
}

func (s *screen) String() string {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.text.String()
}

func (s *screen) await(want string) {
	s.t.Helper()
	for deadline := time.After(patience); !strings.Contains(s.String(), want); {
		select {
		case <-s.written:
		case <-deadline:
			s.t.Fatalf("%q never came; got\n%s", want, s)
		}
	}
}

// has checks for the parts in order, taking any run of spaces for one.
func (s *screen) has(parts ...string) *screen {
	s.t.Helper()
	rest := strings.Join(strings.Fields(s.String()), " ")
	for _, part := range parts {
		var found bool
		if _, rest, found = strings.Cut(rest, part); !found {
			s.t.Fatalf("%q is missing or out of order in\n%s", part, s)
		}
	}
	return s
}

func (s *screen) lacks(part string) {
	s.t.Helper()
	if strings.Contains(s.String(), part) {
		s.t.Errorf("%q is in\n%s", part, s)
	}
}

func (s *screen) is(want string) {
	s.t.Helper()
	if s.String() != want {
		s.t.Errorf("got %q, want %q", s, want)
	}
}

// decode reads one message from each line.
func decode[T any, M interface {
	*T
	proto.Message
}](s *screen) []M {
	s.t.Helper()
	var messages []M
	for line := range strings.Lines(s.String()) {
		message := M(new(T))
		check(s.t, protojson.Unmarshal([]byte(line), message))
		messages = append(messages, message)
	}
	return messages
}

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// wire carries connections to a hub, and can break them as a killed hub would.
type wire struct {
	URL  string
	mu   sync.Mutex
	down bool
	open []net.Conn
}

func newWire(t *testing.T, hubURL string) *wire {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	check(t, err)
	w := &wire{URL: "http://" + listener.Addr().String()}
	t.Cleanup(func() {
		listener.Close()
		w.set(true)
	})
	go func() {
		for near, err := listener.Accept(); err == nil; near, err = listener.Accept() {
			w.carry(near, strings.TrimPrefix(hubURL, "http://"))
		}
	}()
	return w
}

func (w *wire) carry(near net.Conn, address string) {
	w.mu.Lock()
	defer w.mu.Unlock()
	if w.down {
		near.Close()
		return
	}
	far, err := net.Dial("tcp", address)
	if err != nil {
		near.Close()
		return
	}
	w.open = append(w.open, near, far)
	pass := func(to, from net.Conn) {
		_, _ = io.Copy(to, from)
		to.Close()
	}
	go pass(near, far)
	go pass(far, near)
}

func (w *wire) set(down bool) {
	w.mu.Lock()
	defer w.mu.Unlock()
	w.down = down
	for _, conn := range w.open {
		conn.Close()
	}
	w.open = nil
}
