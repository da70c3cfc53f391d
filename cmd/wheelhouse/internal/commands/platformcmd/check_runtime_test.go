//go:build unix

package platformcmd_test

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	v1 "wheelhouse/gen/wheelhouse/v1"
	"wheelhouse/internal/execution/launcher"
	"wheelhouse/internal/execution/runtimes"
	"wheelhouse/internal/execution/runtimes/browser"
	"wheelhouse/internal/execution/runtimes/desktop"
	"wheelhouse/internal/execution/runtimes/runtimestest"
	"wheelhouse/internal/execution/steps"
)

// scripted has the application say what the script says, and a step fail where it asks for that.
func scripted(script runtimestest.Script, application string) *v1.Steps {
	serve := "echo " + script.Say
	if script.Leak {
		serve += "; echo $" + runtimestest.SecretVariable
	}
	switch {
	case script.Hang:
		application = "sleep 600"
	case script.Fail:
		application = "exit 3"
	}
	return &v1.Steps{File: "steps.json", Serve: serve + "; " + application}
}

const screenshotSteps = `echo '[{"action": "screenshot"}]' > steps.json`

func TestBrowserRuntime(t *testing.T) {
	need(t, "chromium")
	runtimestest.Run(t, runtimestest.Subject{
		Runtime: browser.Runtime{}, Spent: runtimestest.Reserved,
		Worker: func(_ *testing.T, script runtimestest.Script) *v1.Worker {
			return &v1.Worker{Startup: screenshotSteps, Runtime: &v1.Worker_Browser{Browser: scripted(script, "shop")}}
		},
	})
}

func TestDesktopRuntime(t *testing.T) {
	need(t, "Xvfb", "xmessage")
	if slices.ContainsFunc(launcher.Gaps(), func(gap string) bool { return strings.Contains(gap, "/tmp") }) {
		t.Skip("this machine's sandbox has no /tmp, which Xvfb needs")
	}
	runtimestest.Run(t, runtimestest.Subject{
		Runtime: desktop.Runtime{}, Spent: runtimestest.Reserved,
		Worker: func(_ *testing.T, script runtimestest.Script) *v1.Worker {
			return &v1.Worker{Startup: screenshotSteps, Runtime: &v1.Worker_Desktop{Desktop: scripted(script, "xmessage Hello")}}
		},
	})
}

func browserTrial(text string, prepare func(*runtimes.Site)) runtimestest.Trial {
	return runtimestest.Trial{
		Runtime: browser.Runtime{}, Prepare: prepare, Trigger: &v1.Trigger{Org: "acme", Task: &v1.Task{Text: text}},
		Worker: &v1.Worker{Runtime: &v1.Worker_Browser{Browser: &v1.Steps{Serve: "shop"}}},
	}
}

func TestTheTextIsTheStepsAndAFailureKeepsItsScreenshot(t *testing.T) {
	t.Parallel()
	need(t, "chromium")
	var artifacts string
	result, transcript := browserTrial(`[{"action": "goto", "url": "/absent"}]`, func(site *runtimes.Site) { artifacts = site.Artifacts }).Run(t)
	if result.Outcome != v1.Result_worker_failed || !strings.HasPrefix(result.Detail, "step 1/1 goto") || !strings.HasSuffix(result.Detail, "404") {
		t.Fatalf("got %s (%s)\n%s", result.Outcome, result.Detail, transcript)
	}
	if _, err := os.Stat(filepath.Join(artifacts, "step-1-failed.png")); err != nil {
		t.Error(err)
	}
}

func TestAMissingBrowserIsNotTheWorkersFault(t *testing.T) {
	t.Parallel()
	result, _ := browserTrial(`[{"action": "screenshot"}]`, func(site *runtimes.Site) { site.Setenv(steps.ChromiumVariable, "/nowhere") }).Run(t)
	if result.Outcome != v1.Result_unavailable || !strings.Contains(result.Detail, "/nowhere") || result.Settlements[0].GetSpentNanos() != 0 {
		t.Errorf("got %+v", result)
	}
}
