"""Has batches of seeds judged until enough inputs were, or enough failed."""

import random
import tempfile
import threading
from collections import Counter
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field
from pathlib import Path

from lvtools.process import ToolError, progress


@dataclass(frozen=True)
class Verdict:
    """`judged` leaves out the inputs that had no defined, finite run. Each failure left a file."""

    judged: int
    failures: list[Path]
    fired: Counter[str] = field(default_factory=Counter)
    """How often each line of the table of rewrites, or of machine patterns, matched."""


Judge = Callable[[int, range, Path], Verdict]
"""Takes a number that counts the batches, by which checks take turns; the seeds; and a scratch folder."""


def first_seed(campaign_seed: int) -> int:
    """Csmith and llvm-stress take 32 bits, and a campaign needs room above its first seed."""
    return random.Random(str(campaign_seed)).randrange(4_000_000_000)


@dataclass
class Campaign:
    """One source's share of a run."""

    name: str
    judge: Judge
    batch_size: int
    goal: int
    seed: int
    most_failures: int
    tried: int = 0
    judged: int = 0
    failures: list[Path] = field(default_factory=list)
    _pending: int = 0
    fired: Counter[str] = field(default_factory=Counter)
    _batches: int = 0
    _stopped: bool = False
    _lock: threading.Lock = field(default_factory=threading.Lock)

    def run(self, jobs: int) -> None:
        with ThreadPoolExecutor(jobs) as pool:
            try:
                for worker in [pool.submit(self._work) for _ in range(jobs)]:
                    worker.result()
            finally:
                self._stopped = True

    def _work(self) -> None:
        size = min(self.batch_size, self.goal)
        while True:
            with self._lock:
                enough = self.judged + self._pending >= self.goal
                if enough or self._stopped or len(self.failures) >= self.most_failures:
                    return
                if self.tried > 4 * (self.judged + size):
                    raise ToolError(f"{self.name}: only {self.judged} of {self.tried} could be judged")
                batch, self._batches, self._pending = self._batches, self._batches + 1, self._pending + size
            first = first_seed(self.seed) + batch * size
            with tempfile.TemporaryDirectory(prefix="lv-fuzz-") as scratch:
                verdict = self.judge(batch + self.seed, range(first, first + size), Path(scratch))
            with self._lock:
                self.tried += size
                self.judged += verdict.judged
                self.failures += verdict.failures
                self.fired += verdict.fired
                self._pending -= size
                progress(f"{self.name}: {self.judged} of {self.goal}")
