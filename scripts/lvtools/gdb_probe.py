"""Runs inside gdb: stops the program at lines, and writes down the variables. See debugger.py."""

import json
import os
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import gdb  # type: ignore[import-not-found, import-untyped, unused-ignore]

_CALLERS = 8
_MEMBERS = 24
_ELEMENTS = 4
_NUMBERS = (gdb.TYPE_CODE_INT, gdb.TYPE_CODE_CHAR, gdb.TYPE_CODE_BOOL, gdb.TYPE_CODE_ENUM)


def _scalar(value: Any, kind: Any) -> str:
    """Addresses differ between builds, so a pointer is only null or not. An empty text is not compared."""
    if kind.code == gdb.TYPE_CODE_FLT:
        return "" if "nan" in (text := repr(float(value))) else text
    if kind.code not in (gdb.TYPE_CODE_PTR, *_NUMBERS):
        return ""
    try:
        number = int(value)
    except gdb.error:
        # gdb 13 converts nothing of 128 bits, but prints it.
        number = int(value.format_string(format="x"), 16)
    # What -ftrivial-auto-var-init=pattern leaves in a variable that has not been assigned.
    if (number % 256**kind.sizeof).to_bytes(kind.sizeof, "big") == b"\xaa" * kind.sizeof:
        return "unassigned"
    return ("pointer" if number else "null") if kind.code == gdb.TYPE_CODE_PTR else str(number)


def _is_missing(value: Any) -> bool:
    """A member behind the last piece of a location reads as 0, and gdb prints it as a synthetic pointer."""
    return bool(
        value.is_optimized_out or value.format_string(format="x", max_depth=0) == "<synthetic pointer>"
    )


def _scalars(value: Any, path: str) -> Iterator[tuple[str, str | None]]:
    """By the path of the member; None for one that gdb does not show."""
    try:
        kind = value.type.strip_typedefs()
        if kind.code == gdb.TYPE_CODE_STRUCT:
            for field in kind.fields():
                # A static member has no position, and a Rust enum's tag no name.
                if hasattr(field, "bitpos") and field.name and not field.artificial:
                    yield from _scalars(value[field], f"{path}.{field.name}")
        elif kind.code == gdb.TYPE_CODE_ARRAY:
            first, last = kind.range()
            for index in range(first, min(last + 1, first + _ELEMENTS)):
                yield from _scalars(value[index], f"{path}[{index}]")
        elif kind.sizeof:
            yield path, None if _is_missing(value) else _scalar(value, kind)
    except (gdb.error, ValueError):
        yield path, None


def _variable(symbol: Any, frame: Any) -> dict[str, Any]:
    try:
        scalars = dict(
            each for each, _ in zip(_scalars(symbol.value(frame), ""), range(_MEMBERS), strict=False)
        )
    except gdb.error:
        scalars = {"": None}
    has_location = symbol.addr_class != gdb.SYMBOL_LOC_OPTIMIZED_OUT
    return {"is_argument": symbol.is_argument, "has_location": has_location, "scalars": scalars}


def _variables(frame: Any, line: int) -> dict[str, Any]:
    """By name and line of declaration. A local is in scope before that line, but holds nothing yet."""
    found: dict[str, Any] = {}
    block = frame.block()
    while block:
        for symbol in block:
            is_local = symbol.is_variable and symbol.addr_class != gdb.SYMBOL_LOC_STATIC
            if symbol.is_argument or (is_local and 0 < symbol.line < line):
                name = symbol.name if symbol.is_argument else f"{symbol.name}:{symbol.line}"
                # gdb may list an inlined variable a second time, from the abstract function.
                if name not in found or not found[name]["has_location"]:
                    found[name] = _variable(symbol, frame)
        block = None if block.function else block.superblock
    return found


def _place(frame: Any) -> str:
    where = frame.find_sal()
    return f"{os.path.realpath(where.symtab.fullname())}:{where.line}" if where.symtab else ""


def _stop(frame: Any) -> dict[str, Any]:
    callers: list[str] = []
    caller = frame.older()
    while caller and len(callers) < _CALLERS:
        callers.append(os.path.basename(_place(caller)))
        caller = caller.older()
    return {
        "function": frame.name(),
        "is_inlined": frame.type() == gdb.INLINE_FRAME,
        "callers": callers,
        "variables": _variables(frame, frame.find_sal().line),
    }


def _returns(address: int) -> Iterator[int]:
    """Where the calls return to, in the piece of a line that starts there."""
    code = gdb.selected_inferior().architecture().disassemble(address, gdb.find_pc_line(address).last)
    return (each["addr"] + each["length"] for each in code if each["asm"].startswith("call"))


def _breakpoints(place: str, within: bool) -> list[Any]:
    """`within` stops at every piece of the line's code and after its calls, not only where `break` would."""
    try:
        found = [each for each in gdb.decode_line(place)[1] if each.line == int(place.rpartition(":")[2])]
    except gdb.error:
        return []
    if not found or not within:
        return [gdb.Breakpoint(place, internal=True)] if found else []
    addresses = {row.pc for each in found for row in each.symtab.linetable() if row.line == each.line}
    addresses |= {after for address in addresses for after in _returns(address)}
    return [gdb.Breakpoint(f"*{address}", internal=True) for address in addresses]


def _visit(places: list[str], hits: int) -> dict[str, list[Any]]:
    waiting = {place: each for place in places if (each := _breakpoints(place, hits > 1))}
    owners = {point.number: place for place, points in waiting.items() for point in points}
    left = dict.fromkeys(waiting, hits)
    stops: dict[str, list[Any]] = {}
    events: list[Any] = []
    gdb.events.stop.connect(events.append)
    while waiting and gdb.selected_inferior().pid:
        try:
            gdb.execute("continue", to_string=True)
        except gdb.error as error:
            # gdb may ask for a thread's registers just as the program ends.
            if "No such process" in str(error):
                break
            raise
        event = events.pop() if events else None
        if isinstance(event, gdb.SignalEvent):
            raise RuntimeError(f"the program got {event.stop_signal}")
        for place in {owners[point.number] for point in getattr(event, "breakpoints", ())}:
            if _place(frame := gdb.newest_frame()) == place:
                stops.setdefault(place, []).append(_stop(frame))
            left[place] -= 1
            if not left[place]:
                for point in waiting.pop(place):
                    point.delete()
    return stops


def main() -> None:
    exchange = Path(os.environ["PROBE_FILE"])
    request = json.loads(exchange.read_text())
    for setting in ("breakpoint always-inserted on", "disable-randomization off", "auto-solib-add off"):
        gdb.execute(f"set {setting}")
    gdb.execute("set print frame-arguments none")
    gdb.execute("set startup-with-shell off")
    # Each library that is loaded has gdb look up all breakpoints again, so they are set afterwards.
    gdb.execute("tbreak -qualified main")
    gdb.execute("run")
    gdb.execute("set language c")
    exchange.write_text(json.dumps(_visit(request["places"], request["hits"])))


main()
