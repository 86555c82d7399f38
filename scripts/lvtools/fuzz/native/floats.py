"""Statements on floats. None lets a NaN's bits, or a result that LLVM leaves open, reach an output."""

import math

from lvtools.fuzz.native.function import Function, Maker
from lvtools.fuzz.native.integers import pair
from lvtools.fuzz.native.values import DOUBLE, FLOAT, FLOATS, I1, I8, I32, I64, Type, Value, number

PREDICATES = (
    "false",
    "true",
    "ord",
    "uno",
    *(a + b for a in "ou" for b in ("eq", "ne", "lt", "le", "gt", "ge")),
)
OPERATORS = ("fadd", "fsub", "fmul", "fdiv")
_ROUNDINGS = ("floor", "ceil", "trunc", "rint", "nearbyint", "round", "roundeven")


def _type(f: Function) -> Type:
    return f.rng.choice(FLOATS)


def arithmetic(f: Function, ty: Type | None = None) -> Value:
    a, b = pair(f, ty or _type(f))
    match f.rng.randrange(10):
        case 0:
            return f.make(a.type, f"fneg {a}")
        case 1:
            return f.apply(f.rng.choice(["fabs", "sqrt"]), a)
        case 2:
            return f.apply("copysign", a, f.settled(b))
    return f.binary(f.rng.choice(OPERATORS), a, b)


def comparison(f: Function) -> Value:
    return f.compare(f.rng.choice(PREDICATES), *pair(f, _type(f)))


def choice(f: Function) -> Value:
    a, b = pair(f, _type(f))
    test, ty = f.compare(f.rng.choice(PREDICATES), a, b), f.rng.choice([a.type, f.any_type()])
    return f.select(test, *(f.rng.sample([a, b], 2) if f.chance(0.4) else pair(f, ty)))


def extreme(f: Function, ty: Type | None = None) -> Value:
    name = f.rng.choice(["min", "max"]) + f.rng.choice(["num", "imum", "imumnum"])
    a, b = pair(f, ty or _type(f))
    # What a signaling NaN gives has changed between versions.
    result = (
        f.apply(name, a, b)
        if name.endswith("imum")
        else f.apply(name, f.settled(a, math.nan), f.settled(b, math.nan))
    )
    return f.binary("fadd", result, 0.0) if name[3:] == "num" else result


def rounding(f: Function) -> Value:
    return f.apply(f.rng.choice(_ROUNDINGS), f.pick(_type(f)))


def routine(f: Function) -> Value:
    a = f.pick(ty := _type(f))
    match f.rng.randrange(6):
        case 0:
            return f.binary("frem", a, f.read(ty))
        case 1:
            return f.apply("pow", f.read(ty), f.read(ty))
        case 2:
            return f.apply("fma", a, *pair(f, ty))
        case 3:
            return f.intrinsic(f"ldexp.{ty.suffix}.i32", ty, a, f.resize(f.pick(I8), I32, "sext"))
        case 4:
            return f.intrinsic(f"lround.i64.{ty.suffix}", I64, f.select(_fits(f, a, 62), a, number(ty, 2.5)))
    return f.apply(f.rng.choice(["sin", "tan", "exp", "exp2", "log", "log2", "log10", "atan"]), f.read(ty))


def exact(f: Function) -> Value:
    """What may round in several ways gets operands so small that it does not round."""
    ty = _type(f)
    a, b, c = (f.cast("sitofp", f.pick(Type(4)), ty) for _ in range(3))
    if f.chance(0.5):
        return f.apply("fmuladd", a, b, c)
    power = number(I32, f.rng.randint(-7, 7)) if f.chance(0.7) else f.below(8, I32)
    return f.intrinsic(f"powi.{ty.suffix}.i32", ty, a, power)


def _fits(f: Function, a: Value, bits: int) -> Value:
    return f.compare("olt", f.apply("fabs", a), 2.0**bits)


def to_integer(f: Function) -> Value:
    a, ty, sign = f.pick(_type(f)), f.integer_type(), f.rng.choice("su")
    if f.chance(0.4):
        return f.intrinsic(f"fpto{sign}i.sat.{ty.suffix}.{a.type.suffix}", ty, a)
    fits = _fits(f, a, ty.bits - (sign == "s"))
    if sign == "u":
        fits = f.binary("and", fits, f.compare("ogt", a, -1.0))
    return f.select(fits, f.cast(f"fpto{sign}i", a, ty), f.operand(ty, 0.8))


def conversion(f: Function) -> Value:
    ty = _type(f)
    match f.rng.randrange(7):
        case 0:
            return f.cast("fpext", f.pick(FLOAT), DOUBLE)
        case 1:
            return f.cast("fptrunc", f.pick(DOUBLE), FLOAT)
        case 2:
            return f.cast("bitcast", f.settled(f.pick(ty)), Type(ty.bits))
        case 3:
            return f.cast("bitcast", f.pick(Type(ty.bits)), ty)
        case 4:
            return f.cast("uitofp nneg", f.binary("lshr", f.pick(Type(ty.bits)), 1), _type(f))
    return f.cast(f.rng.choice(["sitofp", "uitofp"]), f.pick(f.integer_type()), ty)


def classification(f: Function) -> Value:
    """Only an input is sure to be a NaN of a known kind."""
    classes, ty = f.rng.getrandbits(10), _type(f)
    a = f.read(ty) if classes % 4 in (1, 2) else f.pick(ty)
    return f.intrinsic(f"is.fpclass.{ty.suffix}", I1, a, number(I32, classes))


MAKERS: list[Maker] = [
    *[arithmetic] * 5,
    *[comparison, choice, to_integer, conversion] * 2,
    *[extreme, rounding, routine, exact, classification],
]
