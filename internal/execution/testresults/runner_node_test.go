//go:build runners

package testresults

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
)

// npmPackages installs packages once in the user's cache folder, and returns what gives them to a project.
func npmPackages(t *testing.T, packages ...string) func(project) {
	t.Helper()
	cache, err := os.UserCacheDir()
	if err != nil {
		t.Fatal(err)
	}
	dir := filepath.Join(cache, "wheelhouse-tests", packages[0])
	if _, err := os.Stat(filepath.Join(dir, "package-lock.json")); err != nil {
		install := exec.CommandContext(t.Context(), "npm", append([]string{"install", "--prefix", dir}, packages...)...)
		if output, err := install.CombinedOutput(); err != nil {
			t.Fatalf("%v\n%s", err, output)
		}
	}
	return func(p project) {
		// The user of the sandbox cannot reach the cache, and a copy takes seconds.
		if output, err := exec.CommandContext(p.t.Context(), "cp", "-al", filepath.Join(dir, "node_modules"), p.site.Dir).CombinedOutput(); err != nil {
			p.t.Fatalf("%v\n%s", err, output)
		}
		p.write(nil)
	}
}

// javaScript is a runner whose test files start with header, which declares describe, test, after and same.
type javaScript struct {
	runner, header, extension string
	command, failFast         string
	settings                  string
	prepare                   func(project)
}

func (j javaScript) file(name, body string) map[string]string {
	return map[string]string{name + j.extension: j.header + body}
}

func (j javaScript) id(file, name string) string { return file + j.extension + " > " + name }

func (j javaScript) subject() subject {
	sums := func(value string) string {
		return "describe('sums', () => {\n  test('adds (1+1)', () => same({ a: { b: { c: [" + value + "] } } }, { a: { b: { c: [2] } } }));\n" +
			"  test('zero', () => same(0, 0));\n  test.skip('later', () => {});\n});\n"
	}
	files := j.file("a", sums("3"))
	files["package.json"] = `{"scripts": {"test": "NODE_OPTIONS=--no-deprecation ` + strings.TrimPrefix(j.command, "npx ") + `"}}`
	return subject{
		runner: j.runner, files: files, prepare: j.prepare, command: j.command, failFast: j.failFast, settings: j.settings,
		failing: j.id("a", "sums > adds (1+1)"), passing: j.id("a", "sums > zero"), skipped: j.id("a", "sums > later"), file: "a" + j.extension,
		moved:      j.file("a", "\n\n// Moved.\n"+strings.ReplaceAll(sums("3"), "  ", "\t\t\t")),
		otherFault: j.file("a", sums("4")),
		mended:     j.file("a", sums("2")),
		broken:     j.file("a", "test('unclosed', () => {"),
	}
}

func (j javaScript) test(t *testing.T) project {
	t.Helper()
	s := j.subject()
	testRunner(t, s)
	p := s.project(t)
	keepGoing := Options{KeepGoing: true}

	t.Log("behind a script that sets NODE_OPTIONS, tests have the user's environment, and .only and .todo skip")
	p.write(j.file("b", `test.todo('unwritten');
test('environment', () => {
  const { NODE_OPTIONS, PATH, WHEELHOUSE_TEST_RESULTS = '' } = process.env;
  same([NODE_OPTIONS, WHEELHOUSE_TEST_RESULTS, PATH.includes('/scratch/')], ['--no-deprecation', '', false]);
});`))
	ran := p.run("npm test", keepGoing)
	ran.expect(t, true, map[string]Status{
		s.failing: Failed, s.passing: Passed, s.skipped: Skipped, j.id("b", "unwritten"): Skipped, j.id("b", "environment"): Passed,
	})

	t.Log("other tests and files are left out")
	p.write(j.file("b", "throw new Error('loaded');"))
	ran = p.run(j.command, Options{KeepGoing: true, Only: []Test{ran.Tests[s.failing]}})
	if ran.code != 0 || ran.Tests[s.failing].Status != Failed || ran.Tests[s.passing].Status == Passed && j.runner != "node" {
		t.Errorf("exit code %d with %v\n%s", ran.code, ran.Tests, ran.output)
	}

	const fails = "test('fails', () => same(1, 2));\n"
	for fault, body := range map[string]string{
		"a file that throws":  fails + "throw new Error('on load');",
		"a suite that throws": fails + "describe('suite', () => { throw new Error('in a suite'); });",
		"a failing teardown":  fails + "after(() => { throw new Error('in teardown'); });",
		"a killed process":    fails + slowTest + "test('dies', () => { process.kill(process.pid, 'SIGKILL'); });",
	} {
		p.write(j.file("b", body))
		if ran := p.run(j.command, keepGoing); ran.code == 0 {
			t.Errorf("%s hides behind a failing test\n%s", fault, ran.output)
		}
	}
	p.write(j.file("b", "test('passes', () => {});"))
	return p
}

const (
	lateError  = "test('fails', () => same(1, 2));\ntest('leaks', () => { setTimeout(() => { throw new Error('late'); }, 1); });\n"
	slowTest   = "test('waits', () => new Promise((resolve) => setTimeout(resolve, 100)));\n"
	halfTested = "exports.used = () => 1;\nexports.unused = () => {\n  return 2;\n};\n"
)

func TestNodeTestRunner(t *testing.T) {
	j := javaScript{
		runner: "node", extension: ".test.js", command: "node --test", settings: "node.config.json",
		header: "const { describe, test, after } = require('node:test');\nconst same = require('node:assert').deepStrictEqual;\n",
	}
	p := j.test(t)
	for _, body := range []string{lateError + slowTest, "test('fails', () => same(1, 2));\n" + slowTest + "test('exits', () => process.exit(1));"} {
		p.write(j.file("b", body))
		if ran := p.run(j.command, Options{KeepGoing: true}); ran.code == 0 {
			t.Errorf("a fault hides behind a failing test\n%s", ran.output)
		}
	}

	t.Log("a test belongs to the file that was run, and the user's reporter is alone")
	p.write(map[string]string{"shared.js": "module.exports = () => require('node:test')('shared', (t) => t.test('inner', () => {}));"})
	p.write(j.file("b", "require('./shared.js')();"))
	const dots = "node --test --test-reporter=dot b.test.js"
	ran := p.run(dots, Options{})
	ran.expect(t, true, map[string]Status{"b.test.js > shared": Passed, "b.test.js > shared > inner": Passed})
	if plain := p.plain(dots); ran.output != plain.output {
		t.Errorf("printed %q, and %q unrecorded", ran.output, plain.output)
	}

	t.Log("a runner that a test starts is left alone")
	p.write(j.file("b", `test('starts', () => {
  delete process.env.NODE_TEST_CONTEXT;
  same(require('node:child_process').spawnSync('node', ['--test', 'a.test.js']).status, 1);
});`))
	p.run("node --test b.test.js", Options{KeepGoing: true}).expect(t, true, map[string]Status{"b.test.js > starts": Passed})
}

// testCoverage checks that a threshold counts when it is missed and only then, and that .only skips the other tests.
func (j javaScript) testCoverage(t *testing.T, p project, command string) {
	t.Helper()
	p.write(j.file("b", "test.only('uses', () => same(half.used(), 1));\ntest('other', () => {});\n"))
	for threshold, met := range map[string]bool{"10": true, "100": false} {
		ran := p.run(strings.ReplaceAll(command, "THRESHOLD", threshold), Options{KeepGoing: true})
		if (ran.code == 0) != met || ran.Tests[j.id("b", "other")].Status != Skipped || ran.Tests[j.id("b", "uses")].Status != Passed {
			t.Errorf("a threshold of %s gives exit code %d with %v\n%s", threshold, ran.code, ran.Tests, ran.output)
		}
	}
}

func TestJest(t *testing.T) {
	for _, version := range []string{"29", "30"} {
		t.Run(version, func(t *testing.T) {
			j := javaScript{
				runner: "jest", extension: ".test.js", command: "npx jest", failFast: "npx jest --bail", settings: "web/package.json",
				header:  "const same = (a, b) => expect(a).toEqual(b);\nconst after = afterAll;\n",
				prepare: npmPackages(t, "jest@"+version),
			}
			p := j.test(t)
			p.write(map[string]string{"half.js": halfTested})
			j.header += "const half = require('./half.js');\n"
			j.testCoverage(t, p, `npx jest --bail -i --coverage --coverageThreshold '{"global": {"functions": THRESHOLD}}'`)
		})
	}
}

func TestVitest(t *testing.T) {
	for _, version := range []string{"2", "3", "4"} {
		t.Run(version, func(t *testing.T) {
			j := javaScript{
				runner: "vitest", extension: ".test.mjs", command: "npx vitest run", failFast: "npx vitest run --bail 1", settings: "vite.config.ts",
				header:  "import { describe, test, expect, afterAll as after } from 'vitest';\nconst same = (a, b) => expect(a).toEqual(b);\n",
				prepare: npmPackages(t, "vitest@"+version, "@vitest/coverage-v8@"+version),
			}
			p := j.test(t)
			p.write(j.file("b", lateError+slowTest))
			if ran := p.run(j.command, Options{KeepGoing: true}); ran.code == 0 {
				t.Errorf("an unhandled error hides behind a failing test\n%s", ran.output)
			}
			p.write(map[string]string{"half.mjs": strings.ReplaceAll(halfTested, "exports.", "export const ")})
			j.header += "import * as half from './half.mjs';\n"
			j.testCoverage(t, p, "npx vitest run --reporter=json --coverage --coverage.thresholds.functions=THRESHOLD")
		})
	}
}
