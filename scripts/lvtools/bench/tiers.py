"""Measures the tiers, each as a ratio to the level that it stands in for: fast to -O1, release to -O2.

optimizer  CPU time of the pipeline in opt, on the front end's -O2 output, against default<On>
engine     the same, against the tier with LLVM's passes and inliner in place of ours
compile    CPU time of the whole compile; for Cargo, of the whole build
size       bytes of machine code
executed   instructions executed, as Cachegrind counts them
run        CPU time of a run

Compiles have LV_THREADS=1; other LV_* variables pass through. All builds must print the same.
For Cargo, -O1 is the dev profile and -O2 the release profile, at that opt-level.
The plain compiler's figures are kept in the corpus cache. For a time to publish, give --fresh.
"""

import argparse
import json
from pathlib import Path

from lvtools.bench.options import check_names, output_file, parser_of, positive, work_folder
from lvtools.bench.report import Row, Table, summary
from lvtools.bench.tier_measurer import FIGURES, STOCK_TWINS, VARIANTS, Measurer
from lvtools.bench.workloads import NINE, WORKLOADS_BY_NAME
from lvtools.process import progress

TIERS = [name for name, variant in VARIANTS.items() if variant.against]


def parse_arguments(words: list[str]) -> argparse.Namespace:
    parser = parser_of("tiers", __doc__)
    option = parser.add_argument
    option("workloads", nargs="*", metavar="WORKLOAD", help=f"{', '.join(NINE)}; also cargo")
    option("--tiers", default="fast,release", help=f"of {', '.join(TIERS)}; default: %(default)s")
    option("--figures", default=",".join(FIGURES), help="default: all")
    option("--repeats", type=positive, default=1, help="each time is the shortest of so many; default: 1")
    option("--fresh", action="store_true", help="time the plain compiler again, in turns with the tier")
    option("--keep", type=Path, metavar="DIR", help="leave the programs and Cachegrind's profiles there")
    option("--json", type=output_file, metavar="FILE", help="also write the seconds, bytes and counts there")
    args = parser.parse_intermixed_args(words)
    args.workloads = args.workloads or NINE
    args.tiers, args.figures = args.tiers.split(","), args.figures.split(",")
    check_names("workload", args.workloads, WORKLOADS_BY_NAME)
    check_names("tier", args.tiers, TIERS)
    check_names("figure", args.figures, FIGURES)
    return args


def table(tier: str, ratios: dict[str, dict[str, float]]) -> Table:
    rows: dict[str, Row] = {}
    for figure in next(iter(ratios.values())):
        column = {name: row[figure] for name, row in ratios.items()}
        for name, ratio in (column | summary(list(column.values()))).items():
            rows.setdefault(name, {"workload": name})[figure] = f"{ratio:.3f}"
    return Table(
        f"{tier}, against -{VARIANTS[tier].against}",
        list(rows.values()) or [{"workload": name} for name in ratios],
    )


def main(words: list[str]) -> None:
    """Compile time, size and run time of each tier, against the level that it stands in for."""
    args = parse_arguments(words)
    ratios: dict[str, dict[str, dict[str, float]]] = {tier: {} for tier in args.tiers}
    measured = {}
    for name in args.workloads:
        with work_folder(args.keep) as folder:
            measurer = Measurer(name, WORKLOADS_BY_NAME[name](), folder, args.repeats, args.fresh)
            for tier in args.tiers:
                left_out = "" if tier in STOCK_TWINS else "engine"
                figures = [figure for figure in FIGURES if figure in args.figures and figure != left_out]
                ratios[tier][name] = row = {figure: measurer.ratio(figure, tier) for figure in figures}
                progress(f"{name}, {tier}: " + ", ".join(f"{key} {each:.3f}" for key, each in row.items()))
        measured[name] = measurer.measured
        if args.json:
            args.json.write_text(json.dumps(measured, indent=2) + "\n")
    print("\n".join(table(tier, rows).markdown() for tier, rows in ratios.items()), end="")
