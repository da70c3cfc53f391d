//go:build chaos && linux

package chaos

import (
	"fmt"
	"log/slog"
	"net/url"
	"os"
	"slices"
	"strconv"
	"strings"
	"sync"
	"syscall"
	"time"

	"wheelhouse/internal/storage/postgres"
)

// lease is short, so that a pause can outlast it. One that a busy machine lets expire is just one more fault.
const lease = 4 * time.Second

// cluster is two of each service, Postgres and three NATS nodes. Every connection between them passes through a proxy.
type cluster struct {
	*run
	// members are by service, and "nats".
	members map[string][]*member
	// balancer takes the services to either hub, and hubProxies take the clients to one each.
	balancer   *proxy
	hubProxies []*proxy
	toPostgres *proxy
	// toNATS are the nodes' ports for clients and for each other.
	toNATS  []*proxy
	natsURL string

	// The locks are held by the fault that is working on that part.
	postgresLock, natsLock, apiLock sync.Mutex
	postgres                        *postgres.Server
}

func token(of string) string { return "chaos-token-of-the-" + of }

func startCluster(r *run) *cluster {
	c := &cluster{run: r, members: map[string][]*member{}, hubProxies: []*proxy{newProxy(r.t), newProxy(r.t)}, toPostgres: newProxy(r.t)}
	c.balancer = newProxy(r.t, c.hubProxies...)
	c.addNodes()
	var nodes sync.WaitGroup
	nodes.Go(func() { startAll(c.members["nats"]) })
	c.startPostgres()
	nodes.Wait()
	if r.ctx.Err() != nil {
		return c
	}
	for i, hubProxy := range c.hubProxies {
		c.add("hub", "--listen", "127.0.0.1:0", "--nats-listen", "127.0.0.1:0", "--lease", lease.String(),
			"--database-url", c.databaseURL(i)).serves = map[string]*proxy{"server": hubProxy}
		server := "--server=http://" + c.balancer.address()
		c.add("router", server)
		c.add("ceo", server)
		// On SIGTERM, one host interrupts its work and the other lets it finish.
		c.add("worker", server, "--drain", []string{"0", "20s"}[i], "--slots", "4", "--worker-dir", r.path(fmt.Sprint("host-", i+1)))
	}
	startAll(c.members["hub"])
	startAll(c.reactors())
	return c
}

func (c *cluster) reactors() []*member {
	return slices.Concat(c.members["router"], c.members["ceo"], c.members["worker"])
}

func startAll(members []*member) {
	var starting sync.WaitGroup
	for _, m := range members {
		starting.Go(m.start)
	}
	starting.Wait()
}

func (c *cluster) env() []string {
	env := []string{"HOME=" + c.path("home"), "PATH=" + os.Getenv("PATH"), "GIT_CONFIG_NOSYSTEM=1", "WHEELHOUSE_SECRETS_KEY=" + strings.Repeat("c4", 32)}
	for _, of := range []string{"operator", "router", "worker", "ceo", "nats"} {
		env = append(env, "WHEELHOUSE_"+strings.ToUpper(of)+"_TOKEN="+token(of))
	}
	return env
}

func (c *cluster) add(service string, flags ...string) *member {
	m := &member{r: c.run, name: fmt.Sprint(service, "-", len(c.members[service])+1), env: c.env()}
	m.command = append([]string{c.path("wheelhouse"), "serve", service, "-o", "json", "--data", c.path(m.name), "--nats-url", c.natsURL}, flags...)
	c.members[service] = append(c.members[service], m)
	return m
}

func (c *cluster) addNodes() {
	self, err := os.Executable()
	must(c.t, err)
	var clients, routes []string
	for i := range 3 {
		m := &member{r: c.run, name: fmt.Sprint("nats-", i+1), command: []string{self}}
		m.serves = map[string]*proxy{"clients": newProxy(c.t), "routes": newProxy(c.t)}
		clients = append(clients, "nats://"+m.serves["clients"].address())
		routes = append(routes, strconv.Quote("nats://"+m.serves["routes"].address()))
		c.members["nats"] = append(c.members["nats"], m)
		c.toNATS = append(c.toNATS, m.serves["clients"], m.serves["routes"])
	}
	c.natsURL = strings.Join(clients, ",")
	for i, m := range c.members["nats"] {
		others := strings.Join(slices.Delete(slices.Clone(routes), i, i+1), ", ")
		config := fmt.Sprintf(natsConfig, m.name, token("nats"), c.path(m.name), m.serves["routes"].address(), others)
		must(c.t, os.WriteFile(c.path(m.name+".conf"), []byte(config), 0o600))
		m.env = []string{natsConfigVariable + "=" + c.path(m.name+".conf")}
	}
}

// startPostgres starts it with fsync on.
func (c *cluster) startPostgres() {
	server, err := postgres.Start(c.ctx, postgres.Config{Dir: c.path("postgres"), Logger: slog.New(slog.DiscardHandler)})
	if err != nil {
		c.giveUp("alive", "start Postgres: %v", err)
		return
	}
	u, _ := url.Parse(server.URL())
	c.postgres = server
	c.toPostgres.setTarget(u.Host)
}

func (c *cluster) stopPostgres() {
	c.toPostgres.setTarget("")
	_ = c.postgres.Stop() // After a kill, it says so.
	text, _ := os.ReadFile(c.path("postgres", "postgres.log"))
	if log, err := os.OpenFile(c.path("logs", "postgres.log"), os.O_WRONLY|os.O_CREATE|os.O_APPEND, 0o600); err == nil {
		_, _ = log.Write(text)
		_ = log.Close()
	}
}

// postmaster returns the process id of the Postgres that this run has started, or 0.
func (c *cluster) postmaster() int {
	text, _ := os.ReadFile(c.path("postgres", "cluster", "data", "postmaster.pid"))
	first, _, _ := strings.Cut(string(text), "\n")
	pid, _ := strconv.Atoi(first)
	return pid
}

// databaseURL names the hub to Postgres, and shortens the time for which a silent one keeps its locks.
func (c *cluster) databaseURL(hub int) string {
	u, _ := url.Parse(c.postgres.URL())
	u.Host = c.toPostgres.address()
	u.RawQuery += fmt.Sprintf("&application_name=hub-%d&idle_in_transaction_session_timeout=%d", hub+1, lease.Milliseconds())
	return u.String()
}

// orphans returns the command lines of the processes that are neither members nor Postgres's.
func (c *cluster) orphans() (commands []string) {
	known := []int{c.postmaster()}
	for _, m := range slices.Concat(c.members["hub"], c.members["nats"]) {
		known = append(known, m.instance.cmd.Process.Pid)
	}
	for _, p := range otherDescendants(known...) {
		command, _ := p.Cmdline()
		commands = append(commands, command)
	}
	return commands
}

func (c *cluster) close() {
	c.abort()
	for _, members := range c.members {
		for _, m := range members {
			m.end(syscall.SIGKILL)
		}
	}
	if c.postgres != nil {
		c.stopPostgres()
	}
	for _, p := range otherDescendants() {
		_ = p.Kill()
	}
}
