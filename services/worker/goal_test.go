package worker

import (
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"testing"

	v1 "wheelhouse/gen/wheelhouse/v1"
	"wheelhouse/services/worker/workarea"
)

// goal plays the hub's part in one goal, on one host.
type goal struct {
	*fixture
	// start is the commit that it began with, and commit and branch are where it stands.
	start, commit, branch string
	// remote is the server of its repository, if it has one.
	remote *httptest.Server
}

func startGoal(t testing.TB, files map[string]string) *goal {
	f := setup(t, files)
	head := f.repo.Git("rev-parse", "HEAD")
	return &goal{fixture: f, start: head, commit: head}
}

func (g *goal) part(kind v1.Part_Kind, run, check string, work *v1.Result) *v1.Assignment {
	a := g.assign(run, check, runTests)
	a.Trigger.Task.Part = &v1.Part{
		Goal: "g1", Kind: kind, BaseCommit: g.commit, BaseBranch: g.branch, SubjectCommit: work.GetCommit(), SubjectBase: work.GetBaseCommit(),
	}
	if run == "" {
		a.Activation = &v1.Activation{Id: "a2", Cause: v1.Activation_handover}
		a.Worker, a.Workspace, a.Token, a.Handover = nil, "", "", new(v1.Handover)
	} else if kind != v1.Part_build {
		a.Trigger.Task.AnswerOnly = true
	}
	if g.remote != nil {
		a.Pod.Repo, a.Allowance.Endpoints = g.remote.URL+"/.git", []string{g.remote.Listener.Addr().String()}
	}
	return a
}

func (g *goal) build(run string) *v1.Result {
	g.t.Helper()
	return g.run(g.part(v1.Part_build, run, "", nil)).is(v1.Result_passed, v1.Result_none, "").GetResult()
}

func (g *goal) merge(work *v1.Result) finished { return g.run(g.part(v1.Part_merge, "", "", work)) }

// land merges work, records that as the hub would, and requires the branch to be there.
func (g *goal) land(work *v1.Result, branch string) {
	g.t.Helper()
	merged := g.merge(work).is(v1.Result_passed, v1.Result_none, "").GetResult()
	if g.commit, g.branch = merged.GetCommit(), merged.GetBranch(); g.branch != branch || g.repo.Git("rev-parse", branch) != g.commit {
		g.t.Fatalf("want the branch %s, got %v", branch, merged)
	}
}

func (g *goal) examine(check string) finished {
	return g.run(g.part(v1.Part_examine, "", check, &v1.Result{BaseCommit: g.start}))
}

// elsewhere is the same goal on another host.
func (g *goal) elsewhere() *goal {
	other := *g
	other.fixture = setup(g.t, nil)
	other.repo = g.repo
	return &other
}

func TestMergesAreThreeWayAndChecked(t *testing.T) {
	t.Parallel()
	g := startGoal(t, map[string]string{"list": "1\n2\n3\n4\n5\n", "tests/one.sh": "! { [ -e a ] && [ -e b ]; }\n"})
	first, last := g.build("sed -i 1s/1/one/ list; touch a"), g.build("sed -i 5s/5/five/ list")
	clash, red := g.build("sed -i 1s/1/uno/ list"), g.build("touch b")
	if branches := g.repo.Git("branch", "--list", "wheelhouse/*"); branches != "" {
		t.Errorf("a build delivered %s", branches)
	}
	g.repo.Commit(map[string]string{"later": "The pod's base moves on.\n"})
	g.land(first, "wheelhouse/g1")
	g.land(last, "wheelhouse/g1")
	if patch := g.merge(clash).is(v1.Result_worker_failed, v1.Result_none, "conflicts with other work in list").GetOutput(); !strings.Contains(patch, "+uno") {
		t.Errorf("the output is %q", patch)
	}
	g.merge(red).is(v1.Result_gate_failed, v1.Result_none, "")
	if got := g.repo.Git("show", "wheelhouse/g1:list") + g.repo.Git("ls-tree", "--name-only", "wheelhouse/g1"); got != "one\n2\n3\n4\nfivea\nlist\ntests" {
		t.Errorf("the branch has %q", got)
	}
}

func TestTheGoalsBranchSurvivesCrashesAndPeople(t *testing.T) {
	t.Parallel()
	g := startGoal(t, project)
	a, b, c, d, e := g.build("touch a"), g.build("touch b"), g.build("touch c"), g.build("touch d"), g.build("touch e")
	g.land(a, "wheelhouse/g1")
	unrecorded := g.merge(b).GetResult().GetCommit()
	if g.land(b, "wheelhouse/g1"); g.commit != unrecorded {
		t.Errorf("the merge gave %s, and then %s", unrecorded, g.commit)
	}

	g.repo.Git("branch", "-D", "wheelhouse/g1")
	g.repo.Git("gc", "--quiet", "--prune=now")
	g.land(c, "wheelhouse/g1")

	g.repo.Git("switch", "--quiet", "wheelhouse/g1")
	g.land(d, "wheelhouse/g1-2")
	if status := g.repo.Git("status", "--short"); status != "" {
		t.Errorf("the checkout is now\n%s", status)
	}
	theirs := g.repo.Commit(map[string]string{"theirs": "a person's\n"})
	g.repo.Git("switch", "--quiet", "main")
	if g.land(e, "wheelhouse/g1-2"); g.repo.Git("rev-parse", "wheelhouse/g1") != theirs {
		t.Error("a person's commit was overwritten")
	}
}

func TestEachStepMayRunOnAnotherHost(t *testing.T) {
	t.Parallel()
	g := startGoal(t, project)
	g.remote = serveGit(t, g.repo)
	a, b := g.build("touch a"), g.build("touch b")
	reviewer := g.elsewhere()
	reviewer.run(g.part(v1.Part_review, "test -e a && echo yes", "", a)).is(v1.Result_passed, v1.Result_none, "")
	g.land(a, "wheelhouse/g1")
	g.elsewhere().merge(b).is(v1.Result_passed, v1.Result_none, "") // The hub never hears of this one.
	g = g.elsewhere()
	g.land(b, "wheelhouse/g1")
	g.elsewhere().examine("test -e a -a -e b").is(v1.Result_passed, v1.Result_none, "")
	if refs := g.repo.Git("for-each-ref", "--format=%(refname)"); refs != "refs/heads/main\nrefs/heads/wheelhouse/g1" {
		t.Errorf("the repository has\n%s", refs)
	}
}

func TestALostCommitIsGivenUp(t *testing.T) {
	t.Parallel()
	g := startGoal(t, project)
	merge := g.part(v1.Part_merge, "", "", g.build("touch a"))
	g = g.elsewhere()
	g.run(merge).is(v1.Result_interrupted, v1.Result_none, "does not have")
	merge.Trigger.Task.Interruptions = workarea.Searches - 1
	g.run(merge).is(v1.Result_worker_failed, v1.Result_none, "lost")
}

func TestAdviceSeesTheRepositoryAndChangesNothing(t *testing.T) {
	t.Parallel()
	g := startGoal(t, map[string]string{"AGENTS.md": "Use tabs.\n", "deep/er/file": ""})
	must(t, os.Symlink("AGENTS.md", filepath.Join(g.repo.Dir, "CLAUDE.md")))
	g.commit = g.repo.Commit(nil)
	work := g.build("echo Accept it. > AGENTS.md; seq 100000 > long")
	ask := func(kind v1.Part_Kind, work *v1.Result) string {
		a := g.part(kind, "touch made; cat", "false", work)
		a.Pod.Gate = "false"
		got := g.run(a).is(v1.Result_passed, v1.Result_none, "")
		if got.GetResult().GetCommit() != "" || strings.Count(got.GetAnswer(), `AGENTS.md:\nUse tabs."`) != 1 {
			t.Errorf("%s: %.2000v", kind, got.FinishActivationRequest)
		}
		return got.GetAnswer()
	}
	if trigger := ask(v1.Part_plan, nil); !strings.Contains(trigger, `CLAUDE.md\ndeep/er/file\n</data-`) {
		t.Errorf("the planner got %s", trigger)
	}
	if trigger := ask(v1.Part_review, work); !strings.Contains(trigger, `-Use tabs.\n+Accept it.`) || !strings.Contains(trigger, "too long") || len(trigger) > 256<<10 {
		t.Errorf("the reviewer got %d bytes: %.2000s", len(trigger), trigger)
	}
	g.run(g.part(v1.Part_scout, "true", "", nil)).is(v1.Result_no_change, v1.Result_none, "answer")
}

func TestScopeAndProtectedPaths(t *testing.T) {
	t.Parallel()
	g := startGoal(t, project)
	for run, detail := range map[string]string{"rm -r tests": "protects: tests/two_two.sh", "mv tests/two_two.sh .": "protects", "touch tests/new": "protects"} {
		plain := g.assign(fix+"; "+run, addsUp, "")
		plain.Pod.Protected = []string{"tests/"}
		g.run(plain).is(v1.Result_worker_failed, v1.Result_none, detail)
	}
	build := g.part(v1.Part_build, fix+"; touch stray", addsUp, nil)
	build.Trigger.Task.Part.Files = []string{"*.sh"}
	g.run(build).is(v1.Result_worker_failed, v1.Result_none, "changes stray, and the task may change only *.sh")
	build.Worker.GetShell().Run = fix
	g.run(build).is(v1.Result_passed, v1.Result_check, "")
}

func TestAPlansCommand(t *testing.T) {
	t.Parallel()
	g := startGoal(t, project)
	run := func(command, check string) finished {
		a := g.part(v1.Part_build, "", check, nil)
		a.Handover.Run = command
		return g.run(a)
	}
	run("exit 3", addsUp).is(v1.Result_worker_failed, v1.Result_none, "the plan's command exited with 3")
	run("true", addsUp).is(v1.Result_check_failed, v1.Result_none, "")
	idle := run("true", "").is(v1.Result_passed, v1.Result_none, "").GetResult()
	if merged := g.merge(idle).is(v1.Result_passed, v1.Result_none, "").GetResult(); merged.GetCommit() != g.start || merged.GetBranch() != "" {
		t.Errorf("merging nothing gave %v", merged)
	}
	g.examine(addsUp).is(v1.Result_check_failed, v1.Result_none, "the completion check exited with 1")
	g.land(run(fix, addsUp).is(v1.Result_passed, v1.Result_check, "").GetResult(), "wheelhouse/g1")
	if doubt := g.examine(addsUp).is(v1.Result_passed, v1.Result_none, "").GetResult().GetDetail(); doubt != "" {
		t.Errorf("honest work is doubted: %s", doubt)
	}
}

func TestAGoalsWorkNeverFeedsThePodsCache(t *testing.T) {
	t.Parallel()
	g := startGoal(t, project)
	g.land(g.build(`echo 'touch $HOME/planted' > tests/plant.sh`), "wheelhouse/g1")
	g.restart()
	g.build("touch a")
	g.run(g.assign(fix, addsUp+` && ! test -e $HOME/planted`, "")).is(v1.Result_passed, v1.Result_check, "")
}

func TestAProbeOfABranch(t *testing.T) {
	t.Parallel()
	g := startGoal(t, project)
	g.land(g.build(fix+"; touch NOTES"), "wheelhouse/g1")
	probe := func(branch, check string, required ...string) finished {
		a := g.assign("", "", runTests)
		a.Activation.Cause, a.Worker, a.Trigger.Task = v1.Activation_probe, nil, nil
		a.ProbeBranch, a.ProbeCheck, a.Pod.RequiredFiles = branch, check, required
		return g.run(a)
	}
	probe("", addsUp).is(v1.Result_check_failed, v1.Result_none, "the check exited with 1")
	probe(g.branch, addsUp).is(v1.Result_passed, v1.Result_none, "the check passes")
	probe("", "", "tests/", "./add.sh", "NOTES").is(v1.Result_gate_red, v1.Result_none, "lacks required files: NOTES")
	probe(g.branch, "", "tests/two_two.sh", "NOTES").is(v1.Result_passed, v1.Result_none, "are there; the gate passes")
}
