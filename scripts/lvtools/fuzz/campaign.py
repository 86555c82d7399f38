"""Runs batches through their checks until enough inputs were judged, or enough failed."""

import re
import shlex
import tempfile
import threading
from collections.abc import Iterable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field
from pathlib import Path

from lvtools.fuzz import checks
from lvtools.fuzz.reduce import Failure, reduce
from lvtools.fuzz.sources import Source
from lvtools.process import ToolError, progress, run

SEEDS_PER_CAMPAIGN = 1_000_000
_CPU_SECONDS_PER_LINE = 120


@dataclass(frozen=True)
class Options:
    """What the command line chose."""

    seed: int
    runner: checks.Runner
    passes: str | None
    vulkan: bool
    jobs: int
    cache: bool
    keep: Path
    reduce_seconds: float
    most_failures: int


@dataclass
class Campaign:
    """One source's share of a run. `judged` leaves out inputs that had no defined, finite run."""

    source: Source
    goal: int
    options: Options
    tried: int = 0
    judged: int = 0
    failures: list[Path] = field(default_factory=list)
    _pending: int = 0
    _batches: int = 0
    _stopped: bool = False
    _lock: threading.Lock = field(default_factory=threading.Lock)

    def run(self) -> None:
        with ThreadPoolExecutor(self.options.jobs) as pool:
            try:
                for worker in [pool.submit(self._work) for _ in range(self.options.jobs)]:
                    worker.result()
            finally:
                self._stopped = True

    def _work(self) -> None:
        size = min(self.source.batch_size, self.goal)
        while True:
            with self._lock:
                enough = self.judged + self._pending >= self.goal
                if enough or self._stopped or len(self.failures) >= self.options.most_failures:
                    return
                if self.tried > 4 * (self.judged + size):
                    raise ToolError(f"only {self.judged} of {self.tried} {self.source.unit} could be judged")
                batch, self._batches, self._pending = self._batches, self._batches + 1, self._pending + size
            first = self.options.seed * SEEDS_PER_CAMPAIGN + batch * size
            with tempfile.TemporaryDirectory(prefix="lv-fuzz-") as scratch:
                judged = self._batch(batch + self.options.seed, range(first, first + size), Path(scratch))
            with self._lock:
                self.tried, self.judged, self._pending = (
                    self.tried + size,
                    self.judged + judged,
                    self._pending - size,
                )
                progress(f"{self.source.name}: {self.judged} of {self.goal}")

    def _checks(self, turn: int) -> Iterable[checks.Check]:
        if self.options.passes:
            vulkan = "" if self.options.vulkan else None
            return [checks.pipeline_check(self.options.passes, self.source.executable, vulkan)]
        return checks.standard_checks(turn, self.source.executable, self.options.vulkan)

    def _batch(self, turn: int, seeds: range, scratch: Path) -> int:
        """Checks one batch, up to its first failure, and returns how many of its inputs were judged."""
        module = self.source.module(seeds, scratch, self.options.cache)
        judged = len(seeds)
        for check in self._checks(turn):
            for count, line in enumerate(check, 1):
                command = self.options.runner.command(
                    line, shlex.quote(str(module)), shlex.quote(f"{scratch}/t")
                )
                result = run(
                    "sh", "-c", f"ulimit -t {_CPU_SECONDS_PER_LINE}; {command}; exit $?", check=False
                )
                if tally := re.match(r"judged (\d+)", result.stdout):
                    judged = int(tally[1])
                if result.returncode:
                    failure = Failure(check[:count], result.returncode, result.stderr + result.stdout)
                    self._report(module, seeds, failure, scratch)
                    return judged
        return judged

    def _report(self, module: Path, seeds: range, failure: Failure, scratch: Path) -> None:
        path = self.options.keep / f"{self.source.name}-{seeds.start}.ll"
        excerpt = "".join(f"  {line[:200]}\n" for line in failure.output.splitlines()[:6])
        progress(f"FAILED, with status {failure.status}: {failure.lines[-1]}\n{excerpt}reducing into {path}")
        text = reduce(module, failure, self.options.runner, scratch, self.options.reduce_seconds)
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(text)
        self.failures.append(path)
