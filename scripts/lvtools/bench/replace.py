"""Measures what LV_REPLACE saves and what LV_AUTO_INSERT costs at -O2, on SQLite.

"optimizer" is default<O2> alone, timed inside opt on the front end's output. "compile" is the whole
of clang -O2 -c. Both are medians of CPU time over interleaved runs. "executed" is the instructions
that the workload runs, counted by valgrind. Each is also given as a ratio to the stock build.
"""

import json
from functools import partial
from pathlib import Path
from statistics import median

from lvtools import corpus, programs, toolchain
from lvtools.bench.options import parser_of, positive, work_folder
from lvtools.bench.report import plain_line
from lvtools.bench.timing import cpu_time, in_turns
from lvtools.process import Argument, ToolError, progress
from lvtools.race import Racer

Settings = dict[str, str]


def clang(*arguments: Argument, settings: Settings | None = None) -> float:
    """Runs clang -O2 with the plugin loaded, and returns its CPU time in seconds."""
    command = (toolchain.llvm().tool("clang"), "-w", "-O2", f"-fpass-plugin={toolchain.plugin()}")
    return cpu_time(*command, *arguments, env=settings)


def execute(library: Path) -> tuple[int, str]:
    """The instructions that the workload runs on this build of SQLite, and what it prints."""
    program, workload = library.with_suffix(""), toolchain.WORKLOADS / "sqlite-main.c"
    clang(f"-I{corpus.source('sqlite')}", workload, library, "-lm", "-o", program)
    return programs.count_instructions(program)


def measure(variants: dict[str, Settings], runs: int, folder: Path) -> dict[str, dict[str, float]]:
    source, raw = corpus.source("sqlite") / "sqlite3.c", folder / "sqlite.bc"
    clang("-Xclang", "-disable-llvm-passes", "-emit-llvm", "-c", source, "-o", raw)
    objects = {name: folder / f"sqlite-{index}.o" for index, name in enumerate(variants)}

    def lap(name: str) -> tuple[float, float]:
        progress(f"timing {name}")
        optimizer = Racer("default<O2>", toolchain.plugin(), variants[name]).lap(raw).cpu_ms / 1e3
        return optimizer, clang("-c", source, "-o", objects[name], settings=variants[name])

    laps = in_turns({name: partial(lap, name) for name in variants}, runs)
    progress("counting executed instructions")
    executions = {name: execute(library) for name, library in objects.items()}
    for name, (_, printed) in executions.items():
        if printed != executions["stock"][1]:
            raise ToolError(f"the workload prints something else under {name}")
    return {
        name: {
            "optimizer": median(optimizer for optimizer, _ in laps[name]),
            "compile": median(whole for _, whole in laps[name]),
            "executed": executions[name][0],
        }
        for name in variants
    }


def main(words: list[str]) -> None:
    """What LV_REPLACE saves and what LV_AUTO_INSERT costs at -O2, on SQLite."""
    parser = parser_of("replace", __doc__)
    parser.add_argument("sets", nargs="*", metavar="SET", default=["1"], help="a value of LV_REPLACE")
    parser.add_argument("--runs", type=positive, default=3, help="each takes about a minute per row")
    parser.add_argument("--json", action="store_true")
    args = parser.parse_intermixed_args(words)
    variants: dict[str, Settings] = {"stock": {}, "LV_AUTO_INSERT=1": {"LV_AUTO_INSERT": "1"}}
    variants |= {f"LV_REPLACE={passes}": {"LV_REPLACE": passes} for passes in args.sets}
    with work_folder(None) as folder:
        rows = measure(variants, args.runs, folder)

    if args.json:
        print(json.dumps(rows))
        return
    width = max(map(len, rows))
    print(plain_line("", width, ("optimizer, s", "compile, s", "executed, 10^9"), 18))
    for name, row in rows.items():
        scaled = {**row, "executed": row["executed"] / 1e9}
        cells = (f"{scaled[key]:.2f} ({row[key] / rows['stock'][key]:.3f})" for key in row)
        print(plain_line(name, width, cells, 18))
