//go:build runners

package testresults

import (
	"regexp"
	"strings"
	"testing"
)

func TestPytest(t *testing.T) {
	const others = "\ndef test_passes(): pass\n@pytest.mark.skip\ndef test_skipped(): pass\n"
	value := func(text string) map[string]string {
		return map[string]string{"src/a.py": "def value(): return " + text + "\n"}
	}
	files := value("1")
	files["tests/test_a.py"] = "import pytest, a\ndef test_fails(tmp_path): assert a.value() == 333, (object(), tmp_path, {'x', 'y', 'z'})" + others
	testRunner(t, subject{
		runner: "pytest", files: files, command: "PYTHONPATH=src pytest", failFast: "PYTHONPATH=src python3 -m pytest -x --sw", settings: "pyproject.toml",
		failing: "tests/test_a.py::test_fails", passing: "tests/test_a.py::test_passes", skipped: "tests/test_a.py::test_skipped", file: "tests/test_a.py",
		moved: map[string]string{"tests/test_a.py": `import pytest
import a


def test_fails(tmp_path):
    assert (
        a.value() == 333
    ), (object(), tmp_path, {"x", "y", "z"})` + others},
		otherFault: value("22"), mended: value("333"), broken: value("("),
	})
}

func TestPytestIsUnchanged(t *testing.T) {
	p := newProject(t, map[string]string{
		"lib/sitecustomize.py": "import builtins\nbuiltins.customised = True\n",
		"inner/test_inner.py":  "def test_a(): assert 0\ndef test_b(): pass\n",
		"test_a.py": `import os, subprocess, sys, pytest
def test_environment():
    print(customised, sys.path, sorted((k, v) for k, v in os.environ.items() if k != "_"))
def test_nested():
    assert subprocess.run(["pytest", "-x", "inner"], capture_output=True).returncode == 1
    assert pytest.main(["-x", "inner"]) == 1
`})
	p.site.Setenv("PYTEST_ADDOPTS", "-s test_a.py")
	p.site.Setenv("PYTEST_DISABLE_PLUGIN_AUTOLOAD", "1")
	p.write(map[string]string{"conftest.py": "import os\nos.environ.pop('PYTEST_ADDOPTS', None)\n"})
	times := regexp.MustCompile(`\d+\.\d+s`)
	for _, script := range []string{
		"PYTHONPATH=lib pytest", "export PYTHONPATH=lib:$PYTHONPATH; python3 -m pytest", "env PYTHONPATH=lib pytest",
		"python3 -m venv --without-pip --system-site-packages .venv && PYTHONPATH=lib .venv/bin/python -m pytest",
	} {
		want, got := p.plain(script), p.run(script, Options{KeepGoing: true})
		got.expect(t, true, map[string]Status{"test_a.py::test_environment": Passed, "test_a.py::test_nested": Passed})
		if times.ReplaceAllString(got.output, "") != times.ReplaceAllString(want.output, "") {
			t.Errorf("%s prints\n%s\nwant\n%s", script, got.output, want.output)
		}
	}
	if ran := p.run("python3 -c 'print(1)'", Options{}); ran.output != "1\n" || len(ran.Runners) > 0 {
		t.Errorf("Python alone gives %+v", ran)
	}
}

var pytestKinds = map[string]string{
	"sub/a.py": "def one():\n    '''\n    >>> one()\n    1\n    '''\n    return 1\n",
	"sub/test_a.py": `import pytest, unittest
@pytest.fixture
def broken():
    yield
    raise OSError("in teardown")
def test_teardown(broken): pass
@pytest.mark.parametrize("text", ["a::b", "c d"])
def test_each(text): assert text == "c d"
@pytest.mark.xfail
def test_xfail(): assert 0
@pytest.mark.xfail
def test_xpass(): pass
@pytest.mark.xfail(strict=True)
def test_strict(): pass
class TestOld(unittest.TestCase):
    def test_parts(self):
        for i in range(2):
            with self.subTest(i=i):
                self.assertEqual(i, 1)
`,
}

var pytestKindsWant = map[string]Status{
	"sub/a.py::a.one": Passed, "sub/test_a.py::test_teardown": Failed, "sub/test_a.py::test_each[a::b]": Failed,
	"sub/test_a.py::test_each[c d]": Passed, "sub/test_a.py::test_xfail": Skipped, "sub/test_a.py::test_xpass": Skipped,
	"sub/test_a.py::test_strict": Failed, "sub/test_a.py::TestOld::test_parts": Failed,
}

func TestPytestKindsOfTest(t *testing.T) {
	const script = "cd sub && pytest --doctest-modules --maxfail=1"
	p := newProject(t, pytestKinds)
	first := p.run(script, Options{KeepGoing: true})
	first.expect(t, true, pytestKindsWant)
	doctest := first.Tests["sub/a.py::a.one"]
	if name := first.Tests["sub/test_a.py::test_each[a::b]"].Name; name != "test_each[a::b]" || !doctest.Inline || doctest.Source == "" {
		t.Errorf("got the name %s, and %+v", name, doctest)
	}
	only := Options{KeepGoing: true, Only: []Test{doctest}}
	p.write(map[string]string{"sub/a.py": "\n\n" + strings.Replace(pytestKinds["sub/a.py"], "'''", "'''Prose.\n", 1)})
	if ran := p.run(script, only); ran.Tests[doctest.ID] != doctest || len(ran.Tests) != 1 {
		t.Errorf("after new prose: %+v", ran)
	}
	p.write(map[string]string{"sub/a.py": strings.ReplaceAll(pytestKinds["sub/a.py"], "1", "2")})
	if got := p.run(script, only).Tests[doctest.ID]; got.Status != Passed || got.Source == doctest.Source {
		t.Errorf("after an edit: %+v", got)
	}
	p.write(map[string]string{"sub/test_broken.py": "import missing\n"})
	p.run(script, Options{KeepGoing: true}).expect(t, false, pytestKindsWant)
}

func TestPytestBehindUv(t *testing.T) {
	p := newProject(t, map[string]string{"src/a.py": "", "test_a.py": "import a\ndef test_a(): assert 0\n", "check": "PYTHONPATH=src uv run --offline pytest\n"})
	if p.plain("command -v uv").code != 0 {
		t.Skip("install uv")
	}
	p.run("sh check", Options{KeepGoing: true}).expect(t, true, map[string]Status{"test_a.py::test_a": Failed})
}

// TestPytestPlugins needs pytest-xdist, pytest-rerunfailures and pytest-cov.
func TestPytestPlugins(t *testing.T) {
	p := newProject(t, pytestKinds)
	if p.plain("python3 -c 'import xdist, pytest_rerunfailures, pytest_cov'").code != 0 {
		t.Skip("install pytest-xdist, pytest-rerunfailures and pytest-cov")
	}
	keepGoing := Options{KeepGoing: true}
	alone := p.run("cd sub && pytest --doctest-modules", keepGoing)
	spread := p.run("cd sub && pytest --doctest-modules -x -n 2", keepGoing)
	spread.expect(t, true, pytestKindsWant)
	for id, test := range alone.Tests {
		if spread.Tests[id] != test {
			t.Errorf("got %+v, want %+v", spread.Tests[id], test)
		}
	}
	p.write(map[string]string{"test_b.py": "runs = []\ndef test_flaky():\n    runs.append(1)\n    assert len(runs) > 1\ndef test_fails(): assert 0\n"})
	want := map[string]Status{"test_b.py::test_flaky": Passed, "test_b.py::test_fails": Failed}
	p.run("pytest --reruns 2 test_b.py", keepGoing).expect(t, true, want)
	p.run("pytest --reruns 2 --cov=sub --cov-fail-under=100 test_b.py", keepGoing).expect(t, false, want)
	p.write(map[string]string{"test_c.py": "import os\ndef test_exits(): os._exit(1)\ndef test_after(): pass\n"})
	p.run("pytest -n 1 test_c.py", keepGoing).expect(t, true, map[string]Status{"test_c.py::test_exits": Failed, "test_c.py::test_after": Passed})
}
