"""Times the plugin against LLVM's own passes on the same modules, interleaved in one run.

LV_* variables pass through, so LV_BACKEND=vulkan races the Vulkan path; each run is a new process,
so device start-up counts.
"five" is sccp,early-cse,simplifycfg,gvn,adce: the passes that lv-pipeline stands for.
"four" is the same without gvn: the fastest stock pipeline that removes nearly as much.
"nine" adds instcombine, jump-threading, correlated-propagation and dse: what lv-optimize stands for.
  Against it the default modules are the inlined ones, and markers and hints do not count as removed.
"removed" is the plugin's drop in instruction count as a share of the baseline's.
"""

import json
from pathlib import Path
from statistics import geometric_mean

from lvtools import corpus, toolchain
from lvtools.bench.options import parser_of, positive
from lvtools.bench.report import plain_line
from lvtools.bench.timing import race
from lvtools.race import FIVE, FOUR, NINE, Racer

BASELINES = {"five": (FIVE, "lv-pipeline", corpus.REAL), "nine": (NINE, "lv-optimize", corpus.INLINED)}
"""The stock passes, ours that stand for them, and the modules to race on."""


def compare(module: Path, racer: Racer, against: str, runs: int) -> dict[str, float]:
    racers = {"stock": BASELINES[against][0], "four": FOUR, "ours": racer}
    stock, four, ours = race(module, racers, runs).values()
    by_stock, by_ours = (lap.removed - lap.hints_removed * (against == "nine") for lap in (stock, ours))
    return {
        f"{against}_ms": stock.wall_ms,
        "plugin_ms": ours.wall_ms,
        f"vs_{against}": stock.wall_ms / ours.wall_ms,
        "vs_four": four.wall_ms / ours.wall_ms,
        f"cpu_vs_{against}": stock.cpu_ms / ours.cpu_ms,
        "removed": by_ours / max(by_stock, 1),
    }


def main(words: list[str]) -> None:
    """The plugin against LLVM's passes, on any modules."""
    parser = parser_of("race", __doc__)
    parser.add_argument("modules", nargs="*", metavar="MODULE", help="a file, or a name in the corpus")
    parser.add_argument("--plugin", type=Path, help="default: the release build")
    parser.add_argument("--against", choices=BASELINES, default="five")
    parser.add_argument("--passes", help="default: lv-pipeline, and lv-optimize against nine")
    parser.add_argument("--runs", type=positive, default=5)
    parser.add_argument("--json", action="store_true")
    args = parser.parse_intermixed_args(words)
    plugin = args.plugin.resolve() if args.plugin else toolchain.plugin()
    _, passes, default_names = BASELINES[args.against]
    names, racer = args.modules or default_names, Racer(args.passes or passes, plugin)
    modules = [Path(name) if Path(name).is_file() else corpus.module(name) for name in names]
    rows = [(module.stem, compare(module, racer, args.against, args.runs)) for module in modules]

    if args.json:
        print(json.dumps([{"module": name, **row} for name, row in rows]))
        return
    print(plain_line("module", 20, rows[0][1], 13))
    for name, row in rows:
        print(plain_line(name, 20, (f"{value:.2f}" for value in row.values()), 13))
    mean = geometric_mean(row[f"vs_{args.against}"] for _, row in rows)
    print(f"geometric mean: {mean:.2f}x {args.against}")
