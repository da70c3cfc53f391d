package settings_test

import (
	"regexp"
	"strings"
	"testing"
	"time"

	"wheelhouse/internal/domain/settings"
	"wheelhouse/internal/support/fault"
	"wheelhouse/internal/support/money"
)

func TestRegistry(t *testing.T) {
	previous := ""
	for _, spec := range settings.All() {
		if spec.Name <= previous || !regexp.MustCompile(`^[a-z]+(_[a-z]+)*$`).MatchString(spec.Name) || spec.Description == "" {
			t.Errorf("%q is repeated, out of order, not snake_case or undescribed", spec.Name)
		}
		previous = spec.Name
		if err := spec.Check(spec.Default); err != nil && !spec.Secret() {
			t.Errorf("the default is refused: %v", err)
		}
		if found, err := settings.Lookup(spec.Name); err != nil || found.Name != spec.Name {
			t.Errorf("Lookup(%s) = %s, %v", spec.Name, found.Name, err)
		}
	}
	if _, err := settings.Lookup("concurency"); fault.KindOf(err) != fault.NotFound || !strings.Contains(err.Error(), `mean "concurrency"`) {
		t.Errorf("a misspelt name gave %v", err)
	}
}

func TestValuesInForce(t *testing.T) {
	set := map[string]string{"concurrency": " 3\n", "chain_max_spend": "$0.50", "worker_policy": "", "chain_max_depth": "junk"}
	for name, c := range map[string]struct{ got, want any }{
		"default number":    {settings.Concurrency.Number(nil), int64(8)},
		"set number":        {settings.Concurrency.Number(set), int64(3)},
		"unreadable number": {settings.ChainMaxDepth.Number(set), int64(64)},
		"default dollars":   {settings.ChainMaxSpend.Nanos(nil), 100 * money.Dollar},
		"set dollars":       {settings.ChainMaxSpend.Nanos(set), money.Dollar / 2},
		"default text":      {strings.Contains(settings.WorkerPolicy.Text(nil), "Stay silent"), true},
		"emptied text":      {settings.WorkerPolicy.Text(set), ""},
	} {
		if c.got != c.want {
			t.Errorf("%s: got %v, want %v", name, c.got, c.want)
		}
	}
}

func TestCheckRefuses(t *testing.T) {
	for _, c := range []struct {
		spec        settings.Spec
		value, want string
	}{
		{settings.Concurrency.Spec, "0", "from 1 to 10000"},
		{settings.Concurrency.Spec, "1.5", "whole number"},
		{settings.Concurrency.Spec, "99999999999999999999", "whole number"},
		{settings.RiskTaskAge.Spec, "30", "a number and a unit"},
		{settings.RiskTaskAge.Spec, "3650d1s", "up to 3650d"},
		{settings.SummarySchedule.Spec, "@every week", "a number and a unit"},
		{settings.ChainMaxSpend.Spec, "-1", "negative"},
		{settings.WorkerPolicy.Spec, "a\x00", "NUL"},
		{settings.WorkerPolicy.Spec, strings.Repeat("a", settings.MaxBytes+1), "limit is 65536"},
		{settings.GitHubWebhookSecret, "", "cannot be empty"},
	} {
		if err := c.spec.Check(c.value); fault.KindOf(err) != fault.Invalid || !strings.Contains(err.Error(), c.want) {
			t.Errorf("%s = %.20q gave %v, want %q", c.spec.Name, c.value, err, c.want)
		}
	}
}

func TestShow(t *testing.T) {
	values := map[string]string{"concurrency": "3", "github_webhook_secret": "hunter2"}
	if got := settings.Concurrency.Show(values, false); got.Value != "3" || got.DefaultValue != "8" || !got.IsSet || got.Type != "number" {
		t.Errorf("a set number shows as %v", got)
	}
	if got := settings.ChainMaxSpend.Show(values, true); got.Value != "100" || got.IsSet {
		t.Errorf("an unset amount shows as %v", got)
	}
	for _, set := range []bool{true, false} {
		if got := settings.GitHubWebhookSecret.Show(values, set); got.Value != "" || got.IsSet != set {
			t.Errorf("a secret shows as %v", got)
		}
	}
}

func TestSettingsTakeAnyFormOfDuration(t *testing.T) {
	start := time.Date(2026, time.March, 1, 0, 0, 0, 0, time.UTC)
	for _, text := range []string{"36h", "1.5d", "1d12h", "36 hours"} {
		age := settings.RiskTaskAge.Duration(map[string]string{"risk_task_age": text})
		if age != 36*time.Hour {
			t.Errorf("%s is read as %v", text, age)
		}
		for _, zone := range []string{"", "CRON_TZ=Asia/Tokyo "} {
			next, err := settings.NextSummary(zone+"@every "+text, start)
			if next.Sub(start) != 36*time.Hour || err != nil {
				t.Errorf("%s@every %s is next due at %v, %v", zone, text, next, err)
			}
		}
	}
}
