"""Python loads this at its start. unittest writes no report, so its result class is made to keep one."""
import importlib.machinery
import importlib.util
import json
import os
import sys

HERE = os.path.dirname(os.path.abspath(__file__))
REPORT = os.path.join(HERE, "..", "reports", "%d.unittest" % os.getpid())
UNFINISHED = REPORT + ".unittest"
OUTCOMES = {
    "addSuccess": "passed",
    "addExpectedFailure": "passed",
    "addSkip": "skipped",
    "addFailure": "failed",
    "addError": "failed",
    "addUnexpectedSuccess": "failed",
    "addSubTest": "failed",
}


def record(test, status, details):
    # A subtest counts through its test, which succeeds only if all of them do.
    if hasattr(test, "test_case") or details[-1:] == (None,):
        return
    error = details[-1] if details else ""
    message = "%s: %s" % (error[0].__name__, error[1]) if isinstance(error, tuple) else str(error)
    name = test.id()
    if name.startswith("unittest.loader."):
        name, status = name.split(".", 3)[3], "unloaded"
    elif type(test).__name__ == "_ErrorHolder":
        name, status = name[name.find("(") + 1 : -1], "skipped" if status == "skipped" else "unloaded"
    with open(REPORT, "a") as report:
        report.write(json.dumps({"id": name, "status": status, "message": message}) + "\n")


def recording(method, status):
    def add(self, test, *details):
        record(test, status, details)
        return method(self, test, *details)

    return add


def start(self):
    with open(UNFINISHED, "w") as report:
        json.dump({"id": "", "status": "unloaded", "message": "The run ended early."}, report)


def stop(self):
    open(UNFINISHED, "w").close()


class WatchRunner:
    """Waits for unittest's import, so that other programs start as they always do."""

    def find_spec(self, name, path=None, target=None):
        if name == "_pytest.junitxml":
            open(REPORT + ".started", "w").close()
        if name != "unittest.runner":
            return None
        spec = importlib.machinery.PathFinder.find_spec(name, path)
        load = spec.loader.exec_module

        def exec_module(module):
            load(module)
            module.TextTestResult.startTestRun, module.TextTestResult.stopTestRun = start, stop
            for method, status in OUTCOMES.items():
                setattr(module.TextTestResult, method, recording(getattr(module.TextTestResult, method), status))

        spec.loader.exec_module = exec_module
        return spec


sys.meta_path.insert(0, WatchRunner())

# This file hides the installation's own.
own = importlib.machinery.PathFinder.find_spec("sitecustomize", [at for at in sys.path if os.path.abspath(at) != HERE])
if own:
    own.loader.exec_module(importlib.util.module_from_spec(own))
