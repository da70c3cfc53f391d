//go:build chaos && linux

package chaos

import (
	"bytes"
	"net"
	"sync"
	"sync/atomic"
	"testing"
)

// proxy is a loopback address that outlasts the server behind it, and that can stall or cut its connections.
type proxy struct {
	listener net.Listener
	// flow is held to stall every connection.
	flow    sync.RWMutex
	cutRule atomic.Pointer[cutRule]

	mu     sync.Mutex
	target string
	links  map[*link]struct{}
}

// cutRule cuts connections at a chosen point of an exchange.
type cutRule struct {
	// request is what the client's bytes must hold.
	request string
	// reply picks the answer that is lost. If it is nil, the request itself is.
	reply func([]byte) bool
	// left is how many more are to be cut.
	left atomic.Int32
}

type link struct {
	client, server net.Conn
	// marked is the rule that the client's latest bytes matched.
	marked atomic.Pointer[cutRule]
}

// newProxy forwards to its own target or, given other proxies, to each of theirs in turn.
func newProxy(t *testing.T, balanced ...*proxy) *proxy {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	must(t, err)
	p := &proxy{listener: listener, links: map[*link]struct{}{}}
	t.Cleanup(func() {
		_ = listener.Close()
		p.cut()
	})
	if len(balanced) == 0 {
		balanced = []*proxy{p}
	}
	go func() {
		for turn := 0; ; turn++ {
			client, err := listener.Accept()
			if err != nil {
				return
			}
			go p.serve(client, balanced, turn)
		}
	}()
	return p
}

func (p *proxy) address() string { return p.listener.Addr().String() }

// setTarget says where to forward. The target is empty while the server is down, when its port may be another's.
func (p *proxy) setTarget(target string) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.target = target
}

func (p *proxy) dial() net.Conn {
	p.mu.Lock()
	target := p.target
	p.mu.Unlock()
	if target == "" {
		return nil
	}
	conn, _ := net.Dial("tcp", target)
	return conn
}

func (p *proxy) serve(client net.Conn, choices []*proxy, turn int) {
	l := &link{client: client}
	for i := 0; i < len(choices) && l.server == nil; i++ {
		l.server = choices[(turn+i)%len(choices)].dial()
	}
	if l.server == nil {
		reset(client)
		return
	}
	p.mu.Lock()
	p.links[l] = struct{}{}
	p.mu.Unlock()
	go p.copy(l, l.client, l.server, func(data []byte) bool {
		t := l.marked.Load()
		if t == nil || !t.reply(data) || t.left.Add(-1) < 0 {
			return false
		}
		// Every other one is cut in the middle, and not before its first byte.
		if t.left.Load()%2 == 1 {
			_, _ = l.client.Write(data[:len(data)-2])
		}
		return true
	})
	p.copy(l, l.server, l.client, func(data []byte) bool {
		t := p.cutRule.Load()
		l.marked.Store(nil)
		if t == nil || !bytes.Contains(data, []byte(t.request)) {
			return false
		}
		if t.reply == nil {
			return t.left.Add(-1) >= 0
		}
		l.marked.Store(t)
		return false
	})
	p.mu.Lock()
	defer p.mu.Unlock()
	delete(p.links, l)
}

func (p *proxy) copy(l *link, to, from net.Conn, shouldCut func([]byte) bool) {
	defer to.Close()
	buffer := make([]byte, 64<<10)
	for {
		n, err := from.Read(buffer)
		if err != nil {
			return
		}
		if shouldCut(buffer[:n]) {
			reset(l.client, l.server)
			return
		}
		p.flow.RLock()
		p.flow.RUnlock() //nolint:staticcheck // It only waits for a stall to end.
		if _, err := to.Write(buffer[:n]); err != nil {
			return
		}
	}
}

// cut resets every connection, and returns how many there were.
func (p *proxy) cut() int {
	p.mu.Lock()
	defer p.mu.Unlock()
	for l := range p.links {
		reset(l.client, l.server)
	}
	return len(p.links)
}

func reset(conns ...net.Conn) {
	for _, conn := range conns {
		_ = conn.(*net.TCPConn).SetLinger(0)
		_ = conn.Close()
	}
}
