"""Stack variables that promotion can split: they are in no scope, and reached only at constant offsets."""

from lvtools.fuzz import memory
from lvtools.fuzz.builder import OBJECT_SIZE, Builder, Value
from lvtools.fuzz.instructions import Statement, convert

_SHAPES = {"i32": 4, "i64": 8, "{ i32, i32 }": 8, "<2 x i32>": 8, "{ i8, i32, i64 }": 16, "[12 x i16]": 24}
_PARTS = {"i8": 1, "i16": 2, "i32": 4, "i64": 8, "i128": 16, "<2 x i16>": 4, "<2 x i32>": 8, "{ i8, i32 }": 8}
_POINTER = "%pointer"


def declare(b: Builder) -> None:
    """In the entry block."""
    for shape in b.random.choices(list(_SHAPES), k=b.random.randint(1, 3)):
        variable = Value("ptr", b.new_name("%v"), room=_SHAPES[shape])
        b.say(f"{variable.name} = alloca {shape}, align 8")
        b.variables.append(variable)
        _begin(b, variable)
    b.say(f"{_POINTER} = alloca ptr")
    b.say(f"store {b.pointer(OBJECT_SIZE)}, ptr {_POINTER}")


def _mark(b: Builder, marker: str, variable: Value) -> None:
    b.say("call " + b.intrinsic("void", f"lifetime.{marker}.p0", b.number("i64", variable.room), variable))


def _begin(b: Builder, variable: Value) -> None:
    _mark(b, "start", variable)
    if b.chance(0.95):
        memory.transfer(b, "memset", variable, b.constant("i8"), b.number("i64", variable.room))


def _place(b: Builder, size: int) -> Value | None:
    """Most often one that is aligned to its size, so that accesses coincide."""
    fitting = [variable for variable in b.variables if variable.room >= size]
    if not fitting:
        return None
    variable = b.random.choice(fitting)
    offset = b.random.randrange(0, variable.room - size + 1, size if b.chance(0.85) else 1)
    if offset == 0:
        return variable
    place = Value("ptr", b.new_name("%v"))
    b.say(f"{place.name} = getelementptr{b.flags('inbounds')} i8, {variable}, i64 {offset}")
    return place


def access(b: Builder) -> None:
    type = b.random.choice(list(_PARTS)) if b.chance(0.6) else b.random.choice(("i32", "i64"))
    if not (place := _place(b, _PARTS[type])):
        return
    if b.chance(0.5):
        value = convert(b, b.operand(b.types[0], safe=True), type) if type[0] == "i" else b.operand(type)
        b.say(f"store {value}, {place}, align 1")
        return
    loaded = b.define(type, f"load {type}, {place}, align 1", risky=type[0] != "i")
    if type[0] == "i":
        convert(b, loaded, b.types[0])


def transfer(b: Builder) -> None:
    """A fill, or a copy from or to other memory or another variable."""
    size = b.random.choice((1, 2, 3, 4, 4, 8, 8, 12, 16, 24))
    if not (own := _place(b, size)):
        return
    if b.chance(0.25):
        memory.transfer(b, "memset", own, b.operand("i8", safe=True), b.number("i64", size))
        return
    other = _place(b, size) if b.chance(0.5) else None
    to, source = b.random.sample((own, other or b.pointer(32)), 2)
    memory.transfer(b, "memmove" if other or b.chance(0.2) else "memcpy", to, source, b.number("i64", size))


def lend(b: Builder) -> None:
    """Keeps a variable in memory until the call is inlined."""
    if place := _place(b, 4):
        b.say(f"call void @write({place})")


def point(b: Builder) -> None:
    if b.chance(0.5):
        b.say(f"store {b.pointer(OBJECT_SIZE // 2)}, ptr {_POINTER}")
    else:
        b.define("ptr", f"load ptr, ptr {_POINTER}", risky=False, room=OBJECT_SIZE // 2)


def renew(b: Builder) -> None:
    variable = b.random.choice(b.variables)
    _mark(b, "end", variable)
    _begin(b, variable)


EFFECTS: dict[Statement, float] = {access: 16, transfer: 5, lend: 0.7, point: 1.5, renew: 0.7}
