"""Statements that branch, loop, call and throw, and that keep more values alive than there are registers."""

from collections.abc import Callable, Sequence

from lvtools.fuzz.native import floats, integers
from lvtools.fuzz.native.function import POINTERS, SELF, Function, Maker, Statement
from lvtools.fuzz.native.values import DOUBLE, I1, I8, I32, I64, Type, Value, edge, number

_DEEPEST = 5
PERSONALITY = "personality ptr @__gxx_personality_v0"


class Join:
    """A block with phis. Edges to it may be added before it is placed, and after."""

    def __init__(self, f: Function, types: Sequence[Type]) -> None:
        self.f, self.label = f, f.fresh("b")
        self.phis = [Value(ty, f.fresh()) for ty in types]
        self._edges: list[tuple[str, Sequence[Value]]] = []
        self._home, self._at = Statement(), 0

    def edge(self, arguments: Sequence[Value]) -> str:
        """From the block at hand. Gives the operand for its terminator."""
        self._edges.append((self.f.label, arguments))
        self._write()
        return f"label %{self.label}"

    def place(self) -> list[Value]:
        self.f.start(self.label)
        self._home, self._at = self.f.current, len(self.f.current.lines)
        self._write()
        return self.phis

    def _write(self) -> None:
        self._home.lines[self._at : self._at + len(self.phis)] = [
            f"{phi.text} = phi {phi.type} " + ", ".join(f"[{it[k].text}, %{b}]" for b, it in self._edges)
            for k, phi in enumerate(self.phis)
        ]


def _carried_types(f: Function) -> list[Type]:
    """With repeats, so that values can change places."""
    kinds = [f.any_type() for _ in range(f.rng.randint(1, 3))]
    return [f.rng.choice(kinds) for _ in range(f.rng.choice([1, 2, 3, 4, 6, 20 if f.chance(0.4) else 2]))]


def _arguments(f: Function, types: Sequence[Type], phis: Sequence[Value] = ()) -> list[Value]:
    """Some are `phis` in another order, which makes cycles of moves."""
    left, arguments, share = f.rng.sample(phis, len(phis)), [], f.rng.choice([0.2, 0.6, 0.9])
    for ty in types:
        if (same := next((it for it in left if it.type == ty), None)) and f.chance(share):
            left.remove(same)
            arguments.append(same)
        else:
            arguments.append(f.operand(ty, 0.15))
    return arguments


def _condition(f: Function) -> Value:
    return floats.comparison(f) if f.chance(0.15) else integers.condition(f)


def _weights(f: Function) -> str:
    return f.rng.choice(["", "", "", ", !prof !0", ", !prof !1"])


def _arm(f: Function, label: str, end: Join, types: Sequence[Type], size: int) -> None:
    f.start(label)
    with f.scope():
        f.run(f.rng.randint(0, size))
        arguments = _arguments(f, types)
    f.do(f"br {end.edge(arguments)}")


def branch(f: Function) -> None:
    end = Join(f, types := _carried_types(f))
    arms, early, test = (
        [f.fresh("b") for _ in range(f.rng.randint(1, 2))],
        _arguments(f, types),
        _condition(f),
    )
    targets = [f"label %{arm}" for arm in arms] + ([end.edge(early)] if len(arms) == 1 else [])
    f.do(f"br {test}, {', '.join(f.rng.sample(targets, 2))}{_weights(f)}")
    for arm in arms:
        _arm(f, arm, end, types, 4)
    f.keep(*end.place())


def _cases(f: Function) -> tuple[Value, list[Value]]:
    """Runs of cases, dense or not, and a selector that often hits them."""
    ty, cases = f.integer_type(), list[int]()
    for _ in range(f.rng.choice([1, 1, 2, 4])):
        first, span = f.rng.choice([0, edge(f.rng, ty.bits)]), f.rng.choice([1, 4, 12, 40, 70])
        cases += [first + k for k in f.rng.sample(range(span), f.rng.randint(1, min(span, 16)))]
    selector = f.pick(ty)
    if f.chance(0.8):
        near = f.binary("add", f.resize(f.below(f.rng.choice([8, 16, 64]), I8), ty, "zext"), cases[0] - 4)
        far = f.binary("add", f.resize(f.below(8, I8), ty, "zext"), cases[-1] - 4)
        selector = f.select(f.pick(I1), near, f.rng.choice([selector, far]))
    return selector, list(dict.fromkeys(number(ty, case) for case in cases))


def switch(f: Function) -> None:
    end = Join(f, types := _carried_types(f)[:4])
    arms, early = [f.fresh("b") for _ in range(f.rng.randint(1, 6))], _arguments(f, types)
    selector, cases = _cases(f)
    is_covered = f.chance(0.2)
    if is_covered:
        selector, cases = f.below(8, I32), [number(I32, case) for case in range(8)]

    def target() -> str:
        return end.edge(early) if f.chance(0.15) else f"label %{f.rng.choice(arms)}"

    listed, never = " ".join(f"{case}, {target()}" for case in cases), f.fresh("b")
    f.do(f"switch {selector}, {f'label %{never}' if is_covered else target()} [{listed}]")
    if is_covered:
        f.start(never)
        f.do("unreachable")
    for arm in arms:
        _arm(f, arm, end, types, 2)
    f.keep(*end.place())


def loop(f: Function) -> None:
    """What follows may use a phi's value of the last round, beside the one that was to replace it."""
    types, counter = _carried_types(f), f.rng.choice([I8, I32, I64])
    head, after, step = Join(f, [counter, *types]), f.fresh("b"), f.rng.choice([1, -1, 4])
    end = f.binary("mul", f.binary("add", f.below(4, counter), 1), step)
    first, last = (
        (number(counter, 0), end) if f.chance(0.5) else (f.binary("sub", number(counter, 0), end), 0)
    )
    f.do(f"br {head.edge([first, *_arguments(f, types)])}")
    index, *phis = head.place()
    f.keep(index, *phis)
    f.depth += 1
    f.run(f.rng.randint(0, 6))
    f.depth -= 1
    arguments = _arguments(f, types, phis)
    test = f.compare("ne", following := f.binary("add", index, step), last)
    test = f.binary("and", test, _condition(f)) if f.chance(0.2) else test
    f.do(f"br {test}, {head.edge([following, *arguments])}, label %{after}{_weights(f)}")
    f.start(after)


def tangle(f: Function) -> None:
    """Blocks that jump to each other at will until their fuel is spent, which is seldom reducible."""
    types = _carried_types(f)[:8]
    blocks, end = [Join(f, [I32, *types]) for _ in range(f.rng.randint(2, 4))], Join(f, types)
    dispatch = None if f.has_computed_goto or f.chance(0.6) else Join(f, [I32, *types])
    f.has_computed_goto |= dispatch is not None
    arguments, test = [number(I32, f.rng.randint(2, 7)), *_arguments(f, types)], _condition(f)
    f.do(f"br {test}, {blocks[0].edge(arguments)}, {(dispatch or blocks[-1]).edge(arguments)}")
    for block, successor in zip(blocks, [*blocks[1:], blocks[0]], strict=True):
        fuel, *phis = block.place()
        with f.scope():
            f.keep(*phis)
            f.run(f.rng.randint(0, 3))
            arguments = [fuel := f.binary("add", fuel, -1), *_arguments(f, types, phis)]
            test = _condition(f)
        onward = f.fresh("b")
        f.do(f"br {f.compare('eq', fuel, 0)}, {end.edge(arguments[1:])}, label %{onward}")
        f.start(onward)
        f.do(f"br {test}, {successor.edge(arguments)}, {(dispatch or f.rng.choice(blocks)).edge(arguments)}")
    if dispatch:
        arguments = dispatch.place()
        chosen, *others = (f"blockaddress({f.name}, %{block.label})" for block in blocks)
        for other in others:
            chosen = f.let(f"select {f.pick(I1)}, ptr {chosen}, ptr {other}")
        f.do(f"indirectbr ptr {chosen}, [{', '.join(block.edge(arguments) for block in blocks)}]")
    f.keep(*end.place())


def _extension(f: Function, ty: Type) -> str:
    is_narrow = ty.is_integer and ty.bits in (1, 8, 16)
    return f.rng.choice(["", "zeroext ", "signext " * (ty.bits > 1)]) if is_narrow else ""


def _callee(f: Function) -> tuple[Type, str]:
    """Makes a function. Gives its result's type, and the text of a call after the word `call`."""
    callee = Function(
        f.unit, f"{SELF}.{len(f.unit.functions)}", min(f.budget, f.rng.randint(0, 6)), f.depth + 1
    )
    f.budget -= callee.budget
    result, most = f.passed_type(), f.rng.choice([3, 8, 20])
    callee.keep(*(Value(f.passed_type(), callee.fresh()) for _ in range(f.rng.randint(0, most))))
    pairs = [(pointer, pointer) for pointer in POINTERS]
    for parameter in (parameters := callee.pool.copy()):
        typed = f"{parameter.type} {_extension(f, parameter.type)}"
        pairs.append((typed + parameter.text, typed + f.operand(parameter.type, 0.2).text))
    f.rng.shuffle(pairs)
    declared, given = (", ".join(column) for column in zip(*pairs, strict=True))
    start = f"{f.rng.choice(['', '', 'fastcc '])}{_extension(f, result)}{result}"
    callee.heading = f"define internal {start} {callee.name}({declared}) #0 {PERSONALITY}"
    finish(callee, result, parameters)
    target = callee.name
    if f.chance(0.2):
        f.do(f"store volatile ptr {target}, ptr {(slot := f.alloca('ptr'))}")
        target = f.let(f"load volatile ptr, ptr {slot}")
    return result, f"{start} {target}({given})"


def finish(f: Function, result: Type, parameters: Sequence[Value]) -> None:
    """Writes the whole body."""
    with f.scope():
        f.run(f.budget)
        f.show([it for it in parameters if f.chance(0.8)])
        returned = f.operand(result, 0.05)
    if f.depth < _DEEPEST and f.chance(0.2):
        ty, text = _callee(f)
        last = f.make(ty, f"tail call {text}")
        if ty == result:
            returned = last
        else:
            f.show([last])
    f.do(f"ret {returned}")


def call(f: Function) -> Value:
    ty, text = _callee(f)
    return f.make(ty, f"call {text}")


def clobber(f: Function) -> None:
    f.do("call void @clobber()")


def invoke(f: Function) -> None:
    """Several calls share one pad, each with its own values for the pad's phis."""
    types = _carried_types(f)[:5]
    pad, end = Join(f, types), Join(f, types)
    with f.scope():
        for _ in range(f.rng.randint(1, 3)):
            f.run(f.rng.randrange(3))
            arguments, throws, onward = _arguments(f, types), f.below(4), f.fresh("b")
            text = f"invoke i64 @throw_if_zero({throws}) to label %{onward} unwind {pad.edge(arguments)}"
            result = f.make(I64, text)
            f.start(onward)
            f.keep(result)
        arguments = _arguments(f, types)
    f.do(f"br {end.edge(arguments)}")
    phis = pad.place()
    caught = f.let(f"extractvalue {{ ptr, i32 }} {f.let('landingpad { ptr, i32 } catch ptr null')}, 0")
    f.let(f"call ptr @__cxa_begin_catch(ptr {caught})")
    f.do("call void @__cxa_end_catch()")
    f.do(f"br {end.edge(phis)}")
    f.keep(*end.place())


def pressure(f: Function) -> None:
    kinds = f.rng.choice([[I64, f.integer_type()], [DOUBLE, f.passed_type()], [I32, DOUBLE, f.passed_type()]])
    known = len(f.pool)
    for _ in range(f.rng.randint(8, 18) * len(kinds) // 2):
        with f.statement():
            a = f.read(ty := f.rng.choice(kinds))
            if not (ty.fields or f.chance(0.3)):
                a = f.binary("fsub" if ty.is_float else "xor", a, f.operand(ty))
            f.keep(a)
    held = f.pool[known:]
    with f.statement():
        f.rng.choice([clobber, loop, tangle, invoke, branch])(f)
    f.run(f.rng.randint(1, 6))
    f.show(f.rng.sample(held, len(held)))


def _shallow(maker: Maker) -> Callable[[Function], object]:
    """Bounds the nesting, and with it the time of a run."""
    return lambda f: (maker if f.depth < _DEEPEST else integers.arithmetic)(f)


MAKERS: list[Maker] = [
    *map(_shallow, [*[branch, loop] * 3, *[switch, call] * 2, tangle, invoke, pressure]),
    clobber,
]
