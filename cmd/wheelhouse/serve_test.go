//go:build unix

package main

import (
	"net"
	"regexp"
	"strings"
	"testing"

	"github.com/nats-io/nats-server/v2/server"

	v1 "wheelhouse/gen/wheelhouse/v1"
	"wheelhouse/internal/storage/postgres/pgtest"
)

func TestTheServicesRunAsSeparateProcesses(t *testing.T) {
	t.Parallel()
	m := newMachine(t)
	// The ceo service starts before the hub has filled the data folder, and never gets an event.
	ceo := m.start("serve", "ceo", "--nats-url", brokenNATS(t))
	m.env = append(m.env, "WHEELHOUSE_DATABASE_URL="+pgtest.URL(t), "WHEELHOUSE_LISTEN=127.0.0.1:0")
	h := m.operate(m.start("serve", "hub"))
	m.wheelhouse("context", "set", "--server", h.server, "--token-file", m.data("operator.token"))
	m.apply(scratchOrg)

	// Work that comes before its services waits, and says what for.
	hard := only(t, list[v1.Task](m, "task", "submit", "--check", "test -f hard", "Make it"))
	if hard.GetStatus() != v1.Task_queued || hard.GetReason() == "" {
		t.Errorf("with no router, the task is %v", hard)
	}
	routers := []*process{m.start("serve", "router").ready(), m.start("serve", "router").ready()}

	// The worker's machine has no data folder and no database.
	far := newMachine(t)
	far.env = append(far.env, "WHEELHOUSE_SERVER="+h.server, "WHEELHOUSE_NATS_URL="+h.nats, "WHEELHOUSE_NATS_TOKEN="+m.read(m.data("nats.token")))
	contains(t, far.refused(1, "serve", "worker"), "WHEELHOUSE_WORKER_TOKEN")
	far.env = append(far.env, "WHEELHOUSE_WORKER_TOKEN="+m.read(m.data("worker.token")))
	contains(t, far.refused(1, "serve", "router", "--token", m.read(m.data("worker.token"))), "refused")
	worker := far.start("serve", "worker").ready()
	equal(t, "the attempts", workersOf(h.await("acme", hard.GetId(), v1.Task_done)), "cheap dear")

	// The others outlive a router, the hub and a worker service that die.
	routers[0].kill()
	h.kill()
	h = m.operate(m.start("serve", "hub", "--listen", strings.TrimPrefix(h.server, "http://")))
	worker.kill()
	worker = far.start("serve", "worker").ready()
	hopeless := only(t, list[v1.Task](m, "task", "submit", "--check", "test -f impossible", "Work a miracle"))
	equal(t, "the attempts", workersOf(h.await("acme", hopeless.GetId(), v1.Task_blocked)), "cheap dear dear")
	h.awaitEvent("risk.opened", 0)
	risk := only(t, only(t, list[v1.GetReportResponse](m, "report")).GetRisks())
	contains(t, risk.GetTitle(), "Work a miracle")
	followAdvice(m, risk)
	h.awaitEvent("risk.closed", 0)

	for _, service := range []*process{worker, routers[1], ceo} {
		service.stop()
	}
}

func TestUpWithAnExternalNATS(t *testing.T) {
	t.Parallel()
	const token = "the-external-server's"
	external, err := server.NewServer(&server.Options{
		Host: "127.0.0.1", Port: server.RANDOM_PORT, JetStream: true, StoreDir: t.TempDir(), Authorization: token, NoSigs: true,
	})
	must(t, err)
	external.Start()
	t.Cleanup(external.WaitForShutdown)
	t.Cleanup(external.Shutdown)
	if !external.ReadyForConnections(patience) {
		t.Fatal("NATS did not start")
	}
	m := newMachine(t)
	m.env = append(m.env, "WHEELHOUSE_NATS_TOKEN="+token)
	h := m.up("--database-url", pgtest.URL(t), "--nats-url", external.ClientURL())
	m.apply(scratchOrg)
	m.wheelhouse("task", "submit", "--check", "test -f easy", "--wait", "Make it")
	h.awaitJetStream(external.ClientURL(), token)
}

// brokenNATS is the URL of a server that hangs up on everybody.
func brokenNATS(t *testing.T) string {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	must(t, err)
	t.Cleanup(func() { _ = listener.Close() })
	go func() {
		for conn, err := listener.Accept(); err == nil; conn, err = listener.Accept() {
			_ = conn.Close()
		}
	}()
	return "nats://" + listener.Addr().String()
}

func TestWorkersWhoKeepAnsweringEachOtherOpenARisk(t *testing.T) {
	t.Parallel()
	m := newMachine(t)
	h := m.upOnSharedPostgres()
	m.apply(`org: acme
settings: {chain_max_depth: 3}
roles: {talker: {description: Has the last word.}}
positions:
  left: {role: talker, subscribes: [general]}
  right: {role: talker, subscribes: [general]}
workers:
  ping: {position: left, grants: [publish], shell: {run: '! grep -q pong "$WHEELHOUSE_TEXT_FILE" || wheelhouse publish general ping', cost_usd: 0}}
  pong: {position: right, grants: [publish], shell: {run: '! grep -q ping "$WHEELHOUSE_TEXT_FILE" || wheelhouse publish general pong', cost_usd: 0}}
streams: {general: {}}
`)
	m.wheelhouse("publish", "general", "ping")
	h.awaitEvent("risk.opened", 0)
	risk := only(t, list[v1.Risk](m, "risk", "list"))
	equal(t, "the rule", risk.GetRule(), "capped-chain")
	m.wheelhouse("pause") // Or the chain could reach its cap again before the risk is reviewed.
	followAdvice(m, risk)
	h.awaitEvent("risk.updated", 0)
	equal(t, "the status", only(t, list[v1.Risk](m, "risk", "list")).GetStatus(), v1.Risk_mitigated)
}

// followAdvice runs each command that a risk's action names.
func followAdvice(m *machine, risk *v1.Risk) {
	m.t.Helper()
	commands := regexp.MustCompile("`wheelhouse ([^`]+)`").FindAllStringSubmatch(risk.GetAction(), -1)
	if len(commands) == 0 {
		m.t.Fatalf("the action names no command: %v", risk)
	}
	for _, command := range commands {
		m.wheelhouse(strings.Fields(command[1])...)
	}
}
