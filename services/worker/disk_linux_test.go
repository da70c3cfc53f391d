package worker

import (
	"net/http"
	"strings"
	"sync/atomic"
	"testing"

	"golang.org/x/sys/unix"

	v1 "wheelhouse/gen/wheelhouse/v1"
	"wheelhouse/internal/execution/git/gittest"
)

func smallDisk(t *testing.T) string {
	dir := gittest.TempDir(t)
	if err := unix.Mount("tmpfs", dir, "tmpfs", 0, "size=200m,mode=755"); err != nil {
		t.Skipf("cannot mount a small file system: %v", err)
	}
	t.Cleanup(func() { must(t, unix.Unmount(dir, unix.MNT_DETACH)) })
	return dir
}

func TestFullDiskIsNotTheWorkersFault(t *testing.T) {
	t.Parallel()
	dir := smallDisk(t)
	f := setupIn(t, dir, project)

	f.run(f.assign("cat /dev/zero > big; rm big; exit 1", "", "")).is(v1.Result_interrupted, v1.Result_none, "is full")
	f.run(f.assign("cat /dev/zero > ~/big", "", "")).is(v1.Result_interrupted, v1.Result_none, "is full").spent(price)
	f.run(f.assign(fix, "", "")).is(v1.Result_interrupted, v1.Result_none, "is full").spent(0)
}

func TestLowDiskPausesClaiming(t *testing.T) {
	t.Parallel()
	dir := smallDisk(t)
	o := startOrg(t, 0, &v1.Shell{Run: fix})
	id := o.submit("Make it add")
	o.await(id, func(task *v1.Task) bool { return task.GetWorker() != "" })
	logs := make(lines, 100)
	o.log = logs
	var claims atomic.Int32
	o.serve(dir, func(request *http.Request, send func() (*http.Response, error)) (*http.Response, error) {
		if strings.HasSuffix(request.URL.Path, "/ClaimActivations") {
			claims.Add(1)
		}
		return send()
	})
	select {
	case line := <-logs:
		if !strings.Contains(line, "no work is claimed") || claims.Load() > 0 {
			t.Errorf("after %d claims, it logged %s", claims.Load(), line)
		}
	case <-o.ctx.Done():
		t.Fatal("it never paused")
	}
	must(t, unix.Mount("", dir, "", unix.MS_REMOUNT, "size=2g"))
	o.done(id)
}

type lines chan string

func (l lines) Write(p []byte) (int, error) {
	l <- string(p)
	return len(p), nil
}
