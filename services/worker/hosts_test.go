package worker

import (
	"net/http"
	"net/http/cgi"
	"net/http/httptest"
	"os/exec"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	v1 "wheelhouse/gen/wheelhouse/v1"
	"wheelhouse/internal/execution/git/gittest"
	"wheelhouse/internal/wire/client"
)

// serveGit serves a repository over HTTP, at /.git.
func serveGit(t *testing.T, repo gittest.Repo) *httptest.Server {
	program, err := exec.LookPath("git")
	must(t, err)
	repo.Git("config", "http.receivepack", "true")
	server := httptest.NewServer(&cgi.Handler{
		Path: program, Args: []string{"http-backend"}, Env: []string{"GIT_PROJECT_ROOT=" + repo.Dir, "GIT_HTTP_EXPORT_ALL=1"},
	})
	t.Cleanup(server.Close)
	return server
}

// The first host is a dedicated one. It builds both items, which the remote refuses to hold, and pushes the first merge. Its
// token is revoked before the hub hears of that.
func TestAGoalOutlivesItsFirstHost(t *testing.T) {
	t.Parallel()
	o := startOrg(t, 0, &v1.Shell{Run: "false"})
	operator := o.hub.Operator
	o.repo.Git("config", "receive.hideRefs", "refs/wheelhouse")
	o.chart.Pods[0].Repo, o.chart.Pods[0].Gate = serveGit(t, o.repo).URL+"/.git", ""
	_, err := operator.Orgs.Apply(o.ctx, &v1.ApplyRequest{Chart: o.chart})
	must(t, err)
	token, err := operator.Access.CreateToken(o.ctx, &v1.CreateTokenRequest{Host: true})
	must(t, err)

	var finishes atomic.Int32
	var revoke sync.Once
	calls := network(func(request *http.Request, send func() (*http.Response, error)) (*http.Response, error) {
		if strings.HasSuffix(request.URL.Path, "/FinishActivation") && finishes.Add(1) > 3 {
			revoke.Do(func() {
				if _, err := operator.Access.RevokeToken(o.ctx, &v1.RevokeTokenRequest{Id: token.GetToken().GetId()}); err != nil {
					t.Error(err)
				}
			})
		}
		return send()
	})
	first, err := New(Config{
		Hub:       client.New(client.Config{Server: o.hub.URL, Token: token.GetValue(), HTTPClient: &http.Client{Transport: calls}}),
		Dedicated: true, ServerURL: o.hub.URL, Dir: gittest.TempDir(t), Slots: 1,
	})
	must(t, err)
	var running sync.WaitGroup
	t.Cleanup(running.Wait)
	running.Go(func() {
		_ = o.hub.Bus.Consume(o.ctx, "goals", []string{"goal.started", "task.held"}, func(id string) {
			_, _ = o.hub.Service("router").Router.AdvanceGoals(o.ctx, &v1.AdvanceGoalsRequest{Org: id}) // If it fails, time runs out.
		})
	})
	started, err := operator.Goals.StartGoal(o.ctx, &v1.StartGoalRequest{Text: "Make both", Check: "test -e a -a -e b", Plan: []*v1.PlanItem{
		{Id: "a", Description: "Make a", Files: []string{"a"}, Run: "touch a"}, {Id: "b", Description: "Make b", Files: []string{"b"}, Run: "touch b"},
	}})
	must(t, err)
	if err := first.Run(o.ctx); err == nil || !strings.Contains(err.Error(), "revoked") {
		t.Fatalf("the first host ended with %v", err)
	}

	o.serve(gittest.TempDir(t), nil)
	goal := started.GetGoal()
	stream, err := operator.Goals.WatchGoal(o.ctx, &v1.WatchGoalRequest{Id: goal.GetId()})
	must(t, err)
	for goal.GetStatus() != v1.Goal_complete {
		reply, err := stream.Receive()
		if err != nil {
			t.Fatalf("%v, with the goal as %v", err, goal)
		}
		goal = reply.GetGoal()
	}
	branch := "wheelhouse/" + goal.GetId()
	if goal.GetRound() != 1 || goal.GetBranch() != branch || o.repo.Git("rev-parse", branch) != goal.GetCommit() {
		t.Errorf("the goal is %v", goal)
	}
	if files := o.repo.Git("diff", "--name-only", "main", branch); files != "a\nb" {
		t.Errorf("the branch adds %q", files)
	}
}
