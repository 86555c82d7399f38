"""Statements on vectors of up to 128 bits and on small aggregates, of the kinds that our generator takes."""

from lvtools.fuzz.native import floats, integers
from lvtools.fuzz.native.function import Function, Maker
from lvtools.fuzz.native.integers import pair
from lvtools.fuzz.native.values import (
    AGGREGATES,
    FLOAT_VECTORS,
    I32,
    SHORT_VECTORS,
    VECTORS,
    WHOLE_VECTORS,
    Type,
    Value,
    number,
)

_INTEGERS = (*WHOLE_VECTORS, *WHOLE_VECTORS, *SHORT_VECTORS)
_WHOLE = tuple(ty for ty in VECTORS if ty.size == 128)


def _type(f: Function, among: tuple[Type, ...]) -> Type:
    """Most often one that the function has already."""
    known = [it.type for it in f.pool if it.type in among]
    return f.rng.choice(known if known and f.chance(0.6) else among)


def arithmetic(f: Function) -> Value:
    a, b = pair(f, ty := _type(f, _INTEGERS))
    shifts, named = integers.SHIFTS, integers.EXTREMES + integers.SATURATING
    if (op := f.rng.choice([*integers.OPERATORS, *shifts, *named])) in named:
        return f.apply(op, a, b)
    return f.binary(op, a, f.rng.randrange(ty.bits) if op in shifts else b)


def float_arithmetic(f: Function) -> Value:
    return (floats.extreme if f.chance(0.2) else floats.arithmetic)(f, _type(f, FLOAT_VECTORS))


def comparison(f: Function) -> Value:
    ty = _type(f, (*_WHOLE, *_WHOLE, *SHORT_VECTORS))
    known = floats.PREDICATES if ty.is_float else integers.PREDICATES
    return f.compare(f.rng.choice(known), *pair(f, ty))


def _low_bits(f: Function) -> Value:
    """Often of the signs, as rustc asks for them."""
    a = f.pick(ty := _type(f, _INTEGERS))
    if f.chance(0.6):
        a = f.binary("lshr", a, ty.bits - f.rng.choice([1, 1, 2]))
    return f.cast("trunc", a, Type(1, lanes=ty.lanes))


def masked(f: Function) -> Value:
    mask = _low_bits(f) if f.chance(0.3) else comparison(f)
    lanes = mask.type.lanes
    if f.chance(0.3):
        mask = f.binary(f.rng.choice(["and", "or", "xor"]), mask, f.operand(mask.type))
    match f.rng.randrange(6):
        case 0:
            return f.cast("bitcast", mask, Type(lanes))
        case 1:
            return f.resize(mask, f.rng.choice([ty for ty in _INTEGERS if ty.lanes == lanes]))
        case 2:
            return _lane(f, mask)
    return f.select(mask, *pair(f, f.rng.choice([ty for ty in VECTORS if ty.lanes == lanes])))


def _lane(f: Function, a: Value) -> Value:
    index = number(I32, f.rng.randrange(a.type.lanes))
    if f.chance(0.5):
        return f.make(a.type.lane, f"extractelement {a}, {index}")
    return f.make(a.type, f"insertelement {a}, {f.operand(a.type.lane)}, {index}")


def lane(f: Function) -> Value:
    return _lane(f, f.operand(_type(f, VECTORS), 0.1))


def assembled(f: Function) -> Value:
    """From one scalar for all lanes, or from one for each."""
    ty = _type(f, VECTORS)
    result, is_splat = Value(ty, "poison"), ty.lanes > 4 or f.chance(0.5)
    if f.chance(0.3):
        value, other = f.pick(ty.lane), f.rng.randrange(3 * ty.lanes)
        for index in range(ty.lanes):
            own = f.pick(ty.lane) if index == other else value
            result = f.make(ty, f"insertelement {result}, {own}, i32 {index}")
        return result
    for index in [0] if is_splat else f.rng.sample(range(ty.lanes), ty.lanes):
        result = f.make(ty, f"insertelement {result}, {f.pick(ty.lane)}, i64 {index}")
    return f.shuffle(result, Value(ty, "poison"), [0] * ty.lanes) if is_splat else result


def shuffle(f: Function) -> Value:
    a, b = pair(f, ty := _type(f, VECTORS))
    lanes = f.rng.choice([it.lanes for it in VECTORS if it.lane == ty.lane])
    if f.chance(0.8 if ty.bits >= 32 else 0.3):
        return f.shuffle(a, b, [f.rng.randrange(2 * ty.lanes) for _ in range(lanes)])
    if lanes < ty.lanes and f.chance(0.4):
        return f.shuffle(a, b, range(lanes))
    start = f.rng.choice([0, ty.lanes // 2]) if ty.size == 128 else 0
    return f.shuffle(a, b, [start + k // 2 + k % 2 * ty.lanes for k in range(min(lanes, 2 * ty.lanes))])


def conversion(f: Function) -> Value:
    ty = f.rng.choice(FLOAT_VECTORS)
    words, (_, doubles, singles) = Type(32, lanes=ty.lanes), FLOAT_VECTORS
    match f.rng.randrange(7):
        case 0:
            return f.cast("sitofp", f.pick(words), ty)
        case 1:
            # A quarter of any word fits a word again, however it rounds.
            whole = f.cast("sitofp", f.pick(words), ty)
            return f.cast("fptosi", f.binary("fmul", whole, f.rng.uniform(-0.25, 0.25)), words)
        case 2:
            return f.cast("fpext", f.pick(singles), doubles)
        case 3:
            return f.cast("fptrunc", f.pick(doubles), singles)
        case 4:
            a = f.pick(_type(f, WHOLE_VECTORS[1:]))
            narrower = [it for it in SHORT_VECTORS if it.lanes == a.type.lanes]
            return f.resize(a, f.rng.choice(narrower))
    a = f.pick(ty := _type(f, SHORT_VECTORS))
    return f.resize(a, f.rng.choice([it for it in _INTEGERS if it.lanes == ty.lanes and it.bits > ty.bits]))


def reinterpretation(f: Function) -> Value:
    ty = _type(f, VECTORS)
    others = [Type(ty.size), *(it for it in VECTORS if it.size == ty.size and it != ty)]
    source, target = f.rng.sample([ty, f.rng.choice(others + [Type(64, True)] * (ty.size == 64))], 2)
    return f.cast("bitcast", f.settled(f.pick(source)), target)


def reduction(f: Function) -> Value:
    a = f.pick(_type(f, _INTEGERS))
    operation = f.rng.choice(["add", "and", "or", "xor", "mul", *integers.EXTREMES])
    name = f"vector.reduce.{operation}.{a.type.suffix}"
    return f.intrinsic(name, a.type.lane, a)


def aggregate(f: Function) -> Value:
    whole = f.operand(ty := _type(f, AGGREGATES), 0.15)
    path = list[int]()
    while ty.fields and (not path or f.chance(0.7)):
        path.append(f.rng.randrange(len(ty.fields)))
        ty = ty.fields[path[-1]]
    indices = ", ".join(map(str, path))
    if f.chance(0.4):
        return f.make(ty, f"extractvalue {whole}, {indices}")
    return f.make(whole.type, f"insertvalue {whole}, {f.operand(ty)}, {indices}")


MAKERS: list[Maker] = [
    *[arithmetic, float_arithmetic, masked, lane, shuffle] * 3,
    *[conversion, reinterpretation, aggregate] * 2,
    *[comparison, assembled, reduction],
]
