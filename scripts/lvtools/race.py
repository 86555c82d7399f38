"""Times pipelines inside opt, with parsing and writing left outside the figure."""

import json
import signal
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from pathlib import Path

from lvtools import helpers
from lvtools.process import ToolError, run
from lvtools.toolchain import llvm

STAGES = ("snapshot", "solve", "check", "apply")


@dataclass(frozen=True)
class Lap:
    """One run of one pipeline on one module. If it was cut off, the times are lower bounds."""

    wall_ms: float
    cpu_ms: float
    instructions: int = 0
    removed: int = 0
    extra_kib: int = 0
    trace: Mapping[str, object] = field(default_factory=dict)
    cut_off: bool = False
    hints_removed: int = 0
    """Lifetime markers, assumptions and the like. They are among `removed`."""


@dataclass(frozen=True)
class Racer:
    """A pipeline, and what it needs."""

    passes: str
    plugin: Path | None = None
    env: Mapping[str, str] = field(default_factory=dict)

    def given(self, **env: str) -> "Racer":
        return replace(self, env={**self.env, **env})

    def lap(self, module: Path, limit: int | None = None) -> Lap:
        """Runs in a new process, so a device's start-up counts. opt verifies what the plugin leaves."""
        loads = [f"-load-pass-plugin={path}" for path in (helpers.stopwatch(), self.plugin) if path]
        options = [f"-passes=tick,{self.passes},tock", "-disable-output"]
        options += [] if self.plugin else ["-disable-verify"]
        env = {**self.env, **({"STOPWATCH_LIMIT": str(limit)} if limit else {})}
        result = run(llvm().tool("opt"), *loads, *options, module, env=env, check=False)
        if limit and result.returncode == -signal.SIGALRM:
            return Lap(limit * 1e3, limit * 1e3, cut_off=True)
        if result.returncode:
            raise ToolError(f"{self.passes} failed on {module}:\n{result.stderr[:2000]}")
        lines = result.stderr.splitlines()
        report = next(line for line in lines if line.startswith("stopwatch ")).split()
        wall_ms, cpu_ms = (float(seconds) * 1e3 for seconds in report[1:3])
        before, after, extra, hints_before, hints_after = map(int, report[3:])
        trace: dict[str, object] = next((json.loads(line) for line in lines if line.startswith("{")), {})
        return Lap(wall_ms, cpu_ms, before, before - after, extra, trace, False, hints_before - hints_after)

    def allocas(self, module: Path) -> int:
        """How many allocas it leaves."""
        loads = [f"-load-pass-plugin={self.plugin}"] if self.plugin else []
        result = run(llvm().tool("opt"), *loads, f"-passes={self.passes}", "-S", module, env=self.env)
        return result.stdout.count(" = alloca ")


SROA = Racer("function(sroa)")
"""The stock pass that lv-promote stands for."""

FIVE = Racer("function(sccp,early-cse,simplifycfg,gvn,adce)")
"""The stock passes that lv-pipeline stands for."""

FOUR = Racer("function(sccp,early-cse,simplifycfg,adce)")
"""The fastest stock pipeline that removes nearly as much."""

NINE = Racer(
    "function(sccp,early-cse,instcombine<no-verify-fixpoint>,jump-threading,correlated-propagation,"
    "gvn,dse,adce,simplifycfg)"
)
"""The stock passes that lv-optimize stands for."""
