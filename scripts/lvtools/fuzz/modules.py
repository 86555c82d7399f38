"""Judges a batch of IR: runs it through its checks in opt."""

import json
import re
import shlex
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, replace
from pathlib import Path

from lvtools.fuzz import checks
from lvtools.fuzz.campaign import Verdict
from lvtools.fuzz.reduce import Failure, reduce
from lvtools.fuzz.sources import Source
from lvtools.process import progress, run

_CPU_SECONDS_PER_LINE = 120


@dataclass(frozen=True)
class ModuleJudge:
    """A source, and what the command line chose."""

    source: Source
    runner: checks.Runner
    passes: str | None
    vulkan: bool
    cache: bool
    keep: Path
    reduce_seconds: float

    def __call__(self, turn: int, seeds: range, scratch: Path) -> Verdict:
        verdict, fired = self._check(turn, seeds, scratch), Counter[str]()
        for trace in scratch.glob("trace"):
            for line in map(json.loads, trace.read_text().splitlines()):
                fired.update(line.get("rules", {}) if line["backend"] == "cpu" else {})
        return replace(verdict, fired=fired)

    def _check(self, turn: int, seeds: range, scratch: Path) -> Verdict:
        """Checks one batch, up to its first failure."""
        env = {"LV_TRACE": "json", "LV_TRACE_FILE": f"{scratch}/trace"}
        module = self.source.module(seeds, scratch, self.cache)
        judged = len(seeds)
        for check in self._checks(turn):
            for count, line in enumerate(check, 1):
                command = self.runner.command(line, shlex.quote(str(module)), shlex.quote(f"{scratch}/t"))
                result = run(
                    "sh", "-c", f"ulimit -t {_CPU_SECONDS_PER_LINE}; {command}; exit $?", env=env, check=False
                )
                if tally := re.match(r"judged (\d+)", result.stdout):
                    judged = int(tally[1])
                if result.returncode:
                    failure = Failure(check[:count], result.returncode, result.stderr + result.stdout)
                    return Verdict(judged, [self._report(module, seeds, failure, scratch)])
        return Verdict(judged, [])

    def _checks(self, turn: int) -> Iterable[checks.Check]:
        if self.passes:
            return [checks.pipeline_check(self.passes, self.source.executable, "" if self.vulkan else None)]
        return checks.standard_checks(turn, self.source.executable, self.vulkan)

    def _report(self, module: Path, seeds: range, failure: Failure, scratch: Path) -> Path:
        path = self.keep / f"{self.source.name}-{seeds.start}.ll"
        excerpt = "".join(f"  {line[:200]}\n" for line in failure.output.splitlines()[:6])
        progress(f"FAILED, with status {failure.status}: {failure.lines[-1]}\n{excerpt}reducing into {path}")
        text = reduce(module, failure, self.runner, scratch, self.reduce_seconds)
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(text)
        return path
