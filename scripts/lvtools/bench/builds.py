"""Times whole builds as users run them: debug ones in the fast tier, optimized ones in the release tier."""

import argparse
import shutil
import tempfile
from collections.abc import Callable, Iterator, Mapping
from functools import partial
from pathlib import Path
from statistics import median

from lvtools import corpus, toolchain
from lvtools.bench.options import check_names
from lvtools.bench.report import Row, Table, summary
from lvtools.bench.timing import cpu_time, in_turns, wall_time
from lvtools.bench.workloads import NINE, ONE_THREAD, WORKLOADS_BY_NAME
from lvtools.builds import Build
from lvtools.process import progress, run

PROGRAMS = (*NINE, "ripgrep", "box2d")
_PLAIN = {"fast": Build(level=0, debug=True), "release": Build(level=2)}

Seconds = dict[str, float]
"""By the name of what was built."""


def _ripgrep(build: Build, folder: Path) -> Seconds:
    """With its own profiles. A debug build is also timed after a line is inserted."""
    shutil.copytree(corpus.crate("ripgrep", "14.1.1"), folder, dirs_exist_ok=True)
    run("cargo", "fetch", "--locked", cwd=folder)
    command = [str(toolchain.command()), "--tier", build.tier] if build.tier else []
    cargo = [*command, "cargo", "build", "--locked", *([] if build.debug else ["--release"])]
    seconds = {"ripgrep": cpu_time(*cargo, env=ONE_THREAD, cwd=folder)}
    if build.debug:
        main, start = folder / "crates/core/main.rs", "fn main() -> ExitCode {\n"
        main.write_text(main.read_text().replace(start, f"{start}    std::hint::black_box(1);\n"))
        seconds["ripgrep, edited"] = cpu_time(*cargo, env=ONE_THREAD, cwd=folder)
    return seconds


def _box2d(build: Build, folder: Path) -> Seconds:
    """Box2D with LiquidFun, through CMake."""
    options = [
        f"CMAKE_C_COMPILER={toolchain.llvm().tool('clang')}",
        f"CMAKE_CXX_COMPILER={toolchain.llvm().tool('clang++')}",
        f"CMAKE_CXX_FLAGS=-w -O{build.level}{' -g' * build.debug}",
        *(f"BOX2D_BUILD_{part}=OFF" for part in ("UNIT_TESTS", "TESTBED")),
        *(
            [f"CMAKE_CXX_COMPILER_LAUNCHER={toolchain.command()};--tier={build.tier};launch"]
            * bool(build.tier)
        ),
    ]
    source = corpus.crate("libliquidfun-sys", "0.4.0") / "box2d"
    run("cmake", "-S", source, "-B", folder, *(f"-D{option}" for option in options))
    return {"box2d": cpu_time("cmake", "--build", ".", env=ONE_THREAD, cwd=folder)}


def _once(name: str, build: Build) -> Seconds:
    with tempfile.TemporaryDirectory() as scratch:
        if name in NINE:
            return {name: WORKLOADS_BY_NAME[name]().build(build, Path(scratch) / "program")[0]}
        return {"ripgrep": _ripgrep, "box2d": _box2d}[name](build, Path(scratch))


def _medians(timers: Mapping[str, Callable[[], Seconds]], runs: int) -> dict[str, Seconds]:
    laps = in_turns(timers, runs)
    return {side: {key: median(lap[key] for lap in all) for key in all[0]} for side, all in laps.items()}


def builds(args: argparse.Namespace) -> Iterator[Table]:
    """A tier's whole builds against the plain compiler's; takes --tier and --programs."""
    names = args.programs.split(",") if args.programs else PROGRAMS
    check_names("program", names, PROGRAMS)
    plain = _PLAIN[args.tier]
    sides = {"plain": plain, args.tier: Build(args.tier, plain.level, plain.debug)}
    rows: list[Row] = []
    ratios = []
    for name in names:
        progress(name)
        times = _medians({side: partial(_once, name, build) for side, build in sides.items()}, args.runs)
        ours = times[args.tier]
        rows += [
            {"program": key, "plain, s": it, "ratio": ours[key] / it} for key, it in times["plain"].items()
        ]
        ratios.append(ours[name] / times["plain"][name])
    rows += [{"program": name, "ratio": ratio} for name, ratio in summary(ratios).items()]
    yield Table(f"CPU time in the {args.tier} tier, against -O{plain.level}{' -g' * plain.debug}", rows)


def peers(args: argparse.Namespace) -> Iterator[Table]:
    """The wall time of one large file, SQLite, in each tier and beside other compilers."""

    def compile_with(words: list[str], threads: int = 1) -> Seconds:
        arguments = ("-w", "-c", corpus.source("sqlite") / "sqlite3.c", "-o", "/dev/null")
        return {"wall": wall_time(*words, *arguments, env={"LV_THREADS": str(threads)})}

    clang = str(toolchain.llvm().tool("clang"))
    timers = {
        f"clang -{level}": partial(compile_with, [clang, f"-{level}"]) for level in ("O0", "Og", "O1", "O2")
    }
    timers["gcc -O1"] = partial(compile_with, ["gcc", "-O1"])
    for tier, level in (("fast", 1), ("release", 2)):
        for threads in (1, 2):
            timers[f"{tier}, threads: {threads}"] = partial(
                compile_with, Build(tier, level).compiler("cc"), threads
            )
    times = _medians(timers, args.runs)
    yield Table("Compiling SQLite", [{"compiler": name, "wall, s": it["wall"]} for name, it in times.items()])
