package chart_test

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"

	v1 "wheelhouse/gen/wheelhouse/v1"
	"wheelhouse/internal/domain/chart"
	"wheelhouse/internal/support/fault"
)

func mistakes(t *testing.T, c *v1.Chart) *fault.Error {
	t.Helper()
	_, err := chart.Check(c)
	invalid, ok := errors.AsType[*fault.Error](err)
	if !ok || invalid.Kind != fault.Invalid {
		t.Fatalf("got %v, want an Invalid fault", err)
	}
	return invalid
}

func mustBeOnly(t *testing.T, problems []*v1.Problem, path, text string) {
	t.Helper()
	if len(problems) != 1 || strings.Join(problems[0].Path, "/") != path || !strings.Contains(problems[0].Message, text) {
		t.Errorf("got %.600v, want only %q at %s", problems, text, path)
	}
}

func shellWorker(fields string) string {
	return `workers {name: "w", position: "aide", shell {run: "true"}, ` + fields + `}`
}

func githubStream(events, rest string) string {
	return `streams {name: "s", github {repo: "a/b", events: [` + events + `]} ` + rest + `}`
}

func subscribing(subscriptions string) string {
	return `positions {name: "p", role: "lead", subscribes [` + subscriptions + `]}`
}

func TestCheckFindsMistakes(t *testing.T) {
	long := func(n int) string { return strings.Repeat("x", n) }
	for _, c := range []struct{ given, path, text string }{
		{`roles {name: "Team Lead"}`, "roles/Team Lead", `such as "team-lead"`},
		{`roles {}`, "roles/", "has no name"},
		{`roles {name: "` + long(64) + `"}`, "roles/" + long(64), "limit is 63"},
		{`roles [{name: "r"}, {name: "r"}]`, "roles/r", "two roles"},
		{`roles {name: "r", tools: "publsh"}`, "roles/r/tools/publsh", `did you mean "publish"`},
		{`roles {name: "r", description: "a\0b"}`, "roles/r/description", "NUL"},
		{`roles {name: "r", description: "` + long(256<<10+1) + `"}`, "roles/r/description", "limit is 256 KiB"},
		{`description: "\0"`, "description", "NUL"},
		{`pods {name: "p", budget {limit_nanos: -1, per: day}}`, "pods/p/budget/usd", "negative"},
		{`pods {name: "p", budget {limit_nanos: 9000000000000000000, per: day}}`, "pods/p/budget/usd", "over the limit"},
		{`pods {name: "p", budget {limit_nanos: 1}}`, "pods/p/budget/per", "day, month or total"},
		{`pods {name: "p", check_timeout {seconds: -1}}`, "pods/p/check_timeout", "more than zero"},
		{`pods {name: "p", gate: "` + long(100<<10+1) + `"}`, "pods/p/gate", "limit is 100 KiB"},
		{`positions {name: "p"}`, "positions/p/role", "no role was named; choose from chief, engineer"},
		{`positions {name: "p", role: "lead", pod: "backnd"}`, "positions/p/pod", `did you mean "backend"`},
		{`positions {name: "p", role: "lead", reports_to: "nobody"}`, "positions/p/reports_to", "no position"},
		{`positions {name: "p", role: "lead", reports_to: "p"}`, "positions/p/reports_to", "p -> p;"},
		{`positions {name: "chief", role: "chief", reports_to: "dev"}`, "positions/chief/reports_to", "chief -> dev -> lead -> chief;"},
		{subscribing(`{stream: "generl"}`), "positions/p/subscribes/generl", `did you mean "general"`},
		{subscribing(`{stream: "transcript.coder"}`), "positions/p/subscribes/transcript.coder", "takes no subscriptions"},
		{subscribing(`{stream: "general"}, {stream: "general", filter: "true"}`), "positions/p/subscribes/general", "twice"},
		{subscribing(`{stream: "general", filter: "message.bdy == ''"}`), "positions/p/subscribes/general/filter", `"body"`},
		{subscribing(`{stream: "general", filter: "message.body == '\0'"}`), "positions/p/subscribes/general/filter", "NUL"},
		{`workers {name: "w", position: "aide"}`, "workers/w", "needs a runtime (shell"},
		{`workers {name: "w", position: "dve", kind: human}`, "workers/w/position", `did you mean "dev"`},
		{`workers {name: "w", position: "aide", shell {run: " "}}`, "workers/w/shell/run", "no command"},
		{`workers {name: "w", position: "aide", shell {run: "a\0"}}`, "workers/w/shell/run", "NUL"},
		{`workers {name: "w", position: "aide", shell {run: "a", cost_nanos: -1}}`, "workers/w/shell/cost_usd", "negative"},
		{shellWorker(`kind: human`), "workers/w/shell", "a person has no runtime"},
		{shellWorker(`kind: 7`), "workers/w/kind", "ai, human"},
		{shellWorker(`grants: "*"`), "workers/w/grants/*", "choose from add_lesson"},
		{shellWorker(`timeout {}`), "workers/w/timeout", "more than zero"},
		{shellWorker(`timeout {seconds: 999999999999}`), "workers/w/timeout", "limit of 168h"},
		{shellWorker(`secrets {key: "A=B", value: "s"}`), "workers/w/secrets/A=B", "environment variable"},
		{shellWorker(`secrets {key: "PATH", value: "s"}`), "workers/w/secrets/PATH", "another variable"},
		{shellWorker(`secrets {key: "HOME", value: "s"}`), "workers/w/secrets/HOME", "another variable"},
		{shellWorker(`secrets {key: "WHEELHOUSE_TOKEN", value: "s"}`), "workers/w/secrets/WHEELHOUSE_TOKEN", "another variable"},
		{shellWorker(`secrets {key: "A", value: "github_webhook_secret"}`), "workers/w/secrets/A", "a secret's name"},
		{shellWorker(`secrets {key: "` + long(600<<10) + `", value: "s"}`), "workers/w", "limit is 512 KiB"},
		{`streams {name: "s", github {repo: "https://github.com/a/b"}}`, "streams/s/github/repo", "OWNER/NAME"},
		{`streams {name: "s", github {repo: "a/b", secret: "S3cr3t!"}}`, "streams/s/github/secret", "never its value"},
		{githubStream(`"issue"`, ""), "streams/s/github/events/issue", `did you mean "issues"`},
		{githubStream(`"issues.opened"`, ""), "streams/s/github/events/issues.opened", "without its action"},
		{githubStream("", `tasks {pod: "backend"}`), "streams/s/tasks/label", "no label"},
		{githubStream("", `tasks {label: "l"}`), "streams/s/tasks/pod", "no pod was named"},
		{`streams {name: "s", tasks {label: "l", pod: "backend"}}`, "streams/s/tasks", "not on GitHub"},
		{`settings {key: "concurency", value: "1"}`, "settings/concurency", `did you mean "concurrency"`},
		{`settings {key: "concurrency", value: "many"}`, "settings/concurrency", "whole number"},
		{`settings {key: "github_webhook_secret", value: "x"}`, "settings/github_webhook_secret", "is secret"},
	} {
		t.Run(fmt.Sprintf("%.50s", c.path), func(t *testing.T) {
			mustBeOnly(t, mistakes(t, acmeWith(t, c.given)).Problems, c.path, c.text)
		})
	}
}

func TestCheckWarns(t *testing.T) {
	for _, c := range []struct{ given, path, text string }{
		{`workers {name: "w", position: "dev", shell {run: "a"}}`, "workers/w/shell", "cannot count"},
		{`workers {name: "w", position: "dev", shell {run: "a", cost_nanos: 26000000000}}`, "workers/w/shell/cost_usd", "never run"},
		{`workers {name: "w", position: "dev", kind: human, startup: "a"}`, "workers/w", "never activated"},
		{`roles {name: "r", streams: "generl"}`, "roles/r/streams/generl", `did you mean "general"`},
		{`pods {name: "p", base: "main"}`, "pods/p/base", "no repo"},
		{`pods {name: "p", review: always}`, "pods/p/review", "no advisor"},
		{`pods {name: "p", budget {limit_nanos: 0, per: day}}`, "pods/p/budget/usd", "zero"},
		{`pods {name: "p"}` + githubStream(`"*"`, `tasks {label: "l", pod: "p", check: "a"}`), "streams/s/tasks/pod", "no AI worker"},
		{githubStream("", `tasks {label: "l", pod: "frontend"}`), "streams/s/tasks", "no gate"},
		{githubStream(`"push"`, `tasks {label: "l", pod: "backend"}`), "streams/s/tasks", "never make a task"},
		{githubStream(`"something_new"`, ""), "streams/s/github/events/something_new", "X-GitHub-Event"},
	} {
		warnings, err := chart.Check(acmeWith(t, c.given))
		if err != nil {
			t.Fatal(err)
		}
		mustBeOnly(t, warnings, c.path, c.text)
	}
	for _, c := range []*v1.Chart{parse(t, acme), chart.Starter("new", nil), large()} {
		if warnings, err := chart.Check(c); err != nil || len(warnings) > 0 {
			t.Errorf("%s: %v, %v", c.Org, warnings, err)
		}
	}
}

func TestCheckRepoAndBase(t *testing.T) {
	pod := func(repo, base string) *v1.Chart {
		return &v1.Chart{Org: "o", Pods: []*v1.Pod{{Name: "p", Repo: repo, Base: base}}}
	}
	for _, repo := range []string{
		"/srv/my app", "https://github.com/a/b.git", "git@github.com:a/b.git", "host:repo", "ssh://git@host:2222/a", "file:///srv/a",
	} {
		mustBeValid(t, pod(repo, "release/1.2"))
	}
	for repo, text := range map[string]string{
		"./app": "relative", "acme/app": "relative", "~/app": "relative", "--upload-pack=x": "option", "/a\nb": "control",
		"ext::sh -c id": "neither", `C:\app`: "neither", "host:-x": "neither", "ssh://-oProxyCommand=x/a": "well-formed",
		"https:///a": "well-formed", "htps://host/a": `did you mean "https"`, "https://me:pw@host/a": "password",
	} {
		mustBeOnly(t, mistakes(t, pod(repo, "")).Problems, "pods/p/repo", text)
	}
	for _, base := range []string{"-x", "+main", "a b", "a..b", "a:b", "main~1", "a/", "a.lock", "@{u}", "a*"} {
		mustBeOnly(t, mistakes(t, pod("/a", base)).Problems, "pods/p/base", "not a branch name")
	}
}

func TestCheckListsAllAndRepeatsNoSecret(t *testing.T) {
	invalid := mistakes(t, acmeWith(t, shellWorker(`secrets {key: "A", value: "sk_HUNTER2"}`)+`
		pods {name: "p", repo: "https://me:HUNTER2@host/a"}
		roles {name: "\x1b[2J"}
		settings {key: "github_webhook_secret", value: "HUNTER2"}`))
	for _, want := range []string{"4 mistakes", "pods.p.repo: ", "workers.w.secrets.A: ", `roles."\x1b[2J": `, "settings.github_webhook_secret: "} {
		if !strings.Contains(invalid.Message, want) {
			t.Errorf("%q is missing from %s", want, invalid.Message)
		}
	}
	if strings.Contains(invalid.Message, "HUNTER2") || strings.Contains(invalid.Message, "\x1b") {
		t.Errorf("a secret or an escape is in %q", invalid.Message)
	}
}

func TestCheckBoundsAFloodOfMistakes(t *testing.T) {
	c := large()
	for _, worker := range c.Workers {
		worker.Position = "x"
	}
	invalid := mistakes(t, c)
	if len(invalid.Problems) != 500 || !strings.HasPrefix(invalid.Message, "the chart has 2000 mistakes") || !strings.HasSuffix(invalid.Message, "and 1950 more") {
		t.Errorf("got %d problems and %.100q", len(invalid.Problems), invalid.Message)
	}
	mustBeOnly(t, mistakes(t, &v1.Chart{Org: "o", Roles: slices.Repeat([]*v1.Role{{Name: "r"}}, 10_001)}).Problems, "roles", "limit is 10000")
}

func TestCheckRefusesFieldsOfANewerClient(t *testing.T) {
	c := parse(t, acme)
	c.Pods[0].Budget.ProtoReflect().SetUnknown([]byte{15 << 3, 1})
	mustBeOnly(t, mistakes(t, c).Problems, "pods/backend/budget", "upgrade the hub")
}

func TestToolsComeFromTheAPI(t *testing.T) {
	tools := chart.Tools()
	for tool, want := range map[string]bool{"publish": true, "hire_worker": true, "read_transcript": true, "submit_task": true, "router": false} {
		if slices.Contains(tools, tool) != want {
			t.Errorf("%s among the tools: want %t", tool, want)
		}
	}
}

// BenchmarkEdit is all that the hub asks of this package for one worker's edit to a large chart.
func BenchmarkEdit(b *testing.B) {
	before, after := large(), large()
	after.Workers[1000].Identity = "Changed."
	b.Run("Check", func(b *testing.B) {
		for b.Loop() {
			chart.Normalise(after)
			mustBeValid(b, after)
		}
	})
	b.Run("Permit", func(b *testing.B) {
		for b.Loop() {
			if err := chart.Permit(before, after, "worker-1999"); err != nil {
				b.Fatal(err)
			}
		}
	})
	b.Run("Diff", func(b *testing.B) {
		for b.Loop() {
			chart.Diff(before, after)
		}
	})
}
