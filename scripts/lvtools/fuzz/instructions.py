"""Random instructions, biased towards the repeats and near-repeats that an optimizer acts on."""

from collections.abc import Callable
from dataclasses import replace

from lvtools.fuzz.builder import Builder, Recipe, Value

_WRAP = ("nuw", "nsw")
_FLAGS = {"add": _WRAP, "sub": _WRAP, "mul": _WRAP, "shl": _WRAP, "trunc": _WRAP, "or": ("disjoint",)}
_FLAGS |= {"zext": ("nneg",), **dict.fromkeys(("lshr", "ashr", "udiv", "sdiv"), ("exact",))}
PLAIN = ("add", "sub", "mul", "and", "or", "xor")
SHIFTS = ("shl", "lshr", "ashr")
DIVISIONS = ("udiv", "urem", "sdiv", "srem")
PREDICATES = ("eq", "ne", "ult", "ule", "ugt", "uge", "slt", "sle", "sgt", "sge")
PAIRWISE = ("smin", "smax", "umin", "umax", "uadd.sat", "sadd.sat", "usub.sat", "ssub.sat")
_CHECKED = tuple(f"{sign}{name}.with.overflow" for sign in "us" for name in ("add", "sub", "mul"))
_FAMILIES = (PLAIN, SHIFTS, PREDICATES, PAIRWISE, _CHECKED, ("zext", "sext"), ("ctlz", "cttz", "abs"))


def _range(b: Builder, type: str) -> tuple[str, str]:
    low = int(b.constant(type).name)
    high = low + b.random.randrange(1, min(1 << int(type[1:]), b.random.choice((3, 300))))
    b.bounds += [low, high]
    return str(low), b.number(type, high).name


def _load_promises(b: Builder, type: str) -> str:
    if type[0] == "i" and b.chance(b.flag_rate):
        low, high = _range(b, type)
        return f", !range !{{{type} {low}, {type} {high}}}"
    return ", !nonnull !{}" if type == "ptr" and b.chance(0.3) else ""


def emit(b: Builder, recipe: Recipe, required: tuple[str, ...] = ()) -> Value:
    """Writes a recipe out, with metadata, attributes and all but the `required` flags drawn afresh."""
    operation, operands, type = recipe.operation, recipe.operands, recipe.type
    first, last, listed = operands[0], operands[-1], ", ".join(map(str, operands))
    promise, room = "", 0
    match recipe.kind:
        case "binary":
            promise = b.flags(*_FLAGS.get(operation, ()), required=required)
            text = f"{operation}{promise} {first}, {last.name}"
            if operation in SHIFTS and not (last.name.isdecimal() and int(last.name) < last.width):
                promise = "amount"
        case "compare":
            promise = b.flags("samesign", required=required) if first.type != "ptr" else ""
            text = f"icmp{promise} {operation} {first}, {last.name}"
        case "cast":
            promise = b.flags(*_FLAGS.get(operation, ()), required=required)
            text = f"{operation}{promise} {first} to {type}"
        case "gep":
            # The operation is the stepped type, the least offset and the greatest.
            step, least, most = operation.split(":")
            flags = ("", " inbounds", " inbounds", " nusw", " inbounds nuw", " nuw")
            flag = b.random.choice(flags[:4] if operands[1].name[0] == "-" else flags)
            text = f"getelementptr{flag} {step}, {listed}"
            extent = {"room": first.room - int(most), "behind": first.behind + int(least)}
            return b.define(
                type, text, first.risky or operands[1].risky, recipe, origin=first.origin, **extent
            )
        case "load":
            promise = _load_promises(b, type)
            noundef = ", !noundef !{}" if not promise and b.chance(0.03) else ""
            text = f"load {type}, {first}, align 1{promise}{noundef}"
            promise += "pointer" if type == "ptr" else ""
        case "intrinsic":
            noundef = "noundef " if b.chance(0.05) else ""
            text = f"call {noundef}" + b.intrinsic(type, f"{operation}.{first.type}", *operands)
            promise = "flag" if last.name == "true" else ""
        case "call":
            promise = " range(i32 {}, {})".format(*_range(b, type)) if b.chance(b.flag_rate) else ""
            text = f"call{promise} {type} @{operation}({listed})"
        case _:
            text = operation.format(listed)
            room = min(value.room for value in operands[1:]) if type == "ptr" else 0
    return b.define(type, text, bool(promise) or any(value.risky for value in operands), recipe, room)


def _related(b: Builder, value: Value) -> Value:
    """A second operand for `value`: often itself or one of its own operands, as identities need."""
    parts = [part for part in value.recipe.operands if part.type == value.type] if value.recipe else []
    if parts and b.chance(0.35):
        return b.random.choice(parts)
    return _twin(b, value) if b.chance(0.08) else b.operand(value.type)


def _pair(b: Builder, type: str, safe: bool = False) -> tuple[Value, Value]:
    first = b.variable(type, safe) if b.chance(0.7) else None
    first = first or b.operand(type, safe)
    second = _related(b, first)
    second = b.constant(type) if safe and second.risky else second
    return (second, first) if b.chance(0.2) else (first, second)


def binary(b: Builder) -> Value:
    type = b.integer_type()
    return emit(b, Recipe("binary", b.random.choice(PLAIN), _pair(b, type), type))


def shift(b: Builder) -> Value:
    type = b.integer_type()
    value, amount = _pair(b, type)
    if b.chance(0.6):
        amount = b.number(type, b.random.choice((0, 1, value.width - 1, b.random.randrange(value.width + 1))))
    return emit(b, Recipe("binary", b.random.choice(SHIFTS), (value, amount), type))


def division(b: Builder, divisor: Value | None = None) -> Value:
    """`divisor`, if given, is known not to be zero here."""
    type = divisor.type if divisor else b.random.choice(b.types)
    dividend, operation = b.operand(type), b.random.choice(DIVISIONS)
    if not divisor:
        divisor = b.operand(type, safe=True)
        if divisor.name in ("0", "-1") or divisor.name[0] == "%":
            divisor = b.define(type, f"or {divisor}, 1", risky=False)
            operation = b.random.choice(DIVISIONS[:2]) if b.chance(0.9) else operation
    return emit(b, Recipe("binary", operation, (dividend, divisor), type))


def compare(b: Builder, safe: bool = False) -> Value:
    predicate = b.random.choice(PREDICATES[:2] if b.chance(0.3) else PREDICATES)
    return emit(b, Recipe("compare", predicate, _pair(b, b.random.choice(b.types), safe), "i1"))


def probe(b: Builder) -> Value:
    """Compares a recent value with a number at the edge of what its range may be."""
    value = b.variable(b.random.choice(b.types)) or b.constant(b.types[0])
    edges, parts = [0, 1 << (value.width - 1), *b.bounds[-4:]], [value]
    for part in parts:
        if part.name.lstrip("-").isdecimal():
            edges += [int(part.name), (1 << value.width) >> (int(part.name) % value.width)]
        elif part.recipe and len(parts) < 8:
            parts += [operand for operand in part.recipe.operands if operand.type[0] == "i"]
            edges.append(1 << part.width)
    edge = b.number(value.type, b.random.choice(edges) + b.random.choice((-1, 0, 0, 1)))
    return emit(b, Recipe("compare", b.random.choice(PREDICATES), (value, edge), "i1"))


def _any_load(b: Builder) -> Value:
    return emit(b, Recipe("load", "", (b.pointer(16),), b.random.choice(b.types)))


def twins(b: Builder) -> None:
    """Chooses between two values that differ only in what they promise, and probes the choice."""
    one = b.random.choice((binary, _any_load, cast, intrinsic))(b)
    if one.recipe:
        other = emit(b, one.recipe)
        emit(b, Recipe("plain", "select {}", (b.operand("i1"), *b.random.sample((one, other), 2)), one.type))
        probe(b)


def compare_pointers(b: Builder) -> Value:
    other = b.pointer(1) if b.chance(0.4) else Value("ptr", "null")
    operands = (b.variable("ptr") or other, other)
    return emit(b, Recipe("compare", b.random.choice(PREDICATES[:2]), operands, "i1"))


def convert(b: Builder, value: Value, type: str) -> Value:
    if value.type == type:
        return value
    operation = "trunc" if value.width > int(type[1:]) else b.random.choice(("zext", "sext"))
    return emit(b, Recipe("cast", operation, (value,), type))


def cast(b: Builder) -> Value:
    return convert(b, b.operand(b.integer_type()), b.integer_type())


def select(b: Builder) -> Value:
    condition, type = b.operand("i1"), b.integer_type()
    arms = _pair(b, type)
    if condition.recipe and condition.recipe.kind == "compare" and b.chance(0.4):
        arms = (condition.recipe.operands[0], condition.recipe.operands[1])
        arms = arms[::-1] if b.chance(0.5) else arms
    elif b.chance(0.15):
        arms = (b.pointer(16), b.pointer(16) if b.chance(0.5) else Value("ptr", "null", risky=True))
    return emit(b, Recipe("plain", "select {}", (condition, *arms), arms[0].type))


def freeze(b: Builder) -> Value:
    value = b.operand(b.integer_type())
    return emit(b, Recipe("plain", "freeze {}", (value,), value.type))


def intrinsic(b: Builder) -> Value:
    type = b.integer_type()
    x, y = _pair(b, type)
    operands: tuple[Value, ...] = (x,)
    match b.random.randrange(7):
        case 0 | 1:
            name, operands = b.random.choice(PAIRWISE), (x, y)
        case 2:
            name = b.random.choice(("ctlz", "cttz", "abs"))
            operands = (x, Value("i1", b.random.choice(("true", "false"))))
        case 3:
            name = b.random.choice(("ctpop", "bitreverse", "ctpop" if x.width % 16 else "bswap"))
        case 4:
            name, operands = b.random.choice(("fshl", "fshr")), (x, y, b.operand(type))
        case 5 if b.chance(0.5):
            name, operands = "expect", (x, b.constant(type))
        case 5:
            name, operands, type = b.random.choice(("ucmp.i8", "scmp.i8")), (x, y), "i8"
            return convert(b, emit(b, Recipe("intrinsic", name, operands, type)), x.type)
        case _:
            both = emit(b, Recipe("intrinsic", b.random.choice(_CHECKED), (x, y), f"{{ {type}, i1 }}"))
            emit(b, Recipe("plain", "extractvalue {}, 1", (both,), "i1"))
            return emit(b, Recipe("plain", "extractvalue {}, 0", (both,), type))
    return emit(b, Recipe("intrinsic", name, operands, type))


def aggregate(b: Builder) -> Value:
    leaf = b.types[0]
    inner = f"[2 x {leaf}]"
    outer = f"{{ {leaf}, {inner}, i1 }}"
    paths = [(outer, "0", leaf), (outer, "1", inner), (outer, "1, 0", leaf), (outer, "1, 1", leaf)]
    paths += [(outer, "2", "i1"), (inner, "0", leaf), (inner, "1", leaf)]
    for _ in range(b.random.randrange(4)):
        type, path, member = b.random.choice(paths)
        whole = b.variable(type) or Value(type, b.random.choice(("poison", "undef", "zeroinitializer")), True)
        emit(b, Recipe("plain", f"insertvalue {{}}, {path}", (whole, b.operand(member)), type))
    type, path, member = b.random.choice(paths)
    whole = b.variable(type) or b.operand(type)
    return emit(b, Recipe("plain", f"extractvalue {{}}, {path}", (whole,), member))


def vector(b: Builder) -> Value:
    leaf = b.types[0]
    type, lanes = f"<2 x {leaf}>", [Value("i32", str(b.random.randrange(2))) for _ in range(2)]
    whole = emit(b, Recipe("plain", "insertelement {}", (b.operand(type), b.operand(leaf), lanes[0]), type))
    other = Value(type, f"<{b.operand(leaf, scope=[])}, {b.constant(leaf)}>", risky=True)
    operands = (whole, other if b.chance(0.4) else b.operand(type))
    whole = emit(b, Recipe("binary", b.random.choice(PLAIN), operands, type))
    return emit(b, Recipe("plain", "extractelement {}", (whole, lanes[1]), leaf))


def address_bits(b: Builder) -> None:
    """Tests a pointer's alignment, or whether it is null, by way of an integer."""
    pointer = b.variable("ptr") or b.pointer(1)
    number = Value("i64", b.new_name("%v"), pointer.risky)
    b.say(f"{number.name} = ptrtoint {pointer} to i64")
    if b.chance(0.7):
        number = b.define("i64", f"and {number}, {b.random.choice((1, 3, 7, 15))}", pointer.risky)
    b.define("i1", f"icmp {b.random.choice(PREDICATES[:2])} {number}, 0", pointer.risky)


def call(b: Builder) -> None:
    """Calls one of the helpers in `generator.PRELUDE`."""
    word = convert(b, b.operand(b.types[0]), "i32")
    match b.random.randrange(7):
        case 0 | 1:
            convert(b, emit(b, Recipe("call", "pure", (word,), "i32")), b.types[0])
        case 2 | 3:
            convert(b, emit(b, Recipe("call", "read", (b.pointer(4),), "i32")), b.types[0])
        case 4:
            b.say(f"call void @write({b.pointer(4)})")
        case 5:
            b.say("call void @write_escaped()")
        case _:
            b.define("i32", f"call i32 @throw_if({b.operand('i1', safe=True)})", risky=False)


def _twin(b: Builder, value: Value) -> Value:
    """Another value in scope that was computed the same way, so that merges cascade."""
    twins = [other for other in b.block.scope if value.recipe and other.recipe == value.recipe]
    return b.random.choice(twins) if twins else value


def repeat(b: Builder, kind: str | None = None) -> Value | None:
    """Computes again something computed anywhere earlier, whether or not that dominates this place."""
    for _ in range(6 if b.recipes else 0):
        recipe = b.random.choice(b.recipes[-8:] if b.chance(0.4) else b.recipes)
        visible = all(value.name[0] != "%" or value in b.block.scope for value in recipe.operands)
        # A division may have had a guard, which is not here.
        guarded = recipe.operation in DIVISIONS and b.chance(0.7)
        if not visible or guarded or (kind and recipe.kind != kind):
            continue
        operation, operands = recipe.operation, tuple(_twin(b, value) for value in recipe.operands)
        family = next((family for family in _FAMILIES if operation in family), ())
        pointers = operands[0].type == "ptr"
        if family and len(operands) == 2 and operands[0].type == operands[1].type and not pointers:
            if family[0] != "ctlz" and b.chance(0.3):
                operands = operands[::-1]
                if family is PREDICATES and b.chance(0.7):
                    operation = operation.translate(str.maketrans("lg", "gl"))
            elif family is PREDICATES and b.chance(0.3):
                operands = (operands[0], b.constant(operands[0].type))
        if family and b.chance(0.4 if family is PREDICATES else 0.12):
            operation = b.random.choice(family[:2] if pointers else family)
        return emit(b, replace(recipe, operation=operation, operands=operands))
    return None


def condition(b: Builder) -> Value:
    """Something to branch on: often a condition seen before, or one that it implies."""
    match b.random.randrange(10):
        case 0 | 1 | 2:
            found = repeat(b, "compare")
        case 3 | 4:
            found = b.variable("i1", safe=True)
        case 7:
            found = probe(b)
        case 5:
            found = compare_pointers(b) if b.chance(0.6) else b.constant("i1")
        case 6:
            x, y = compare(b, safe=True), b.operand("i1", safe=True)
            forms = (f"and {x}, {y.name}", f"or {x}, {y.name}", f"xor {x}, true")
            lazy = (f"select {x}, {y}, i1 false", f"select {x}, i1 true, {y}")
            found = b.define("i1", b.random.choice(forms + lazy), x.risky)
        case _:
            found = None
    # Now and then a risky one: inputs on which it is poison are dropped, and on the rest its flags hold.
    while not found or (found.risky and b.chance(0.93)):
        found = compare(b, safe=True)
    return found


def assume(b: Builder) -> None:
    """Inputs that break the assumption are dropped, so it is rare, and made likely to hold."""
    if b.chance(0.3):
        b.declarations.add("declare void @llvm.assume(i1)")
        b.say(f'call void @llvm.assume(i1 true) [ "nonnull"({b.pointer(1)}) ]')
    elif value := b.variable(b.random.choice(b.types), safe=True):
        half = 1 << (value.width - 1)
        bounds = (
            ("ne", int(b.constant(value.type).name)),
            ("ult", -2),
            ("sgt", -half // 2),
            ("slt", half // 2),
        )
        predicate, bound = b.random.choice(bounds)
        holds = emit(b, Recipe("compare", predicate, (value, b.number(value.type, bound)), "i1"))
        b.say("call " + b.intrinsic("void", "assume", holds))


Statement = Callable[[Builder], object]

PURE: dict[Statement, float] = {repeat: 22, binary: 16, shift: 4, division: 2, compare: 7, cast: 5, select: 5}
PURE |= {compare_pointers: 1, freeze: 1, intrinsic: 4, aggregate: 1.5, vector: 0.7}
PURE |= {probe: 6, address_bits: 1}
"""The statements that write nothing, each with how often it is drawn."""

EFFECTS: dict[Statement, float] = {call: 3, assume: 1, twins: 2}
