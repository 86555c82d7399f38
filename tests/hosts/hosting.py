"""What the tests of all hosts share."""

import json
from pathlib import Path

from lvtools.process import run

PROGRAMS = Path(__file__).parent / "programs"
C_PROGRAM = (PROGRAMS / "driver.c", PROGRAMS / "mix.c")
REDUNDANT = PROGRAMS / "redundant.ll"
PASSES = ("lv-fold", "lv-cse", "lv-gvn", "lv-cfg", "lv-dce", "lv-pipeline")


class Trace:
    """A trace file, and the settings that fill it from runs on one backend."""

    def __init__(self, path, backend="cpu"):
        self.path, self.backend = path, backend

    def settings(self, **more):
        return {"LV_BACKEND": self.backend, "LV_TRACE": "json", "LV_TRACE_FILE": str(self.path), **more}

    def runs(self):
        return [json.loads(line) for line in self.path.read_text().splitlines()]

    def total(self, key):
        return sum(entry[key] for entry in self.runs())

    def assert_changed_on_backend(self):
        assert self.total("changed") > 0
        used, unused = (
            ("dispatches", "cpu_calls") if self.backend == "vulkan" else ("cpu_calls", "dispatches")
        )
        assert self.total(used) > 0
        assert self.total(unused) == 0


def output_of(*compiler, folder, env=None):
    """Builds a program with this command line, runs it and returns what it prints."""
    run(*compiler, "-o", folder / "program", env=env, cwd=folder)
    printed = run(folder / "program", cwd=folder).stdout
    assert printed
    return printed


def assert_one_error(result, *expected):
    """The host failed in order, with one message of ours that holds each expected text."""
    assert result.returncode == 1, result.stderr
    messages = [line for line in result.stderr.splitlines() if "LLVMVulkan:" in line]
    assert len(messages) == 1, result.stderr
    for text in ("error", *expected):
        assert text in messages[0]
    for sign in ("Stack dump", "PLEASE submit", "panicked", "unknown pass name", "undefined symbol"):
        assert sign not in result.stderr
