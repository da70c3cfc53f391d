//go:build unix

package main

import (
	"context"
	"fmt"
	"os"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"

	v1 "wheelhouse/gen/wheelhouse/v1"
	"wheelhouse/internal/wire/bus"
	"wheelhouse/internal/wire/client"
)

// load writes to acme from many clients, and remembers what the hub said to each write. A write is known by its text,
// which is also its idempotency key.
type load struct {
	mu                 sync.Mutex
	acknowledged, lost []string
}

func write(ctx context.Context, h *hub, text string) (err error) {
	ctx = client.WithKey(ctx, text)
	if strings.HasPrefix(text, "task") {
		_, err = h.api.Tasks.SubmitTask(ctx, &v1.SubmitTaskRequest{Text: text, Check: "test -f hard"})
	} else {
		_, err = h.api.Streams.Publish(ctx, &v1.PublishRequest{Stream: "general", Message: &v1.Draft{Body: text}})
	}
	return err
}

// killAmid kills the platform while messages are being published and an attempt is running.
func (l *load) killAmid(h *hub, round int) {
	const publishers, tasks, leastEach = 8, 4, 10
	ctx := h.m.context()
	send := func(text string) bool {
		err := write(ctx, h, text)
		l.mu.Lock()
		defer l.mu.Unlock()
		if err != nil {
			l.lost = append(l.lost, text)
			return false
		}
		l.acknowledged = append(l.acknowledged, text)
		return true
	}
	var clients, warm sync.WaitGroup
	warm.Add(publishers)
	for publisher := range publishers {
		clients.Go(func() {
			warmed := sync.OnceFunc(warm.Done)
			defer warmed()
			for i := 1; send(fmt.Sprintf("message-%d-%d-%d", round, publisher, i)); i++ {
				if i == leastEach {
					warmed()
				}
			}
		})
	}
	warm.Wait()
	status, err := h.api.Orgs.GetStatus(ctx, &v1.GetStatusRequest{})
	must(h.t, err)
	for i := range tasks {
		clients.Go(func() { send(fmt.Sprintf("task-%d-%d", round, i)) })
	}
	h.awaitEvent("activation.started", status.GetSequence())
	h.kill()
	clients.Wait()
}

func TestKillUnderLoadLosesNothing(t *testing.T) {
	t.Parallel()
	m := newMachine(t)
	h := m.up()
	m.apply(scratchOrg)
	var l load
	for round, loseJetStream := range []bool{false, true} {
		l.killAmid(h, round)
		if loseJetStream {
			_, err := os.Stat(m.data("nats", "jetstream"))
			must(t, err)
			must(t, os.RemoveAll(m.data("nats")))
		}
		h = m.up()
	}

	// A client that heard nothing sends again, whether or not its write took effect.
	for _, text := range l.lost {
		must(t, write(m.context(), h, text))
	}
	stored := map[string]int{}
	for _, message := range list[v1.Message](m, "stream", "read", "general") {
		stored[message.GetBody()]++
	}
	for _, task := range list[v1.Task](m, "task", "list") {
		stored[task.GetTitle()]++
		// An attempt that the crash cut short is nobody's failure.
		equal(t, "the attempts", workersOf(h.await("acme", task.GetId(), v1.Task_done)), "cheap dear")
	}
	for _, text := range append(l.acknowledged, l.lost...) {
		equal(t, "the copies of "+text, stored[text], 1)
	}
	equal(t, "the writes", len(stored), len(l.acknowledged)+len(l.lost))

	h.awaitJetStream(h.nats, m.read(m.data("nats.token")))
}

// awaitJetStream verifies the only org's log, and returns once the services' stream has all of it, in order.
func (h *hub) awaitJetStream(url, token string) {
	t := h.t
	ctx := h.m.context()
	log, err := h.api.Log.VerifyLog(ctx, &v1.VerifyLogRequest{})
	must(t, err)
	conn, err := nats.Connect(url, nats.Token(token), nats.Timeout(time.Minute))
	must(t, err)
	defer conn.Close()
	js, err := jetstream.New(conn)
	must(t, err)
	consumer, err := js.OrderedConsumer(ctx, bus.StreamName, jetstream.OrderedConsumerConfig{HeadersOnly: true})
	must(t, err)
	messages, err := consumer.Messages()
	must(t, err)
	defer messages.Stop()
	for sequence := int64(1); sequence <= log.GetEvents(); sequence++ {
		message, err := messages.Next(jetstream.NextContext(ctx))
		must(t, err)
		if got := message.Headers().Get(bus.HeaderSequence); got != fmt.Sprint(sequence) {
			t.Fatalf("JetStream has event %s where %d should be", got, sequence)
		}
	}
}
