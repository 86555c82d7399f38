"""Statements on memory. Accesses crowd into the start of a few regions, so that they often overlap."""

from lvtools.fuzz.native import floats, integers
from lvtools.fuzz.native.function import Function, Maker
from lvtools.fuzz.native.values import FLOATS, I1, I8, I16, I32, I64, NATIVE, Type, Value, number
from lvtools.toolchain import llvm

_UPDATES = ("xchg", "add", "sub", "and", "nand", "or", "xor", "max", "min", "umax", "umin")
_LENGTHS = (0, 1, 2, 3, 4, 5, 7, 8, 9, 12, 15, 16, 17, 24, 31, 32, 33, 48, 63, 64, 65, 100, 128, 129, 256)


def address(f: Function, size: int, align: int = 1) -> str:
    """Of `size` bytes in some region."""
    base, room = f.rng.choice([it for it in [*f.regions, f.regions[0], f.regions[-1]] if it[1] >= size])
    room = min(room - size, f.rng.choice([8, 32, 32, room]))
    return _within(f, base, room // align, align)


def _within(f: Function, base: str, last: int, align: int) -> str:
    """`base` plus from 0 to `last` times `align`."""
    stride = f.rng.choice([1, 1, 2, 4, 8, 3, 12, 16])
    steps = f.rng.randint(0, last // stride)
    offset = f.rng.randint(0, last - steps * stride) * align
    if not steps or f.chance(0.3):
        if base.startswith("@") and f.chance(0.5):
            return f"getelementptr (i8, ptr {base}, i64 {offset})"
        return f.let(f"getelementptr inbounds i8, ptr {base}, i64 {offset}") if offset else base
    index = f.below(min(steps + 1, 100), f.rng.choice([I64, I64, I32, I8]))
    # A bias that the displacement takes back makes for negative indices and for large displacements.
    if f.chance(0.4):
        large = [1 << 20, -(1 << 29)] * (index.type != I8) + [1 << 31, -(1 << 40)] * (index.type == I64)
        bias = f.rng.choice([-100, -1, 1, 20, *large])
        index, offset = (
            f.binary(f.rng.choice(["add", "add nsw"]), index, bias),
            offset - bias * stride * align,
        )
    elif f.chance(0.4):
        index = f.resize(index, I64)
    if f.chance(0.15):
        scaled = f.binary("mul", f.resize(index, I64, "sext"), stride * align)
        total = f.binary("add", f.binary("add", f.make(I64, f"ptrtoint ptr {base} to i64"), scaled), offset)
        return f.let(f"inttoptr {total} to ptr")
    for step in f.rng.sample([("i8", f"i64 {offset}"), (f"[{stride * align} x i8]", index)], 2):
        base = f.let(f"getelementptr {step[0]}, ptr {base}, {step[1]}")
    return base


def _stored_type(f: Function) -> Type:
    """One that fills its bytes."""
    ty = f.any_type()
    if ty.fields or ty.bits % 8:
        return f.rng.choice(NATIVE) if f.chance(0.8) else Type(8 * f.rng.randint(1, 16))
    return ty


def _place(f: Function, ty: Type) -> str:
    size = ty.size // 8
    align = f.rng.choice([1, size & -size])
    return f"ptr {address(f, size, align)}, align {align}"


def _load(f: Function, ty: Type, place: str) -> Value:
    return f.make(ty, f"load {'volatile ' * f.chance(0.08)}{ty}, {place}")


def _store(f: Function, a: Value, place: str) -> None:
    f.do(f"store {'volatile ' * f.chance(0.08)}{f.settled(a)}, {place}")


def load(f: Function) -> Value:
    a = _load(f, ty := _stored_type(f), _place(f, ty))
    return f.resize(a, f.integer_type()) if ty.is_integer and f.chance(0.4) else a


def store(f: Function) -> None:
    ty = _stored_type(f)
    _store(
        f, f.resize(integers.condition(f), ty) if ty == I8 and f.chance(0.3) else f.operand(ty), _place(f, ty)
    )


def _disturb(f: Function, ty: Type, place: str) -> None:
    """Perhaps writes what was just loaded, before its user."""
    match f.rng.randrange(6):
        case 0:
            _store(f, f.operand(ty), place)
        case 1:
            store(f)
        case 2:
            f.run(1)


def _combine(f: Function, a: Value) -> Value:
    ty = a.type
    if ty.is_integer and f.chance(0.25):
        return f.binary(f.rng.choice(integers.SHIFTS), a, integers.count(f, ty))
    operators = floats.OPERATORS if ty.is_float else [op for op in integers.OPERATORS if op != "mul"]
    op = "mul" if ty.is_integer and f.chance(0.1) else f.rng.choice(operators)
    return f.binary(op, *f.rng.sample([a, f.operand(ty, 0.4)], 2))


def loaded_operand(f: Function) -> Value:
    a = _load(f, ty := _stored_type(f), place := _place(f, ty))
    _disturb(f, ty, place)
    if ty.lanes or f.chance(0.6):
        result = _combine(f, a)
    else:
        predicate = f.rng.choice(floats.PREDICATES if ty.is_float else integers.PREDICATES)
        a = f.binary("and", a, f.operand(ty, 0.8)) if ty.is_integer and f.chance(0.3) else a
        result = f.compare(predicate, *f.rng.sample([a, f.operand(ty, 0.6)], 2))
    _disturb(f, ty, place)
    return f.select(result, *integers.pair(f, ty)) if result.type == I1 and f.chance(0.5) else result


def modification(f: Function) -> None:
    ty = f.rng.choice([*NATIVE, _stored_type(f)])
    old = _load(f, ty, place := _place(f, ty))
    _disturb(f, ty, place)
    new = _combine(f, old)
    _disturb(f, ty, place)
    _store(f, new, place if f.chance(0.9) else _place(f, ty))
    if f.chance(0.3):
        f.keep(f.rng.choice([old, new, f.compare("eq", new, 0) if ty.is_integer else new]))


def round_trip(f: Function) -> Value:
    """A type with padding can be read only from where it was written."""
    ty = f.any_type()
    ty = I1 if ty.is_mask else ty
    slot = f.alloca(str(ty))
    f.do(f"store {f.operand(ty)}, ptr {slot}")
    f.run(f.rng.randrange(2))
    return f.make(ty, f"load {ty}, ptr {slot}")


def pointers(f: Function) -> Value:
    """Only their order and their distance are the same in each build."""
    base, size = f.rng.choice(f.regions)
    a, b = (f"ptr {_within(f, base, size - 8, 1)}" for _ in range(2))
    match f.rng.randrange(4):
        case 0:
            return f.make(I1, f"icmp {f.rng.choice(integers.PREDICATES[:6])} {a}, {b[4:]}")
        case 1:
            ty = f.rng.choice([I64, I32])
            return f.binary("sub", *(f.make(ty, f"ptrtoint {it} to {ty}") for it in (a, b)))
        case 2:
            f.unit.declarations.add("declare ptr @llvm.ptrmask.p0.i64(ptr, i64)")
            chosen = f.let(f"call ptr @llvm.ptrmask.p0.i64({a}, i64 -8)")
        case _:
            chosen = f.let(f"select {integers.condition(f)}, {a}, ptr {address(f, 8)}")
    return f.make(I64, f"load i64, ptr {chosen}, align 1")


def atomic(f: Function) -> None:
    ty = f.rng.choice([*NATIVE, f.rng.choice(FLOATS)])
    place, align = f"ptr {address(f, ty.bits // 8, ty.bits // 8)}", f"align {ty.bits // 8}"
    order, kind = f.rng.choice(["monotonic", "acq_rel", "seq_cst"]), f.rng.randrange(8)
    if kind == 0:
        f.do(f"fence {order.replace('monotonic', 'release')}")
    elif kind == 1:
        f.keep(f.make(ty, f"load atomic {ty}, {place} {order.replace('acq_rel', 'acquire')}, {align}"))
    elif kind == 2:
        f.do(
            f"store atomic {f.settled(f.operand(ty))}, {place} {order.replace('acq_rel', 'release')}, {align}"
        )
    elif ty.is_float:
        op = f.rng.choice(["fadd", "fsub"])
        f.keep(f.make(ty, f"atomicrmw {op} {place}, {f.operand(ty)} {order}, {align}"))
        f.do(f"store {f.settled(f.make(ty, f'load {ty}, {place}'))}, {place}")
    elif kind < 5:
        expected = f.select(f.pick(I1), f.make(ty, f"load {ty}, {place}"), f.operand(ty))
        exchange = f"cmpxchg {place}, {expected}, {f.operand(ty)} {order} monotonic, {align}"
        both = f.let(exchange)
        for index in f.rng.sample([0, 1], f.rng.randint(0, 2)):
            f.keep(f.make((ty, I1)[index], f"extractvalue {{ {ty}, i1 }} {both}, {index}"))
    else:
        old = f.make(ty, f"atomicrmw {f.rng.choice(_UPDATES)} {place}, {f.operand(ty)} {order}, {align}")
        f.keep(*[old] * f.rng.randrange(2))


def _copy(f: Function, name: str, to: str, source: Value | str, length: Value) -> None:
    suffix = f"p0{'' if isinstance(source, Value) else '.p0'}.{length.type}"
    f.intrinsic(f"{name}.{suffix}", None, f"ptr {to}", source, length, number(I1, f.chance(0.05)))


def block(f: Function) -> None:
    most = f.rng.choice([*_LENGTHS, f.rng.randrange(140)])
    ty, to = f.rng.choice([I64, I64, I32]), address(f, most)
    length = f.below(most + 1, ty) if f.chance(0.2) else number(ty, most)
    inline = ".inline" * (length.text[0] != "%" and f.chance(0.15))
    source = f"ptr getelementptr (i8, ptr @table, i64 {f.rng.randrange(64)})" if f.chance(0.3) else "ptr %in"
    match f.rng.randrange(7):
        case 0 | 1:
            _copy(f, f"memset{inline}", to, f.operand(I8, 0.6), length)
        case 2 | 3:
            _copy(f, f"memcpy{inline}", to, source, length)
        case 4 | 5:
            _copy(f, "memmove", to, f"ptr {address(f, most)}", length)
        case _:
            _compare_blocks(f, f.rng.randint(0, 20))


def _compare_blocks(f: Function, size: int) -> None:
    """They are equal but for at most one byte."""
    copy, name = f.alloca("[32 x i8]"), f.rng.choice(["memcmp", "bcmp"])
    _copy(f, "memcpy", copy, "ptr %m", number(I64, 32))
    f.do(f"store {f.pick(I8)}, ptr {f.let(f'getelementptr i8, ptr {copy}, {f.below(32)}')}")
    f.unit.declarations.add(f"declare i32 @{name}(ptr, ptr, i64)")
    order = f.make(I32, f"call i32 @{name}(ptr {copy}, ptr %m, i64 {size})")
    f.keep(f.compare(f.rng.choice(["eq", "ne", *["slt", "sgt"] * (name == "memcmp")]), order, 0))


def _use_region(f: Function, base: str, size: int, align: int) -> None:
    _copy(f, "memcpy", base, "ptr %in", number(I64, size))
    f.regions.append((base, size))
    f.run(f.rng.randint(2, 6))
    f.regions.pop()
    misalignment = f.make(I64, f"call i64 @remainder_of(ptr {base}, i64 {align})")
    f.keep(f.binary("add", f.make(I64, f"call i64 @digest(ptr {base}, i64 {size})"), misalignment))


def variable(f: Function) -> None:
    """It may live twice, and others may have its slot meanwhile."""
    size, align = f.rng.choice([16, 24, 40, 64, 200]), f.rng.choice([16, 16, 16, 16, 32, 64])
    slot = f.alloca(f"[{size} x i8], align {align}")
    marked = [f"i64 {size}"] * (llvm().major < 22) + [f"ptr {slot}"]
    for _ in range(f.rng.choice([1, 1, 2])):
        f.intrinsic("lifetime.start.p0", None, *marked)
        _use_region(f, slot, size, align)
        f.intrinsic("lifetime.end.p0", None, *marked)
        f.run(f.rng.randrange(2))


def dynamic_variable(f: Function) -> None:
    f.unit.declarations |= {"declare ptr @llvm.stacksave.p0()", "declare void @llvm.stackrestore.p0(ptr)"}
    saved, align = f.let("call ptr @llvm.stacksave.p0()"), f.rng.choice([16, 16, 64])
    count = f.binary("add", f.below(f.rng.choice([50, 9000]), f.rng.choice([I16, I32, I64])), 32)
    _use_region(
        f, f.let(f"alloca {f.rng.choice(['i8', 'i32', '[3 x i8]'])}, {count}, align {align}"), 32, align
    )
    f.do(f"call void @llvm.stackrestore.p0(ptr {saved})")


MAKERS: list[Maker] = [
    *[load, store, loaded_operand, modification] * 4,
    *[atomic, block, variable] * 2,
    *[round_trip, pointers, dynamic_variable],
]
