"""A tier's code against the plain compiler's, on the kernels of tests/kernels."""

import argparse
import re
from collections.abc import Callable, Iterator
from statistics import geometric_mean

from lvtools.bench import kernel_suite
from lvtools.bench.kernel_builds import Builder
from lvtools.bench.kernel_suite import Kernel
from lvtools.bench.options import check_names
from lvtools.bench.report import Row, Table
from lvtools.process import ToolError, progress, run

SUSPECT = 1.15
"""Over this ratio, a kernel runs `EXTRA_RUNS` more times, in case it was noise."""
EXTRA_RUNS = 6
CLIFF = 1.5

_PEERS = {"release": "O2", "fast": "O1"}

Times = dict[str, float]
"""A kernel's least seconds, by the name of the build."""


def add_options(parser: argparse.ArgumentParser) -> None:
    """The options that `kernels` reads."""
    option = parser.add_argument_group("kernels").add_argument
    option("--rounds", metavar="LIST", help="such as 1,2; default: all")
    option("--tier", choices=_PEERS, default="release", help="default: release")
    option(
        "--against",
        metavar="LIST",
        help="of O1, O2, O3; the tier is built at the first; default: O2, or O1 for fast",
    )
    option("--only", default="", metavar="REGEX", help="the kernels with that in their names")


def _chosen(rounds: str | None, only: str) -> list[Kernel]:
    known = list(map(str, kernel_suite.rounds()))
    numbers = dict.fromkeys(rounds.split(",") if rounds else known)
    check_names("round", numbers, known)
    try:
        pattern = re.compile(only)
    except re.error as error:
        raise ToolError(f"--only is no regular expression: {error}") from None
    listed = [kernel for number in numbers for kernel in kernel_suite.kernels_of(int(number))]
    if chosen := [kernel for kernel in listed if pattern.search(kernel.name)]:
        return chosen
    raise ToolError(f"no kernel's name matches '{only}'")


def measure(
    chosen: list[Kernel], levels: list[str], tier: str, runs: int, lap: Callable[[Kernel, str], str]
) -> dict[Kernel, Times]:
    """Runs the builds in turns. `lap` runs one kernel of one build, and gives what it printed."""
    times: dict[Kernel, Times] = {kernel: {} for kernel in chosen}
    checksums: dict[Kernel, str] = {}

    # A kernel's runs lie far apart, so that one burst of noise does not meet them all.
    def sweep(some: list[Kernel]) -> None:
        for kernel in some:
            for build in (*levels, tier):
                _, seconds, checksum = lap(kernel, build).split()
                if checksum != (first := checksums.setdefault(kernel, checksum)):
                    raise ToolError(
                        f"{kernel.name} of round {kernel.round} has the checksum {checksum} "
                        f"in the {build} build, but had {first} in the {levels[0]} build"
                    )
                times[kernel][build] = min(float(seconds), times[kernel].get(build, float("inf")))

    for number in range(runs):
        progress(f"  run {number + 1} of {runs}")
        sweep(chosen)
    suspects = [kernel for kernel, each in times.items() if each[tier] > SUSPECT * min(each.values())]
    if suspects:
        progress(f"  {EXTRA_RUNS} more runs of the {len(suspects)} over {SUSPECT}")
    for _ in range(EXTRA_RUNS):
        sweep(suspects)
    return times


def tables(times: dict[Kernel, Times], level: str, tier: str) -> Iterator[Table]:
    """Every kernel against one level, worst first, and then each round's summary."""
    ratios = {kernel: each[tier] / each[level] for kernel, each in times.items()}
    ranked = sorted(ratios, key=lambda kernel: -ratios[kernel])
    rows: list[Row] = [
        {
            "kernel": kernel.name,
            "round": kernel.round,
            "language": kernel.language,
            "library": kernel.library,
            f"-{level}, ms": times[kernel][level] * 1000,
            f"{tier}, ms": times[kernel][tier] * 1000,
            "ratio": ratios[kernel],
        }
        for kernel in ranked
    ]
    yield Table(f"Kernels: {tier} against -{level}", rows)

    numbers = sorted({kernel.round for kernel in ranked})
    groups = {str(number): [kernel for kernel in ranked if kernel.round == number] for number in numbers}
    rows = [
        {
            "round": name,
            "kernels": len(group),
            "geometric mean": geometric_mean(ratios[kernel] for kernel in group),
            "worst": ratios[group[0]],
            "worst kernel": group[0].name,
            f"over {CLIFF}": sum(ratios[kernel] > CLIFF for kernel in group),
        }
        for name, group in (groups | {"all": ranked}).items()
    ]
    yield Table(f"Rounds: {tier} against -{level}", rows)


def kernels(args: argparse.Namespace) -> Iterator[Table]:
    """A tier's run time on the kernel suite."""
    levels = list(dict.fromkeys((args.against or _PEERS[args.tier]).split(",")))
    check_names("level", levels, ("O1", "O2", "O3"))
    chosen = _chosen(args.rounds, args.only)
    builders = {level: Builder("", int(level[1])) for level in levels}
    builders[args.tier] = Builder(args.tier, int(levels[0][1]))
    for builder in builders.values():
        builder.build(chosen)

    def lap(kernel: Kernel, build: str) -> str:
        return run(builders[build].program(kernel), kernel.name).stdout

    times = measure(chosen, levels, args.tier, args.runs, lap)
    for level in levels:
        yield from tables(times, level, args.tier)
