package eventlog

import (
	"bufio"
	"crypto/sha256"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"testing"
)

const identifyVariable = "EVENTLOG_TEST_IDENTIFY"

func TestAProgramKeepsItsIdentityWhenItsFileIsReplaced(t *testing.T) {
	if os.Getenv(identifyVariable) != "" {
		fmt.Println("started")
		_, _ = io.Copy(io.Discard, os.Stdin) // The parent closes it once the file has been replaced.
		fmt.Println(runningProgram())
		return
	}
	t.Parallel()
	ok := func(err error) {
		t.Helper()
		if err != nil {
			t.Fatal(err)
		}
	}
	self, err := os.Executable()
	ok(err)
	content, err := os.ReadFile(self)
	ok(err)
	// A child copies the file. One that this process had open for writing could be inherited by another test's child, and so not run.
	path := filepath.Join(t.TempDir(), "hub")
	ok(exec.CommandContext(t.Context(), "cp", self, path).Run())

	child := exec.CommandContext(t.Context(), path, "-test.run=^"+t.Name()+"$")
	child.Env = append(os.Environ(), identifyVariable+"=1")
	stdin, err := child.StdinPipe()
	ok(err)
	stdout, err := child.StdoutPipe()
	ok(err)
	ok(child.Start())
	lines := bufio.NewScanner(stdout)
	lines.Scan()
	ok(os.WriteFile(path+".new", []byte("a later build"), 0o600))
	ok(os.Rename(path+".new", path))
	ok(stdin.Close())
	lines.Scan()
	got := lines.Text()
	ok(child.Wait())
	if want := fmt.Sprintf("%x", sha256.Sum256(content)); got != want || runningProgram() != want {
		t.Errorf("the child is %s and this process %s, want both to be %s", got, runningProgram(), want)
	}
}
