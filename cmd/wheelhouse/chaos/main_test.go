//go:build chaos && linux

// Package chaos puts real processes under load, injects seeded faults, and checks the promises from the outside.
// docs/operations/faults.md gives the method.
package chaos

import (
	"context"
	"flag"
	"fmt"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"time"

	"golang.org/x/sys/unix"
)

var (
	seedFlag   = flag.Uint64("seed", 0, "the seed of the schedule; 0 takes a random one")
	faultsFlag = flag.Int("faults", 0, "the least number of faults; every kind comes at least once")
	keepFlag   = flag.Bool("keep", false, "keep the logs of a run that passes")
)

// patience bounds every wait. Only a failing run uses it up, so it allows for a very busy machine.
var patience = 3 * time.Minute

func TestMain(m *testing.M) {
	if config := os.Getenv(natsConfigVariable); config != "" {
		fmt.Fprintln(os.Stderr, serveNATS(config))
		os.Exit(1)
	}
	// Orphans then become this process's children, where they can be found.
	if err := unix.Prctl(unix.PR_SET_CHILD_SUBREAPER, 1, 0, 0, 0); err != nil {
		fmt.Fprintln(os.Stderr, "become a subreaper:", err)
		os.Exit(1)
	}
	flag.DurationVar(&patience, "patience", patience, "how long any one wait may last")
	os.Exit(m.Run())
}

func TestChaos(t *testing.T) {
	r := newRun(t)
	seen := r.play(*faultsFlag)
	for _, f := range r.findings {
		t.Errorf("%s: %s", f.check, f.text)
	}
	if t.Failed() {
		return
	}
	for _, c := range checks {
		for i, corrupt := range c.corruptions {
			corrupted := seen[0].clone()
			corrupt(corrupted)
			if len(c.run(corrupted)) == 0 {
				t.Errorf("the check %q passes evidence that its corruption %d has falsified", c.name, i)
			}
		}
	}
}

// run is one test of one cluster.
type run struct {
	t    *testing.T
	seed uint64
	dir  string
	// buildFlags are added to `go build`.
	buildFlags []string
	began      time.Time
	// ctx ends when there is no point in going on.
	ctx   context.Context
	abort context.CancelFunc

	mu       sync.Mutex
	findings []finding
	faultLog []string
}

// finding is a broken promise, or a reason not to trust the run.
type finding struct{ check, text string }

func newRun(t *testing.T) *run {
	// Not t.TempDir, whose parent the sandbox's user may not enter.
	dir, err := os.MkdirTemp("", "wheelhouse-chaos-")
	must(t, err)
	must(t, os.Chmod(dir, 0o755))
	r := &run{t: t, seed: *seedFlag, dir: dir, began: time.Now()}
	if r.seed == 0 {
		r.seed = rand.Uint64N(1e9) + 1
	}
	r.ctx, r.abort = context.WithCancel(context.Background())
	t.Logf("seed %d, in %s", r.seed, dir)
	t.Cleanup(func() {
		if !t.Failed() && !*keepFlag {
			must(t, os.RemoveAll(dir))
			return
		}
		faultLog := strings.Join(r.faultLog, "\n") + "\n"
		must(t, os.WriteFile(r.path("logs", "faults.log"), []byte(faultLog), 0o600))
		if t.Failed() {
			t.Logf("the faults:\n%sThe logs are in %s. To replay: make chaos SEED=%d FAULTS=%d", faultLog, r.path("logs"), r.seed, *faultsFlag)
		}
	})
	must(t, os.Mkdir(r.path("logs"), 0o700))
	return r
}

// play runs the faults and the checks, and returns what it saw of each org, or nothing if it had to give up.
func (r *run) play(faults int) (seen []*evidence) {
	build := exec.Command("go", append(append([]string{"build", "-buildvcs=false", "-ldflags=-s -w", "-o", r.path("wheelhouse")}, r.buildFlags...), "..")...)
	if output, err := build.CombinedOutput(); err != nil {
		r.t.Fatalf("build wheelhouse: %v\n%s", err, output)
	}
	r.began = time.Now()
	c := startCluster(r)
	defer c.close()
	if r.ctx.Err() != nil {
		return nil
	}
	l := startLoad(c)
	fired := c.inject(schedule(r.seed, faults))
	l.stop()
	r.note("the load has stopped")
	seen = l.gather()
	if r.ctx.Err() != nil {
		return nil
	}
	total := 0
	for _, k := range kinds {
		total += fired[k.name]
		if fired[k.name] == 0 {
			r.find("enough", "the fault %q never fired", k.name)
		}
	}
	r.t.Logf("%d faults of %d kinds in %.0f s", total, len(fired), time.Since(r.began).Seconds())
	for _, e := range seen {
		r.t.Log(e.summary())
		for _, c := range checks {
			problems := c.run(e)
			for _, text := range problems[:min(len(problems), 5)] {
				r.find(c.name, "%s (1 of %d): %s", e.Org, len(problems), text)
			}
		}
	}
	return seen
}

func (r *run) path(parts ...string) string {
	return filepath.Join(append([]string{r.dir}, parts...)...)
}

func (r *run) note(format string, args ...any) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.faultLog = append(r.faultLog, time.Now().Format("15:04:05.000 ")+fmt.Sprintf(format, args...))
}

// find records a finding, unless it only follows from the run's having been given up.
func (r *run) find(check, format string, args ...any) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.ctx.Err() == nil {
		r.findings = append(r.findings, finding{check, fmt.Sprintf(format, args...)})
	}
}

func (r *run) giveUp(check, format string, args ...any) {
	r.find(check, format, args...)
	r.abort()
}

// await polls until ready returns nil, and gives the run up if that takes too long.
func (r *run) await(check string, ready func() error) bool {
	for deadline := time.Now().Add(patience); r.ctx.Err() == nil; r.sleep(100 * time.Millisecond) {
		err := ready()
		if err == nil {
			return true
		}
		if time.Now().After(deadline) {
			r.giveUp(check, "after %s, %v", patience, err)
		}
	}
	return false
}

func (r *run) sleep(d time.Duration) {
	select {
	case <-time.After(d):
	case <-r.ctx.Done():
	}
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}
