"""Adds Wheelhouse's plugin to pytest, if this interpreter ever imports it, and otherwise leaves no trace."""
import os
import sys

FOLDER = os.path.dirname(os.path.abspath(__file__))
PLUGIN = "wheelhouse_pytest"


class Finder:
    """PYTEST_PLUGINS would be fatal to a pytest that was started with another PYTHONPATH, and an entry point would show in its output."""

    added = False

    def find_spec(self, name, path=None, target=None):
        if name == PLUGIN:
            from importlib.util import spec_from_file_location

            return spec_from_file_location(name, os.path.join(FOLDER, name + ".py"))
        if not self.added and name.startswith("_pytest."):
            config = sys.modules.get("_pytest.config")
            if hasattr(config, "default_plugins"):
                config.default_plugins = tuple(config.default_plugins) + (PLUGIN,)
                self.added = True
        return None


def leave_path():
    entries = os.environ.get("PYTHONPATH", "").split(os.pathsep)
    # The folder alone stands for an unset variable, and in "src:$PYTHONPATH" that means the current folder.
    if FOLDER in entries and len(entries) > 1 and os.environ.get("WHEELHOUSE_NO_PYTHONPATH") and os.getcwd() not in sys.path:
        sys.path.insert(len({os.path.abspath(entry) for entry in entries[: entries.index(FOLDER)]}), os.getcwd())
    if FOLDER in sys.path:
        sys.path.remove(FOLDER)


def main():
    leave_path()
    if sys.version_info[0] >= 3 and os.environ.get("WHEELHOUSE_TEST_RESULTS"):
        sys.meta_path.insert(0, Finder())
        # The script that stands in for python has taken the folder off the PATH, where the runners that this program starts need it.
        if os.environ.pop("WHEELHOUSE_LEFT_PATH", None):
            os.environ["PATH"] = FOLDER + os.pathsep + os.environ["PATH"]
    this = sys.modules.pop("sitecustomize")
    try:
        import sitecustomize  # noqa: F401 - the one that this file hides.
    except ImportError as error:
        if getattr(error, "name", "sitecustomize") != "sitecustomize":
            raise
    finally:
        sys.modules.setdefault("sitecustomize", this)


main()
