package worker

import (
	"errors"
	"net/http"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"

	v1 "wheelhouse/gen/wheelhouse/v1"
	"wheelhouse/internal/execution/git/gittest"
	"wheelhouse/internal/wire/bus"
	"wheelhouse/internal/wire/client"
	"wheelhouse/services/worker/host"
)

var errDropped = errors.New("dropped by the test")

func TestTasksBecomeBranchesAndFoldersGo(t *testing.T) {
	t.Parallel()
	o := startOrg(t, 0, &v1.Shell{Run: "echo token $WHEELHOUSE_TOKEN; " + fix, CostNanos: new(int64(price))})
	dir := gittest.TempDir(t)
	stop := o.serve(dir, nil)
	for _, id := range []string{o.submit("One"), o.submit("Two"), o.submit("Three")} {
		task := o.done(id)
		o.tail(task.GetAttempts()[0].GetActivation(), "text: token [redacted]\n")
		if task.GetCostNanos() != price || task.GetProof() != v1.Result_check {
			t.Errorf("the task is %v", task)
		}
	}
	service := o.service(dir, nil)
	if err := service.Check(o.ctx); err == nil || !strings.Contains(err.Error(), "another worker service") {
		t.Errorf("a second service on the folder got %v", err)
	}
	stop()

	h, err := service.openHost(o.ctx)
	must(t, err)
	defer h.Close()
	folders, orgDir := h.Folders, h.Folders.OrgDirs()[0]
	left := func(want int) {
		t.Helper()
		must(t, service.tidyOrg(o.ctx, folders, orgDir))
		if got := host.Owners(orgDir); len(got) != want {
			t.Errorf("left %v, want %d folders", got, want)
		}
	}
	left(2)
	_, err = o.hub.Operator.Charts.FireWorker(o.ctx, &v1.FireWorkerRequest{Org: acme, Name: "ada"})
	must(t, err)
	left(1)
	_, err = o.hub.Operator.Orgs.DeleteOrg(o.ctx, &v1.DeleteOrgRequest{Org: acme})
	must(t, err)
	done := folders.Use(orgDir)
	left(1)
	done()
	left(0)
}

func TestCompletionDroppedAndThenSentTwice(t *testing.T) {
	t.Parallel()
	o := startOrg(t, 0, &v1.Shell{Run: fix, CostNanos: new(int64(price))})
	var finishes atomic.Int32
	repeated := make(chan struct{})
	o.serve(gittest.TempDir(t), func(request *http.Request, send func() (*http.Response, error)) (*http.Response, error) {
		if strings.HasSuffix(request.URL.Path, "/FinishActivation") {
			switch finishes.Add(1) {
			case 1:
				return nil, errDropped
			case 2:
				if reply, err := send(); err == nil {
					_ = reply.Body.Close()
				}
				return nil, errDropped
			case 3:
				defer close(repeated)
			}
		}
		return send()
	})
	id := o.submit("Make it add")
	select {
	case <-repeated:
	case <-o.ctx.Done():
		t.Fatal("the completion was not sent again")
	}
	if task := o.done(id); task.GetCostNanos() != price {
		t.Errorf("charged %d", task.GetCostNanos())
	}
}

func TestAClaimWhoseReplyIsLostIsChargedOnce(t *testing.T) {
	t.Parallel()
	o := startOrg(t, 0, &v1.Shell{Run: fix, CostNanos: new(int64(price))})
	var lost atomic.Bool
	o.serve(gittest.TempDir(t), func(request *http.Request, send func() (*http.Response, error)) (*http.Response, error) {
		reply, err := send()
		if err == nil && strings.HasSuffix(request.URL.Path, "/ClaimActivations") && reply.ContentLength != 0 && !lost.Swap(true) {
			_ = reply.Body.Close()
			return nil, errDropped
		}
		return reply, err
	})
	if task := o.done(o.submit("Make it add")); task.GetCostNanos() != price || !lost.Load() {
		t.Errorf("charged %d; a reply was lost: %v", task.GetCostNanos(), lost.Load())
	}
}

func TestFolderInsideTheDataFolderIsRefused(t *testing.T) {
	t.Parallel()
	data := t.TempDir()
	config := Config{Hub: new(client.Client), Bus: new(bus.Conn), ServerURL: "http://hub.invalid", Hidden: []string{data}}
	config.Dir = filepath.Join(data, "worker")
	if _, err := New(config); err == nil || !strings.Contains(err.Error(), "choose one outside") {
		t.Errorf("got %v", err)
	}
}
