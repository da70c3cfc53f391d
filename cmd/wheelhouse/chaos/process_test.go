//go:build chaos && linux

package chaos

import (
	"bufio"
	"encoding/json"
	"fmt"
	"net/url"
	"os"
	"os/exec"
	"slices"
	"sync"
	"sync/atomic"
	"syscall"
	"time"

	"github.com/shirou/gopsutil/v4/process"
)

// member is a service or a NATS node, through all its restarts. Whoever signals it holds its lock.
type member struct {
	sync.Mutex
	r       *run
	name    string
	command []string
	env     []string
	// serves has, by the key in its "started" line that gives an address, the proxy in front of that address.
	serves map[string]*proxy

	instance *instance
}

// instance is one process.
type instance struct {
	cmd             *exec.Cmd
	started, exited chan struct{}
	// exitExpected is set before a signal that should end it.
	exitExpected atomic.Bool
}

// start returns once the member is serving. Like any supervisor it tries again, since a hub will not start without Postgres.
func (m *member) start() {
	m.r.await("alive", func() error {
		if err := m.launch(); err != nil {
			return err
		}
		select {
		case <-m.instance.started:
			return nil
		case <-m.instance.exited:
		case <-m.r.ctx.Done():
		case <-time.After(patience):
		}
		m.end(syscall.SIGKILL)
		return fmt.Errorf("%s does not start", m.name)
	})
}

func (m *member) launch() error {
	log, err := os.OpenFile(m.r.path("logs", m.name+".log"), os.O_WRONLY|os.O_CREATE|os.O_APPEND, 0o600)
	if err != nil {
		return err
	}
	l := &instance{cmd: exec.Command(m.command[0], m.command[1:]...), started: make(chan struct{}), exited: make(chan struct{})}
	l.cmd.Env, l.cmd.Dir = m.env, m.r.dir
	l.cmd.SysProcAttr = &syscall.SysProcAttr{Pdeathsig: syscall.SIGKILL}
	output, err := l.cmd.StderrPipe()
	if err == nil {
		err = l.cmd.Start()
	}
	if err != nil {
		_ = log.Close()
		return err
	}
	m.instance = l
	go func() {
		defer close(l.exited)
		defer log.Close()
		started := false
		lines := bufio.NewScanner(output)
		for lines.Buffer(nil, 16<<20); lines.Scan(); {
			fmt.Fprintln(log, lines.Text())
			if m.readLogLine(lines.Bytes()) && !started {
				started = true
				close(l.started)
			}
		}
		for _, p := range m.serves {
			p.setTarget("")
		}
		if err := l.cmd.Wait(); started && !l.exitExpected.Load() {
			m.r.giveUp("alive", "%s ended by itself: %v", m.name, err)
		}
	}()
	return nil
}

// readLogLine points the proxies at the addresses in a line of the log, and reports whether it says that the member has started.
func (m *member) readLogLine(line []byte) bool {
	var said map[string]any
	if json.Unmarshal(line, &said) != nil || said["msg"] != "started" && said["msg"] != "listening" {
		return false
	}
	for key, p := range m.serves {
		if u, err := url.Parse(fmt.Sprint(said[key])); err == nil && u.Host != "" {
			p.setTarget(u.Host)
		}
	}
	return said["msg"] == "started"
}

func (m *member) signal(signal syscall.Signal) {
	_ = m.instance.cmd.Process.Signal(signal) // It fails only for a process that has ended, which launch reports.
}

// end signals the member and waits for it to exit.
func (m *member) end(signal syscall.Signal) {
	if m.instance == nil {
		return
	}
	m.instance.exitExpected.Store(true)
	m.signal(signal)
	select {
	case <-m.instance.exited:
	case <-time.After(patience):
		m.signal(syscall.SIGQUIT) // It logs its goroutines and dies.
		<-m.instance.exited
	}
	if state := m.instance.cmd.ProcessState; signal == syscall.SIGTERM && !state.Success() {
		m.r.find("alive", "%s ended on SIGTERM with %v", m.name, state)
	}
}

// otherDescendants lists this process's living descendants, apart from the given ones and theirs.
func otherDescendants(except ...int) []*process.Process {
	all, _ := process.Processes()
	children := map[int32][]*process.Process{}
	for _, p := range all {
		if parent, err := p.Ppid(); err == nil && !slices.Contains(except, int(p.Pid)) {
			children[parent] = append(children[parent], p)
		}
	}
	found := children[int32(os.Getpid())]
	for i := 0; i < len(found); i++ {
		found = append(found, children[found[i].Pid]...)
	}
	return slices.DeleteFunc(found, func(p *process.Process) bool {
		status, err := p.Status()
		return err != nil || slices.Contains(status, process.Zombie)
	})
}
