"""What the tests of the device service share."""

import json
import os
import subprocess
import time
from pathlib import Path

from lvtools.toolchain import llvm

SMALL = Path(__file__).parents[1] / "hosts" / "programs" / "redundant.ll"
SERVED = {"LV_BACKEND": "vulkan", "LV_SERVICE": "1", "LV_TRACE": "json"}


def wait_until(condition):
    """Returns once `condition` holds. The limit only keeps a failure from hanging the tests."""
    for _ in range(6000):
        if condition():
            return
        time.sleep(0.05)
    raise AssertionError("it never happened")


def has_ended(process):
    """Whether a process is gone, or only waits to be reaped."""
    try:
        status = Path(f"/proc/{process}/status").read_text()
    except (FileNotFoundError, ProcessLookupError):
        return True
    return "State:\tZ" in status and "Threads:\t1\n" in status


def start(*command, env, **keywords):
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
    return subprocess.Popen(command, env={**os.environ, **env}, **pipes, **keywords)


def traces(text):
    return [json.loads(line) for line in text.splitlines() if line.startswith("{")]


def assert_served(result, expected):
    assert result.stdout == expected
    (trace,) = traces(result.stderr)
    assert (trace["service"], trace["vulkan_calls"], trace["cpu_calls"]) == (1, 1, 0)
    assert trace["dispatches"] > 0


def assert_refused(result, *causes):
    assert result.returncode == 1, result.stderr
    # From 23 on, opt prints the module even after an error.
    assert result.stdout == "" or llvm().major >= 23
    (message,) = [line for line in result.stderr.splitlines() if "LLVMVulkan:" in line]
    assert all(cause in message for cause in causes), message
