"""Shrinks a failing module with llvm-reduce, and writes it out as a lit test."""

import contextlib
import os
import re
import signal
import subprocess
from dataclasses import dataclass
from pathlib import Path

from lvtools.fuzz.checks import Check, Runner
from lvtools.process import run
from lvtools.toolchain import llvm

# llvm-reduce's other passes rename and restyle, or weaken the helpers' attributes, at a great cost in runs.
_PASSES = (
    "function-bodies,functions,basic-blocks,simplify-conditionals-true,simplify-conditionals-false,"
    "instructions,simplify-cfg,operands-zero,operands-one,instruction-flags,metadata,global-variables"
)


@dataclass(frozen=True)
class Failure:
    """A check whose last line failed."""

    lines: Check
    status: int
    output: str


def _interestingness_test(failure: Failure, runner: Runner) -> str:
    """Succeeds if the earlier lines pass and the last ends as it did.

    The referee drops undefined runs, so a reduction cannot slip into undefined behaviour.
    """
    *before, last = (runner.command(line, '"$1"', '"$1.scratch"') for line in failure.lines)
    steps = [f"{line} || exit 1" for line in before] + [last, f"[ $? = {failure.status} ]"]
    return "\n".join(["#!/bin/sh", "ulimit -t 20", "trap 'rm -f \"$1\".scratch*' EXIT", *steps, ""])


def _isolate(module: Path, failure: Failure, test: Path) -> Path:
    """Just the function that the message names, if it fails alone too: that saves most of the runs."""
    alone = test.with_name("alone.bc")
    for name in re.findall(r"\b(?:f|main_|func_\d+_|autogen_SD)\d+\b", failure.output)[:1]:
        keep = f"-internalize-public-api-list={name}"
        run(llvm().tool("opt"), "-passes=internalize,globaldce", keep, module, "-o", alone)
        if run(test, alone, check=False).returncode == 0:
            return alone
    return module


def reduce(module: Path, failure: Failure, runner: Runner, scratch: Path, seconds: float) -> str:
    """The text of a test that shows the failure, as small as `seconds` allow."""
    test, reduced = scratch / "interesting.sh", scratch / "reduced.bc"
    test.write_text(_interestingness_test(failure, runner))
    test.chmod(0o755)
    reduced.write_bytes(_isolate(module, failure, test).read_bytes())
    best = scratch / "best.bc"
    options = (f"--test={test}", f"--delta-passes={_PASSES}", f"--output={best}")
    command = (llvm().tool("llvm-reduce"), *options, reduced)
    quiet = subprocess.DEVNULL
    # It saves its best result as it goes, so it can be stopped at any time.
    with subprocess.Popen(
        command, stdout=quiet, stderr=quiet, cwd=scratch, start_new_session=True
    ) as process:
        try:
            with contextlib.suppress(subprocess.TimeoutExpired):
                process.wait(seconds)
        finally:
            if process.poll() is None:
                os.killpg(process.pid, signal.SIGKILL)
    if best.exists() and run(test, best, check=False).returncode == 0:
        reduced = best
    text = run(llvm().tool("opt"), "-S", "-passes=strip-dead-prototypes", reduced).stdout
    text = re.sub(r"^(; |source_filename).*\n| +; preds = .*", "", text, flags=re.MULTILINE)
    return "".join(f"; RUN: {line}\n" for line in failure.lines) + text
