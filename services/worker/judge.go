package worker

import (
	"cmp"
	"context"
	"fmt"
	"path/filepath"
	"strings"

	v1 "wheelhouse/gen/wheelhouse/v1"
	"wheelhouse/internal/execution/runtimes"
)

const theResult = "the result"

// step is the task's check or the pod's gate. One without a script passes.
type step struct{ name, script string }

// setupAlone stands in for the gate of a pod that has only a set-up, which work must not break either.
var setupAlone = step{"the set-up", ":"}

// subject is what a step runs on: a clean checkout of commit, or the scratch folder dir, or else an empty folder.
type subject struct {
	name        string
	commit, dir string
	// answer is put in WHEELHOUSE_ANSWER_FILE.
	answer string
}

// judge runs one job's check and gate, as the platform: without the worker's home, secrets or token.
type judge struct {
	job         *job
	check, gate step
	base        subject
	// checkRed and gateRed say which failed on the base.
	checkRed, gateRed bool
	// missing is the program that the check did not find on the base.
	missing string
	// gateRemembered says that this job has relied on another's run of the gate on the base, which it does only once.
	gateRemembered bool

	// The last run, and the site where it was.
	last struct {
		subject subject
		script  string
		failure *failure
		site    *runtimes.Site
		// slot is the working copy that the site's home goes with.
		slot string
	}
}

func (j *job) newJudge(base string) *judge {
	return &judge{
		job: j, base: subject{name: "the base", commit: base},
		check: step{"the check", j.task.GetCheck()}, gate: j.gate(j.assignment.GetPod().GetGate()),
	}
}

func (j *job) gate(script string) step {
	if script == "" && j.assignment.GetPod().GetSetup() != "" {
		return setupAlone
	}
	return step{"the gate", script}
}

// baseGate is what the base must pass. Without a repository, the gate has nothing to pass on until a worker has run.
func (d *judge) baseGate() step {
	if d.base.commit == "" {
		return d.job.gate("")
	}
	return d.gate
}

// redBase is the ending of a job whose base fails the set-up or the gate.
func (d *judge) redBase(red *failure) error {
	what := "the gate"
	if red.setup {
		what = "the set-up"
	}
	where := "in an empty folder"
	if d.base.commit != "" {
		where = fmt.Sprintf("on the base commit %.12s", d.base.commit)
	}
	return &ending{outcome: v1.Result_gate_red, output: red.output, detail: fmt.Sprintf("%s already fails %s: it %s", what, where, red.how)}
}

// examineBase runs the gate and the check before any work, so that a later pass means something.
func (j *job) examineBase(ctx context.Context, base string) (*judge, error) {
	j.result.BaseCommit = base
	d := j.newJudge(base)
	if base != "" {
		j.transcript.Notef("The base is %.12s", base)
	}
	if err := d.examineGate(ctx); err != nil {
		return nil, err
	}
	red, err := d.try(ctx, d.check, d.base)
	if red != nil && red.setup && !d.gateRed {
		return nil, d.redBase(red)
	}
	if red != nil && !red.setup {
		d.checkRed, d.missing = true, red.missing
	}
	return d, err
}

// examineGate returns an ending if the gate fails on the base, unless mending it is the task. It remembers a pass, and never a
// failure, whose cause may be mended without a commit.
func (d *judge) examineGate(ctx context.Context) error {
	if d.job.task.GetMendGate() {
		red, err := d.try(ctx, d.gate, d.base)
		d.gateRed = red != nil
		return err
	}
	gate := d.baseGate()
	if gate.script == "" {
		return nil
	}
	pod, run := d.job.pod, gateRun{d.base.commit, d.job.recipe()}
	select {
	case pod.gateTurn <- struct{}{}:
		defer func() { <-pod.gateTurn }()
	case <-ctx.Done():
		return ctx.Err()
	}
	if pod.isGreen(run) && !d.gateRemembered {
		d.gateRemembered = true
		return nil
	}
	pod.setGreen(run, false)
	red, err := d.try(ctx, gate, d.base)
	if red != nil {
		return d.redBase(red)
	}
	pod.setGreen(run, err == nil)
	return err
}

// recipe changes with anything in the pod that bears on its gate.
func (j *job) recipe() string {
	pod := j.assignment.GetPod()
	return fmt.Sprintf("%q %q %q %q %q", pod.GetGate(), pod.GetSetup(), pod.GetEnv(), pod.GetSecrets(), pod.GetToolPaths())
}

// accept returns an ending unless the work passes the check and the gate.
func (d *judge) accept(ctx context.Context, work subject) error {
	red, err := d.try(ctx, d.check, work)
	if red != nil && red.missing != "" && red.missing == d.missing {
		return &ending{outcome: v1.Result_gate_red, output: red.output, detail: fmt.Sprintf(
			"the check cannot run, before the work or after it: %s is not on PATH; correct the check, or add the program to the pod's tool_paths",
			red.missing)}
	}
	if red != nil {
		return &ending{outcome: v1.Result_check_failed, detail: red.of("the check"), output: red.output}
	}
	if unchanged := work.commit != "" && work.commit == d.base.commit; err != nil || unchanged && !d.gateRed {
		return err
	}
	inGoal := d.job.task.GetPart() != nil
	if red, err = d.try(ctx, d.gate, work); red == nil {
		if inGoal && err == nil {
			d.job.pod.setGreen(gateRun{work.commit, d.job.recipe()}, true)
		}
		return err
	}
	// A goal may take several tasks to mend the gate, and its completion check sees that it has.
	if inGoal && d.gateRed {
		d.gate, d.gateRed = step{}, false
		return nil
	}
	// The remembered pass may be stale, if a tool or a service that the gate needs has broken since.
	if d.gateRemembered {
		if err := d.examineGate(ctx); err != nil {
			return err
		}
	}
	return &ending{outcome: v1.Result_gate_failed, detail: red.of("the gate"), output: red.output}
}

// try runs a step, and returns nil if it passes.
func (d *judge) try(ctx context.Context, s step, on subject) (*failure, error) {
	if s.script == "" {
		return nil, nil
	}
	if d.last.site != nil && d.last.subject == on && d.last.script == s.script {
		return d.last.failure, nil
	}
	d.job.transcript.Notef("Running %s on %s", s.name, on.name)
	defer d.job.span.Child(strings.TrimPrefix(s.name, "the ")).Set("on", on.name).End()
	if err := d.enter(ctx, s, on); err != nil {
		return nil, err
	}
	j, site := d.job, d.last.site
	red, err := j.setUp(ctx, site)
	if red == nil && err == nil && s != setupAlone {
		red, err = j.runScript(ctx, site, s.script)
	}
	if err != nil {
		return nil, fmt.Errorf("run %s: %w", s.name, err)
	}
	if red != nil {
		j.transcript.Notef("On %s, %s", on.name, red.of(s.name))
	}
	standing := s != d.check && on == d.base
	// A goal's branch, or one that is probed, holds workers' code.
	if standing && red == nil && j.task.GetPart().GetBaseBranch() == "" && j.assignment.GetProbeBranch() == "" {
		if err := j.pod.cache.Save(site.Home); err != nil {
			j.transcript.Notef("The pod's cache starts afresh: %v", err)
		}
	}
	if on.name == theResult || standing && red != nil {
		folder := strings.TrimPrefix(s.name, "the ") + "/"
		if on == d.base {
			folder = "base/"
		}
		j.keepArtifacts(site, folder)
	}
	d.last.script, d.last.failure = s.script, red
	return red, nil
}

// enter readies a site for a step, where nothing is left of an earlier one. Its home is the pod's cache, which only the set-up
// and the gate of a base have written: neither a worker's code nor a task's check can leave anything for a later step.
func (d *judge) enter(ctx context.Context, s step, on subject) error {
	j, last := d.job, d.last
	var err error
	if last.slot == "" {
		d.last.slot, err = j.takeCopy(j.pod.dir)
	} else {
		err = j.slotAt(last.slot).vet()
	}
	if err != nil {
		return err
	}
	home := filepath.Join(j.pod.dir, "homes", filepath.Base(filepath.Dir(d.last.slot)))
	site, err := j.site(cmp.Or(on.dir, d.last.slot), home)
	if err != nil {
		return err
	}
	d.last.subject, d.last.site = on, site
	// A step may build on what it did itself on the base.
	if last.subject != d.base || last.script != s.script || on.commit == "" {
		if err := j.pod.cache.Restore(home); err != nil {
			j.host.folders.remove(home)
			return fmt.Errorf("restore the pod's cache: %w", err)
		}
	}
	if on.dir == "" {
		if err := j.checkout(ctx, site, d.base.commit, on.commit); err != nil {
			return err
		}
	}
	return site.Put(map[string]string{runtimes.AnswerFile: on.answer, runtimes.TextFile: j.task.GetText()})
}
