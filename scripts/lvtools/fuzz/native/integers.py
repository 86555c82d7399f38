"""Statements on integers of any width, and the idioms that x86 has instructions for."""

from lvtools.fuzz.native.function import Function, Maker
from lvtools.fuzz.native.values import I1, I8, I32, I64, NATIVE, Type, Value, edge, number

PREDICATES = ("eq", "ne", "ult", "ule", "ugt", "uge", "slt", "sle", "sgt", "sge")
OPERATORS = ("add", "sub", "mul", "and", "or", "xor")
SHIFTS = ("shl", "lshr", "ashr")
EXTREMES = ("umin", "umax", "smin", "smax")
SATURATING = ("uadd.sat", "usub.sat", "sadd.sat", "ssub.sat")


def pair(f: Function, ty: Type) -> tuple[Value, Value]:
    a = f.operand(ty, 0.08)
    return a, a if f.chance(0.04) else f.operand(ty)


def count(f: Function, ty: Type) -> Value:
    """What a `ty` can be shifted by."""
    if f.chance(0.5):
        return number(ty, f.rng.choice([f.rng.randrange(ty.bits), ty.bits - 1, ty.bits // 2, 1 % ty.bits]))
    if ty in NATIVE and f.chance(0.3):
        # A value's top bits are in range without a mask.
        a = f.pick(f.rng.choice([ty, ty, I8, I32, I64]))
        return f.resize(f.binary("lshr", a, a.type.bits + 1 - ty.bits.bit_length()), ty)
    return f.resize(f.below(ty.bits, f.rng.choice([ty, ty, I8, I32])), ty, "zext")


def arithmetic(f: Function) -> Value:
    return f.binary(f.rng.choice(OPERATORS), *pair(f, f.integer_type()))


def shift(f: Function) -> Value:
    ty = f.integer_type()
    return f.binary(f.rng.choice(SHIFTS), f.operand(ty, 0.15), count(f, ty))


def division(f: Function) -> None:
    ty, sign = f.integer_type(), f.rng.choice("us")
    a, b = f.operand(ty, 0.05), f.pick(ty)
    if ty == I1:
        sign, b = "u", number(ty, 1)
    elif f.chance(0.6):
        b = number(ty, f.rng.choice([edge(f.rng, ty.bits), f.rng.choice([3, 5, 7, 10, 14, -7, 1000, 65521])]))
        b = number(ty, 1) if b.text == "0" or (sign, b.text) == ("s", "-1") else b
    else:
        is_bad = f.compare("eq", b, 0)
        if sign == "s":
            overflows = f.binary("and", f.compare("eq", a, 1 << (ty.bits - 1)), f.compare("eq", b, -1))
            is_bad = f.binary("or", is_bad, overflows)
        b = f.select(is_bad, number(ty, 1), b)
    if f.chance(0.15):
        f.keep(f.binary(f"{sign}div exact", f.binary("sub", a, f.binary(f"{sign}rem", a, b)), b))
    else:
        f.keep(*(f.binary(sign + op, a, b) for op in f.rng.sample(["div", "rem"], f.rng.choice([1, 1, 2]))))


def comparison(f: Function) -> Value:
    return f.compare(f.rng.choice(PREDICATES), *pair(f, f.integer_type()))


def test_of_result(f: Function) -> Value:
    """Compares with zero what may have set the flags."""
    result = f.rng.choice([arithmetic, shift])(f)
    if f.chance(0.5):
        f.keep(result)
    if f.chance(0.3):
        f.run(1)
    return f.compare(f.rng.choice(PREDICATES), result, f.rng.choice([0, 0, 0, -1, 1]))


def bit_test(f: Function) -> Value:
    ty = f.integer_type()
    a, at = f.operand(ty, 0.15), count(f, ty)
    match f.rng.randrange(4):
        case 0:
            return f.resize(f.binary("lshr", a, at), I1)
        case 1:
            masked = f.binary("and", f.binary("lshr", a, at), 1)
        case 2:
            masked = f.binary("and", a, f.binary("shl", number(ty, 1), at))
        case _:
            masked = f.binary("and", a, f.operand(ty, 0.8))
    return f.compare(f.rng.choice(["eq", "ne"]), masked, 0)


def condition(f: Function) -> Value:
    match f.rng.randrange(10):
        case 0:
            return f.binary(f.rng.choice(["and", "or", "xor"]), condition(f), condition(f))
        case 1:
            arms = [condition(f), number(I1, f.rng.randrange(2))]
            return f.select(comparison(f), *f.rng.sample(arms, 2))
        case 2:
            return f.binary("xor", condition(f), 1)
        case 3 | 4:
            return f.pick(I1)
        case 5:
            return overflow(f)
    return f.rng.choice([comparison, comparison, test_of_result, bit_test])(f)


def choice(f: Function) -> None:
    """Of any type. One condition may serve several."""
    test = condition(f)
    for _ in range(f.rng.choice([1, 1, 2, 3])):
        ty = f.any_type()
        f.keep(f.select(test, f.operand(ty), f.operand(ty)))


def conversion(f: Function) -> Value:
    narrow = f.resize(f.pick(f.integer_type()), Type(f.rng.randint(1, 128)) if f.chance(0.3) else I32)
    return f.binary("xor", f.resize(narrow, ty := f.integer_type()), f.operand(ty))


def extension(f: Function) -> None:
    a = f.rng.choice([arithmetic, shift, condition])(f)
    if (result := f.resize(a, f.integer_type())) != a:
        f.keep(result)


def overflow(f: Function) -> Value:
    """Keeps the result or not, and gives the flag."""
    ty, op = f.integer_type(), f.rng.choice(["add", "sub", "mul"])
    ty = Type(128) if op == "mul" and ty.bits > 64 else ty
    name = f"{f.rng.choice('us')}{op}.with.overflow.{ty.suffix}"
    both = f.intrinsic(name, Type(fields=(ty, I1)), *pair(f, ty))
    if f.chance(0.8):
        f.keep(f.make(ty, f"extractvalue {both}, 0"))
    return f.make(I1, f"extractvalue {both}, 1")


def of_two(f: Function) -> Value:
    a, b = pair(f, f.integer_type())
    if f.chance(0.15):
        ty = f.rng.choice([I8, I32, Type(2), I64])
        return f.intrinsic(f"{f.rng.choice('us')}cmp.{ty.suffix}.{a.type.suffix}", ty, a, b)
    return f.apply(f.rng.choice(EXTREMES + SATURATING), a, b)


def of_one(f: Function) -> Value:
    a = f.pick(ty := f.integer_type())
    name = f.rng.choice(["ctpop", "ctlz", "cttz", "abs", "bitreverse", *["bswap"] * 2 * (ty.bits % 16 == 0)])
    if name in ("ctpop", "bitreverse", "bswap"):
        return f.apply(name, a)
    if f.chance(0.6):
        return f.apply(name, a, number(I1, 0))
    is_excluded = f.compare("eq", a, 1 << (ty.bits - 1) if name == "abs" else 0)
    return f.select(is_excluded, f.operand(ty, 0.7), f.apply(name, a, number(I1, 1)))


def funnel(f: Function) -> Value:
    a = f.pick(ty := f.integer_type())
    b, by = a if f.chance(0.5) else f.operand(ty), count(f, ty) if f.chance(0.5) else f.operand(ty)
    return f.apply(f.rng.choice(["fshl", "fshr"]), a, b, by)


def rotation(f: Function) -> Value:
    """Spelled with shifts."""
    a = f.pick(ty := f.rng.choice(NATIVE))
    by = count(f, ty)
    rest = f.binary("and", f.binary("sub", number(ty, 0), by), ty.bits - 1)
    there, back = f.rng.sample(["shl", "lshr"], 2)
    return f.binary("or", f.binary(there, a, by), f.binary(back, a, rest))


def scaled_sum(f: Function) -> Value:
    """What `lea` computes, and what it nearly does."""
    a, scale = f.pick(ty := f.rng.choice([I32, I64, f.integer_type()])), f.rng.randrange(5) % ty.bits
    if f.chance(0.3):
        total = f.binary("mul", a, f.rng.choice([2, 3, 4, 5, 6, 8, 9, 10, 12, 24, -1, -3]))
    else:
        total = f.binary("shl", a, scale)
        if f.chance(0.3):
            total = f.binary("or disjoint", total, f.rng.randrange(1 << scale))
    for _ in range(f.rng.randint(1, 3)):
        terms = [total, f.operand(ty, 0.5)]
        total = f.binary(f.rng.choice(["add", "add", "add", "sub"]), *f.rng.sample(terms, 2))
    return total


def bit_trick(f: Function) -> Value:
    a = f.pick(ty := f.integer_type())
    one, logic = number(ty, 1), f.rng.choice(["and", "or", "xor"])
    match f.rng.randrange(8):
        case 0:
            return f.binary(logic, a, f.binary("add", a, f.rng.choice([-1, -1, 1])))
        case 1:
            return f.binary(logic, a, f.binary("sub", number(ty, 0), a))
        case 2:
            return f.binary(logic, f.binary("xor", f.pick(ty), -1), a)
        case 3:
            return f.binary(logic, a, f.binary("shl", one, count(f, ty)))
        case 4:
            return f.binary("and", a, f.binary("xor", f.binary("shl", one, count(f, ty)), -1))
        case 5:
            return f.binary("and", a, f.binary("add", f.binary("shl", one, count(f, ty)), -1))
        case 6:
            mask = (1 << f.rng.choice([8, 16, 32, f.rng.randint(1, ty.bits)])) - 1
            return f.binary("and", f.binary(f.rng.choice(SHIFTS), a, count(f, ty)), mask)
    by = count(f, ty)
    return f.binary(f.rng.choice(SHIFTS), f.binary(f.rng.choice(SHIFTS), a, by), by)


def part(f: Function) -> Value:
    """What `movzx` and `movsx` compute, and comparisons that need no extension."""
    small, middle, large = sorted(f.rng.sample(NATIVE, 3), key=lambda ty: ty.bits)
    mask, spare = (1 << small.bits) - 1, middle.bits - small.bits
    match f.rng.randrange(5):
        case 0:
            return f.binary("and", f.resize(f.pick(large), middle), mask)
        case 1:
            return f.resize(f.binary("and", f.pick(middle), mask), large)
        case 2:
            return f.resize(f.resize(f.pick(small), middle), large)
        case 3:
            return f.binary(f.rng.choice(SHIFTS[1:]), f.binary("shl", f.pick(middle), spare), spare)
    return f.compare(f.rng.choice(PREDICATES), *(f.resize(f.pick(small), large) for _ in range(2)))


def one_bit(f: Function) -> Value:
    """Sets, flips, clears or tests it."""
    a = f.pick(ty := f.rng.choice([I32, I64]))
    match f.rng.randrange(3):
        case 0:
            return f.binary(f.rng.choice(["or", "xor"]), a, f.binary("shl", number(ty, 1), count(f, ty)))
        case 1:
            return f.binary("and", a, f.apply("fshl", number(ty, -2), number(ty, -2), f.pick(ty)))
    power = 1 << f.rng.randrange(ty.bits)
    return f.compare(f.rng.choice(["eq", "ne"]), f.binary("and", a, power), power)


def carry(f: Function) -> Value:
    """Adds a condition, or chooses by one between what is compared."""
    a, b = pair(f, ty := f.integer_type())
    test = f.compare(f.rng.choice(PREDICATES), f.binary("add", a, b) if f.chance(0.3) else a, b)
    if f.chance(0.4):
        return f.select(test, *f.rng.sample([a, b, f.binary("sub", a, b), number(ty, 0), number(ty, -1)], 2))
    return f.binary(f.rng.choice(OPERATORS), f.pick(ty), f.resize(test, ty))


def widened(f: Function) -> None:
    """An operation at twice the width, where it cannot wrap, and its halves."""
    ty, sign = f.rng.choice([*NATIVE, I64]), f.rng.choice(["zext", "sext"])
    a, b = (f.resize(it, Type(2 * ty.bits), sign) for it in pair(f, ty))
    whole = f.binary(f"{f.rng.choice(['mul', 'mul', 'add'])} {'nuw' if sign == 'zext' else 'nsw'}", a, b)
    high = f.resize(f.binary(f.rng.choice(SHIFTS[1:]), whole, ty.bits), ty)
    f.keep(*f.rng.sample([whole, high, f.resize(whole, ty)], f.rng.randint(1, 2)))


def hint(f: Function) -> Value:
    """What changes no value."""
    a = f.pick(ty := f.integer_type())
    match f.rng.randrange(4):
        case 0:
            return f.apply("expect", a, number(ty, 0))
        case 1:
            return f.cast("zext nneg", f.binary("lshr", f.pick(I32), 1), I64)
        case 2:
            a = f.pick(ty := f.rng.choice(NATIVE))
            return f.make(ty, f'call {ty} asm sideeffect "", "=r,0,~{{flags}}"({a})')
    return f.make(ty, f"freeze {a}")


MAKERS: list[Maker] = [
    *[arithmetic] * 4,
    *[shift, division, condition, choice, extension, of_two, of_one, scaled_sum, bit_trick] * 2,
    *[conversion, overflow, funnel, rotation, part, one_bit, carry, widened, hint],
]
