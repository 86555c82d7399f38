"""Times commands, and has the things under comparison take turns."""

import time
from collections.abc import Callable, Mapping
from functools import partial
from pathlib import Path
from typing import TypeVar

from lvtools.bench.report import AtLeast
from lvtools.process import Argument, cpu_seconds, run
from lvtools.race import Lap, Racer

Result = TypeVar("Result")


def cpu_time(*command: Argument, env: Mapping[str, str] | None = None, cwd: Path | None = None) -> float:
    """In seconds, with that of the command's children."""
    start = cpu_seconds()
    run(*command, env=env, cwd=cwd)
    return cpu_seconds() - start


def wall_time(*command: Argument, env: Mapping[str, str] | None = None, stdin: str = "") -> float:
    """In seconds."""
    start = time.perf_counter()
    run(*command, env=env, stdin=stdin)
    return time.perf_counter() - start


def in_turns(
    timers: Mapping[str, Callable[[], Result]],
    runs: int,
    is_cut_off: Callable[[Result], bool] = lambda result: isinstance(result, AtLeast),
) -> dict[str, list[Result]]:
    """They take turns, so that a busy moment slows them all. One that was cut off is not tried again."""
    results: dict[str, list[Result]] = {name: [] for name in timers}
    for _ in range(runs):
        for name, timer in timers.items():
            if not any(map(is_cut_off, results[name])):
                results[name].append(timer())
    return results


def least(timers: Mapping[str, Callable[[], float]], runs: int) -> dict[str, float]:
    return {name: min(times) for name, times in in_turns(timers, runs).items()}


def race(module: Path, racers: Mapping[str, Racer], runs: int, limit: int | None = None) -> dict[str, Lap]:
    """Each racer's median lap."""
    timers = {name: partial(racer.lap, module, limit) for name, racer in racers.items()}
    laps = in_turns(timers, runs, lambda lap: lap.cut_off)
    return {name: sorted(all, key=lambda lap: lap.wall_ms)[len(all) // 2] for name, all in laps.items()}
