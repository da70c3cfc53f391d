package worker

import (
	"bytes"
	"context"
	"fmt"
	"io"
	"path/filepath"

	"google.golang.org/protobuf/types/known/timestamppb"

	v1 "wheelhouse/gen/wheelhouse/v1"
	"wheelhouse/internal/domain/chart"
	"wheelhouse/internal/execution/git"
	"wheelhouse/internal/execution/runtimes"
)

// desk is the site where the worker runs, in a working copy of base, or in an empty folder if there is none.
type desk struct {
	site *runtimes.Site
	copy git.Copy
	base string
	// restored says that it holds the worker's earlier work on the task.
	restored bool
}

func (j *job) workerDir() string {
	return j.host.folders.workerDir(j.assignment.GetOrgId(), j.assignment.GetWorkspace())
}

// openDesk checks out commit, which is base or was made from it, and gives the trigger the conventions of base.
func (j *job) openDesk(ctx context.Context, base, commit string) (*desk, error) {
	owner, home := j.workerDir(), filepath.Join(j.workerDir(), "home")
	var err error
	if j.command() != "" {
		owner, home = j.pod.dir, j.host.folders.scratch()
		j.remains = append(j.remains, home)
	} else if base != "" {
		j.assignment.Trigger.Conventions, err = j.conventions(ctx, base)
	}
	if err != nil {
		return nil, err
	}
	dir, err := j.takeCopy(owner)
	if err != nil {
		return nil, err
	}
	site, err := j.site(dir, home)
	if err == nil && j.command() != "" {
		err = j.pod.cache.Restore(home)
	}
	if err != nil {
		return nil, err
	}
	return &desk{site: site, copy: j.copyAt(site), base: commit}, j.checkout(ctx, site, base, commit)
}

// runCommand runs a plan's command. Like a check, it has the pod's secrets and no token.
func (j *job) runCommand(ctx context.Context, d *desk) error {
	j.transcript.Notef("Running the plan's command")
	if err := d.site.Put(map[string]string{runtimes.TextFile: j.task.GetText()}); err != nil {
		return err
	}
	red, err := j.runScript(ctx, d.site, j.command())
	j.keepArtifacts(d.site, "")
	if red != nil {
		return &ending{outcome: v1.Result_worker_failed, detail: red.of("the plan's command"), output: red.output}
	}
	return err
}

// setUpDesk runs the pod's set-up, and keeps what that makes out of the worker's change.
func (j *job) setUpDesk(ctx context.Context, d *desk) error {
	if j.assignment.GetPod().GetSetup() == "" {
		return nil
	}
	j.transcript.Notef("Running the set-up in the worker's copy")
	red, err := j.setUp(ctx, d.site)
	switch {
	case err != nil:
		return err
	case red != nil && !j.task.GetMendGate():
		return &ending{outcome: v1.Result_gate_red, detail: "in the worker's copy of the base, " + red.of(""), output: red.output}
	case d.base != "":
		d.copy.Aside, err = d.copy.SetAside(ctx, d.base)
	}
	return err
}

// runWorker runs the worker with its notes, and returns an ending unless it passes.
func (j *job) runWorker(ctx context.Context, d *desk) error {
	defer j.span.Child("runtime").End()
	runtime, err := runtimeOf(j.assignment.GetWorker())
	if err != nil {
		return err
	}
	notes, err := j.openNotes(ctx, d.site)
	if err != nil {
		return err
	}
	defer j.host.displays.add(j, d.site)()
	ran := runtimes.Execute(ctx, runtime, &runtimes.Session{
		Assignment: j.assignment, Site: d.site, Restored: d.restored, Transcript: j.transcript,
		Hub: j.host.config.Hub, ServerURL: j.host.config.ServerURL,
	})
	j.answer, j.report.Settlements = ran.Answer, ran.Settlements
	if !ran.Reset.IsZero() {
		j.report.ResetTime = timestamppb.New(ran.Reset)
	}
	if err := j.saveNotes(ctx, d.site, notes); err != nil {
		j.transcript.Notef("The changes to the notes are lost: %v", err)
	}
	j.keepArtifacts(d.site, "")
	if ran.Outcome != v1.Result_passed {
		return &ending{outcome: ran.Outcome, detail: ran.Detail, output: ran.Output}
	}
	return nil
}

// unfinished names the memory with the patch of the work that this worker had to break off on this task. The hub keeps it, for
// whichever host is next.
func (j *job) unfinished() string { return "unfinished/" + j.task.GetId() }

// runAttempt is runWorker, but work that a budget or an outage breaks off is kept for the worker's next activation.
func (j *job) runAttempt(ctx context.Context, d *desk) error {
	earlier, err := j.memory.Get(ctx, j.unfinished())
	if err != nil {
		return err
	}
	if len(earlier) == 0 {
		j.restoreRejected(ctx, d)
	} else if err := d.copy.Apply(ctx, bytes.NewReader(earlier)); err != nil {
		j.transcript.Notef("The unfinished work of an earlier activation does not fit the base: %v", err)
	} else {
		d.restored = true
		j.transcript.Notef("The unfinished work of an earlier activation is restored")
	}
	err = j.runWorker(ctx, d)
	outcome := v1.Result_passed
	if err != nil {
		outcome = j.classify(ctx, err).outcome
	}
	switch {
	case outcome == v1.Result_over_budget, outcome == v1.Result_unavailable:
		if err := j.keepUnfinished(ctx, d, earlier); err != nil {
			j.transcript.Notef("The unfinished work is not kept: %v", err)
		}
	case outcome != v1.Result_interrupted && len(earlier) > 0:
		_, _ = j.memory.Swap(ctx, j.unfinished(), earlier, nil) // At worst the next attempt starts with it too.
	}
	return err
}

// restoreRejected gives an agent back the work that a review has just refused, since mending costs less than writing it again.
func (j *job) restoreRejected(ctx context.Context, d *desk) {
	worker, attempts := j.assignment.GetWorker(), j.task.GetAttempts()
	if len(attempts) < 2 || chart.AgentOf(worker) == nil {
		return
	}
	last := attempts[len(attempts)-2]
	result := last.GetResult()
	if last.GetWorker() != worker.GetName() || result.GetOutcome() != v1.Result_rejected || result.GetCommit() == "" {
		return
	}
	patch, out := io.Pipe()
	defer patch.Close()
	err := j.obtain(ctx, result.GetCommit(), v1.Result_interrupted)
	if err == nil {
		go func() { out.CloseWithError(j.pod.mirror.Diff(ctx, result.GetBaseCommit(), result.GetCommit(), out)) }()
		err = d.copy.Apply(ctx, patch)
	}
	if d.restored = err == nil; d.restored {
		j.transcript.Notef("The rejected work is restored")
	} else {
		j.transcript.Notef("The rejected work is not restored: %v", err)
	}
}

// maxUnfinished is the limit of a memory.
const maxUnfinished = 16 << 20

func (j *job) keepUnfinished(ctx context.Context, d *desk, earlier []byte) error {
	if d.base == "" {
		return nil
	}
	commit, err := j.collect(ctx, d)
	if err != nil {
		return err
	}
	diff, out := io.Pipe()
	defer diff.Close()
	go func() { out.CloseWithError(j.pod.mirror.Diff(ctx, d.base, commit, out)) }()
	patch, err := io.ReadAll(io.LimitReader(diff, maxUnfinished+1))
	if err != nil {
		return err
	} else if len(patch) > maxUnfinished {
		return fmt.Errorf("its patch is over %d MiB, which is the limit", maxUnfinished>>20)
	}
	if _, err = j.memory.Swap(ctx, j.unfinished(), earlier, patch); err == nil && len(patch) > 0 {
		j.transcript.Notef("The unfinished work is kept for the next activation")
	}
	return err
}
