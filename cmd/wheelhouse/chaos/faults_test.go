//go:build chaos && linux

package chaos

import (
	"bytes"
	"errors"
	"fmt"
	"math/rand/v2"
	"os"
	"slices"
	"sync"
	"syscall"
	"time"
)

// overlap is how many faults may be under way at once.
const overlap = 4

// fault is one entry of the schedule.
type fault struct {
	*kind
	// pick chooses among a kind's targets.
	pick int
	// gap is the time since the last fault began, and hold how long this one lasts before it is mended.
	gap, hold time.Duration
}

type kind struct {
	name string
	// weight is how many of it each batch of the schedule has, after the first.
	weight int
	// needs returns the locks of the parts that it must have to itself.
	needs func(*cluster, fault) []*sync.Mutex
	// do causes the fault and ends it. It says what it hit, or nothing if it missed.
	do func(*cluster, fault) string
}

var kinds = slices.Concat(ofService("hub", 3), ofService("worker", 2), ofService("router", 1), ofService("ceo", 1), []*kind{
	{"pause the leading hub", 1, hubsAndPostgres, pauseLeader},
	{"restart Postgres", 1, onPostgres, func(c *cluster, f fault) string { return restartPostgres(c, f, syscall.SIGINT) }},
	{"kill Postgres", 1, onPostgres, func(c *cluster, f fault) string { return restartPostgres(c, f, syscall.SIGKILL) }},
	{"cut Postgres's connections", 2, onPostgres, func(c *cluster, _ fault) string { return cut(c, c.toPostgres) }},
	{"stall Postgres's connections", 1, onPostgres, func(c *cluster, f fault) string { return stall(c, f, c.toPostgres) }},
	{"lose commits", 2, onPostgres, func(c *cluster, _ fault) string {
		return cutMatching(c, 4, &cutRule{request: notePrefix}, c.toPostgres)
	}},
	{"lose the replies to commits", 2, onPostgres, func(c *cluster, _ fault) string {
		return cutMatching(c, 4, &cutRule{request: notePrefix, reply: containing("COMMIT")}, c.toPostgres)
	}},
	{"kill a NATS node", 1, onNATS, func(c *cluster, f fault) string { return restart(c, f, syscall.SIGKILL, c.target("nats", f)) }},
	{"pause a NATS node", 1, onNATS, func(c *cluster, f fault) string { return pause(c, f, c.target("nats", f)) }},
	{"lose a NATS node with its data", 1, onNATS, func(c *cluster, f fault) string { return wipe(c, f, c.target("nats", f)) }},
	{"lose all JetStream data", 1, onNATS, func(c *cluster, f fault) string { return wipe(c, f, c.members["nats"]...) }},
	{"cut NATS's connections", 1, onNATS, func(c *cluster, _ fault) string { return cut(c, c.toNATS...) }},
	{"cut the hubs' connections", 3, onAPI, func(c *cluster, _ fault) string { return cut(c, c.balancer, c.hubProxies[0], c.hubProxies[1]) }},
	{"stall the services' connections", 1, onAPI, func(c *cluster, f fault) string { return stall(c, f, c.balancer) }},
	{"lose replies to clients", 3, onAPI, func(c *cluster, _ fault) string {
		return cutMatching(c, 12, &cutRule{request: "POST /", reply: containing(" 200 OK")}, c.hubProxies...)
	}},
	{"lose replies to results", 2, onAPI, func(c *cluster, _ fault) string {
		return cutMatching(c, 2, &cutRule{request: "/FinishActivation", reply: containing(" 200 OK")}, c.balancer)
	}},
	{"lose replies to claims", 2, onAPI, func(c *cluster, _ fault) string {
		// An assignment may be compressed, but an empty reply is much shorter.
		return cutMatching(c, 2, &cutRule{request: "/ClaimActivations", reply: func(data []byte) bool { return len(data) > 600 }}, c.balancer)
	}},
})

func ofService(service string, weight int) []*kind {
	needs := func(c *cluster, f fault) []*sync.Mutex { return []*sync.Mutex{&c.target(service, f).Mutex} }
	return []*kind{
		{"kill a " + service, weight, needs, func(c *cluster, f fault) string { return restart(c, f, syscall.SIGKILL, c.target(service, f)) }},
		{"stop a " + service, 1, needs, func(c *cluster, f fault) string { return restart(c, f, syscall.SIGTERM, c.target(service, f)) }},
		{"pause a " + service, weight, needs, func(c *cluster, f fault) string { return pause(c, f, c.target(service, f)) }},
	}
}

func onPostgres(c *cluster, _ fault) []*sync.Mutex { return []*sync.Mutex{&c.postgresLock} }
func onNATS(c *cluster, _ fault) []*sync.Mutex     { return []*sync.Mutex{&c.natsLock} }
func onAPI(c *cluster, _ fault) []*sync.Mutex      { return []*sync.Mutex{&c.apiLock} }

func hubsAndPostgres(c *cluster, _ fault) []*sync.Mutex {
	return []*sync.Mutex{&c.members["hub"][0].Mutex, &c.members["hub"][1].Mutex, &c.postgresLock}
}

func (c *cluster) target(service string, f fault) *member {
	return c.members[service][f.pick%len(c.members[service])]
}

// schedule returns one fault of each kind, and then shuffled, weighted batches until it has enough. For one seed, a longer
// schedule begins with the shorter.
func schedule(seed uint64, least int) (faults []fault) {
	random := rand.New(rand.NewPCG(seed, 0))
	upTo := func(d time.Duration) time.Duration {
		return time.Duration(random.Int64N(int64(d))).Round(time.Millisecond)
	}
	for len(faults) < max(least, len(kinds)) {
		var batch []*kind
		for _, k := range kinds {
			batch = append(batch, k)
			if len(faults) > 0 {
				batch = append(batch, slices.Repeat([]*kind{k}, k.weight-1)...)
			}
		}
		for _, i := range random.Perm(len(batch)) {
			f := fault{kind: batch[i], pick: random.IntN(6), gap: upTo(1800 * time.Millisecond), hold: upTo(time.Second)}
			if random.IntN(6) == 0 {
				f.hold += lease + time.Second
			}
			faults = append(faults, f)
		}
	}
	return faults[:max(least, len(kinds))]
}

// inject begins each fault in turn, and returns how many of each kind hit. One whose part is busy waits for it without delaying the others.
func (c *cluster) inject(faults []fault) map[string]int {
	fired := map[string]int{}
	var underWay sync.WaitGroup
	room := make(chan struct{}, overlap)
	for i, f := range faults {
		c.sleep(f.gap)
		room <- struct{}{}
		underWay.Go(func() {
			defer func() { <-room }()
			for _, lock := range f.needs(c, f) {
				lock.Lock()
				defer lock.Unlock()
			}
			if c.ctx.Err() != nil {
				return
			}
			c.note("%3d %s (pick %d, hold %s)", i+1, f.name, f.pick, f.hold)
			hit := f.do(c, f)
			c.note("%3d     mended: %s", i+1, hit)
			c.mu.Lock()
			defer c.mu.Unlock()
			if hit != "" {
				fired[f.name]++
			}
		})
	}
	underWay.Wait()
	return fired
}

func restart(c *cluster, f fault, signal syscall.Signal, m *member) string {
	m.end(signal)
	c.sleep(f.hold)
	m.start()
	return m.name
}

func pause(c *cluster, f fault, m *member) string {
	m.signal(syscall.SIGSTOP)
	c.sleep(f.hold)
	m.signal(syscall.SIGCONT)
	return m.name
}

func wipe(c *cluster, f fault, nodes ...*member) string {
	for _, m := range nodes {
		m.end(syscall.SIGKILL)
	}
	var names []string
	for _, m := range nodes {
		_, err := os.Stat(c.path(m.name, "jetstream"))
		if err := errors.Join(err, os.RemoveAll(c.path(m.name))); err != nil {
			c.giveUp("enough", "erase the data of %s: %v", m.name, err)
		}
		names = append(names, m.name)
	}
	c.sleep(f.hold)
	startAll(nodes)
	return fmt.Sprint(names)
}

func restartPostgres(c *cluster, f fault, signal syscall.Signal) string {
	pid := c.postmaster()
	if pid <= 1 || syscall.Kill(pid, signal) != nil {
		return ""
	}
	c.stopPostgres()
	c.sleep(f.hold)
	c.startPostgres()
	return "Postgres"
}

func cut(c *cluster, proxies ...*proxy) string {
	count := 0
	c.await("enough", func() error {
		for _, p := range proxies {
			count += p.cut()
		}
		if count == 0 {
			return errors.New("there is no connection to cut")
		}
		return nil
	})
	return fmt.Sprint(count, " connections")
}

func stall(c *cluster, f fault, p *proxy) string {
	p.flow.Lock()
	defer p.flow.Unlock()
	c.sleep(f.hold)
	return "every connection"
}

func containing(text string) func([]byte) bool {
	return func(data []byte) bool { return bytes.Contains(data, []byte(text)) }
}

// cutMatching applies a rule to the proxies until it has cut so many connections.
func cutMatching(c *cluster, times int32, t *cutRule, proxies ...*proxy) string {
	t.left.Store(times)
	for _, p := range proxies {
		p.cutRule.Store(t)
		defer p.cutRule.Store(nil)
	}
	c.await("enough", func() error {
		if t.left.Load() > 0 {
			return fmt.Errorf("too little has passed that holds %q", t.request)
		}
		return nil
	})
	return fmt.Sprint(times, " connections")
}
