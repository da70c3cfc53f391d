package cli

import (
	"context"
	"errors"

	"github.com/spf13/cobra"

	"wheelhouse/cmd/wheelhouse/internal/term"
	v1 "wheelhouse/gen/wheelhouse/v1"
	"wheelhouse/internal/support/phrase"
)

const policySetting = "worker_policy"

var settingListing = listing[*v1.Setting]{"NAME,VALUE,DESCRIPTION", func(s *v1.Setting) term.Row {
	return term.Row{s.GetName(), settingValue(s), s.GetDescription()}
}, ""}

func settingValue(s *v1.Setting) term.Styled {
	switch {
	case s.GetType() == "secret":
		return term.Plain(phrase.If(s.GetIsSet(), "(set)"))
	case s.GetIsSet():
		return term.Bold(excerpt(s.GetValue()))
	}
	return term.Plain(excerpt(s.GetValue()))
}

func (a *App) orgSettings() *cobra.Command {
	list := a.verb(help{use: "list", short: "List the settings and their values"}, func(ctx context.Context, _ []string) error {
		res, err := a.hub.Orgs.ListSettings(ctx, &v1.ListSettingsRequest{Org: a.org()})
		settingListing.print(a, res.GetSettings())
		return err
	})
	set := a.verb(help{
		use: "set NAME [VALUE]", short: "Change a setting",
		long:    "Without VALUE it is read from standard input, which is the way to give a secret one.",
		example: "wheelhouse setting set " + policySetting + " < policy.md",
	}, func(ctx context.Context, args []string) (err error) {
		value := optional(args, 1)
		if len(args) == 1 || value == "-" {
			if value, err = a.value(ctx, args[0]); err != nil {
				return err
			}
		}
		return a.setSetting(ctx, args[0], &value, "Set %v.")
	})
	unset := a.verb(help{use: "unset NAME", short: "Return a setting to its default"}, func(ctx context.Context, args []string) error {
		return a.setSetting(ctx, args[0], nil, "%v is back at its default.")
	})
	return noun("setting", "Show and change the org's settings", list, set, unset)
}

func (a *App) setSetting(ctx context.Context, name string, value *string, done string) error {
	res, err := a.hub.Orgs.SetSetting(ctx, &v1.SetSettingRequest{Org: a.org(), Name: name, Value: value})
	if err == nil {
		a.confirm(res.GetSetting(), done, term.Bold(name))
	}
	return err
}

func (a *App) policy() *cobra.Command {
	return a.verb(help{use: "policy", short: "Show the policy that every agent reads, and the org's limits"}, func(ctx context.Context, _ []string) error {
		res, err := a.hub.Orgs.ListSettings(ctx, &v1.ListSettingsRequest{Org: a.org()})
		if err != nil {
			return err
		}
		var policy *v1.Setting
		var limits []*v1.Setting
		for _, setting := range res.GetSettings() {
			if setting.GetName() == policySetting {
				policy = setting
			} else if setting.GetType() == "number" || setting.GetType() == "usd" {
				limits = append(limits, setting)
			}
		}
		if policy == nil {
			return errors.New("the hub has no " + policySetting + " setting; see `wheelhouse setting list`")
		}
		a.Show(policy, func() {
			a.Out.Printf("%v  %v", term.Bold("Worker policy"), term.Faint(phrase.If(!policy.GetIsSet(), "the default")))
			a.Out.Block("  ", policy.GetValue())
			a.heading("Limits")
		})
		settingListing.print(a, limits)
		return nil
	})
}
