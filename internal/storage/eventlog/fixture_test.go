package eventlog_test

import (
	"context"
	"log/slog"
	"os"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/jackc/pgx/v5"
	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/types/known/wrapperspb"

	v1 "wheelhouse/gen/wheelhouse/v1"
	"wheelhouse/internal/domain/org"
	"wheelhouse/internal/domain/org/orgtest"
	"wheelhouse/internal/storage/eventlog"
	"wheelhouse/internal/storage/postgres/pgtest"
	"wheelhouse/internal/storage/store"
	"wheelhouse/internal/storage/store/storetest"
	"wheelhouse/internal/support/fault"
)

func TestMain(m *testing.M) { os.Exit(pgtest.Main(m)) }

// fixture is a database, with a connection as its owner for looking at it and damaging it.
type fixture struct {
	testing.TB
	ctx   context.Context
	store *store.Store
	owner *pgx.Conn
}

func setup(t testing.TB) fixture {
	ctx, cancel := context.WithTimeout(t.Context(), 2*time.Minute)
	t.Cleanup(cancel)
	f, url := fixture{TB: t, ctx: ctx}, storetest.URL(t)
	var err error
	f.store, err = store.Open(ctx, url)
	f.ok(err)
	t.Cleanup(f.store.Close)
	f.owner, err = pgx.Connect(ctx, url)
	f.ok(err)
	t.Cleanup(func() { _ = f.owner.Close(context.Background()) })
	return f
}

// each runs a subtest on the same database.
func (f fixture) each(name string, test func(fixture)) {
	f.TB.(*testing.T).Run(name, func(t *testing.T) { test(fixture{t, f.ctx, f.store, f.owner}) })
}

func (f fixture) ok(err error) {
	f.Helper()
	if err != nil {
		f.Fatal(err)
	}
}

func (f fixture) fails(err error, kind fault.Kind, text string) {
	f.Helper()
	if fault.KindOf(err) != kind || err == nil || !strings.Contains(err.Error(), text) {
		f.Errorf("got %v, want a fault of kind %d with %q", err, kind, text)
	}
}

func (f fixture) exec(sql string, args ...any) {
	f.Helper()
	_, err := f.owner.Exec(f.ctx, sql, args...)
	f.ok(err)
}

// open starts a log, as a new or restarted hub would.
func (f fixture) open(options ...func(*eventlog.Config)) *eventlog.Log {
	cfg := eventlog.Config{Store: f.store, Logger: slog.New(slog.DiscardHandler), Committed: func(eventlog.Commit) {}}
	for _, option := range options {
		option(&cfg)
	}
	log := eventlog.New(cfg)
	f.Cleanup(log.Close)
	return log
}

func command(decide func(*eventlog.Turn) (string, error)) eventlog.Command {
	return eventlog.Command{
		Admit: func(*org.State, time.Time) (org.Caller, error) { return org.Caller{Level: v1.Access_operator}, nil },
		Decide: func(turn *eventlog.Turn) (proto.Message, error) {
			reply, err := decide(turn)
			return wrapperspb.String(reply), err
		},
	}
}

// create adds an org and returns its id.
func (f fixture) create(log *eventlog.Log) string {
	f.Helper()
	c, id := orgtest.Chart("acme-"+org.NewID(eventlog.NewRandom(), "", 12)[1:]), new(wrapperspb.StringValue)
	orgtest.Subscribing("lead", "dev")(c)
	f.ok(log.Create(f.ctx, c.Org, command(func(turn *eventlog.Turn) (string, error) {
		_, err := turn.Create(proto.CloneOf(c))
		return turn.Org.Id, err
	}), id))
	return id.Value
}

// publish replies with the message's id.
func publish(body string) eventlog.Command {
	return command(func(turn *eventlog.Turn) (string, error) {
		m, err := turn.Publish("general", &v1.Draft{Body: body})
		return m.GetId(), err
	})
}

func keyed(key, body string) eventlog.Command {
	cmd := publish(body)
	cmd.Key, cmd.Request = []byte(key), []byte(body)
	return cmd
}

type outcome struct {
	reply string
	err   error
}

func (f fixture) submit(log *eventlog.Log, id string, cmd eventlog.Command) outcome {
	reply := new(wrapperspb.StringValue)
	err := log.Submit(f.ctx, id, cmd, reply)
	return outcome{reply.Value, err}
}

// waiting is a context that tells when its caller starts to wait, which for Submit is once the command is queued.
type waiting struct {
	context.Context
	queued func()
}

func (w waiting) Done() <-chan struct{} {
	w.queued()
	return w.Context.Done()
}

// batch has the commands decided in one batch, in order, by holding the writer up until all are queued.
func (f fixture) batch(log *eventlog.Log, id string, commands ...eventlog.Command) []outcome {
	var running sync.WaitGroup
	held, release, outcomes := make(chan struct{}), make(chan struct{}), make([]outcome, len(commands))
	running.Go(func() {
		_ = log.View(f.ctx, id, func(*org.State) error { close(held); <-release; return nil })
	})
	<-held
	for i, cmd := range commands {
		queued := make(chan struct{})
		running.Go(func() {
			reply := new(wrapperspb.StringValue)
			err := log.Submit(waiting{f.ctx, sync.OnceFunc(func() { close(queued) })}, id, cmd, reply)
			outcomes[i] = outcome{reply.Value, err}
		})
		<-queued
	}
	close(release)
	running.Wait()
	return outcomes
}

func (f fixture) state(log *eventlog.Log, id string) (state *org.State) {
	f.Helper()
	f.ok(log.View(f.ctx, id, func(s *org.State) error { state = s.Clone(); return nil }))
	return state
}

func (f fixture) messages(id string) (messages []*v1.Message) {
	f.Helper()
	f.ok(f.store.In(f.ctx, id, func(tx *store.Tx) (err error) {
		messages, err = tx.Messages(f.ctx, store.MessageQuery{Stream: "general", Limit: 10_000})
		return err
	}))
	return messages
}

// holds checks that the log is whole, and has exactly these messages.
func (f fixture) holds(log *eventlog.Log, id, want string) {
	f.Helper()
	var bodies []string
	for _, m := range f.messages(id) {
		bodies = append(bodies, m.Body)
	}
	head, err := log.Verify(f.ctx, id)
	if got, live := strings.Join(bodies, " "), f.state(log, id).Sequence; got != want || err != nil || head.Sequence != live {
		f.Errorf("the log has %q, want %q; it ends at %d and the state at %d; Verify gave %v", got, want, head.Sequence, live, err)
	}
}
