"""The variables, parts and expressions of a generated Fortran program. No expression has an effect.

A variable of any type holds a whole number from 0 to `LARGEST`. So no operation on two overflows, and a
real is exact.
"""

import random
from dataclasses import dataclass, replace

LARGEST = 8191
NUMBERS = ("integer", "integer(8)", "integer(2)", "real(8)")
PAIR = "type(pair)"

SHARED = "shared"
"""The one path of all targets and pointers, since any two of them may be the same storage."""


@dataclass(frozen=True)
class Counter:
    """A variable that stays within 1 to `most`, and that no statement may change."""

    name: str
    most: int


@dataclass(frozen=True)
class Place:
    """A variable, or a part of one."""

    text: str
    type: str
    path: tuple[str, ...]
    """The variable's name, then the component's."""
    length: int = 0
    writable: bool = True
    template: str = ""
    """Where an array's subscript goes, if not at the end."""
    offsets: range | None = None
    """For a part of an array: its subscripts, less the `counter`."""
    counter: Counter | None = None

    def subscripted(self, subscript: str) -> str:
        return (self.template or f"{self.text}({{}})").format(subscript)

    def as_integer(self) -> str:
        return self.text if self.type == "integer" else f"int({self.text})"

    def members(self) -> list["Place"]:
        """Those of a pair, or of an array of pairs those that an array can have."""
        fields = [("key", "integer", 0), ("weight", "real(8)", 0), ("items", "integer", 4)]
        return [
            Place(
                f"{self.text}%{name}",
                type,
                (*self.path, name),
                self.length or length,
                self.writable,
                f"{self.text}({{}})%{name}" if self.length else "",
            )
            for name, type, length in fields
            if not (self.length and length)
        ]

    def may_overlap(self, other: "Place") -> bool:
        if any(mine != theirs for mine, theirs in zip(self.path, other.path, strict=False)):
            return False
        if self.path[0] == SHARED or self.path != other.path or not (self.offsets and other.offsets):
            return True
        if self.counter == other.counter:
            return not set(self.offsets).isdisjoint(other.offsets)
        return not self._subscripts().isdisjoint(other._subscripts())

    def _subscripts(self) -> set[int]:
        shifts = range(1, self.counter.most + 1) if self.counter else [0]
        return {offset + shift for offset in self.offsets or () for shift in shifts}


class Values:
    """Picks places in `scope`, and makes expressions of them."""

    def __init__(self, source: random.Random) -> None:
        self.random = source
        # With few types, most places fit most dummies.
        self.types = [source.choice(("integer", *NUMBERS))] * 5 + source.sample(NUMBERS, source.randint(0, 2))
        self.scope: list[Place] = []
        self.counters: list[Counter] = []
        self.functions: list[tuple[str, int]] = []
        """Pure functions of an integer array of that length, or with 0, elemental ones of two integers."""

    def chance(self, probability: float) -> bool:
        return self.random.random() < probability

    def number_type(self) -> str:
        return self.random.choice(self.types)

    def part(self, array: Place, length: int) -> Place:
        """An element, or a section of that length. It may have a stride, and move with a counter."""
        count = max(length, 1)
        if length == array.length and self.chance(0.7):
            return array
        step = self.random.choice([1, 1, 1, 1, -1, *([2] if 2 * count - 1 <= array.length else [])])
        span = (count - 1) * abs(step) + 1
        fitting = [counter for counter in self.counters if span + counter.most - 1 <= array.length]
        counter = self.random.choice(fitting) if fitting and self.chance(0.25 if length else 0.6) else None
        slack = array.length - span - (counter.most - 1 if counter else 0)
        # Parts that keep to the start of an array often meet.
        low = self.random.randint(0, min(slack, self.random.choice((1, slack)))) + (counter is None)
        offsets = range(low, low + span, abs(step))
        ends = [
            str(end) if not counter else f"{counter.name} + {end}" if end else counter.name
            for end in (offsets[0], offsets[-1])
        ]
        first, last = ends if step > 0 else reversed(ends)
        subscript = f"{first}:{last}{f':{step}' * (step != 1)}" if length else first
        text = array.subscripted(subscript)
        return replace(array, text=text, length=length, template="", offsets=offsets, counter=counter)

    def place(
        self, length: int = 0, type: str = "", writable: bool = False, among: list[Place] | None = None
    ) -> Place | None:
        """A scalar or an array of that length; of any type of number, unless one is named."""
        fitting = [
            place
            for place in (self.scope if among is None else among)
            if (place.type == type if type else place.type != PAIR)
            and place.length >= length
            and place.writable >= writable
        ]
        if not fitting:
            return None
        whole = self.random.choices(fitting, [1 + place.length for place in fitting])[0]
        return self.part(whole, length) if whole.length else whole

    def operand(self, length: int = 0) -> str:
        """A default integer within the bounds of a variable. If `length` allows, it may be an array."""
        if self.chance(0.8) and (place := self.place(length)):
            return place.as_integer()
        if self.counters and self.chance(0.4):
            return self.random.choice(self.counters).name
        return str(self.random.choice((0, 1, 2, 3, 7, self.random.randint(0, LARGEST))))

    def number(self, length: int = 0, depth: int = 1) -> str:
        """Like `operand`, but computed."""
        if depth < 0 or self.chance(0.15):
            return self.operand(length)
        one, other = self.number(length, depth - 1 - self.chance(0.6)), self.operand(length)
        if self.functions and self.chance(0.15):
            name, wanted = self.random.choice(self.functions)
            if not wanted:
                return f"{name}({one}, {other})"
            if array := self.place(wanted, "integer"):
                return f"{name}({array.text})"
        if self.chance(0.08) and (array := self.place(self.random.randint(2, 4))):
            reduction = self.random.choice(("sum({0})", "maxval({0})", "count({0} > 99)", "minloc({0}, 1)"))
            return f"iand(int({reduction.format(array.text)}), {LARGEST})"
        forms = [f"iand({one} + {other} + 1, {LARGEST})"] * 4 + [f"iand({one} * 3 + {other}, {LARGEST})"] * 2
        forms += [f"ieor({one}, {other})", f"modulo({one} - {other}, {LARGEST})", f"max({one}, {other})"]
        forms += [f"mod({one} * {other} + 5, {LARGEST})", f"({one} / ({other} + 1))", f"abs({one} - {other})"]
        return self.random.choice([*forms, f"merge({one}, {other}, {self.condition(length)})"])

    def condition(self, length: int = 0) -> str:
        one, other = self.operand(length), self.operand(length)
        return self.random.choice((f"{one} < {other}", f"btest({one}, 0)", f"mod({one} + {other}, 3) /= 0"))

    def value(self, place: Place) -> str:
        """What may be assigned to `place`."""
        if place.type != PAIR:
            return self.number(place.length)
        if self.chance(0.6) and (other := self.place(place.length, PAIR)):
            return other.text
        return f"pair({self.operand()}, {self.operand(4)}, {self.operand()})"
