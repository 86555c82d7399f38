"""Measures how many of a plain debug build's variables gdb shows in the fast tier, and whether rightly.

gdb stops at the first hit of each sampled line. A line counts if both builds stop there with the same
callers, and a variable if it is declared and assigned by then. A pointer is compared only as null or not.

A missing variable is optimized out "in part", "not here" (at this line) or "nowhere" (in its whole
function), or is "not listed" by gdb. A value is "later" if -O0 shows it further into the line or at a later
hit. Look at each "wrong" one: the tier may also stop sooner than -O0, as on the way into a Rust `loop`.
"""

import argparse
import json
import random
import shlex
from collections.abc import Iterator
from dataclasses import asdict, replace
from pathlib import Path

from lvtools import corpus, debugger
from lvtools.bench.options import check_names, positive, work_folder
from lvtools.bench.report import Row, Table
from lvtools.bench.workloads import WORKLOADS_BY_NAME, Files, Workload
from lvtools.builds import Build
from lvtools.debugger import Comparison, Stop, share
from lvtools.process import progress

PROGRAMS = ("lua", "leveldb", "iterators", "rust")
_KNOWN = [name for name in WORKLOADS_BY_NAME if name != "fortran"]
_PROBE = Path(debugger.__file__).with_name("gdb_probe.py")


def add_options(parser: argparse.ArgumentParser) -> None:
    about = f"It also takes --keep, and --programs, by default {','.join(PROGRAMS)}."
    option = parser.add_argument_group("options of variables", about).add_argument
    option("--lines", type=positive, default=1000, help="to sample, reached or not; default: %(default)s")
    option("--sample", type=int, default=1, metavar="SEED", help="default: %(default)s")
    option("--cflags", default="", help="for the tier's C and C++, as in --cflags=-fno-inline")
    option("--rustflags", default="", help="the same for Rust")


def _with_flags(workload: Workload, for_c: str, for_rust: str = "") -> Workload:
    if isinstance(workload, Files):
        return replace(workload, flags=(*workload.flags, *shlex.split(for_c)))
    return replace(workload, flags=for_rust)


def _workload(name: str) -> Workload:
    workload = WORKLOADS_BY_NAME[name]()
    if name == "lua":
        return _with_flags(workload, "-Dluai_makeseed(L)=1 -Dl_randomizePivot()=1")
    if name == "leveldb" and isinstance(workload, Files):
        # The library's headers are then read once, which saves most of the time.
        return replace(workload, sources=[corpus.unity_file("leveldb.cpp", workload.sources)])
    return workload


def _plain(name: str, workload: Workload, args: argparse.Namespace) -> tuple[Path, dict[str, Stop]]:
    def build(folder: Path) -> None:
        folder.mkdir(exist_ok=True)
        _with_flags(workload, debugger.MARK_UNASSIGNED).build(Build(debug=True), folder / "program")

    def visit(path: Path) -> None:
        places = debugger.lines(program)
        sample = random.Random(args.sample).sample(places, min(args.lines, len(places)))
        path.write_text(json.dumps(debugger.reference(program, sample)))

    # The debug information names the sources by their paths.
    sources = workload.inputs()
    checkout = random.Random(str(sources)).randbytes(4).hex()
    folder = f"variables/{name}-{corpus.digest(*sources)}-{checkout}"
    program = corpus.cached(folder, build) / "program"
    stops = f"{folder}/{args.lines}-{args.sample}-{corpus.digest(_PROBE, Path(debugger.__file__))}.json"
    return program, json.loads(corpus.cached(stops, visit).read_text())


def _shown(name: str, reached: int, result: Comparison) -> Row:
    seen = result.sightings
    return {
        "program": name,
        "lines at -O0": reached,
        "in both": result.lines,
        "other callers": len(result.other_callers),
        "variables": len(seen),
        "shown, %": 100 * share(seen),
        "arguments": 100 * share(each for each in seen if each.is_argument),
        "locals": 100 * share(each for each in seen if not each.is_argument),
        "if inlined": 100 * share(each for each in seen if each.is_inlined),
        "values": result.values,
        "later": len(result.later),
        "wrong": len(result.wrong),
    }


def variables(args: argparse.Namespace) -> Iterator[Table]:
    """What gdb shows in the fast tier, against -O0."""
    names = args.programs.split(",") if args.programs else PROGRAMS
    check_names("program", names, _KNOWN)
    shown, missing, wrong = list[Row](), list[Row](), list[Row]()
    for name in names:
        plain, expected = _plain(name, workload := _workload(name), args)
        progress(f"{name}: the fast tier")
        with work_folder(args.keep, name) as folder:
            ours = _with_flags(workload, args.cflags, args.rustflags)
            ours.build(Build("fast", debug=True), folder / "program")
            result = debugger.compare(plain, expected, folder / "program")
            (folder / "variables.json").write_text(json.dumps(asdict(result), indent=1) + "\n")
        shown.append(_shown(name, len(expected), result))
        missing.append({"program": name})
        missing[-1] |= {state: 100 * share(result.sightings, state) for state in debugger.STATES[1:]}
        wrong += [
            {"line": Path(it.place).name, "variable": it.name, "-O0": it.expected, "fast tier": it.found}
            for it in result.wrong
        ]
    yield Table("Variables that gdb shows in the fast tier, of those at -O0", shown)
    yield Table("Missing variables, in % of all", missing)
    if wrong:
        yield Table("Wrong values", wrong)
