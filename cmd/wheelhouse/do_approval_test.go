//go:build unix

package main

import "testing"

// testedOrg has an advisor who writes a test for the completion check.
const testedOrg = `org: acme
roles: {builder: {description: Builds.}}
pods:
  app: {repo: ., gate: test ! -e broken}
positions: {builder: {role: builder, pod: app}}
workers:
  advisor:
    position: builder
    advisor: true
    shell:
      cost_usd: 0.05
      run: |
        case "$(head -n 1 "$WHEELHOUSE_TEXT_FILE")" in
        Set*) mkdir tests; echo 'test -f a.txt' > tests/a.sh; echo '{"check":"sh tests/a.sh"}';;
        Plan*) echo '{"tasks":[{"id":"alpha","description":"Create a.txt","files":["a.txt"]}]}';;
        *) echo '{"accept":true,"finding":"It is there.","asked":[{"what":"Create a.txt","met":true}]}';;
        esac
  builder:
    position: builder
    shell: {cost_usd: 0.01, run: 'touch a.txt; echo I made the file.'}
`

func TestDoShowsTheAdvisorsTestsAndTakesANewCheck(t *testing.T) {
	m, app := project(t, testedOrg)
	m.upOnSharedPostgres()
	screen := app.terminal("do", "--route", "full", "Add the letter")
	screen.shows("Locked tests  tests/a.sh", "│ +test -f a.txt", "check: COMMAND", "❯ 1. approve")
	screen.types("Looks good, go ahead. check: test -e 'a.txt'" + enter)
	findings := []string{"Check   test -e 'a.txt'", "I made the file.", "exit codes alone", "advisor accepted it.", "Met: Create a.txt"}
	contains(t, screen.exits(0), findings...)
	contains(t, app.wheelhouse("goal", "show"), findings...)
	contains(t, app.wheelhouse("gate"), "it gives only an exit code", "`junit`")

	m.write("app/junit.sh", `echo '<testsuite><testcase name="new"/><testcase name="old"><failure/></testcase></testsuite>' > out.xml; exit 1`)
	m.must("", "sh", "-c", "cd app && git add junit.sh && git -c user.name=a -c user.email=a@example.com commit -qm Test")
	app.wheelhouse("pod", "update", "app", "--gate", "sh junit.sh", "--junit", "out.xml")
	contains(t, app.wheelhouse("gate"), "results are read by test from", "known failures, which block no work: ", "old")
	contains(t, app.wheelhouse("doctor", "app"), "gate of app", "known failures, which block no work: ")
}
