"""Times a pipeline inside opt, with parsing and writing left outside the figure."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from statistics import median

from lvtools import helpers
from lvtools.process import run
from lvtools.toolchain import llvm

FIVE = "function(sccp,early-cse,simplifycfg,gvn,adce)"
"""The stock passes that lv-pipeline stands for."""

FOUR = "function(sccp,early-cse,simplifycfg,adce)"
"""The fastest stock pipeline that removes nearly as much."""


@dataclass(frozen=True)
class Lap:
    """One run of one pipeline on one module."""

    wall_ms: float
    cpu_ms: float
    instructions: int
    removed: int


def lap(module: Path, passes: str, plugin: Path | None = None, env: Mapping[str, str] | None = None) -> Lap:
    """Runs `passes` in a new process, so a device's start-up counts. opt verifies the result."""
    loads = [f"-load-pass-plugin={path}" for path in (helpers.stopwatch(), plugin) if path]
    result = run(
        llvm().tool("opt"), *loads, f"-passes=tick,{passes},tock", "-disable-output", module, env=env
    )
    line = next(line for line in result.stderr.splitlines() if line.startswith("stopwatch "))
    wall, cpu, before, after = line.split()[1:]
    return Lap(float(wall) * 1e3, float(cpu) * 1e3, int(before), int(before) - int(after))


def typical(laps: Sequence[Lap]) -> Lap:
    """The median of several runs of the same thing."""
    wall, cpu = median(one.wall_ms for one in laps), median(one.cpu_ms for one in laps)
    return Lap(wall, cpu, laps[0].instructions, laps[0].removed)
