//go:build unix

package main

import (
	"crypto/hmac"
	"crypto/sha256"
	"encoding/hex"
	"net/http"
	"strings"
	"testing"

	"google.golang.org/protobuf/encoding/protojson"
	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/types/known/durationpb"

	v1 "wheelhouse/gen/wheelhouse/v1"
	"wheelhouse/internal/storage/store/storetest"
	"wheelhouse/internal/wire/client"
)

// hub is a running hub, as its operator sees it.
type hub struct {
	*process
	m   *machine
	api *client.Client
}

// up starts the platform on the machine's default data folder.
func (m *machine) up(flags ...string) *hub {
	m.t.Helper()
	return m.operate(m.start(append([]string{"up", "--listen", "127.0.0.1:0"}, flags...)...))
}

// upOnSharedPostgres saves the time of creating and migrating a database, for tests that are not about that.
func (m *machine) upOnSharedPostgres() *hub {
	m.t.Helper()
	return m.up("--database-url", storetest.URL(m.t))
}

func (m *machine) operate(p *process) *hub {
	m.t.Helper()
	reply, err := http.Get(p.ready().server + "/readyz")
	must(m.t, err)
	must(m.t, reply.Body.Close())
	if reply.StatusCode != http.StatusOK {
		m.t.Fatalf("/readyz gave %s after the hub said that it had started", reply.Status)
	}
	return &hub{p, m, client.New(client.Config{Server: p.server, Token: m.read(m.data("operator.token"))})}
}

// post sends a delivery to acme's stream issues, and returns the status. It is safe in any goroutine.
func (h *hub) post(id, secret, payload string) int {
	mac := hmac.New(sha256.New, []byte(secret))
	mac.Write([]byte(payload))
	request, _ := http.NewRequest(http.MethodPost, h.server+"/hooks/acme/issues", strings.NewReader(payload))
	request.Header.Set("Content-Type", "application/json")
	request.Header.Set("X-GitHub-Event", "issues")
	request.Header.Set("X-GitHub-Delivery", id)
	request.Header.Set("X-Hub-Signature-256", "sha256="+hex.EncodeToString(mac.Sum(nil)))
	reply, err := http.DefaultClient.Do(request)
	if err != nil {
		h.t.Error(err)
		return 0
	}
	defer reply.Body.Close()
	return reply.StatusCode
}

func (h *hub) mustPost(id, payload string) {
	if status := h.post(id, webhookSecret, payload); status/100 != 2 {
		h.t.Errorf("delivery %s got %d", id, status)
	}
}

// await returns a task once it is neither queued nor running.
func (h *hub) await(org, id string, want v1.Task_Status) *v1.Task {
	h.t.Helper()
	watch, err := h.api.Tasks.WatchTask(h.m.context(), &v1.WatchTaskRequest{Org: org, Id: id})
	must(h.t, err)
	defer watch.Close()
	var task *v1.Task
	for task == nil || task.GetStatus() == v1.Task_queued || task.GetStatus() == v1.Task_running {
		reply, err := watch.Receive()
		if err != nil {
			h.t.Fatalf("watch %v: %v", task, err)
		}
		task = reply.GetTask()
	}
	if task.GetStatus() != want {
		h.t.Fatalf("want a task that is %v, got %v", want, task)
	}
	return task
}

// awaitEvent returns once acme's log has an event on the topic, after a sequence.
func (h *hub) awaitEvent(topic string, after int64) {
	h.t.Helper()
	ctx := h.m.context()
	request := &v1.ListEventsRequest{Org: "acme", Topic: topic, After: after, Wait: durationpb.New(patience)}
	for {
		page, err := h.api.Log.ListEvents(ctx, request)
		if err != nil {
			h.t.Fatalf("wait for %s: %v", topic, err)
		}
		if len(page.GetEvents()) > 0 {
			return
		}
		request.After = page.GetCursor()
	}
}

// list runs a command under -o json, and reads its lines.
func list[T any, P interface {
	*T
	proto.Message
}](m *machine, args ...string) []P {
	m.t.Helper()
	var items []P
	for line := range strings.Lines(m.wheelhouse(append(args, "-o", "json")...)) {
		item := P(new(T))
		must(m.t, protojson.Unmarshal([]byte(line), item))
		items = append(items, item)
	}
	return items
}

func only[T any](t testing.TB, items []T) T {
	t.Helper()
	if len(items) != 1 {
		t.Fatalf("want exactly one, got %d: %v", len(items), items)
	}
	return items[0]
}

func workersOf(task *v1.Task) string {
	var workers []string
	for _, attempt := range task.GetAttempts() {
		workers = append(workers, attempt.GetWorker())
	}
	return strings.Join(workers, " ")
}

func equal[T comparable](t testing.TB, what string, got, want T) {
	t.Helper()
	if got != want {
		t.Errorf("%s: got %v, want %v", what, got, want)
	}
}
