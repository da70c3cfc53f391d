package setup

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"

	"connectrpc.com/connect/v2"

	"wheelhouse/cmd/wheelhouse/internal/cli"
	"wheelhouse/cmd/wheelhouse/internal/term"
	"wheelhouse/cmd/wheelhouse/internal/words"
	v1 "wheelhouse/gen/wheelhouse/v1"
	"wheelhouse/internal/wire/client"
)

// Terms say what Enrol may do.
type Terms struct {
	// Yes applies the file without asking. It never stores a key, gives consent or trusts an org.
	Yes bool
	// Ask may be nil, for no questions.
	Ask cli.Asker
	// Sandbox is the error of launcher.Available.
	Sandbox error
	// Say is the language of the questions.
	Say words.Language
}

// Enrolment is how far Enrol got.
type Enrolment struct {
	Applied, NoHub bool
	// Left are the commands that remain to be run, in order.
	Left []string
	// OrgFlag is what later commands need to reach the org, with a space before it. It is empty if they need nothing.
	OrgFlag string
}

// Enrol applies a saved draft, stores its keys, records consent and trusts the org, as far as a hub runs and the terms allow.
func Enrol(ctx context.Context, a *cli.App, d *Draft, terms Terms) (Enrolment, error) {
	e := &enrolment{app: a, draft: d, org: d.Org, Terms: terms}
	err := e.apply(ctx)
	var asked []string
	for _, model := range d.Models {
		if err == nil && model.Key != "" && !slices.Contains(asked, model.Key) {
			asked, err = append(asked, model.Key), e.pay(ctx, payee{model.Provider.String(), model.Secret(), model.Key})
		}
	}
	if err == nil && terms.Sandbox != nil {
		err = e.trust(ctx)
	}
	return e.Enrolment, errors.Join(err, ctx.Err())
}

type enrolment struct {
	Terms
	Enrolment
	app *cli.App
	// draft is nil if the org has been applied before.
	draft *Draft
	org   string
	hub   *client.Client
}

func (e *enrolment) agreed(ctx context.Context, question string, suggestion bool) bool {
	return e.Ask != nil && e.Ask(ctx, question, suggestion)
}

func (e *enrolment) leave(command string) { e.Left = append(e.Left, command+e.OrgFlag) }

func (e *enrolment) sayf(format string, args ...any) {
	if !e.app.JSON() {
		e.app.Out.Printf(format, args...)
	}
}

func (e *enrolment) apply(ctx context.Context) (err error) {
	path := e.draft.Path()
	if here, err := os.Getwd(); err == nil {
		if relative, err := filepath.Rel(here, path); err == nil {
			path = relative
		}
	}
	e.Left = []string{"wheelhouse apply -f " + term.Quote(path)}
	var orgs *v1.ListOrgsResponse
	if e.hub, err = e.app.Client(); err == nil {
		orgs, err = e.hub.Orgs.ListOrgs(ctx, &v1.ListOrgsRequest{})
	}
	if e.hub == nil || connect.CodeOf(err) == connect.CodeUnavailable {
		e.sayf("No hub is running. `wheelhouse do` starts one in the background, and `wheelhouse up` in a terminal of its own.")
		e.Left, e.NoHub = slices.Insert(e.Left, 0, "wheelhouse up"), true
		return nil
	} else if err != nil {
		return err
	}
	settings, _ := e.app.Settings() // Client has read them.
	isOther := func(org *v1.Org) bool { return org.GetName() != e.draft.Org }
	if settings.Org != e.draft.Org && (settings.Org != "" || slices.ContainsFunc(orgs.GetOrgs(), isOther)) {
		e.OrgFlag = " --org " + e.draft.Org
	}
	if !cli.IsLoopback(settings.Server) {
		e.sayf("The hub at %s is on another machine. Set `repo` to a URL that it can fetch before you apply the file.", settings.Server)
		e.Sandbox = nil
		return nil
	}
	file, err := e.draft.File()
	if err != nil {
		return err
	}
	current, err := e.hub.Orgs.GetChart(ctx, &v1.GetChartRequest{Org: e.draft.Org})
	if err != nil && connect.CodeOf(err) != connect.CodeNotFound {
		return err
	}
	isOurs := func(pod *v1.Pod) bool { return pod.GetRepo() == file.Chart.GetPods()[0].GetRepo() }
	if pods := current.GetChart().GetPods(); len(pods) > 0 && !slices.ContainsFunc(pods, isOurs) {
		return fmt.Errorf("the hub already has an org named %s, for another repository, so %s was not applied; run `wheelhouse init --force --org NAME`",
			e.draft.Org, FileName)
	}
	if !e.Yes && !e.agreed(ctx, fmt.Sprintf("Apply it to the hub at %s?", settings.Server), true) {
		return nil
	}
	if _, err := e.hub.Orgs.Apply(ctx, &v1.ApplyRequest{Chart: file.Chart}); err != nil {
		return err
	}
	e.Applied, e.Left = true, nil
	e.sayf("Applied the org %s.", e.draft.Org)
	return nil
}
