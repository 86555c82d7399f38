"""Compares the variables that gdb shows in two builds of a program, at the first hit of each line."""

import json
import re
import tempfile
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import TypedDict

from lvtools.process import Argument, run

MARK_UNASSIGNED = "-ftrivial-auto-var-init=pattern"
"""For the plain build of C and C++, so that a variable without a value can be told."""

_LIBRARIES = r"^/usr/|^/rustc/|/rustlib/"
_POINTERS = ("pointer", "null")
_LATER_HITS = 60
_SECONDS = 600


class Variable(TypedDict):
    is_argument: bool
    has_location: bool
    scalars: dict[str, str | None]


class Stop(TypedDict):
    function: str
    is_inlined: bool
    callers: list[str]
    variables: dict[str, Variable]


def gdb(program: Path, *commands: str, env: dict[str, str] | None = None) -> str:
    options: list[Argument] = [word for command in commands for word in ("-ex", command)]
    quiet = ("-iex", "set debuginfod enabled off", "-iex", "set auto-load off")
    return run("gdb", "-batch", "-nx", *quiet, *options, program, env=env, timeout=_SECONDS).stdout


def _probe(program: Path, places: Iterable[str], hits: int) -> dict[str, list[Stop]]:
    with tempfile.TemporaryDirectory() as folder:
        (exchange := Path(folder) / "exchange.json").write_text(
            json.dumps({"places": list(places), "hits": hits})
        )
        # Unlike `source`, this makes gdb fail if the script does.
        script = f"python exec(open({str(Path(__file__).with_name('gdb_probe.py'))!r}).read())"
        gdb(program, script, env={"PROBE_FILE": str(exchange)})
        return dict(json.loads(exchange.read_text()))


def lines(program: Path) -> list[str]:
    """FILE:LINE for each line that has code, outside the language's library."""
    places = set()
    for table in gdb(program, "maint expand-symtabs", "maint info line-table").split("\nsymtab: ")[1:]:
        path = Path(table.partition(" ((struct")[0]).resolve()
        if not re.search(_LIBRARIES, str(path)) and path.is_file():
            places |= {f"{path}:{line}" for line in re.findall(r"^\d+ +([1-9]\d*) +0x", table, re.MULTILINE)}
    return sorted(places)


def _first_stops(program: Path, places: Iterable[str]) -> dict[str, Stop]:
    return {place: stops[0] for place, stops in _probe(program, places, 1).items()}


def reference(plain: Path, places: Iterable[str]) -> dict[str, Stop]:
    """What two runs agree on, which leaves out what depends on addresses, the clock or threads."""
    first = _first_stops(plain, places)
    stops = {}
    for place, stop in _first_stops(plain, first).items():
        if stop["callers"] != first[place]["callers"]:
            continue
        for name, variable in list(stop["variables"].items()):
            before = first[place]["variables"].get(name, variable)["scalars"]
            variable["scalars"] = {
                path: value if value == before.get(path) else ""
                for path, value in variable["scalars"].items()
                if value not in (None, "unassigned")
            }
            if not variable["scalars"]:
                del stop["variables"][name]
        stops[place] = stop
    return stops


@dataclass(frozen=True)
class Sighting:
    """One of the plain build's variables at one line, and what became of it."""

    place: str
    name: str
    is_argument: bool
    is_inlined: bool
    state: str


STATES = ("shown", "in part", "not here", "nowhere", "not listed")


@dataclass(frozen=True)
class Difference:
    place: str
    name: str
    expected: str
    found: str


@dataclass
class Comparison:
    lines: int = 0
    """At which both builds stopped with the same callers. Only these are compared."""
    other_callers: list[str] = field(default_factory=list)
    values: int = 0
    sightings: list[Sighting] = field(default_factory=list)
    wrong: list[Difference] = field(default_factory=list)
    later: list[Difference] = field(default_factory=list)
    """The plain build shows all of the stop's values too, but further into the line or at a later hit."""


def share(sightings: Iterable[Sighting], state: str = "shown") -> float:
    states = [each.state for each in sightings]
    return states.count(state) / max(len(states), 1)


def _state(expected: Variable, found: Variable | None) -> str:
    if not found:
        return "not listed"
    there = [found["scalars"].get(path) is not None for path in expected["scalars"]]
    if any(there):
        return "shown" if all(there) else "in part"
    return "not here" if found["has_location"] else "nowhere"


def _pairs(expected: Stop, found: Stop) -> Iterator[tuple[str, str, str]]:
    for name, variable in expected["variables"].items():
        scalars = found["variables"][name]["scalars"] if name in found["variables"] else {}
        for path, value in variable["scalars"].items():
            other = scalars.get(path)
            # A Rust guard sees a reference under the name and line of the value that its arm binds.
            if value and other and (value in _POINTERS) == (other in _POINTERS):
                yield name + path, value, other


def compare(plain: Path, expected: dict[str, Stop], program: Path) -> Comparison:
    """`expected` is the `reference` of `plain`."""
    result = Comparison()
    found = _first_stops(program, expected)
    differing: dict[str, list[Difference]] = {}
    for place, stop in sorted(found.items()):
        if stop["callers"] != expected[place]["callers"]:
            result.other_callers.append(place)
            continue
        result.lines += 1
        for name, variable in expected[place]["variables"].items():
            state = _state(variable, stop["variables"].get(name))
            result.sightings.append(Sighting(place, name, variable["is_argument"], stop["is_inlined"], state))
        for name, value, other in _pairs(expected[place], stop):
            result.values += 1
            if value != other:
                differing.setdefault(place, []).append(Difference(place, name, value, other))

    # The start of a line, or all of its first execution, may have no code left.
    later = _probe(plain, differing, _LATER_HITS) if differing else {}
    for place, differences in differing.items():
        stable = {name for name, _, _ in _pairs(expected[place], found[place])}
        is_later = any(
            stop["callers"] == found[place]["callers"]
            and stable <= {name for name, value, other in _pairs(stop, found[place]) if value == other}
            for stop in later.get(place, [])
        )
        (result.later if is_later else result.wrong).extend(differences)
    return result
