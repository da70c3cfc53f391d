package commands_test

import (
	"os"
	"os/exec"
	"testing"

	"wheelhouse/services/hub/hubtest"
)

// It changes the process's folder, so it does not run in parallel.
func TestEveryVerbTakesTheOrgOfTheFolder(t *testing.T) {
	hub := hubtest.Start(t)
	repo := t.TempDir()
	u := user{t: t, env: map[string]string{"XDG_CONFIG_HOME": t.TempDir()}}
	u.ok("context", "set", "--server", hub.URL, "--token", hub.OperatorToken, "--org", "shop")
	check(t, exec.Command("git", "init", "-q", repo).Run())
	u.piping(shop).ok("apply", "-f", "-")
	u.piping("org: mill\npods: {grind: {repo: "+repo+"}}").ok("apply", "-f", "-")
	t.Chdir(t.TempDir())
	u.ok("pod", "list").has("web")

	t.Chdir(repo)
	u.ok("pod", "list").has("grind").lacks("web")
	u.ok("pod", "list", "--org", "shop").has("web")
	u.ok("context", "set", "--org", "")
	u.ok("inbox")
	check(t, os.WriteFile("wheelhouse.yaml", []byte("org: shop"), 0o600))
	u.ok("pod", "list").has("web")
}
