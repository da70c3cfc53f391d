"""Writes each test's result for Wheelhouse. PYTEST_DONT_REWRITE"""
import ast
import json
import os
import re
import tempfile

import pytest


@pytest.hookimpl(tryfirst=True)
def pytest_load_initial_conftests(early_config):
    folder = os.environ.get("WHEELHOUSE_TEST_RESULTS")
    if not folder:
        return
    try:
        recorder = Recorder(folder)
    except (OSError, ValueError):
        return
    recorder.hide()
    early_config.add_cleanup(recorder.close)
    early_config.pluginmanager.register(recorder)


class Recorder:
    def __init__(self, folder):
        with open(os.path.join(folder, "plan.json"), encoding="utf-8") as file:
            self.plan = json.load(file)
        self.results = os.fdopen(tempfile.mkstemp(".jsonl", "pytest.", folder)[0], "w", encoding="utf-8")
        self.second_spelling = os.path.join(os.path.dirname(folder), ".", os.path.basename(folder))
        self.hidden = {}
        self.running = {}
        self.trees = {}
        self.session = None

    def hide(self):
        """Gives the tests the user's own environment."""
        for name, added in self.plan["added"].items():
            value = os.environ.get(name)
            if value is None:
                continue
            own = value.replace(added, "").replace(self.second_spelling + os.pathsep, "").replace(self.second_spelling, "")
            if own == value:
                continue
            self.hidden[name] = value
            if own:
                os.environ[name] = own
            else:
                del os.environ[name]

    def close(self):
        self.results.close()
        os.environ.update(self.hidden)

    @pytest.hookimpl(optionalhook=True)
    def pytest_xdist_setupnodes(self):
        os.environ.update(self.hidden)

    @pytest.hookimpl(tryfirst=True)
    def pytest_collection(self):
        self.hide()

    @pytest.hookimpl(tryfirst=True)
    def pytest_configure(self, config):
        if self.plan["keepGoing"]:
            config.option.maxfail = 0
            config.option.stepwise = config.option.stepwise_skip = config.option.stepwise_reset = False
            config.option.continue_on_collection_errors = True

    @pytest.hookimpl(tryfirst=True)
    def pytest_sessionstart(self, session):
        self.session = session
        # A conftest.py may have set them again.
        self.pytest_configure(session.config)

    @pytest.hookimpl(trylast=True)
    def pytest_collection_modifyitems(self, items):
        if not self.plan["only"]:
            return
        tests = [self.identify(item.nodeid, path_of(item)) for item in items]
        ids = {test["id"] for test in tests}
        wanted = {test["id"] for test in self.plan["only"]}
        # An id that was not fit to show has been changed.
        files = {test["file"] for test in self.plan["only"] if test["id"] not in ids}
        items[:] = [item for item, test in zip(items, tests) if test["id"] in wanted or test["file"] in files]

    def pytest_sessionfinish(self, session, exitstatus):
        no_tests = 5
        if self.plan["only"] and exitstatus == no_tests:
            session.exitstatus = 0

    def identify(self, nodeid, path):
        file = os.path.relpath(os.path.realpath(path), self.plan["dir"]).replace(os.sep, "/")
        inside = nodeid.partition("::")[2]
        name, bracket, parameters = inside.partition("[")
        return {"id": file + "::" + inside, "name": name.rpartition("::")[2] + bracket + parameters, "file": file}

    @pytest.hookimpl(hookwrapper=True, tryfirst=True)
    def pytest_runtest_makereport(self, item, call):
        """Puts on the report what only the process that ran the test knows, since pytest-xdist sends reports to another."""
        report = (yield).get_result()
        test = self.identify(item.nodeid, path_of(item))
        doctest = getattr(item, "dtest", None)
        if doctest is not None:
            examples = [(shape(e.source), e.want, sorted(e.options.items())) for e in doctest.examples]
            test.update(name=test["name"].rpartition(".")[2], inline=True, source=repr(examples))
        if report.failed and call.excinfo is not None:
            test["failure"] = self.reason(call.excinfo, path_of(item))
        report.wheelhouse = test

    def reason(self, excinfo, path):
        error = excinfo.value
        examples = [e for e in getattr(error, "failures", [error]) if hasattr(e, "example")] if "doctest" in type(error).__module__ else []
        if examples:
            return repr([(shape(e.example.source), e.got if hasattr(e, "got") else repr(e.exc_info[1])) for e in examples])
        line = None
        traceback = excinfo.tb
        while traceback is not None:
            if traceback.tb_frame.f_code.co_filename == path:
                line = traceback.tb_lineno
            traceback = traceback.tb_next
        return self.statement(path, line) + "\n" + steady(excinfo.exconly())

    def statement(self, path, line):
        """Returns the innermost statement on a line, without its layout."""
        try:
            if path not in self.trees:
                with open(path, "rb") as file:
                    self.trees[path] = ast.parse(file.read())
            around = [n for n in ast.walk(self.trees[path]) if isinstance(n, ast.stmt) and n.lineno <= line <= n.end_lineno]
            return ast.dump(around[-1])
        except Exception:  # The test need not be Python, nor fail in its own file.
            return ""

    @pytest.hookimpl(trylast=True)
    def pytest_runtest_logreport(self, report):
        if self.session is None or hasattr(self.session.config, "workerinput"):
            return
        expected_to_fail = hasattr(report, "wasxfail")
        if self.plan["keepGoing"] and report.failed and not expected_to_fail:
            # What is left in this count, such as collection errors or too little coverage, still fails the run.
            self.session.testsfailed -= 1
        test = dict(getattr(report, "wheelhouse", None) or self.identify(report.nodeid, self.path_from(report)))
        state = self.running.setdefault((report.nodeid, id(getattr(report, "node", None))), {"status": None, "failures": []})
        is_subtest = hasattr(report, "context")
        if report.failed:
            reason = test.get("failure") or getattr(getattr(report.longrepr, "reprcrash", None), "message", None)
            reason = reason or re.sub(r"\bgw\d+", "", str(report.longrepr))
            state["failures"].append(re.sub("[\"']", "", repr(report.context)) + reason if is_subtest else reason)
        elif report.outcome not in ("passed", "skipped"):
            # A plugin will try the test again.
            state.update(status=None, failures=[])
        elif not is_subtest and (report.skipped or report.when == "call"):
            state["status"] = "skipped" if report.skipped or expected_to_fail else "passed"
        if report.when in ("setup", "call"):
            return
        test.update(status="failed" if state["failures"] else state["status"], failure="\n".join(state["failures"])[:65536])
        state.update(status=None, failures=[])
        if test["status"]:
            self.results.write(json.dumps(test) + "\n")
            self.results.flush()

    def path_from(self, report):
        config = self.session.config
        return os.path.join(str(getattr(config, "rootpath", None) or config.rootdir), report.nodeid.partition("::")[0])


def path_of(item):
    return str(getattr(item, "path", None) or item.fspath)


def shape(source):
    try:
        return ast.dump(ast.parse(source))
    except (SyntaxError, ValueError):
        return source


def steady(message):
    """Leaves out how pytest came by the values, paths and addresses that it cut short, and the order of sets."""
    message = re.sub(r"(?m)^\s*\+\s+(where|and) .*$|(/|0x)[^\s'\"]*\.\.\.[^\s'\"]*|\.\.\.[0-9a-fx]+>", "", message)
    message = re.sub(r"\{([^{}]*)\}", lambda m: "{" + ", ".join(sorted(m.group(1).split(", "))) + "}" if "..." not in m.group(1) else "{}", message)
    lines = message.splitlines()
    return "\n".join(sorted(lines) if "Extra items in the" in message else lines)
