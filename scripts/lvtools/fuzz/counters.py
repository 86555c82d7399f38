"""The counter of a random loop, and the addresses that are linear in it.

Each number carries every value that it can take, so that a flag is given only where it holds, and an address
stays in its object even when narrow arithmetic wraps.
"""

import operator
from dataclasses import dataclass

from lvtools.fuzz.builder import OBJECT_SIZE, Block, Builder, Value

_CASES = [(trip, fixed) for trip in range(4) for fixed in range(4)]
"""How many trips are done, and what the one number that is not known while compiling is."""

_OPERATIONS = {"add": operator.add, "sub": operator.sub, "mul": operator.mul, "shl": operator.lshift}
_MIDDLE = OBJECT_SIZE // 2 - 8


@dataclass(frozen=True)
class _Number:
    value: Value
    cases: list[int]
    """Its bits in each of `_CASES`."""

    def read(self, signed: bool) -> list[int]:
        half = signed << (self.value.width - 1)
        return [(bits + half) % (1 << self.value.width) - half for bits in self.cases]


class Counter:
    """Made before its loop. Call `start` in the header, and `step` in the latch."""

    def __init__(self, b: Builder) -> None:
        self.b, self.type = b, b.random.choice(("i3", "i4", "i8", "i32", "i32", "i64"))
        source = b.operand(b.types[0], safe=True)
        cast = "trunc" if source.width > int(self.type[1:]) else "zext"
        if source.type != self.type:
            source = b.define(self.type, f"{cast} {source} to {self.type}", risky=False)
        self.fixed = _Number(b.define(self.type, f"and {source}, 3", False), [fixed for _, fixed in _CASES])
        self.first, self.stride = self._invariant(), self._invariant()
        self.direction = b.random.choice(("add", "add", "add", "sub"))
        self.middle = b.new_name("%v")
        b.say(f"{self.middle} = getelementptr inbounds i8, {b.pointer(OBJECT_SIZE)}, i64 {_MIDDLE}")
        trips = self.fixed if b.chance(0.7) else self._constant(b.random.randrange(4))
        self.end = self._apply(self.direction, self.first, self._apply("mul", trips, self.stride))
        self.before, self.now = b.block, self.first

    def _constant(self, number: int) -> _Number:
        return _Number(self.b.number(self.type, number), [number] * len(_CASES))

    def _invariant(self) -> _Number:
        return (
            self.fixed if self.b.chance(0.3) else self._constant(self.b.random.choice((0, 1, 1, 1, 2, 3, -1)))
        )

    def _apply(self, name: str, x: _Number, y: _Number) -> _Number:
        b, flags, exact = self.b, "", []
        for flag, signed in (("nuw", False), ("nsw", True)):
            exact = list(map(_OPERATIONS[name], x.read(signed), y.read(signed)))
            flags += f" {flag}" if _Number(x.value, exact).read(signed) == exact and b.chance(0.85) else ""
        return _Number(b.define(self.type, f"{name}{flags} {x.value}, {y.value.name}", False), exact)

    def start(self, header: Block) -> None:
        phi, sign = Value(self.type, self.b.new_name("%v")), 1 if self.direction == "add" else -1
        header.phis.append(phi)
        header.scope.append(phi)
        header.incoming[phi, self.before] = self.first.value
        cases = zip(_CASES, self.first.cases, self.stride.cases, strict=True)
        self.now = _Number(phi, [first + sign * trip * stride for (trip, _), first, stride in cases])

    def goes_on(self) -> Value:
        """True for at most three trips."""
        return self.b.define("i1", f"icmp ne {self.now.value}, {self.end.value.name}", risky=False)

    def step(self) -> Value:
        return self._apply(self.direction, self.now, self.stride).value

    def access(self) -> None:
        """A load or a store, unless the address that was drawn may leave its object."""
        b, index = self.b, self.now
        for name in b.random.choices(list(_OPERATIONS), k=b.random.randrange(4)):
            other = self._constant(1) if name == "shl" else self.now if b.chance(0.1) else self._invariant()
            index = self._apply(
                name, *((other, index) if name != "shl" and b.chance(0.3) else (index, other))
            )
        signed, wide = self.type == "i64" or b.chance(0.6), index.value
        if self.type != "i64":
            promise = " nneg" if min(index.read(True)) >= 0 and b.chance(0.4) else ""
            wide = b.define("i64", f"{'sext' if signed else 'zext' + promise} {wide} to i64", risky=False)
        size = b.random.choice((1, 1, 2, 3, 4))
        if any(abs(each) * size > _MIDDLE for each in index.read(signed)):
            return
        address, type = b.new_name("%v"), b.random.choice(("i8", "i16", "i32"))
        b.say(f"{address} = getelementptr{b.flags('inbounds')} [{size} x i8], ptr {self.middle}, {wide}")
        if b.chance(0.4):
            b.say(f"store {b.operand(type, safe=True)}, ptr {address}, align 1")
        else:
            b.say(f"call void (...) @see({b.define(type, f'load {type}, ptr {address}, align 1', False)})")
