//go:build unix

package launcher

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func TestToolPaths(t *testing.T) {
	home := must(filepath.EvalSymlinks(t.TempDir()))
	t.Setenv("HOME", home)
	readable := map[string]bool{
		"bin/mine": true, "lib/private": false, ".ssh/key": false,
		"go/bin/gopls": true, "go/src/project/main.go": false,
		"sdk/go/bin/go": true, "sdk/go/pkg/tool/compile": true, "sdk/go/src/fmt/print.go": true,
		".cargo/bin/cargo": true, ".cargo/credentials.toml": false, ".rustup/toolchains/stable/bin/rustc": true,
		".pyenv/shims/python": true, ".pyenv/libexec/pyenv": true, ".pyenv/versions/3/bin/python": true,
		".nvm/v20/bin/node": true, ".nvm/v20/lib/node_modules/npm/index.js": true,
		".local/share/tool/versions/1": true, ".local/share/keyrings/login": false,
		".bun/global/node_modules/agent/bin/agent.js": true, ".bun/global/node_modules/agent-linux/agent": true, ".bun/global/.npmrc": false,
		"checkout/bin/wheelhouse": true, "checkout/.env": false,
		"data/bin/postgres": false, "mixed/data/token": false,
	}
	for name := range readable {
		writeFile(t, filepath.Join(home, name), "", 0o755)
	}
	for link, target := range map[string]string{
		"tool": ".local/share/tool/versions/1", "folder": ".ssh", "postgres": "data/bin/postgres", "agent": ".bun/global/node_modules/agent/bin/agent.js",
	} {
		if err := os.Symlink(filepath.Join(home, target), filepath.Join(home, "bin", link)); err != nil {
			t.Fatal(err)
		}
	}
	path := strings.ReplaceAll("/:~:~/bin:~/go/bin:~/sdk/go/bin:~/.cargo/bin:~/.pyenv/shims:~/.nvm/v20/bin:~/checkout/bin:~/data/bin:~/mixed:~/absent:.:", "~", home)
	got := ToolPaths(path, home+"/data", home+"/mixed/data")
	for name, want := range readable {
		if withinAny(filepath.Join(home, name), got) != want {
			t.Errorf("%s: want readable=%v, in %q", name, want, got)
		}
	}
}
