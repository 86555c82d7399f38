"""Measures one workload in a tier and at the stock level that the tier stands in for."""

import json
import shutil
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from functools import cached_property, partial
from pathlib import Path

from lvtools import corpus, programs, toolchain
from lvtools.bench.timing import cpu_time, least
from lvtools.bench.workloads import Workload
from lvtools.builds import Build
from lvtools.process import ToolError, progress, run
from lvtools.race import Racer


@dataclass(frozen=True)
class Variant:
    """One way to compile: as a user builds, and as a pipeline for opt."""

    build: Build
    passes: str
    against: str = ""


VARIANTS = {
    "O1": Variant(Build(level=1), "default<O1>"),
    "O2": Variant(Build(level=2), "default<O2>"),
    "O0": Variant(Build(), "default<O0>", "O1"),
    "fast": Variant(Build("fast", 1), "lv-tier", "O1"),
    "fast-stock": Variant(Build("fast-stock", 1), "lv-tier<stock>", "O1"),
    "release": Variant(Build("release", 2), "lv-tier<release>", "O2"),
}

STOCK_TWINS = {"fast": "lv-tier<stock>", "release": "lv-tier<release;stock>"}
"""Each tier with LLVM's passes and inliner in place of ours."""

FIGURES = ("optimizer", "engine", "compile", "size", "executed", "run")


@dataclass
class Measurer:
    """Takes each measurement of one workload when it is first asked for."""

    name: str
    workload: Workload
    scratch: Path
    repeats: int
    fresh: bool
    """Whether to take the plain compiler's times again. Otherwise those of an earlier run serve."""
    measured: dict[str, dict[str, float]] = field(default_factory=dict)
    _outputs: dict[str, str] = field(default_factory=dict)

    def ratio(self, figure: str, variant: str) -> float:
        """`variant`'s figure over its baseline's."""
        ours, against = VARIANTS[variant], VARIANTS[variant].against
        if figure == "engine":
            against, stock = f"{variant}-stock", STOCK_TWINS[variant]
            timers = {variant: partial(self._optimize, ours.passes), against: partial(self._optimize, stock)}
            return self._take("optimizer", timers)
        if figure == "optimizer":
            passes = {name: VARIANTS[name].passes for name in (variant, against)}
            return self._take(figure, {name: partial(self._optimize, each) for name, each in passes.items()})
        measure = {"compile": self._compile, "size": self._size, "executed": self._count, "run": self._run}
        return self._take(figure, {name: partial(measure[figure], name) for name in (variant, against)})

    def _take(self, figure: str, pair: Mapping[str, Callable[[], float]]) -> float:
        """The two take turns, and each keeps its least value."""
        for name in pair:
            self.measured.setdefault(name, {})
            # A run is short, so both sides are always timed afresh. A count does not change.
            is_kept = figure == "executed" or (figure != "run" and not self.fresh)
            if is_kept and self._record(name, figure).exists():
                self.measured[name][figure] = json.loads(self._record(name, figure).read_text())
        missing = [name for name in pair if figure not in self.measured[name]]
        repeats = {"size": 1, "executed": 1, "run": 3 * self.repeats}.get(figure, self.repeats)

        def take(name: str) -> float:
            progress(f"{self.name}: {figure} of {name}")
            return pair[name]()

        for name, value in least({name: partial(take, name) for name in missing}, repeats).items():
            self.measured[name][figure] = value
        for name in filter(self._is_plain, missing):
            self._record(name, figure).write_text(json.dumps(self.measured[name][figure]))
        ours, theirs = (self.measured[name][figure] for name in pair)
        return ours / theirs

    @staticmethod
    def _is_plain(variant: str) -> bool:
        return variant in VARIANTS and not VARIANTS[variant].build.tier

    @cached_property
    def _cache(self) -> str:
        """The folder, within the corpus, for what depends only on the sources and the plain compilers."""
        version = corpus.digest(*self.workload.inputs(), Path(__file__).with_name("workloads.py"))
        (corpus.folder() / "tiers" / f"{self.name}-{version}").mkdir(parents=True, exist_ok=True)
        return f"tiers/{self.name}-{version}"

    def _record(self, variant: str, figure: str) -> Path:
        return corpus.folder() / self._cache / f"{variant}.{figure}"

    def _optimize(self, passes: str) -> float:
        def write(folder: Path) -> None:
            shutil.rmtree(folder, ignore_errors=True)
            folder.mkdir()
            self.workload.write_modules(folder)

        racer = Racer(passes, toolchain.plugin() if "lv-" in passes else None).given(LV_THREADS="1")
        modules = sorted(corpus.cached(f"{self._cache}/modules", write).glob("*.bc"))
        return sum(racer.lap(module).cpu_ms for module in modules) / 1e3

    def _compile(self, variant: str) -> float:
        program = self.scratch / f"{self.name}-{variant}" / "program"
        program.parent.mkdir(parents=True, exist_ok=True)
        seconds, size = self.workload.build(VARIANTS[variant].build, program)
        self.measured[variant]["size"] = size
        if self._is_plain(variant):
            self._record(variant, "size").write_text(json.dumps(size))
            self._record(variant, "compile").write_text(json.dumps(seconds))
            shutil.copy(program, self._record(variant, "program"))
        self._check(variant, run(program).stdout)
        return seconds

    def _check(self, variant: str, output: str) -> None:
        self._outputs[variant] = output
        if self._is_plain(variant):
            self._record(variant, "output").write_text(output)
        for plain in filter(self._is_plain, VARIANTS):
            if self._record(plain, "output").exists():
                self._outputs.setdefault(plain, self._record(plain, "output").read_text())
        if len(set(self._outputs.values())) > 1:
            raise ToolError(f"the builds of {self.name} print different things: {self._outputs}")

    def _program(self, variant: str) -> Path:
        if self._is_plain(variant) and self._record(variant, "program").exists():
            return self._record(variant, "program")
        if variant not in self._outputs or self._is_plain(variant):
            self._compile(variant)
        return self.scratch / f"{self.name}-{variant}" / "program"

    def _size(self, variant: str) -> float:
        if "size" not in self.measured[variant]:
            self._compile(variant)
        return self.measured[variant]["size"]

    def _count(self, variant: str) -> float:
        return programs.count_instructions(self._program(variant))[0]

    def _run(self, variant: str) -> float:
        return cpu_time(self._program(variant))
