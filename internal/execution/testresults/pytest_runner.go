package testresults

import (
	_ "embed"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"
)

var (
	//go:embed hooks/sitecustomize.py
	pythonStartup string
	//go:embed hooks/wheelhouse_pytest.py
	pytestPlugin string
)

// pytestRunner adds a plugin to pytest through PYTHONPATH, which reaches every interpreter and virtualenv.
func pytestRunner() runner {
	return runner{
		name:     "pytest",
		settings: []string{"pytest.toml", ".pytest.toml", "pytest.ini", ".pytest.ini", "pyproject.toml", "tox.ini", "setup.cfg", "conftest.py"},
		prepare:  preparePytest,
	}
}

func preparePytest(r *Recording) {
	r.put("sitecustomize.py", pythonStartup)
	r.put("wheelhouse_pytest.py", pytestPlugin)
	if r.site.Getenv("PYTHONPATH") == "" {
		r.prepend("WHEELHOUSE_NO_PYTHONPATH", "1", "")
	}
	r.prepend("PYTHONPATH", r.folder, string(os.PathListSeparator))
	r.plan.Added["WHEELHOUSE_LEFT_PATH"] = "1"

	// Commands often set PYTHONPATH themselves. The folder is then put back, under a spelling by which the plugin can take it out again.
	folder := quote(filepath.Dir(r.folder) + "/./" + folderName)
	r.Script = keepOnPythonPath(r.Script, folder)
	script := leavePath + `if [ -n "$` + folderVariable + `" ]; then
	export WHEELHOUSE_LEFT_PATH=1
	case :$PYTHONPATH: in
	*:` + quote(r.folder) + `:* | *:` + folder + `:*) ;;
	*) export PYTHONPATH=` + folder + `"${PYTHONPATH:+:$PYTHONPATH}" ;;
	esac
fi
exec "${0##*/}" "$@"
`
	for _, program := range []string{"pytest", "python", "python3", "uv"} {
		r.standIn(program, script)
	}
}

// keepOnPythonPath puts a word at the front of each value that a script gives to PYTHONPATH.
func keepOnPythonPath(script, word string) string {
	if !strings.Contains(script, "PYTHONPATH=") {
		return script
	}
	parsed, err := syntax.NewParser().Parse(strings.NewReader(script), "")
	if err != nil {
		return script
	}
	var offsets []uint
	syntax.Walk(parsed, func(node syntax.Node) bool {
		if assign, ok := node.(*syntax.Assign); ok && assign.Name != nil && assign.Name.Value == "PYTHONPATH" && assign.Value != nil && !assign.Append {
			if start := assign.Value.Pos().Offset(); strings.Trim(script[start:assign.Value.End().Offset()], `"'`) != "" {
				offsets = append(offsets, start)
			}
		}
		return true
	})
	slices.Sort(offsets)
	for _, offset := range slices.Backward(offsets) {
		script = script[:offset] + word + ":" + script[offset:]
	}
	return script
}
