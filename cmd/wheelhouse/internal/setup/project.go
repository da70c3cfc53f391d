package setup

import (
	"encoding/json"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"wheelhouse/internal/execution/launcher"
)

// Project is how a repository is built and tested.
type Project struct {
	// Kinds are such as Go and Node.
	Kinds       []string
	Setup, Gate string
	// ToolPaths are where its tools are, outside the system's folders. Those in the home start with ~/.
	ToolPaths []string
}

// toolchain is one language's part of a Project. Its kind is empty if the repository does not use it.
type toolchain struct {
	kind                  string
	programs, setup, gate []string
}

func (d *Draft) detectProject(m machine, repo *repository) {
	var all toolchain
	for _, r := range []toolchain{goToolchain(repo), nodeToolchain(repo), pythonToolchain(repo), rustToolchain(repo), makeToolchain(repo)} {
		if r.kind == "" {
			continue
		}
		if r.kind == "make" { // A Makefile's target replaces the gates that were guessed.
			all.gate = nil
		}
		d.Kinds = append(d.Kinds, r.kind)
		all = toolchain{"", append(all.programs, r.programs...), append(all.setup, r.setup...), append(all.gate, r.gate...)}
	}
	var folders []string
	if repo.isFromObjective() {
		all.gate = []string{scriptGate}
		folders = m.toolchainFolders()
	}
	d.Setup = strings.Join(all.setup, " && ")
	d.Gate = strings.Join(all.gate, " && ")
	if d.Gate == "" {
		d.notef("There is no gate: no tests were found at the top of the repository. Set `gate` to a command that all work must pass.")
	}
	if repo.dirty {
		d.notef("Some changes are not committed, and workers will not see them.")
	}
	for _, program := range all.programs {
		if found := m.find(program); found != "" {
			folders = append(folders, filepath.Dir(found))
		} else {
			d.notef("The project needs %s, which is not on PATH. Install it, or add its folder to `tool_paths`.", program)
		}
	}
	d.ToolPaths = toolPaths(m, folders)
}

// toolPaths returns the installations that folders of programs belong to, where the sandbox does not have them anyway.
func toolPaths(m machine, folders []string) []string {
	isSystem := regexp.MustCompile(`^/(usr|s?bin|lib[^/]*|opt|etc|nix|gnu|snap|home/linuxbrew)(/|$)`).MatchString
	paths := launcher.ToolPaths(strings.Join(slices.DeleteFunc(folders, isSystem), string(filepath.ListSeparator)))
	paths = slices.DeleteFunc(paths, isSystem)
	for i, tools := range paths {
		if inside, err := filepath.Rel(m.home(), tools); err == nil && filepath.IsLocal(inside) {
			paths[i] = "~/" + filepath.ToSlash(inside)
		}
	}
	return paths
}

func goToolchain(repo *repository) toolchain {
	if !repo.has("go.mod") {
		return toolchain{}
	}
	r := toolchain{kind: "Go", programs: []string{"go"}, gate: []string{"go vet ./...", "go test ./..."}}
	if !repo.has("vendor/modules.txt") {
		r.setup = []string{"go mod download"}
	}
	return r
}

func rustToolchain(repo *repository) toolchain {
	if !repo.has("Cargo.toml") {
		return toolchain{}
	}
	return toolchain{"Rust", []string{"cargo"}, []string{"cargo fetch"}, []string{"cargo test --workspace"}}
}

func nodeToolchain(repo *repository) toolchain {
	if !repo.has("package.json") {
		return toolchain{}
	}
	install := "npm install --no-package-lock"
	switch {
	case repo.has("pnpm-lock.yaml"):
		install = "pnpm install --frozen-lockfile"
	case repo.has("yarn.lock") && repo.has(".yarnrc.yml"):
		install = "yarn install --immutable"
	case repo.has("yarn.lock"):
		install = "yarn install --frozen-lockfile"
	case repo.has("bun.lock", "bun.lockb"):
		install = "bun install --frozen-lockfile"
	case repo.has("package-lock.json", "npm-shrinkwrap.json"):
		install = "npm ci"
	}
	manager, _, _ := strings.Cut(install, " ")
	r := toolchain{kind: "Node", programs: []string{manager}, setup: []string{install}}
	if manager != "bun" {
		r.programs = append(r.programs, "node")
	}
	var manifest struct{ Scripts map[string]string }
	_ = json.Unmarshal([]byte(repo.read("package.json")), &manifest) // A broken one has no scripts, and the set-up will say why.
	for _, name := range []string{"lint", "typecheck", "build", "test"} {
		if script := manifest.Scripts[name]; script != "" && !strings.Contains(script, "no test specified") {
			r.gate = append(r.gate, manager+" run "+name)
		}
	}
	return r
}

func pythonToolchain(repo *repository) toolchain {
	var r toolchain
	var pytest string
	pyproject := repo.read("pyproject.toml")
	extras := testLists(pyproject, "project.optional-dependencies")
	groups := testLists(pyproject, "dependency-groups")
	switch {
	case repo.has("uv.lock"):
		sync := "uv sync --frozen" + flags("--extra", extras) + flags("--group", groups)
		r, pytest = toolchain{programs: []string{"uv"}, setup: []string{sync}}, "uv run --frozen --with pytest python -m pytest -q"
	case repo.has("poetry.lock"):
		r, pytest = toolchain{programs: []string{"poetry"}, setup: []string{"poetry install"}}, "poetry run python -m pytest -q"
	case repo.has("pyproject.toml", "setup.py", "requirements.txt"):
		install := []string{".venv/bin/pip install -q pytest"}
		for _, list := range []string{"requirements.txt", "requirements-dev.txt", "requirements-test.txt"} {
			if repo.has(list) {
				install = append(install, "-r", list)
			}
		}
		// A pyproject.toml may hold only the settings of tools.
		if len(extras) > 0 {
			install = append(install, "-e '.["+strings.Join(extras, ",")+"]'")
		} else if repo.has("setup.py") || regexp.MustCompile(`(?m)^\[(project|build-system)\]`).MatchString(pyproject) {
			install = append(install, "-e .")
		}
		r = toolchain{programs: []string{"python3"}, setup: []string{"python3 -m venv .venv"}}
		if len(groups) > 0 {
			r.setup = append(r.setup, ".venv/bin/pip install -q 'pip>=25.1'") // The first with --group.
		}
		r.setup = append(r.setup, strings.Join(install, " ")+flags("--group", groups))
		pytest = ".venv/bin/python -m pytest -q"
	default:
		return r
	}
	r.kind = "Python"
	isTest := regexp.MustCompile(`^(test_.*|.*_test)\.py$`).MatchString
	if slices.ContainsFunc(repo.files, func(file string) bool { return isTest(path.Base(file)) }) { // With none, pytest fails.
		r.gate = []string{pytest}
	}
	return r
}

// testLists returns the keys of a table in a pyproject.toml that, by custom, list what tests need.
func testLists(pyproject, table string) []string {
	var names []string
	isList := regexp.MustCompile(`^(dev|tests?|testing) *=`)
	inside := false
	for line := range strings.Lines(pyproject) {
		if strings.HasPrefix(line, "[") {
			inside = strings.HasPrefix(line, "["+table+"]")
		} else if match := isList.FindStringSubmatch(line); inside && match != nil {
			names = append(names, match[1])
		}
	}
	return names
}

// flags repeats a flag for each value, each with a space before it.
func flags(flag string, values []string) string {
	return strings.Join(append([]string{""}, values...), " "+flag+" ")
}

func makeToolchain(repo *repository) toolchain {
	for _, name := range []string{"GNUmakefile", "makefile", "Makefile"} {
		if !repo.has(name) {
			continue
		}
		rules := repo.read(name)
		for _, target := range []string{"test", "check"} {
			if regexp.MustCompile(`(?m)^([\w.-]+ +)*` + target + `( +[\w.-]+)* *::?([^=:]|$)`).MatchString(rules) {
				return toolchain{kind: "make", programs: []string{"make"}, gate: []string{"make " + target}}
			}
		}
		break
	}
	return toolchain{}
}
