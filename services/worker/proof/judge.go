// Package proof runs a task's check and its pod's gate, and says what they prove of some work.
package proof

import (
	"cmp"
	"context"
	"fmt"
	"path/filepath"
	"strings"

	v1 "wheelhouse/gen/wheelhouse/v1"
	"wheelhouse/internal/execution/runtimes"
	"wheelhouse/services/worker/ending"
	"wheelhouse/services/worker/host"
	"wheelhouse/services/worker/workarea"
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

// Judge runs one activation's check and gate, as the platform: without the worker's home, secrets or token.
type Judge struct {
	area        *workarea.Area
	check, gate step
	base        subject
	// answer is that of the work that is being judged.
	answer string
	// checkRed and gateRed say which failed on the base.
	checkRed, gateRed bool
	// missing is the program that the check did not find on the base.
	missing string
	// gateRemembered says that this activation has relied on another's run of the gate on the base, which it does only once.
	gateRemembered bool

	// The last run, and the site where it was.
	last struct {
		subject subject
		script  string
		failure *workarea.Failure
		site    *runtimes.Site
		// slot is the working copy that the site's home goes with.
		slot string
	}
}

// NewJudge returns a judge of work that starts from a commit. That is empty if the pod has no repository.
func NewJudge(area *workarea.Area, base string) *Judge {
	d := &Judge{area: area, base: subject{name: "the base", commit: base}, check: step{"the check", area.Task.GetCheck()}}
	d.gate = d.standing(area.Assignment.GetPod().GetGate())
	return d
}

// standing returns the step that runs a gate, or the set-up alone if there is no gate.
func (d *Judge) standing(script string) step {
	if script == "" && d.area.Assignment.GetPod().GetSetup() != "" {
		return setupAlone
	}
	return step{"the gate", script}
}

// baseGate is what the base must pass. Without a repository, the gate has nothing to pass on until a worker has run.
func (d *Judge) baseGate() step {
	if d.base.commit == "" {
		return d.standing("")
	}
	return d.gate
}

// redBase is the ending of an activation whose base fails the set-up or the gate.
func (d *Judge) redBase(red *workarea.Failure) error {
	what := "the gate"
	if red.Setup {
		what = "the set-up"
	}
	where := "in an empty folder"
	if d.base.commit != "" {
		where = fmt.Sprintf("on the base commit %.12s", d.base.commit)
	}
	return &ending.Error{Outcome: v1.Result_gate_red, Output: red.Output, Detail: fmt.Sprintf("%s already fails %s: it %s", what, where, red.How)}
}

// ExamineBase runs the gate and the check before any work, so that a later pass means something.
func (d *Judge) ExamineBase(ctx context.Context) error {
	if base := d.base.commit; base != "" {
		d.area.Transcript.Notef("The base is %.12s", base)
	}
	if err := d.examineGate(ctx); err != nil {
		return err
	}
	red, err := d.try(ctx, d.check, d.base)
	if red != nil && red.Setup && !d.gateRed {
		return d.redBase(red)
	}
	if red != nil && !red.Setup {
		d.checkRed, d.missing = true, red.Missing
	}
	return err
}

// examineGate returns an ending if the gate fails on the base, unless mending it is the task. It remembers a pass, and never a
// failure, whose cause may be mended without a commit.
func (d *Judge) examineGate(ctx context.Context) error {
	if d.area.Task.GetMendGate() {
		red, err := d.try(ctx, d.gate, d.base)
		d.gateRed = red != nil
		return err
	}
	gate := d.baseGate()
	if gate.script == "" {
		return nil
	}
	pod, run := d.area.Pod, host.GateRun{Commit: d.base.commit, Recipe: d.area.Recipe()}
	select {
	case pod.GateTurn <- struct{}{}:
		defer func() { <-pod.GateTurn }()
	case <-ctx.Done():
		return ctx.Err()
	}
	if pod.IsGreen(run) && !d.gateRemembered {
		d.gateRemembered = true
		return nil
	}
	pod.SetGreen(run, false)
	red, err := d.try(ctx, gate, d.base)
	if red != nil {
		return d.redBase(red)
	}
	pod.SetGreen(run, err == nil)
	return err
}

// accept returns an ending unless the work passes the check and the gate.
func (d *Judge) accept(ctx context.Context, work subject) error {
	red, err := d.try(ctx, d.check, work)
	if red != nil && red.Missing != "" && red.Missing == d.missing {
		return &ending.Error{Outcome: v1.Result_gate_red, Output: red.Output, Detail: fmt.Sprintf(
			"the check cannot run, before the work or after it: %s is not on PATH; correct the check, or add the program to the pod's tool_paths",
			red.Missing)}
	}
	if red != nil {
		return &ending.Error{Outcome: v1.Result_check_failed, Detail: red.Of("the check"), Output: red.Output}
	}
	if unchanged := work.commit != "" && work.commit == d.base.commit; err != nil || unchanged && !d.gateRed {
		return err
	}
	inGoal := d.area.Task.GetPart() != nil
	if red, err = d.try(ctx, d.gate, work); red == nil {
		if inGoal && err == nil {
			d.area.Pod.SetGreen(host.GateRun{Commit: work.commit, Recipe: d.area.Recipe()}, true)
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
	return &ending.Error{Outcome: v1.Result_gate_failed, Detail: red.Of("the gate"), Output: red.Output}
}

// try runs a step, and returns nil if it passes.
func (d *Judge) try(ctx context.Context, s step, on subject) (*workarea.Failure, error) {
	if s.script == "" {
		return nil, nil
	}
	if d.last.site != nil && d.last.subject == on && d.last.script == s.script {
		return d.last.failure, nil
	}
	d.area.Transcript.Notef("Running %s on %s", s.name, on.name)
	defer d.area.Span.Child(strings.TrimPrefix(s.name, "the ")).Set("on", on.name).End()
	if err := d.enter(ctx, s, on); err != nil {
		return nil, err
	}
	site := d.last.site
	red, err := d.area.SetUp(ctx, site)
	if red == nil && err == nil && s != setupAlone {
		red, err = d.area.RunScript(ctx, site, s.script)
	}
	if err != nil {
		return nil, fmt.Errorf("run %s: %w", s.name, err)
	}
	if red != nil {
		d.area.Transcript.Notef("On %s, %s", on.name, red.Of(s.name))
	}
	standing := s != d.check && on == d.base
	// A goal's branch, or one that is probed, holds workers' code.
	if standing && red == nil && d.area.Task.GetPart().GetBaseBranch() == "" && d.area.Assignment.GetProbeBranch() == "" {
		if err := d.area.Pod.Cache.Save(site.Home); err != nil {
			d.area.Transcript.Notef("The pod's cache starts afresh: %v", err)
		}
	}
	if on.name == theResult || standing && red != nil {
		folder := strings.TrimPrefix(s.name, "the ") + "/"
		if on == d.base {
			folder = "base/"
		}
		d.area.KeepArtifacts(site, folder)
	}
	d.last.script, d.last.failure = s.script, red
	return red, nil
}

// enter readies a site for a step, where nothing is left of an earlier one. Its home is the pod's cache, which only the set-up
// and the gate of a base have written: neither a worker's code nor a task's check can leave anything for a later step.
func (d *Judge) enter(ctx context.Context, s step, on subject) error {
	last := d.last
	var err error
	if last.slot == "" {
		d.last.slot, err = d.area.TakeCopy(d.area.Pod.Dir)
	} else {
		err = d.area.VetCopy(last.slot)
	}
	if err != nil {
		return err
	}
	home := filepath.Join(d.area.Pod.Dir, "homes", filepath.Base(filepath.Dir(d.last.slot)))
	site, err := d.area.Site(cmp.Or(on.dir, d.last.slot), home)
	if err != nil {
		return err
	}
	d.last.subject, d.last.site = on, site
	// A step may build on what it did itself on the base.
	if last.subject != d.base || last.script != s.script || on.commit == "" {
		if err := d.area.Pod.Cache.Restore(home); err != nil {
			d.area.Host.Folders.Remove(home)
			return fmt.Errorf("restore the pod's cache: %w", err)
		}
	}
	if on.dir == "" {
		if err := d.area.Checkout(ctx, site, d.base.commit, on.commit); err != nil {
			return err
		}
	}
	return site.Put(map[string]string{runtimes.AnswerFile: on.answer, runtimes.TextFile: d.area.Task.GetText()})
}
