"""Random addresses, loads, stores, copies and fills, biased towards those that overlap."""

from lvtools.fuzz.builder import OBJECT_SIZE, Builder, Recipe, Value
from lvtools.fuzz.instructions import Statement, compare_pointers, convert, emit

PRELUDE = """
declare i64 @strlen(ptr) nounwind willreturn memory(argmem: read)
declare i32 @strcmp(ptr, ptr) nounwind willreturn memory(argmem: read)
declare i32 @memcmp(ptr, ptr, i64) nounwind willreturn memory(argmem: read)
declare i32 @bcmp(ptr, ptr, i64) nounwind willreturn memory(argmem: read)
@text = constant [12 x i8] c"one\\00once\\00\\FFe\\00"

!0 = !{!"types"}
!1 = !{!"byte", !0, i64 0}
!2 = !{!"word", !1, i64 0}
!3 = !{!"other word", !1, i64 0}
!4 = !{!"pair", !2, i64 0, !2, i64 4}
!5 = !{!"nest", !3, i64 0, !4, i64 4}
!6 = distinct !{!6}
!7 = distinct !{!7, !6}
!8 = !{!7}
"""

_CLASSES = (
    *(f"!tbaa !{{{path}}}" for path in ("!1, !1, i64 0", "!2, !2, i64 0", "!3, !3, i64 0", "!4, !2, i64 0")),
    *(f"!tbaa !{{{path}}}" for path in ("!4, !2, i64 4", "!5, !2, i64 8", "!5, !3, i64 0")),
    *("!alias.scope !8", "!noalias !8"),
)

_STEPS = (
    *[("i8", 1, [("", 0)])] * 3,
    *((type, size, [("", 0)]) for type, size in (("i16", 2), ("i32", 4), ("i64", 8), ("[3 x i8]", 3))),
    ("{ i32, i32 }", 8, [("0", 0), ("1", 4)]),
    ("{ i8, i32 }", 8, [("1", 4)]),
    ("<{ i8, i32 }>", 5, [("1", 1)]),
    ("[2 x [2 x i16]]", 8, [("1", 4), ("0 1", 2), ("1 1", 6), ("0 3", 6)]),
    ("{ i16, [2 x { i8, i16 }] }", 10, [("1", 2), ("1 0 1", 4), ("1 1", 6), ("1 1 1", 8)]),
)
"""Types to step over, each with its size, and with paths into it and their offsets."""

_SIZES = (0, 1, 2, 3, 4, 4, 8, 8, 12, 16)


def address(b: Builder) -> Value:
    """A GEP, forwards or backwards, by a constant, a masked value or a loop's counter."""
    step, size, paths = b.random.choice(_STEPS)
    path, inner = b.random.choice(paths)
    least = most = b.random.choice((0, 1, 2, 3, 4, 4, 8) if step == "i8" else (0, 0, 1, 1, 2, 3))
    counters = [counter for counter in b.counters if counter in b.block.scope]
    behind = [each for each in b.block.scope if each.behind >= size and each.room >= 16 and not each.risky]
    base = index = None
    if behind and b.chance(0.3):
        base = b.random.choice(behind)
        least = most = -b.random.randint(1, base.behind // size)
    elif counters and b.chance(0.4):
        least, most, index = 0, 3, b.random.choice(counters)
    elif most in (1, 3) and b.chance(0.3) and (value := b.operand(b.types[0], safe=True)).width > 2:
        least, index = 0, b.define(value.type, f"and {value}, {most}", risky=False)
    base = base or b.pointer(most * size + inner + 16)
    index = index or b.number(b.random.choice(("i8", "i32", "i64", "i64")), most)
    operands = (base, index, *(Value("i32", field) for field in path.split()))
    return emit(b, Recipe("gep", f"{step}:{least * size + inner}:{most * size + inner}", operands, "ptr"))


def accessed(b: Builder) -> tuple[str, Value]:
    """A type and a place; most often those of an earlier access, or a part of it."""
    earlier = [recipe for recipe in b.recipes[-30:] if recipe.kind == "load" and recipe.type != "ptr"]
    any_type = b.random.choice((*b.types, *b.types, b.random.choice(("i8", "i16", "i32", "i64"))))
    if earlier and b.chance(0.65) and (recipe := b.random.choice(earlier)).operands[0] in b.block.scope:
        place, by = recipe.operands[0], b.random.choice((1, 2, 4))
        if place.room >= 16 + by and b.chance(0.15):
            return any_type, emit(b, Recipe("gep", f"i8:{by}:{by}", (place, b.number("i64", by)), "ptr"))
        return recipe.type if b.chance(0.75) else any_type, place
    return any_type, b.pointer(16)


def touched(b: Builder, type: str, place: Value) -> None:
    b.recipes.append(Recipe("load", "", (place,), type))


def load(b: Builder) -> Value:
    type, place = accessed(b)
    if b.chance(0.06):
        return b.define(type, f"load volatile {type}, {place}, align 1", risky=False)
    return convert(b, emit(b, Recipe("load", "", (place,), type)), type if type in b.types else b.types[0])


def store(b: Builder) -> None:
    type, place = accessed(b)
    value = b.operand(type, safe=b.chance(0.95))
    # What the place held at some earlier time.
    held = [each for each in b.block.scope if each.recipe == Recipe("load", "", (place,), type)]
    value = b.random.choice(held) if held and b.chance(0.4) else value
    b.say(f"store{' volatile' * b.chance(0.05)} {value}, {place}, align 1")
    touched(b, type, place)


def classed(b: Builder) -> None:
    """Accesses that promise not to meet those of another class. The referee drops the runs where they do."""
    if b.chance(0.2):
        b.say("call " + b.intrinsic("void", "experimental.noalias.scope.decl", Value("metadata", "!8")))
    for _ in range(b.random.randint(2, 4)):
        place = b.random.choice(("%p", "%p", "%q", "%q", "@first"))
        tag = b.classes.setdefault(place, b.random.choice(_CLASSES)) if b.chance(0.9) else _CLASSES[0]
        if b.chance(0.5):
            b.say(f"store {b.operand('i32', safe=True)}, ptr {place}, align 1, {tag}")
        else:
            b.say(f"call void (...) @see({b.define('i32', f'load i32, ptr {place}, align 1, {tag}', False)})")


def _length(b: Builder) -> Value:
    if b.chance(0.1):
        return b.define("i64", f"and {convert(b, b.operand(b.types[0], safe=True), 'i64')}, 15", False)
    return b.number("i64", b.random.choice(_SIZES))


def transfer(b: Builder, name: str, to: Value, source: Value, length: Value) -> None:
    overloads = "p0.i64" if name == "memset" else "p0.p0.i64"
    volatile = Value("i1", "true" if b.chance(0.04) else "false")
    b.say("call " + b.intrinsic("void", f"{name}.{overloads}", to, source, length, volatile))
    if to.room >= 16:
        touched(b, b.random.choice(b.types), to)


def fill_part(b: Builder) -> None:
    transfer(b, "memset", accessed(b)[1], b.operand("i8", safe=True), _length(b))


def copy(b: Builder) -> None:
    """Directly, or through a temporary that nothing else sees, while the source may change."""
    to, source, length = accessed(b)[1], accessed(b)[1], _length(b)
    if b.chance(0.15):
        source = Value("ptr", b.random.choice(("@table", "%fixed")), origin="constant")
    if b.chance(0.6):
        # Inputs on which a memcpy overlaps are dropped.
        apart = to.origin != source.origin and "" not in (to.origin, source.origin)
        transfer(b, "memcpy" if b.chance(0.9 if apart else 0.02) else "memmove", to, source, length)
        return
    temporary = Value("ptr", "%temporary")
    transfer(b, "memcpy", temporary, source, length)
    if b.chance(0.4):
        b.random.choice((store, load, fill_part))(b)
    transfer(b, "memcpy", to, temporary, length if b.chance(0.9) else _length(b))


def library(b: Builder) -> None:
    """Only the sign of a comparison is defined, and of bcmp's only whether it is zero."""
    name = b.random.choice(("strlen", "strcmp", "memcmp", "memcmp", "bcmp"))
    texts = [f"ptr getelementptr (i8, ptr @text, i64 {b.random.randrange(12)})" for _ in range(2)]
    if name == "strlen":
        convert(b, b.define("i64", f"call i64 @strlen({texts[0]})", risky=False), b.types[0])
        return
    if name != "strcmp":
        places = ("ptr @text", "ptr @table", str(b.pointer(16)), str(b.pointer(16)))
        texts = [*b.random.choices(places, k=2), f"i64 {b.random.choice((0, 1, 1, 2, 4, 8))}"]
    b.say(f"{(order := b.new_name('%v'))} = call i32 @{name}({', '.join(texts)})")
    predicate = b.random.choice(("eq", "ne") if name == "bcmp" else ("eq", "ne", "slt", "sgt"))
    b.define("i1", f"icmp {predicate} i32 {order}, 0", risky=False)


def load_unchanging(b: Builder) -> None:
    """Reads a constant, or a `noalias readonly` argument. Neither is in scope, so nothing writes to them."""
    offset = b.random.choice((0, 0, 1, 2, 4, 8, 9, 16, 20, 24, 25))
    places = ("%fixed", "@table", *[f"getelementptr (i8, ptr @table, i64 {offset})"] * 2)
    type = b.random.choice((*b.types, "i8", "i16", "i32", "i64"))
    loaded = b.define(type, f"load {type}, ptr {b.random.choice(places)}, align 1", risky=False)
    convert(b, loaded, b.types[0])


def renew(b: Builder) -> None:
    """Ends a stack slot's life and starts another. LLVM 22 reads this older spelling too."""
    if b.slots:
        slot, size = b.random.choice(b.slots), Value("i64", str(OBJECT_SIZE))
        for marker in ("end", "start"):
            b.say("call " + b.intrinsic("void", f"lifetime.{marker}.p0", size, slot))
        fill(b, slot)


def fill(b: Builder, slot: Value) -> None:
    """Gives a fresh stack slot its contents, but for the odd one that stays undefined."""
    if b.chance(0.9):
        arguments = (slot, b.constant("i8"), Value("i64", str(OBJECT_SIZE)), Value("i1", "false"))
        b.say("call " + b.intrinsic("void", "memset.p0.i64", *arguments))


def pointer_in_memory(b: Builder) -> None:
    """Lets an object escape, or finds the one that did, or reads a pointer that may be null."""
    match b.random.randrange(5):
        case 0:
            b.say(f"store {b.pointer(OBJECT_SIZE // 2)}, ptr @escaped")
        case 1:
            b.define("ptr", "load ptr, ptr @escaped", risky=False, room=OBJECT_SIZE // 2)
        case 2:
            b.say(f"store {b.variable('ptr')}, ptr @nullable")
        case _:
            emit(b, Recipe("load", "", (Value("ptr", "@nullable"),), "ptr"))
            compare_pointers(b)


PURE: dict[Statement, float] = {address: 6, load_unchanging: 1.5}

EFFECTS: dict[Statement, float] = {load: 10, store: 11, copy: 3, fill_part: 2, pointer_in_memory: 2}
EFFECTS |= {classed: 1, library: 0.7, renew: 0.5}
