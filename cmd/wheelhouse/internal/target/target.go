// Package target works out the hub, the org and the pod that a command means, from the current folder.
package target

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

// Target is the hub, the org and perhaps the pod that a command acts on.
type Target struct {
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
func (t *Target) IsHere(repo string) bool { return t.here.Is(repo) }

// Uncommitted reports whether the pod works on the current repository, and that has changes which the work will not see.
func (t *Target) Uncommitted(ctx context.Context) bool {
	return t.IsHere(t.Pod.GetRepo()) && t.here.Uncommitted(ctx)
}

// EnsurePlatform starts the local platform in the background if it is needed and is not running, and then reconnects the App.
func EnsurePlatform(ctx context.Context, a *cli.App, s *screen.Screen, say words.Language) error {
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
func FindOrg(ctx context.Context, a *cli.App) (*Target, error) {
	here, _ := checkout.Find(ctx) // A broken org file must not keep anybody from their goals.
	t, _, err := findOrg(ctx, a, here)
	return t, err
}

// findOrg also returns the names of the orgs that the caller can see.
func findOrg(ctx context.Context, a *cli.App, here checkout.Checkout) (*Target, []string, error) {
	hub, err := a.Client()
	if err != nil {
		return nil, nil, err
	}
	org, orgs, err := a.OrgFor(ctx, here)
	if err != nil {
		return nil, nil, err
	}
	t := &Target{Hub: hub, Root: here.Root, here: here}
	t.setOrg(org, orgs)
	return t, orgs, nil
}

func (t *Target) setOrg(org string, all []string) {
	t.Org, t.OrgFlag = org, ""
	if org != "" && slices.ContainsFunc(all, func(other string) bool { return other != org }) {
		t.OrgFlag = " --org " + org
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

// FindPod calls EnsurePlatform, and applies the repository's org file if the hub lacks that org. It refuses a pod that
// works on another repository than the current one, unless the user has named both the pod and its org or hub.
func FindPod(ctx context.Context, a *cli.App, search Search) (*Target, error) {
	here, err := checkout.Find(ctx)
	server, org := a.Named()
	explicit := search.Pod != "" && (server != "" || org != "")
	if explicit && !slices.Contains(chart.Names(here.Chart().GetPods()), search.Pod) {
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
	if err := EnsurePlatform(ctx, a, search.Screen, search.Say); err != nil {
		return nil, err
	}
	t, orgs, err := findOrg(ctx, a, here)
	if err != nil {
		return nil, err
	}
	if own := here.Chart().GetOrg(); own != "" && cmp.Or(org, own) == own {
		t.setOrg(own, orgs)
		if err := t.applyOrgFile(ctx, a, here, slices.Contains(orgs, own), search); err != nil {
			return nil, err
		}
	}
	if t.Org == "" && len(orgs) != 1 && search.Pod == "" {
		return nil, errNoPod(here)
	}
	res, err := t.Hub.Orgs.GetChart(ctx, &v1.GetChartRequest{Org: t.Org})
	if err != nil {
		return nil, err
	}
	t.Chart = res.GetChart()
	t.Org = res.GetChart().GetOrg()
	if t.Pod, err = choosePod(here, t.Chart, search.Pod, explicit); err != nil {
		return nil, err
	}
	if here.Chart().GetOrg() == t.Org {
		// Only an admin may try this dry run, and only an admin could act on it.
		if res, _ := t.Hub.Orgs.Apply(ctx, &v1.ApplyRequest{Chart: here.Chart(), DryRun: true}); len(res.GetChanges()) > 0 {
			a.Warn(search.Say.Sprintf("%[1]s differs from the org in the hub, which is what counts; `wheelhouse apply -f %[1]s` applies it", checkout.FileName))
		}
	}
	return t, nil
}

func errNoPod(here checkout.Checkout) error {
	return fmt.Errorf("no pod works on %s; run `wheelhouse init` here", here.Root)
}

// applyOrgFile creates the org from the repository's org file, unless it exists. It refuses for a dry run, for a hub on
// another machine, and for a cloned file that asks for more of this machine than the repository.
func (t *Target) applyOrgFile(ctx context.Context, a *cli.App, here checkout.Checkout, exists bool, search Search) error {
	apply := "`wheelhouse apply -f " + term.Quote(here.FilePath()) + "`"
	settings, _ := a.Settings() // Client has read them.
	switch {
	case exists:
		return nil
	case search.DryRun:
		return fmt.Errorf("the hub has no org %s yet, and a dry run creates none; run %s first", t.Org, apply)
	case !cli.IsLoopback(settings.Server):
		return fmt.Errorf("the hub at %s has no org %s; give its pods a `repo` that the hub can fetch, and run %s", settings.Server, t.Org, apply)
	}
	if asked := t.allowancesAskedBy(ctx, here); len(asked) > 0 && here.FileMayBeCloned(ctx) {
		return fmt.Errorf("%s came with this clone, and asks for %s; read it and, if you agree, run %s", checkout.FileName, strings.Join(asked, ", "), apply)
	}
	if _, err := t.Hub.Orgs.Apply(ctx, &v1.ApplyRequest{Chart: here.Chart()}); err != nil {
		a.Fail(err)
		return fmt.Errorf("the hub has no org %s, and %s was not applied; %s shows where", t.Org, checkout.FileName, apply)
	}
	a.Err.Printf("%v", term.Faint(search.Say.Sprintf("Created the org %s from %s.", t.Org, checkout.FileName)))
	return nil
}

// allowancesAskedBy lists what applying the org file would allow on this machine, beyond the repository itself.
func (t *Target) allowancesAskedBy(ctx context.Context, here checkout.Checkout) (asked []string) {
	dryRun, _ := t.Hub.Orgs.Apply(ctx, &v1.ApplyRequest{Chart: here.Chart(), DryRun: true}) // The real one reports any mistake.
	for _, change := range dryRun.GetChanges() {
		if change.GetKind() == "allowance" && !strings.HasSuffix(change.GetName(), " path "+here.Root) {
			asked = append(asked, change.GetName())
		}
	}
	return asked
}

// choosePod admits a named pod of another repository only if explicit is set and the org has no pod for this one.
func choosePod(here checkout.Checkout, c *v1.Chart, name string, explicit bool) (*v1.Pod, error) {
	ours := here.PodsIn(c)
	if name != "" {
		pod, err := chart.Find("pod", c.GetPods(), name)
		if err != nil || here.Root == "" || pod.GetRepo() == "" || here.Is(pod.GetRepo()) || explicit && len(ours) == 0 {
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
func (t *Target) Reload(ctx context.Context, a *cli.App) (err error) {
	if t.Hub, err = a.Client(); err != nil {
		return err
	}
	res, err := t.Hub.Orgs.GetChart(ctx, &v1.GetChartRequest{Org: t.Org})
	if err != nil {
		return err
	}
	pod, err := chart.Find("pod", res.GetChart().GetPods(), t.Pod.GetName())
	if err == nil {
		t.Chart = res.GetChart()
		t.Pod = pod
	}
	return err
}

// Workers returns the AI workers of the pod.
func (t *Target) Workers() []*v1.Worker {
	return slices.DeleteFunc(slices.Clone(t.Chart.GetWorkers()), func(worker *v1.Worker) bool {
		position, _ := chart.Find("position", t.Chart.GetPositions(), worker.GetPosition())
		return worker.GetKind() == v1.Worker_human || position.GetPod() != t.Pod.GetName()
	})
}

// ModelOf returns nil for a worker that has no model.
func (t *Target) ModelOf(worker *v1.Worker) *v1.Model {
	model, _ := chart.Find("model", t.Chart.GetModels(), chart.AgentOf(worker).GetModel())
	return model
}
