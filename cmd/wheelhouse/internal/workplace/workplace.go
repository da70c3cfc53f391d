// Package workplace works out the hub, the org and the pod that a command means, from the current folder.
package workplace

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"wheelhouse/cmd/wheelhouse/internal/checkout"
	"wheelhouse/cmd/wheelhouse/internal/cli"
	"wheelhouse/cmd/wheelhouse/internal/daemon"
	"wheelhouse/cmd/wheelhouse/internal/screen"
	"wheelhouse/cmd/wheelhouse/internal/term"
	"wheelhouse/cmd/wheelhouse/internal/words"
	v1 "wheelhouse/gen/wheelhouse/v1"
	"wheelhouse/internal/domain/chart"
	"wheelhouse/internal/wire/client"
)

// Workplace is where a command acts.
type Workplace struct {
	Hub *client.Client
	// Org may be empty, for the hub to choose, unless there is a Pod.
	Org string
	// OrgFlag is what a command in another folder needs to reach the org, with a space before it.
	OrgFlag string
	// Root is the top of the current repository, if any.
	Root string
	// Chart and Pod are set by FindPod.
	Chart *v1.Chart
	Pod   *v1.Pod

	here checkout.Checkout
}

// IsHere reports whether a pod's repository is the current one.
func (w *Workplace) IsHere(repo string) bool { return w.here.Is(repo) }

// Uncommitted reports whether the pod works on the current repository, and that has changes which the work will not see.
func (w *Workplace) Uncommitted(ctx context.Context) bool {
	return w.IsHere(w.Pod.GetRepo()) && w.here.Uncommitted(ctx)
}

// Wake starts the local platform if it is needed and is not running.
func Wake(ctx context.Context, a *cli.App, s *screen.Screen, say words.Language) error {
	started, err := daemon.Ensure(ctx, a, func() { s.Busy(say.Word("Starting Wheelhouse on this machine…")) })
	s.Show(nil)
	if started && err == nil {
		a.Err.Printf("%v", term.Faint(say.Word("Wheelhouse now runs in the background. `wheelhouse down` stops it.")))
	}
	if err != nil {
		return err
	}
	return a.Reconnect()
}

// FindOrg takes the org that is named, or else that of the current repository, or else the saved one.
func FindOrg(ctx context.Context, a *cli.App) (*Workplace, error) {
	here, _ := checkout.Find(ctx) // A broken org file must not keep anybody from their goals.
	w, _, err := findOrg(ctx, a, here)
	return w, err
}

// findOrg also returns the names of the orgs that the caller can see.
func findOrg(ctx context.Context, a *cli.App, here checkout.Checkout) (*Workplace, []string, error) {
	hub, err := a.Client()
	if err != nil {
		return nil, nil, err
	}
	org, orgs, err := a.OrgFor(ctx, here)
	if err != nil {
		return nil, nil, err
	}
	w := &Workplace{Hub: hub, Root: here.Root, here: here}
	w.setOrg(org, orgs)
	return w, orgs, nil
}

func (w *Workplace) setOrg(org string, all []string) {
	w.Org, w.OrgFlag = org, ""
	if org != "" && slices.ContainsFunc(all, func(other string) bool { return other != org }) {
		w.OrgFlag = " --org " + org
	}
}

// Search says how FindPod is to look.
type Search struct {
	// Pod may be empty, for that of the current repository.
	Pod string
	// DryRun keeps it from applying the repository's org file.
	DryRun bool
	Screen *screen.Screen
	Say    words.Language
}

// FindPod wakes the platform, and applies the repository's org file if the hub lacks that org. It refuses a pod that
// works on another repository than the current one, unless the user has plainly asked for that.
func FindPod(ctx context.Context, a *cli.App, search Search) (*Workplace, error) {
	here, err := checkout.Find(ctx)
	server, org := a.Named()
	elsewhere := search.Pod != "" && (server != "" || org != "")
	if elsewhere && !slices.Contains(chart.Names(here.Chart().GetPods()), search.Pod) {
		here.File, err = nil, nil
	}
	switch _, noHub := a.Settings(); {
	case err != nil:
		return nil, err
	case here.Root == "" && search.Pod == "":
		return nil, errors.New("this folder is not in a git repository; go to your project, or name a pod with --pod\n" +
			"To start from an idea, run `wheelhouse init --objective TEXT` in an empty folder")
	case here.File == nil && search.Pod == "" && server == "" && noHub != nil:
		return nil, errNoPod(here)
	}
	if err := Wake(ctx, a, search.Screen, search.Say); err != nil {
		return nil, err
	}
	w, orgs, err := findOrg(ctx, a, here)
	if err != nil {
		return nil, err
	}
	if own := here.Chart().GetOrg(); own != "" && cmp.Or(org, own) == own {
		w.setOrg(own, orgs)
		if err := w.takeFile(ctx, a, here, slices.Contains(orgs, own), search); err != nil {
			return nil, err
		}
	}
	if w.Org == "" && len(orgs) != 1 && search.Pod == "" {
		return nil, errNoPod(here)
	}
	res, err := w.Hub.Orgs.GetChart(ctx, &v1.GetChartRequest{Org: w.Org})
	if err != nil {
		return nil, err
	}
	w.Chart, w.Org = res.GetChart(), res.GetChart().GetOrg()
	if w.Pod, err = choosePod(here, w.Chart, search.Pod, elsewhere); err != nil {
		return nil, err
	}
	if here.Chart().GetOrg() == w.Org {
		// Only an admin may rehearse this, and only an admin could act on it.
		if res, _ := w.Hub.Orgs.Apply(ctx, &v1.ApplyRequest{Chart: here.Chart(), DryRun: true}); len(res.GetChanges()) > 0 {
			a.Warn(search.Say.Sprintf("%[1]s differs from the org in the hub, which is what counts; `wheelhouse apply -f %[1]s` applies it", checkout.FileName))
		}
	}
	return w, nil
}

func errNoPod(here checkout.Checkout) error {
	return fmt.Errorf("no pod works on %s; run `wheelhouse init` here", here.Root)
}

func (w *Workplace) takeFile(ctx context.Context, a *cli.App, here checkout.Checkout, applied bool, search Search) error {
	apply := "`wheelhouse apply -f " + term.Quote(here.FilePath()) + "`"
	settings, _ := a.Settings() // Client has read them.
	switch {
	case applied:
		return nil
	case search.DryRun:
		return fmt.Errorf("the hub has no org %s yet, and a dry run creates none; run %s first", w.Org, apply)
	case !cli.IsLoopback(settings.Server):
		return fmt.Errorf("the hub at %s has no org %s; give its pods a `repo` that the hub can fetch, and run %s", settings.Server, w.Org, apply)
	}
	if asked := w.reachOf(ctx, here); len(asked) > 0 && here.MayBeAStrangers(ctx) {
		return fmt.Errorf("%s came with this clone, and asks for %s; read it and, if you agree, run %s", checkout.FileName, strings.Join(asked, ", "), apply)
	}
	if _, err := w.Hub.Orgs.Apply(ctx, &v1.ApplyRequest{Chart: here.Chart()}); err != nil {
		a.Fail(err)
		return fmt.Errorf("the hub has no org %s, and %s was not applied; %s shows where", w.Org, checkout.FileName, apply)
	}
	a.Err.Printf("%v", term.Faint(search.Say.Sprintf("Created the org %s from %s.", w.Org, checkout.FileName)))
	return nil
}

// reachOf lists what applying the org file would allow on this machine, beyond the repository itself.
func (w *Workplace) reachOf(ctx context.Context, here checkout.Checkout) (asked []string) {
	rehearsal, _ := w.Hub.Orgs.Apply(ctx, &v1.ApplyRequest{Chart: here.Chart(), DryRun: true}) // The real one reports any mistake.
	for _, change := range rehearsal.GetChanges() {
		if change.GetKind() == "allowance" && !strings.HasSuffix(change.GetName(), " path "+here.Root) {
			asked = append(asked, change.GetName())
		}
	}
	return asked
}

// choosePod admits a named pod of another repository only if elsewhere is set and the org has no pod for this one.
func choosePod(here checkout.Checkout, c *v1.Chart, name string, elsewhere bool) (*v1.Pod, error) {
	ours := here.PodsIn(c)
	if name != "" {
		pod, err := chart.Find("pod", c.GetPods(), name)
		if err != nil || here.Root == "" || pod.GetRepo() == "" || here.Is(pod.GetRepo()) || elsewhere && len(ours) == 0 {
			return pod, err
		}
		remedy := "add --org " + c.GetOrg() + " if you mean it"
		if len(ours) > 0 {
			remedy = "use this one's pod, " + ours[0].GetName()
		}
		return nil, fmt.Errorf("pod %s works on %s, and you are in %s; go there, or %s", name, pod.GetRepo(), here.Root, remedy)
	}
	switch {
	case len(ours) == 1:
		return ours[0], nil
	case len(ours) > 1:
		return nil, cli.Usagef("several pods work on this repository (%s); choose one with --pod", strings.Join(chart.Names(ours), ", "))
	case here.Chart().GetOrg() == c.GetOrg() && len(c.GetPods()) > 0:
		return nil, fmt.Errorf("the org %s works on %s, and you are in %s; go there, or give this repository its own org with `wheelhouse init --force --org NAME`",
			c.GetOrg(), cmp.Or(c.GetPods()[0].GetRepo(), "no repository"), here.Root)
	}
	return nil, errNoPod(here)
}

// Reload reads the chart and the pod again.
func (w *Workplace) Reload(ctx context.Context, a *cli.App) (err error) {
	if w.Hub, err = a.Client(); err != nil {
		return err
	}
	res, err := w.Hub.Orgs.GetChart(ctx, &v1.GetChartRequest{Org: w.Org})
	if err != nil {
		return err
	}
	pod, err := chart.Find("pod", res.GetChart().GetPods(), w.Pod.GetName())
	if err == nil {
		w.Chart, w.Pod = res.GetChart(), pod
	}
	return err
}

// Workers returns the AI workers of the pod.
func (w *Workplace) Workers() []*v1.Worker {
	return slices.DeleteFunc(slices.Clone(w.Chart.GetWorkers()), func(worker *v1.Worker) bool {
		position, _ := chart.Find("position", w.Chart.GetPositions(), worker.GetPosition())
		return worker.GetKind() == v1.Worker_human || position.GetPod() != w.Pod.GetName()
	})
}

// ModelOf returns nil for a worker that has no model.
func (w *Workplace) ModelOf(worker *v1.Worker) *v1.Model {
	model, _ := chart.Find("model", w.Chart.GetModels(), chart.AgentOf(worker).GetModel())
	return model
}
