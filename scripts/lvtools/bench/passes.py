"""The passes alone, against LLVM's: on real modules, on a link-time module and on huge functions."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from statistics import geometric_mean

from lvtools import corpus, shapes
from lvtools.bench.report import AtLeast, Row, Table
from lvtools.bench.timing import race
from lvtools.process import progress
from lvtools.race import FIVE, FOUR, SROA, STAGES, Lap, Racer

SERIES = ("CPU", "CPU, 1 thread", "Vulkan", "four")


@dataclass
class Bench:
    """What every section is given, and the speed-ups that they gather for the chart."""

    ours: Racer
    runs: int
    limit: int
    speedups: dict[str, list[float]] = field(default_factory=dict)
    device: str = ""

    def racer(self, backend: str) -> Racer:
        return self.ours.given(LV_BACKEND=backend, LV_TRACE="json")


def _ratio(slow: Lap, fast: Lap) -> float:
    ratio = slow.wall_ms / fast.wall_ms
    return AtLeast(ratio) if slow.cut_off else ratio


def _extra_bytes(racer: Racer, name: str) -> int:
    return racer.given(STOPWATCH_TRIM="1").lap(corpus.module(name)).extra_kib * 1024


def _against_stock(
    bench: Bench, names: Sequence[str], runs: int, mean_of: Sequence[str] = ()
) -> Iterator[Table]:
    cpu = bench.racer("cpu")
    racers = dict(zip(SERIES, (cpu, cpu.given(LV_THREADS="1"), bench.racer("vulkan"), FOUR), strict=True))
    speed: list[Row] = []
    cost: list[Row] = []
    for name in names:
        progress(f"  {name}")
        laps = race(corpus.module(name), {"five": FIVE, **racers}, runs)
        five, ours = laps["five"], laps["CPU"]
        bench.device = str(laps["Vulkan"].trace["device"])
        bench.speedups[name] = [_ratio(five, laps[series]) for series in SERIES]
        ratios = dict(zip(SERIES, bench.speedups[name], strict=True))
        removed = {
            "removed": ours.removed / five.removed,
            "removed by four": laps["four"].removed / five.removed,
        }
        speed.append(
            {"module": name, "instructions": five.instructions, "five ms": five.wall_ms, **ratios, **removed}
        )
        for series, racer in (("five", FIVE), ("CPU", cpu), ("Vulkan", racers["Vulkan"])):
            lap = laps[series]
            extra = lap.extra_kib * 1024 if racer is FIVE else _extra_bytes(racer, name)
            row: Row = {"module": f"{name}, {series}", "wall ms": lap.wall_ms, "CPU ms": lap.cpu_ms}
            row |= {"extra peak MiB": extra / 2**20, "bytes per instruction": extra // lap.instructions}
            stages = {stage: float(str(lap.trace[f"{stage}_ms"])) for stage in STAGES if lap.trace}
            cost.append(
                row | {f"{stage} %": round(100 * ms / sum(stages.values())) for stage, ms in stages.items()}
            )
    if mean_of:
        means = [geometric_mean(bench.speedups[name][at] for name in mean_of) for at in range(len(SERIES))]
        speed.insert(len(mean_of), {"module": "geometric mean", **dict(zip(SERIES, means, strict=True))})
    yield Table("Times as fast as five, and instructions removed as a share of five's", speed)
    yield Table("Time, memory and the share of each stage", cost)


def real(bench: Bench) -> Iterator[Table]:
    """SQLite, Lua, C++ and Rust, and SQLite with debug info."""
    return _against_stock(bench, [*corpus.REAL, "sqlite-g"], bench.runs, mean_of=corpus.REAL)


def unseen(bench: Bench) -> Iterator[Table]:
    """Programs that the passes were not tuned on."""
    return _against_stock(bench, corpus.UNSEEN, bench.runs)


def lto(bench: Bench) -> Iterator[Table]:
    """One module of over two million instructions; a third of the runs."""
    return _against_stock(bench, ["lto"], max(1, bench.runs // 3))


def promotion(bench: Bench) -> Iterator[Table]:
    """lv-promote on one thread against sroa, on what the front ends emit."""
    racers = {"sroa": SROA, "ours": Racer("lv-promote", bench.ours.plugin).given(LV_THREADS="1")}
    rows: list[Row] = []
    for name in (*corpus.REAL, *corpus.UNSEEN, "sqlite-g"):
        progress(f"  {name}")
        module = corpus.module(f"{name}-raw")
        sroa, ours = race(module, racers, bench.runs).values()
        row: Row = {"module": name, "sroa ms": sroa.cpu_ms, "share of that": ours.cpu_ms / sroa.cpu_ms}
        rows.append(row | {f"allocas, {who}": racer.allocas(module) for who, racer in racers.items()})
    yield Table("The CPU time of promotion, and the allocas that it leaves", rows)


def huge(bench: Bench) -> Iterator[Table]:
    """Single huge functions: against the stock passes, and at ten times the size."""
    ours = {backend: bench.racer(backend.lower()) for backend in ("CPU", "Vulkan")}
    speed: list[Row] = []
    growth: list[Row] = []
    for shape in shapes.SHAPES:
        progress(f"  {shape}")
        small, large = (f"{shape}-{size}" for size in corpus.SHAPE_SIZES)
        before, after = (race(corpus.module(name), ours, min(bench.runs, 3)) for name in (small, large))
        stock = race(corpus.module(large), {"five": FIVE, "four": FOUR}, 1, bench.limit)
        row: Row = {"shape": large, "instructions": after["CPU"].instructions}
        row |= {f"{backend} ms": lap.wall_ms for backend, lap in after.items()}
        speed.append(row | {f"CPU against {name}": _ratio(lap, after["CPU"]) for name, lap in stock.items()})
        row = {"shape": shape}
        for backend, racer in ours.items():
            row[f"{backend} time"] = _ratio(after[backend], before[backend])
            row[f"{backend} memory"] = _extra_bytes(racer, large) / max(_extra_bytes(racer, small), 1)
        growth.append(row)
    yield Table(f"Huge functions; a stock pipeline is cut off after {bench.limit} s", speed)
    yield Table("The cost of ten times the size, as a factor", growth)
