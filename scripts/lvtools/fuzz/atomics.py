"""Atomic accesses, fences and calls that synchronize, with plain accesses around them."""

from lvtools.fuzz import memory
from lvtools.fuzz.builder import Builder, Value
from lvtools.fuzz.instructions import Statement, convert

PRELUDE = """
declare void @synchronize() nounwind

define internal void @barrier() nounwind {
  fence seq_cst
  ret void
}
"""

_RELEASING = ("release", "acq_rel", "seq_cst")
_ACQUIRING = ("acquire", "acq_rel", "seq_cst")
_ANY = ("unordered", "monotonic", "acquire", "release", "acq_rel", "seq_cst")
_UPDATES = ("xchg", "add", "sub", "and", "nand", "or", "xor", "max", "min", "umax", "umin")


def _operation(b: Builder, order: str) -> None:
    """Any instruction that can have this ordering."""
    kinds = ["load"] * (order not in ("release", "acq_rel")) + ["store"] * (
        order not in ("acquire", "acq_rel")
    )
    kinds += ["atomicrmw", "cmpxchg"] * (order != "unordered")
    kinds += ["fence"] * (order not in ("unordered", "monotonic"))
    type = b.random.choice(("i8", "i32", "i64"))
    # The start of each object is aligned.
    place = Value(
        "ptr", b.random.choice(("@second", "@second", "%p", "%q", "%own", *(s.name for s in b.slots)))
    )
    kind, volatile, result = b.random.choice(kinds), " volatile" * b.chance(0.05), ""
    match kind:
        case "fence":
            b.say(f"fence {order}")
            return
        case "store":
            b.say(f"store atomic{volatile} {b.operand(type, safe=True)}, {place} {order}, align 8")
        case "load":
            result = f"load atomic{volatile} {type}, {place} {order}, align 8"
        case "atomicrmw":
            update, given = b.random.choice(_UPDATES), b.operand(type, safe=True)
            result = f"atomicrmw{volatile} {update} {place}, {given} {order}, align 8"
        case _:
            result = _compare_and_swap(b, type, place, volatile, order)
    memory.touched(b, type, place)
    if result:
        convert(b, b.define(type, result, risky=False), b.types[0])


def _compare_and_swap(b: Builder, type: str, place: Value, volatile: str, order: str) -> str:
    """Emits one that succeeds about every other time, and returns the text that takes its old value."""
    expected = b.operand(type, safe=True)
    if b.chance(0.5):
        expected = b.define(type, f"load atomic {type}, {place} monotonic, align 8", risky=False)
    orders = f"{order} {b.random.choice(('monotonic', 'acquire', 'seq_cst'))}"
    operands = f"{place}, {expected}, {b.operand(type, safe=True)}"
    pair = Value(f"{{ {type}, i1 }}", b.new_name("%v"))
    b.say(f"{pair.name} = cmpxchg{' weak' * b.chance(0.3)}{volatile} {operands} {orders}, align 8")
    b.define("i1", f"extractvalue {pair}, 1", risky=False)
    return f"extractvalue {pair}, 0"


def atomic(b: Builder) -> None:
    if b.chance(0.15):
        b.say(f"call void @{b.random.choice(('synchronize', 'barrier'))}()")
    else:
        _operation(b, b.random.choice(_ANY))


def hand_over(b: Builder) -> None:
    """Uses a place, most often lends it to another thread, and uses it again."""
    type, place = memory.accessed(b)
    if b.chance(0.4):
        place = Value("ptr", "%own", room=16)

    def use() -> None:
        if b.chance(0.5):
            b.say(f"store {b.operand(type, safe=True)}, {place}, align 1")
        else:
            b.say(f"call void (...) @see({b.define(type, f'load {type}, {place}, align 1', risky=False)})")

    use()
    for orders in (_RELEASING, _ACQUIRING):
        if b.chance(0.75):
            _operation(b, b.random.choice(orders))
        elif b.chance(0.6):
            atomic(b)
    use()


EFFECTS: dict[Statement, float] = {atomic: 1, hand_over: 1}
