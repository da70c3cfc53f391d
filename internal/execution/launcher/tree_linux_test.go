package launcher

import (
	"context"
	"errors"
	"os"
	"os/exec"
	"strings"
	"sync"
	"testing"
)

// daemon leaves its session, is orphaned and ignores SIGTERM.
const daemon = `(setsid sh -c 'trap "" TERM HUP; echo ready; exec sleep 300' &); `

func init() {
	roles["service"] = func(args []string) error {
		c := shell(daemon + "sleep 300")
		c.Stdout = os.Stdout
		p, err := starters[args[0]](context.Background(), c)
		if err == nil {
			_, err = p.Wait()
		}
		return err
	}
	roles["grow"] = func([]string) error {
		block := []byte(strings.Repeat("x", 48<<20))
		_, err := os.Stdin.Read(block)
		return err
	}
}

func TestDescendantsEnd(t *testing.T) {
	t.Parallel()
	endings := map[string]func(*testing.T, string, witness){
		"exit": func(t *testing.T, kind string, w witness) {
			input := newWitness(t)
			c := shell(daemon + "read line")
			c.Stdin, c.Stdout = input, w.writer
			p := must(starters[kind](deadline(t), c))
			w.expect(t, "ready")
			must(input.writer.WriteString("\n"))
			if exit, err := p.Wait(); exit.Code != 0 || err != nil {
				t.Errorf("got %+v, %v", exit, err)
			}
		},
		"cancel": func(t *testing.T, kind string, w witness) {
			ctx, cancel := context.WithCancel(deadline(t))
			defer cancel()
			c := shell(daemon + "sleep 300")
			c.Stdout = w.writer
			p := must(starters[kind](ctx, c))
			w.expect(t, "ready")
			cancel()
			if exit, err := p.Wait(); exit.Signal != "SIGTERM" || !errors.Is(err, context.Canceled) {
				t.Errorf("got %+v, %v", exit, err)
			}
		},
		"service killed": func(t *testing.T, kind string, w witness) {
			args := role("service", kind)
			service := exec.CommandContext(deadline(t), args[0], args[1:]...)
			service.Stdout = w.writer
			if err := service.Start(); err != nil {
				t.Fatal(err)
			}
			w.expect(t, "ready")
			_, _ = service.Process.Kill(), service.Wait()
		},
		"launcher attacked": func(t *testing.T, kind string, w witness) {
			input := newWitness(t)
			c := shell(daemon + "read line; kill -KILL $PPID && exec sleep 300; exit 9")
			c.Stdin, c.Stdout = input, w.writer
			p := must(starters[kind](deadline(t), c))
			w.expect(t, "ready")
			must(input.writer.WriteString("\n"))
			want := Exit{Code: 9}
			if kind == "unconfined" {
				want = Exit{Code: 137, Signal: "SIGKILL"}
			}
			if exit, err := p.Wait(); exit != want || err != nil {
				t.Errorf("got %+v, %v; want %+v", exit, err, want)
			}
		},
	}
	// Each case mostly waits out the grace, so all run at once whatever -parallel is.
	var cases sync.WaitGroup
	for kind := range starters {
		for name, end := range endings {
			cases.Go(func() {
				t.Run(kind+"/"+name, func(t *testing.T) {
					needs(t, kind)
					w := newWitness(t)
					end(t, kind, w)
					w.expectEnd(t)
				})
			})
		}
	}
	cases.Wait()
}

func TestLimits(t *testing.T) {
	eachSandbox(t, func(t *testing.T, start starter, _ bool) {
		for limit, tc := range map[string]struct {
			script string
			limits Limits
		}{
			LimitProcesses: {"for i in 1 2 3 4 5 6; do (setsid sleep 300 &); done; sleep 300", Limits{Processes: 5}},
			LimitMemory:    {`for i in 1 2 3; do sleep 300 | "$@" & done; wait`, Limits{MemoryBytes: 128 << 20}},
			LimitFileSize:  {"head -c 2000 /dev/zero > big; exit $?", Limits{FileBytes: 1000}},
		} {
			c := confined(t, shell(tc.script, role("grow")...))
			c.Sandbox.Limits = tc.limits
			if exit, out := start.run(t, c); exit.Limit != limit || exit.Code == 0 {
				t.Errorf("got %+v, want the limit on %s\n%s", exit, limit, out)
			}
		}
	})
}
