"""Makes a function of a seed, and a module for driver.cpp of several functions."""

import random
from collections.abc import Mapping, Set

from lvtools.fuzz.native import floats, flow, integers, memory, values, vectors
from lvtools.fuzz.native.function import POINTERS, REGION_BYTES, SELF, WIDTHS, Function, Statement, Unit
from lvtools.fuzz.native.values import DOUBLE, I64, Type, Value

_TABLE = "".join(f"\\{byte:02X}" for byte in random.Random(0).randbytes(320))
_LAYOUT = "e-m:e-p270:32:32-p271:32:32-p272:64:64-i64:64-i128:128-f80:128-n8:16:32:64-S128"
_PRELUDE = f"""target datalayout = "{_LAYOUT}"
target triple = "x86_64-unknown-linux-gnu"
@global = hidden global [{REGION_BYTES} x i8] zeroinitializer, align 16
@foreign = external global [{REGION_BYTES} x i8], align 16
"""
_DECLARATIONS = (
    f'@table = private constant [320 x i8] c"{_TABLE}"',
    "declare void @clobber()",
    "declare i64 @digest(ptr, i64)",
    "declare i64 @remainder_of(ptr, i64)",
    "declare i64 @throw_if_zero(i64)",
    "declare i32 @__gxx_personality_v0(...)",
    "declare ptr @__cxa_begin_catch(ptr)",
    "declare void @__cxa_end_catch()",
)
_WEIGHTS = '!0 = !{!"branch_weights", i32 1, i32 2000}\n!1 = !{!"branch_weights", i32 2000, i32 1}\n'


def generate(seed: int) -> Unit:
    """Each has its own few widths and its own mix of statements, so that like meets like."""
    rng = random.Random(seed)
    widths = [rng.choice([8, 16, 32, 32, 64, 64, 128]) for _ in range(WIDTHS)]
    for k in range(rng.choice([0, 0, 1, 2, WIDTHS])):
        widths[k] = rng.choice(
            [rng.randint(1, 128), rng.randint(1, 64), rng.choice([1, 24, 33, 63, 65, 127])]
        )
    makers, types = integers.MAKERS.copy(), [Type(width) for width in widths]
    for more, their_types, likelihood in (
        (floats.MAKERS * 2, values.FLOATS * 2, 0.45),
        (vectors.MAKERS * 2, (*rng.sample(values.VECTORS, 3), rng.choice(values.AGGREGATES)), 0.3),
        (memory.MAKERS, (), 0.6),
        (flow.MAKERS, (), 0.7),
    ):
        if rng.random() < likelihood:
            makers += more
            types += their_types
    unit = Unit(rng, widths, makers, types)
    f = Function(unit, SELF, rng.choice([4, 12, 25, 40]))
    parameters = [Value(I64, "%a"), Value(I64, "%b"), Value(DOUBLE, "%x")]
    f.heading = f"define i64 {SELF}({', '.join([*POINTERS, *map(str, parameters)])}) #0 {flow.PERSONALITY}"
    f.keep(*parameters)
    flow.finish(f, I64, parameters)
    return unit


def text(units: Mapping[int, Unit], attributes: str, dropped: Set[Statement] = frozenset()) -> str:
    bodies = "".join(unit.text(f"f{seed}", dropped) for seed, unit in units.items())
    known = sorted({*_DECLARATIONS, *(line for unit in units.values() for line in unit.declarations)})
    needed = [line for line in known if "@" + line.partition("@")[2].split("(")[0].split()[0] in bodies]
    entry = f"{{ ptr, i64, [{WIDTHS} x i16] }}"
    widths = {seed: ", i16 ".join(map(str, unit.widths)) for seed, unit in units.items()}
    entries = [
        f"{entry} {{ ptr @f{seed}, i64 {seed}, [{WIDTHS} x i16] [i16 {widths[seed]}] }}" for seed in units
    ]
    listed = ",\n  ".join([*entries, f"{entry} zeroinitializer"])
    table = f"@functions = constant [{len(units) + 1} x {entry}] [\n  {listed}]"
    return "\n".join([_PRELUDE + table, "", bodies, *needed, f"attributes #0 = {{ {attributes} }}", _WEIGHTS])
