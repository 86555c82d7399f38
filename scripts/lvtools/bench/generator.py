"""Measures our code generator against LLVM's at -O1, on the fast tier's IR and on one thread.

`time` is llc's CPU time, and `time-g` the same with -g. `taken` is the share of IR instructions in the
functions that we generated, and `taken-executed` their share of what the program's own modules execute.
`executed`, `run` and `size` are Cachegrind's instructions, CPU time and bytes of code, as ratios to LLVM's.
"""

import argparse
import re
import shutil
import signal
from collections import Counter
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property, partial
from pathlib import Path

from lvtools import corpus, generation, programs, toolchain
from lvtools.bench import generated
from lvtools.bench.options import check_names, work_folder
from lvtools.bench.report import AtLeast, Row, Table, summary
from lvtools.bench.timing import least
from lvtools.bench.workloads import NINE, ONE_THREAD, WORKLOADS_BY_NAME, Files, Workload, code_size
from lvtools.builds import Build
from lvtools.process import Argument, ToolError, cpu_seconds, progress, run
from lvtools.toolchain import llvm

COLUMNS = ("time", "time-g", "taken", "taken-executed", "executed", "run", "size")
_PROGRAMS = ",".join([*NINE, *generated.SIZES])
_SIDES = ("lv", "llvm")
_GROWTH = 10
_SHAPE_SECONDS = 60
_HOTTEST = 5


def add_options(parser: argparse.ArgumentParser) -> None:
    option = parser.add_argument_group("options of generator").add_argument
    option("--programs", help=f"default: {_PROGRAMS}")
    option("--columns", default=",".join(COLUMNS), help="for all but the last three; default: %(default)s")
    option("--fresh", action="store_true", help="have the fast tier make the IR again; it is cached")
    option("--keep", type=Path, metavar="DIR", help="leave objects, remarks and Cachegrind's profiles there")


def _timed(*command: Argument, env: Mapping[str, str] = ONE_THREAD, limit: int = 600) -> float:
    """CPU seconds."""
    start = cpu_seconds()
    result = run("prlimit", "--core=0", f"--cpu={limit}", *command, env=env, check=False)
    if result.returncode == -signal.SIGKILL and cpu_seconds() - start >= limit - 1:
        return AtLeast(limit)
    if result.returncode:
        raise ToolError(
            f"{' '.join(map(str, command))} ended with {result.returncode}:\n{result.stderr[:2000]}"
        )
    return cpu_seconds() - start


def _ratio(over: float, under: float) -> float:
    return AtLeast(over / under) if isinstance(over, AtLeast) else over / under


@dataclass
class _Program:
    """Builds and runs what each figure needs, once."""

    name: str
    workload: Workload
    folder: Path
    runs: int
    fresh: bool
    _renewed: set[str] = field(default_factory=set)

    def modules(self, debug: bool = False) -> list[Path]:
        def write(folder: Path) -> None:
            shutil.rmtree(folder, ignore_errors=True)
            folder.mkdir()
            self.workload.write_optimized(Build("fast", 1, debug), folder)

        name = f"generator/{self.name}{'-g' * debug}-{corpus.digest(*self.workload.inputs())}"
        if self.fresh and name not in self._renewed:
            shutil.rmtree(corpus.folder() / name, ignore_errors=True)
            self._renewed.add(name)
        return sorted(corpus.cached(name, write).glob("*.bc"))

    def _host(self, tool: str, side: str) -> list[Argument]:
        loads = [f"-load-pass-plugin={toolchain.plugin()}"] if side == "lv" else []
        return [llvm().tool(tool), *loads, "-disable-verify"]

    def _llc(self, side: str, module: Path, code: Path) -> list[Argument]:
        return [*self._host("llc", side), "-O1", "-relocation-model=pic", "-filetype=obj", module, "-o", code]

    def seconds(self, debug: bool, sides: Sequence[str] = _SIDES, limit: int = 600) -> dict[str, float]:
        """By side: llc's time, less what opt needs to start, read the same module and end."""
        totals = dict.fromkeys(sides, 0.0)
        for module in self.modules(debug):
            timers: dict[str, Callable[[], float]] = {}
            for side in sides:
                timed = partial(_timed, env=ONE_THREAD | {"LV_GENERATOR": side}, limit=limit)
                timers[side] = partial(timed, *self._llc(side, module, self.folder / "timed.o"))
                timers[f"{side} reading"] = partial(
                    timed, *self._host("opt", side), "-disable-output", module
                )
            times = least(timers, self.runs)
            if cut := {side: times[side] for side in sides if isinstance(times[side], AtLeast)}:
                return totals | cut
            for side in sides:
                totals[side] += times[side] - times[f"{side} reading"]
        # A tiny module's difference may drown in noise.
        return {side: max(total, 1e-3) for side, total in totals.items()}

    def _objects(self, side: str) -> list[Path]:
        (folder := self.folder / side).mkdir(exist_ok=True)
        env = ONE_THREAD | {"LV_GENERATOR": side} | generation.tracing(folder / "trace")
        objects = [folder / f"{module.stem}.o" for module in self.modules()]
        for module, code in zip(self.modules(), objects, strict=True):
            remarks = ("-pass-remarks-missed=lv-generate", "-pass-remarks-filter=lv-generate")
            run(*self._llc(side, module, code), *remarks, f"-pass-remarks-output={code}.yaml", env=env)
        return objects

    @cached_property
    def ours(self) -> list[Path]:
        return self._objects("lv")

    @cached_property
    def theirs(self) -> list[Path]:
        return self._objects("llvm")

    @cached_property
    def share(self) -> generation.Share:
        return generation.Share.read(self.ours[0].with_name("trace"))

    @cached_property
    def executables(self) -> dict[str, Path]:
        paths = {side: self.folder / side / "program" for side in _SIDES}
        for side, objects in zip(_SIDES, (self.ours, self.theirs), strict=True):
            self.workload.link(objects, paths[side])
        if len(outputs := {run(path).stdout for path in paths.values()}) > 1:
            raise ToolError(f"the builds of {self.name} print different things: {outputs}")
        return paths

    @cached_property
    def executed(self) -> int:
        return programs.count_instructions(self.executables["lv"], demangle=False)[0]

    @cached_property
    def executed_by_llvm(self) -> int:
        """It is kept for as long as the program stays the same."""
        program = self.executables["llvm"]

        def count(path: Path) -> None:
            path.write_text(str(programs.count_instructions(program, demangle=False)[0]))

        return int(
            corpus.cached(f"generator/{self.name}-{corpus.digest(program)}.executed", count).read_text()
        )

    @cached_property
    def left(self) -> dict[str, str]:
        """What the remark says of each function that was left to LLVM."""
        reasons = {}
        for code in self.ours:
            for remark in Path(f"{code}.yaml").read_text().split("--- !Missed")[1:]:
                name = re.findall(r"^Function: +'?(.*?)'?$", remark, re.MULTILINE)[0]
                reasons[name] = "".join(re.findall(r"^  - \w+: +'?(.*?)'?$", remark, re.MULTILINE))
        if self.share.left and not reasons:
            raise ToolError(f"functions of {self.name} were left to LLVM, but no remark names them")
        return reasons

    @cached_property
    def own_counts(self) -> Counter[str]:
        """The instructions that each of the modules' functions executes. An alias counts as its function."""
        _ = self.executed
        profile = programs.counts_by_function(self.executables["lv"])
        counts = Counter[str]()
        for code in self.ours:
            listing = run(llvm().tool("llvm-objdump"), "--syms", code).stdout
            places: dict[tuple[str, str], list[str]] = {}
            for offset, section, name in re.findall(r"^(\w+) .{6}F (\S+)\t.* (\S+)$", listing, re.MULTILINE):
                places.setdefault((section, offset), []).append(name)
            for names in places.values():
                chosen = next((name for name in names if name in self.left), names[0])
                counts[chosen] = sum(profile[name] for name in names)
        return counts

    def _run(self, side: str) -> float:
        return _timed(self.executables[side])

    def figures(self, column: str) -> Row:
        progress(f"{self.name}: {column}")
        match column:
            case "time" | "time-g":
                ours, theirs = self.seconds(debug := column == "time-g").values()
                suffix = ", -g" * debug
                return {f"ms{suffix}": ours * 1e3, f"times as fast{suffix}": theirs / ours}
            case "taken":
                return {"taken, %": 100 * self.share.taken}
            case "taken-executed":
                left = sum(self.own_counts[name] for name in self.left)
                taken = 1 - left / self.own_counts.total() if self.share.work else 0.0
                return {"of executed, %": 100 * taken}
            case "executed":
                return {column: self.executed / self.executed_by_llvm}
            case "run":
                times = least({side: partial(self._run, side) for side in _SIDES}, self.runs)
                return {column: times["lv"] / times["llvm"]}
        return {"size": code_size(*self.ours) / code_size(*self.theirs)}

    def hottest_left(self) -> Iterator[Row]:
        for name in sorted(self.left, key=lambda name: -self.own_counts[name])[:_HOTTEST]:
            share = 100 * self.own_counts[name] / self.own_counts.total()
            yield {"program": self.name, "of executed, %": share, "remark": self.left[name][-150:]}


def _summary(rows: list[Row]) -> list[Row]:
    below: dict[str, Row] = {}
    for key in rows[0]:
        if key != "program" and not key.startswith("ms"):
            column = [float(row[key]) for row in rows]
            for name, value in summary(column, key not in ("executed", "run", "size")).items():
                below.setdefault(name, {"program": name})[key] = value
    return list(below.values())


def _shape_rows(name: str, folder: Path, args: argparse.Namespace) -> Iterator[Row]:
    shape, smallest = generated.SIZES[name]
    smaller: dict[str, float] = {}
    for size in (smallest, _GROWTH * smallest):
        progress(f"{name} {size}")
        (own := folder / str(size)).mkdir(exist_ok=True)
        (source := own / f"{name}.c").write_text("\n".join([*shape(size), ""]))
        builds = {"-O0": Build(), "fast tier": Build("fast", 1)}
        files: tuple[Argument, ...] = ("-c", source, "-o", own / "whole.o")
        timed = partial(_timed, limit=_SHAPE_SECONDS)
        times = least(
            {key: partial(timed, *it.compiler("cc"), *files) for key, it in builds.items()}, args.runs
        )
        program = _Program(f"{name}-{size}", Files("cc", [source]), own, args.runs, args.fresh)
        times["generator"] = program.seconds(False, ["lv"], _SHAPE_SECONDS)["lv"]
        row: Row = {"shape": f"{name} {size}", "-O0, s": times["-O0"]}
        row |= {f"{key} / -O0": _ratio(times[key], times["-O0"]) for key in ("fast tier", "generator")}
        row |= {f"growth of {key}": _ratio(times[key], before) for key, before in smaller.items()}
        is_cut = isinstance(times["generator"], AtLeast)
        yield row | ({} if is_cut else {"taken, %": 100 * program.share.taken})
        smaller = times


def generator(args: argparse.Namespace) -> Iterator[Table]:
    """Our code generator against LLVM's."""
    names, columns = (args.programs or _PROGRAMS).split(","), args.columns.split(",")
    check_names("program", names, [*WORKLOADS_BY_NAME, *generated.SIZES])
    check_names("column", columns, COLUMNS)
    rows, left, shapes = list[Row](), list[Row](), list[Row]()
    for name in names:
        with work_folder(args.keep, name) as folder:
            if name in generated.SIZES:
                shapes += _shape_rows(name, folder, args)
                continue
            program = _Program(name, WORKLOADS_BY_NAME[name](), folder, args.runs, args.fresh)
            rows.append({"program": name})
            for column in filter(columns.__contains__, COLUMNS):
                rows[-1] |= program.figures(column)
            left += program.hottest_left() if "taken-executed" in columns else []
    if rows:
        yield Table("Our generator against LLVM's at -O1", rows + _summary(rows))
    if left:
        yield Table("The hottest functions that were left to LLVM", left)
    if shapes:
        yield Table("Generated C, against the whole compile at plain -O0", shapes)
