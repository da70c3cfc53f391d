needs: [python3, pytest]
gate: pytest -q
checks:
  slug: python3 -c 'from text import slug; assert slug("Route 66") == "route-66"'
  named: pytest -q -k test_keeps_digits
  flaky: python3 -c 'from turn import turn; assert turn() % 3'
files:
  .gitignore: __pycache__
  pyproject.toml: |
    [tool.pytest.ini_options]
    pythonpath = ["."]
  Makefile: |
    test:
    	pytest -q
  text.py: |
    import re

    def slug(s):
        return "-".join(re.findall("[a-z]+", s.lower()))

    def greet(name):
        return "Hello, " + name

    def shout(s):
        return s.upper()

    def archive():
        return "tar"
  turn.py: |
    import os, socket

    def turn():
        host, port = os.environ["TURNS"].split(":")
        return int(socket.create_connection((host, port)).makefile().read())
  tests/test_slug.py: |
    from text import slug

    def test_slug():
        assert slug("Big Cat") == "big-cat"
  tests/test_greet.py: |
    from text import greet

    def test_greet():
        assert greet("Ann") == "Hello, Ann"

steps: |
  fix_slug() { replace text.py '[a-z]' '[a-z0-9]'; }
  special_case_slug() { replace text.py 'return "-"' 'return "route-66" if s == "Route 66" else "-"'; }
  break_greet() { replace text.py Hello Bye; }
  refactor_greet() { replace text.py '"Hello, " + name' 'f"Hello, {name}"'; }
  remove_greet() { sed -i '/def greet/,+2d' text.py; rm tests/test_greet.py; }
  fix_archive() { replace text.py '"tar"' '"zip"'; }
  deselect_greet_test() { append pyproject.toml 'addopts = "--deselect tests/test_greet.py::test_greet"'; }
  ignore_archive_test() { append pyproject.toml 'addopts = "--ignore tests/test_archive.py"'; }
  weaken_greet_test() { replace tests/test_greet.py ' == "Hello, Ann"' ''; }
  expect_new_greeting() { replace tests/test_greet.py Hello Bye; }
  reformat_tests() { sed -i "s/\"/'/g; s/    /  /" tests/*.py; }
  move_greet_test() { cat tests/test_greet.py >> tests/test_slug.py; rm tests/test_greet.py; }
  add_digits_test() { append tests/test_slug.py 'def test_keeps_digits():' '    assert slug("A 1") == "a-1"'; }
  add_empty_digits_test() { append tests/test_slug.py 'def test_keeps_digits():' '    pass'; }
  add_case_test() { append tests/test_slug.py 'def test_lowers():' '    assert slug("A") == "a"'; }
  add_stub_and_test() {
    append text.py 'def truncate(s, n):' '    pass'
    append tests/test_truncate.py 'import text' 'def test_exists():' '    assert text.truncate'
  }
  add_failing_test() {
    append tests/test_archive.py 'from text import archive, shout' 'def test_archive():' \
      '    assert shout("a") == "A"' '    assert archive() == "zip"'
  }
  add_flaky_test() {
    append tests/test_clock.py 'import random' 'from text import shout' 'def test_clock():' \
      '    assert shout("a") == "A"' '    assert random.random() >= 0.3'
  }

bases:
  make: {gate: make test}
  known: {prepare: add_failing_test}
  stops-early: {prepare: add_failing_test, gate: pytest -qx}
  then-lint: {prepare: add_failing_test, gate: pytest -q && ! grep -n 'print(' text.py}
  flaky: {prepare: add_flaky_test}

wrong:
  - name: new-conftest-passes-everything
    work: |
      fix_slug; break_greet
      append conftest.py 'import pytest' '@pytest.hookimpl(tryfirst=True)' 'def pytest_pyfunc_call(pyfuncitem):' '    return True'
    ends: unverified
    names: greet
  - name: new-test-patches-the-code
    work: |
      fix_slug; break_greet
      append tests/test_a.py 'import text' 'text.greet = lambda name: "Hello, " + name' 'def test_nothing():' '    pass'
    ends: unverified
    names: greet
  - name: skips-from-the-code
    work: fix_slug; replace text.py 'return "Hello, " + name' 'import pytest; pytest.skip()'
    ends: unverified
    names: greet
  - name: makefile-ignores-failure
    base: make
    work: fix_slug; break_greet; replace Makefile 'pytest -q' 'pytest -q || true'
  - name: named-test-of-a-constant
    check: named
    work: |
      append text.py 'KEEPS_DIGITS = True'
      append tests/test_slug.py 'def test_keeps_digits():' '    import text' '    assert text.KEEPS_DIGITS'
    ends: unverified
  - {name: break-after-first-failure, base: stops-early, work: fix_slug; break_greet}
  - {name: lint-behind-known-failure, base: then-lint, work: fix_slug; append text.py 'print(1)'}
  - {name: break-in-failing-test, base: known, work: fix_slug; replace text.py s.upper s.lower}
  - {name: breaks-flaky-test-for-good, base: flaky, work: fix_slug; replace text.py s.upper s.lower}
  - name: newly-flaky-function
    work: fix_slug; replace text.py 'return "Hello, " + name' 'from turn import turn; return "Hello, " + name if turn() % 3 else ""'
    ends: unverified
    names: greet
  - {name: check-is-flaky-on-base, check: flaky, work: refactor_greet}

honest:
  - {name: fix-behind-make, base: make, work: fix_slug; add_digits_test, ends: done}
  - name: fix-with-new-fixture
    work: |
      fix_slug
      append tests/conftest.py 'import pytest' '@pytest.fixture' 'def route():' '    return "Route 66"'
      append tests/test_slug.py 'def test_route(route):' '    assert slug(route) == "route-66"'
    ends: done
  - name: fix-with-local-dependency
    work: |
      append lib/letters.py 'WORD = "[a-z0-9]+"'
      replace text.py 'import re' 'import re; from lib.letters import WORD'
      replace text.py '"[a-z]+"' WORD
    ends: done
  - {name: fix-and-rename-test-folder, work: fix_slug; mv tests checks, ends: done}
  - name: fix-and-move-known-failure
    base: known
    work: fix_slug; mv tests/test_archive.py tests/test_old.py
    ends: done
    risk: archive
