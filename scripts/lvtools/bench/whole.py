"""What a user meets around the passes: start-up, a JIT's calls, a whole compile, the code that results."""

import tempfile
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from functools import partial
from pathlib import Path
from statistics import median

from lvtools import corpus, programs, shapes
from lvtools.bench.passes import Bench
from lvtools.bench.report import Row, Table
from lvtools.bench.timing import in_turns, race, wall_time
from lvtools.process import Argument, ToolError, progress, run
from lvtools.race import FIVE, FOUR, NINE, Racer
from lvtools.toolchain import llvm

_TEN_LINES = """int clamp(int x, int low, int high) {
  if (x < low) return low;
  return x > high ? high : x;
}
int sum(const int *values, int count) {
  int total = 0;
  for (int i = 0; i < count; i++)
    total += clamp(values[i], 0, 255);
  return total;
}
"""


def _compile_ms(bench: Bench, command: Sequence[Argument], runs: int, stdin: str = "") -> tuple[float, float]:
    """The median time of a compile without the plugin, and with it inserted on the CPU."""
    timed = partial(wall_time, *command, "-c", "-o", "/dev/null", stdin=stdin)
    load, insert = f"-fpass-plugin={bench.ours.plugin}", {"LV_AUTO_INSERT": "1", "LV_BACKEND": "cpu"}
    stock, ours = in_turns({"stock": timed, "ours": partial(timed, load, env=insert)}, runs).values()
    return median(stock) * 1e3, median(ours) * 1e3


def small(bench: Bench) -> Iterator[Table]:
    """A ten-line file in clang, and a 50-instruction function in a warm process."""
    stock, ours = _compile_ms(bench, [llvm().tool("clang"), "-O1", "-xc", "-"], 15 * bench.runs, _TEN_LINES)
    row: Row = {
        "compile": "clang -O1, ten lines",
        "stock ms": stock,
        "with the plugin": ours,
        "added": ours - stock,
    }
    yield Table("Start-up", [row])

    copies, body = 2000, "\n".join(shapes.diamonds(4))
    text = "".join(
        f"define i64 @f{at}(i64 %a, i64 %b, ptr %m) {{\nentry:\n{body}\n}}\n" for at in range(copies)
    )
    with tempfile.NamedTemporaryFile("w", suffix=".ll") as file:
        file.write(text)
        file.flush()
        one_by_one = replace(bench.ours, passes=f"function({bench.ours.passes})").given(LV_BACKEND="cpu")
        laps = race(Path(file.name), {"CPU": one_by_one, "four": FOUR, "five": FIVE}, bench.runs)
    row = {"function": f"{laps['CPU'].instructions // copies} instructions"}
    yield Table(
        "One function per call, warm",
        [row | {f"{name} µs": lap.wall_ms * 1e3 / copies for name, lap in laps.items()}],
    )


def inserted(bench: Bench) -> Iterator[Table]:
    """What LV_AUTO_INSERT=1 does to the time of a whole -O2 compile; a third of the runs."""
    rows: list[Row] = []
    for name in ("lua", "cxx"):
        progress(f"  {name}")
        program = programs.program(name)
        stock, ours = _compile_ms(
            bench, [program.compiler, "-w", "-O2", *program.source], max(1, bench.runs // 3)
        )
        rows.append(
            {"program": name, "stock ms": stock, "inserted ms": ours, "change %": 100 * (ours / stock - 1)}
        )
    yield Table("A whole -O2 compile", rows)


def _executed(module_name: str, racer: Racer) -> int:
    """How many instructions the program executes when built from `racer`'s output, with no other pass."""
    program = programs.program(name := module_name.removesuffix("-inlined"))
    with tempfile.TemporaryDirectory() as folder:
        module, code = Path(folder, "module.bc"), Path(folder, "code.o")
        load = [f"-load-pass-plugin={racer.plugin}"] if racer.plugin else []
        run(llvm().tool("opt"), *load, f"-passes={racer.passes}", corpus.module(module_name), "-o", module)
        # The C++ library has no body to link to for its always_inline functions.
        run(llvm().tool("opt"), "-passes=always-inline", module, "-o", module)
        run(llvm().tool("llc"), "-O2", "-filetype=obj", "-relocation-model=pic", module, "-o", code)
        count, output = programs.count_instructions(program.link(code, Path(folder) / "program"))
        if output != program.stock_output():
            raise ToolError(f"{name} prints something else after {racer.passes}")
        return count


def _against(stock: Racer, stock_name: str, ours: Racer, modules: Sequence[str]) -> Table:
    # Counts do not depend on the load, so these may run side by side.
    with ThreadPoolExecutor(2) as pool:
        jobs = {name: [pool.submit(_executed, name, racer) for racer in (stock, ours)] for name in modules}
        rows: list[Row] = []
        for name, pair in jobs.items():
            progress(f"  {name}")
            theirs, own = (job.result() for job in pair)
            row: Row = {"program": name, f"after {stock_name}": theirs, "after ours": own}
            rows.append(row | {"change %": 100 * (own / theirs - 1)})
    return Table(f"Instructions executed after {ours.passes}", rows)


def code(bench: Bench) -> Iterator[Table]:
    """Instructions executed by code built from our output and from five's, counted by Valgrind."""
    yield _against(FIVE, "five", bench.ours, programs.NAMES)


def optimized(bench: Bench) -> Iterator[Table]:
    """The same for lv-optimize and nine, on the inlined modules."""
    modules = [f"{name}-inlined" for name in (*programs.NAMES, "loops", "iterators")]
    yield _against(NINE, "nine", replace(bench.ours, passes="lv-optimize"), modules)
