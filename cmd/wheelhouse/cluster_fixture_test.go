//go:build unix && cluster

package main

import (
	"context"
	"fmt"
	"log/slog"
	"net"
	"net/http"
	"net/url"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/jackc/pgx/v5"

	"wheelhouse/internal/storage/postgres"
	"wheelhouse/internal/support/certs"
	"wheelhouse/internal/wire/client"
)

// cluster is the topology of deploy/, as processes on one machine.
type cluster struct {
	*machine
	natsServer string
	// database is the superuser's connection.
	database *pgx.Conn
	http     *http.Client

	nodes []*node
	hubs  []*member
	// services are the routers, workers and ceos.
	services         []*member
	natsURL, servers string
}

// member is a process of Wheelhouse's that can be started again as it was.
type member struct {
	*process
	args []string
}

// node is one of the NATS cluster's.
type node struct {
	*process
	name, listen, route, monitor string
}

// newCluster makes the credentials and starts Postgres, with its logins and no tables.
func newCluster(t *testing.T) *cluster {
	c := &cluster{machine: newMachine(t)}
	c.natsServer = c.path("nats-server")
	must(t, buildProgram(c.natsServer, "github.com/nats-io/nats-server/v2"))

	server, err := postgres.Start(c.context(), postgres.Config{Dir: t.TempDir(), Logger: slog.New(slog.DiscardHandler), Disposable: true})
	must(t, err)
	t.Cleanup(func() { must(t, server.Stop()) })
	superuser, err := pgx.ParseConfig(server.SuperuserURL())
	must(t, err)
	superuser.Database = "postgres"
	c.database, err = pgx.ConnectConfig(c.context(), superuser)
	must(t, err)
	t.Cleanup(func() { _ = c.database.Close(context.Background()) })
	c.issue()
	trust, err := certs.Trusting(c.credential("operator", "ca.crt"))
	must(t, err)
	c.http = client.HTTP(trust)
	c.http.Timeout = patience

	// Postgres may run as another user, and must own its key. So it writes the files itself.
	for _, name := range []string{"tls.crt", "tls.key"} {
		c.sql(fmt.Sprintf(`COPY (SELECT string_to_table('%s', E'\n')) TO PROGRAM 'umask 077; cat > %s'`, c.read(c.credential("postgres", name)), name))
	}
	c.sql("ALTER SYSTEM SET ssl_cert_file = 'tls.crt'", "ALTER SYSTEM SET ssl_key_file = 'tls.key'", "ALTER SYSTEM SET ssl = on", "SELECT pg_reload_conf()")
	c.sql("DROP DATABASE IF EXISTS wheelhouse") // The managed server has one of its own.
	c.sql(strings.Split(c.read(c.credential("postgres", "setup.sql")), "\n")...)
	c.until("Postgres has TLS", func() bool {
		var ssl string
		return c.database.QueryRow(c.context(), "SHOW ssl").Scan(&ssl) == nil && ssl == "on"
	})
	return c
}

// issue makes the credentials or, the second time, renews the certificates.
func (c *cluster) issue() {
	c.wheelhouse("credentials", "credentials", "--nats-names", "127.0.0.1", "--postgres", fmt.Sprint("127.0.0.1:", c.database.Config().Port))
}

func (c *cluster) credential(parts ...string) string {
	return filepath.Join(c.path("credentials"), filepath.Join(parts...))
}

func (c *cluster) sql(statements ...string) {
	c.t.Helper()
	for _, statement := range statements {
		_, err := c.database.Exec(c.context(), statement)
		must(c.t, err)
	}
}

// until polls, for what another program gives no signal of.
func (c *cluster) until(what string, holds func() bool) {
	c.t.Helper()
	for deadline := time.Now().Add(patience); !holds(); time.Sleep(20 * time.Millisecond) {
		if time.Now().After(deadline) {
			c.t.Fatalf("gave up waiting until %s", what)
		}
	}
}

// addresses are free, and below the range from which connections take their ports, so they stay free over a restart.
func (c *cluster) addresses(count int) (free []string) {
	for port := 12000 + os.Getpid()%400*40; len(free) < count; port++ {
		if listener, err := net.Listen("tcp", "127.0.0.1:"+strconv.Itoa(port)); err == nil {
			free = append(free, listener.Addr().String())
			must(c.t, listener.Close())
		}
	}
	return free
}

// status is zero if nothing answers.
func (c *cluster) status(address string) int {
	reply, err := c.http.Get(address)
	if err != nil {
		return 0
	}
	defer reply.Body.Close()
	return reply.StatusCode
}

// startAll starts three NATS nodes, and two of each service.
func (c *cluster) startAll() {
	config, err := os.ReadFile("../../deploy/nats.conf")
	must(c.t, err)
	c.write("nats/nats.conf", string(config))
	must(c.t, os.Symlink(c.credential("nats"), c.path("nats", "credentials")))
	free := c.addresses(13)
	var urls []string
	for i := range 3 {
		c.nodes = append(c.nodes, &node{name: fmt.Sprint("nats-", i), listen: free[i], route: free[3+i], monitor: free[6+i]})
		urls = append(urls, "tls://"+free[i])
	}
	for _, n := range c.nodes {
		c.startNode(n)
	}
	c.awaitNodes()
	c.natsURL = strings.Join(urls, ",")
	c.servers = "https://" + free[9] + ",https://" + free[10]
	for i := range 2 {
		c.hubs = append(c.hubs, c.serve("hub", i, "--listen", free[9+i], "--nats-listen", free[11+i], "--drain-delay", "500ms"))
	}
	for i := range 2 {
		c.services = append(c.services, c.serve("router", i, "--server", c.servers), c.serve("ceo", i, "--server", c.servers),
			c.serve("worker", i, "--server", c.servers, "--worker-dir", c.path(fmt.Sprint("work-", i))))
	}
}

func (c *cluster) serve(service string, i int, flags ...string) *member {
	args := []string{"serve", service, "--credentials", c.credential(service), "--nats-url", c.natsURL, "--data", c.path(fmt.Sprint(service, "-", i))}
	args = append(args, flags...)
	return &member{c.start(args...).ready(), args}
}

func (c *cluster) startNode(n *node) {
	var routes []string
	for _, other := range c.nodes {
		routes = append(routes, strconv.Quote("nats://"+other.route))
	}
	cmd := c.command(context.Background(), c.natsServer, "--config", "nats.conf")
	cmd.Dir = c.path("nats")
	cmd.Env = []string{
		"NATS_NAME=" + n.name, "NATS_LISTEN=" + n.listen, "NATS_CLUSTER_LISTEN=" + n.route, "NATS_MONITOR=" + n.monitor,
		"NATS_STORE=" + strconv.Quote(c.path(n.name)), "NATS_ROUTES=[" + strings.Join(routes, ", ") + "]",
	}
	n.process = c.launch(cmd)
}

func (c *cluster) awaitNodes() {
	for _, n := range c.nodes {
		c.until(n.name+" has caught up", func() bool { return c.status("https://"+n.monitor+"/healthz") == http.StatusOK })
	}
}

// operator calls whichever hub answers.
func (c *cluster) operator() *client.Client {
	trust, err := certs.Trusting(c.credential("operator", "ca.crt"))
	must(c.t, err)
	var hubs []*url.URL
	for _, h := range c.hubs {
		address, err := url.Parse(h.server)
		must(c.t, err)
		hubs = append(hubs, address)
	}
	return client.New(client.Config{
		Server: c.hubs[0].server, Token: c.read(c.credential("operator", "operator.token")), HTTPClient: client.HTTP(trust, hubs...), Patience: 5 * time.Second,
	})
}
