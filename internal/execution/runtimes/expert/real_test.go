//go:build real

package expert_test

import (
	"bufio"
	"io"
	"os"
	"regexp"
	"strings"
	"testing"

	v1 "wheelhouse/gen/wheelhouse/v1"
	"wheelhouse/internal/execution/launcher"
	"wheelhouse/internal/execution/runtimes/expert/experttest"
)

func TestRealPlaywright(t *testing.T) {
	playwright := experttest.InstallPlaywright(t)
	for name, config := range map[string]*v1.Expert{"stdio": {Run: playwright.Command}, "http": {Url: listen(t, playwright.Command)}} {
		config.Tool = "browser_navigate"
		run := trial(config)
		run.Prepare, run.Trigger.Task.Text = playwright.Admit, playwright.Page
		run.Assignment.Allowance.Endpoints[0] = strings.TrimSuffix(run.Assignment.Allowance.Endpoints[0], "/mcp")
		if result, transcript := run.Run(t); result.Outcome != v1.Result_passed || !strings.Contains(result.Answer, "On deck") {
			t.Errorf("%s: got %+v\n%s", name, result, transcript)
		}
	}
}

// listen runs the server on a free port of loopback, and returns the URL that it announces.
func listen(t *testing.T, command string) string {
	said, output := io.Pipe()
	home := t.TempDir()
	process, err := launcher.Start(t.Context(), launcher.Command{
		Args: []string{"sh", "-c", command + " --host 127.0.0.1 --port 0 --allowed-hosts '*'"},
		Dir:  home, Env: []string{"HOME=" + home, "PATH=" + os.Getenv("PATH")}, Stdout: output, Stderr: output,
	})
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(process.Stop)
	go func() {
		<-process.Done()
		output.Close()
	}()
	for lines := bufio.NewScanner(said); lines.Scan(); {
		if port := regexp.MustCompile(`Listening on http://.*:(\d+)`).FindStringSubmatch(lines.Text()); port != nil {
			go io.Copy(io.Discard, said) //nolint:errcheck // It only keeps the server from blocking.
			return "http://127.0.0.1:" + port[1] + "/mcp"
		}
	}
	t.Fatal("the server ended without listening")
	return ""
}
