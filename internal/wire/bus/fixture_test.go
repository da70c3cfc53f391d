package bus

import (
	"context"
	"fmt"
	"log/slog"
	"slices"
	"strconv"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"
	"go.uber.org/goleak"
)

const (
	patience     = time.Minute
	serviceToken = "service-token"
)

func TestMain(m *testing.M) { goleak.VerifyTestMain(m) }

// memoryLog is a Source, and the keeper of tokens. An org's id is NAME#N, and its admin's token is "admin-" + id.
type memoryLog struct {
	mu       sync.Mutex
	orgs     map[string][]Record
	failures map[string]error // by org id for Records, by token for Authenticate
	// onRead, if set before use, sees each call of Records.
	onRead func(orgID string)
}

func nameOf(orgID string) string { return strings.Split(orgID, "#")[0] }

func (l *memoryLog) add(orgID, topic string, n int) {
	l.mu.Lock()
	defer l.mu.Unlock()
	records := l.orgs[orgID]
	for range n {
		sequence := int64(len(records) + 1)
		records = append(records, Record{Sequence: sequence, Topic: topic, Data: fmt.Appendf(nil, "%s/%d", orgID, sequence)})
	}
	l.orgs[orgID] = records
}

func (l *memoryLog) change(fn func()) {
	l.mu.Lock()
	defer l.mu.Unlock()
	fn()
}

func (l *memoryLog) Heads(context.Context) (heads []Head, _ error) {
	l.mu.Lock()
	defer l.mu.Unlock()
	for id, records := range l.orgs {
		heads = append(heads, Head{OrgID: id, OrgName: nameOf(id), Sequence: int64(len(records))})
	}
	return heads, nil
}

func (l *memoryLog) Records(_ context.Context, orgID string, after int64, limit int) ([]Record, error) {
	if l.onRead != nil {
		l.onRead(orgID)
	}
	l.mu.Lock()
	defer l.mu.Unlock()
	records := l.orgs[orgID]
	records = records[min(int(after), len(records)):]
	return records[:min(limit, len(records))], l.failures[orgID]
}

func (l *memoryLog) authenticate(_ context.Context, token string) (Tenant, error) {
	l.mu.Lock()
	defer l.mu.Unlock()
	orgID, isAdmin := strings.CutPrefix(strings.TrimSuffix(token, "-spare"), "admin-")
	if _, exists := l.orgs[orgID]; !isAdmin || !exists {
		return Tenant{}, ErrDenied
	}
	return Tenant{OrgID: orgID, OrgName: nameOf(orgID)}, l.failures[token]
}

// fixture is what a hub holds: a server and a relay over one log.
type fixture struct {
	testing.TB
	log         *memoryLog
	dir, listen string
	// sweeps is the interval between sweeps. By default none comes to the rescue of a lost notification.
	sweeps time.Duration

	server *Server
	conn   *Conn
	relay  *Relay
	stop   func()
}

func newFixture(t testing.TB) *fixture {
	log := &memoryLog{orgs: map[string][]Record{}, failures: map[string]error{}}
	return &fixture{TB: t, log: log, dir: t.TempDir(), sweeps: time.Hour}
}

func (f *fixture) logger() *slog.Logger { return slog.New(slog.NewTextHandler(f.Output(), nil)) }

func (f *fixture) config() ServerConfig {
	return ServerConfig{
		Dir: f.dir, Listen: f.listen, ServiceToken: serviceToken,
		Source: f.log, Authenticate: f.log.authenticate, Logger: f.logger(),
	}
}

// start keeps the address of an earlier start.
func (f *fixture) start() *fixture {
	f.Helper()
	server, err := StartServer(f.config())
	f.ok(err)
	conn, err := server.Connect()
	f.ok(err)
	f.server, f.conn, f.relay = server, conn, NewRelay(conn, f.log, f.logger())
	f.listen = strings.TrimPrefix(server.URL(), "nats://")
	f.relay.copier.interval, server.tenants.copier.interval = f.sweeps, f.sweeps
	stopRelay, stopFeeding := f.background(f.relay.Run), f.background(server.Run)
	f.stop = func() {
		stopRelay()
		stopFeeding()
		conn.Close()
		server.Stop()
	}
	f.Cleanup(f.stop)
	// NATS leaks the goroutines of a stream that it creates while shutting down, which a short test would provoke.
	f.until("the relay has its stream", func() bool {
		_, err := conn.js.Stream(f.Context(), StreamName)
		return err == nil
	})
	return f
}

func (f *fixture) background(run func(context.Context) error) (stop func()) {
	ctx, cancel := context.WithCancel(context.Background())
	done := make(chan error)
	go func() { done <- run(ctx) }()
	stop = sync.OnceFunc(func() {
		cancel()
		if err := <-done; err != nil {
			f.Errorf("a loop ended with %v", err)
		}
	})
	f.Cleanup(stop)
	return stop
}

func (f *fixture) commit(orgID, topic string, n int) {
	f.log.add(orgID, topic, n)
	f.relay.Notify(orgID)
	f.server.Notify(orgID)
}

func (f *fixture) ok(err error) {
	f.Helper()
	if err != nil {
		f.Fatal(err)
	}
}

func (f *fixture) dial() *Conn {
	f.Helper()
	conn, err := Dial(f.server.URL(), Login{Token: serviceToken}, f.logger())
	f.ok(err)
	f.Cleanup(conn.Close)
	return conn
}

// until polls state that NATS gives no signal for.
func (f *fixture) until(what string, holds func() bool) {
	f.Helper()
	deadline := time.Now().Add(patience)
	for tick := time.Tick(2 * time.Millisecond); !holds(); <-tick {
		if time.Now().After(deadline) {
			f.Fatalf("gave up waiting until %s", what)
		}
	}
}

func receive[T any](f *fixture, from <-chan T) T {
	f.Helper()
	select {
	case value := <-from:
		return value
	case <-time.After(patience):
		f.Fatal("nothing arrived")
		panic("unreachable")
	}
}

// expectCopy waits until a stream holds the logs of these orgs, each once and in order, and nothing else.
func (f *fixture) expectCopy(js jetstream.JetStream, orgIDs ...string) {
	f.Helper()
	want, total := map[string][]string{}, 0
	f.log.change(func() {
		for _, id := range orgIDs {
			for _, r := range f.log.orgs[id] {
				want[id] = append(want[id], fmt.Sprintf("wheelhouse.%s.%s %d %s", nameOf(id), r.Topic, r.Sequence, r.Data))
				total++
			}
		}
	})
	f.until("the stream matches the log", func() bool {
		stream, err := js.Stream(f.Context(), StreamName)
		if err != nil || stream.CachedInfo().State.Msgs != uint64(total) {
			return false
		}
		got := map[string][]string{}
		state := stream.CachedInfo().State
		for position := state.FirstSeq; total > 0 && position <= state.LastSeq; position++ {
			if m, err := stream.GetMsg(f.Context(), position); err == nil {
				id := m.Header.Get(HeaderOrgID)
				got[id] = append(got[id], fmt.Sprintf("%s %s %s", m.Subject, m.Header.Get(HeaderSequence), m.Data))
			}
		}
		return !slices.ContainsFunc(orgIDs, func(id string) bool { return !slices.Equal(got[id], want[id]) })
	})
}

func (f *fixture) stream(js jetstream.JetStream) jetstream.Stream {
	f.Helper()
	stream, err := js.Stream(f.Context(), StreamName)
	f.ok(err)
	return stream
}

// tenant is an org admin's own client.
type tenant struct {
	*nats.Conn
	js     jetstream.JetStream
	errors chan error
	closed chan struct{}
}

func (f *fixture) tenant(orgID string, options ...nats.Option) *tenant {
	f.Helper()
	c := &tenant{errors: make(chan error, 100), closed: make(chan struct{})}
	var err error
	c.Conn, err = nats.Connect(f.server.URL(), append([]nats.Option{
		nats.Token("admin-" + orgID), nats.NoReconnect(), nats.Timeout(patience),
		nats.ErrorHandler(func(_ *nats.Conn, _ *nats.Subscription, err error) { c.errors <- err }),
		nats.ClosedHandler(func(*nats.Conn) { close(c.closed) }),
	}, options...)...)
	f.ok(err)
	f.Cleanup(c.Close)
	c.js, err = jetstream.New(c.Conn, jetstream.WithDefaultTimeout(patience))
	f.ok(err)
	return c
}

func (f *fixture) subscribe(c *tenant, subject string) <-chan *nats.Msg {
	f.Helper()
	messages := make(chan *nats.Msg, 1000)
	_, err := c.ChanSubscribe(subject, messages)
	f.ok(err)
	f.ok(c.Flush())
	return messages
}

// expectNext takes one event from a consumer, and acknowledges it.
func (f *fixture) expectNext(consumer jetstream.Consumer, sequence int) {
	f.Helper()
	message, err := consumer.Next(jetstream.FetchMaxWait(patience))
	f.ok(err)
	if got := message.Headers().Get(HeaderSequence); got != strconv.Itoa(sequence) {
		f.Fatalf("the consumer gave event %s, want %d", got, sequence)
	}
	f.ok(message.DoubleAck(f.Context()))
}
