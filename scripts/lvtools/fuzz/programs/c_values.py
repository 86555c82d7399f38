"""The types, places and expressions of a generated C program. No expression has an effect, or is undefined.

Arithmetic is unsigned, or signed on operands too narrow to overflow. A float always holds a quarter
of a 16-bit integer, so each operation on it is exact.
"""

import random
from dataclasses import dataclass, field

WIDTHS = (8, 16, 32, 32, 32, 64, 64, 128)


@dataclass(frozen=True)
class Type:
    """An integer or a float; with `members`, a struct or a union; with a `length`, an array."""

    name: str
    members: tuple["Member", ...] = ()
    length: int = 0

    @property
    def is_integer(self) -> bool:
        return not self.length and self.name[1:].isdecimal()

    @property
    def is_float(self) -> bool:
        return not self.length and self.name in ("float", "double")

    @property
    def is_scalar(self) -> bool:
        return not (self.length or self.members)

    @property
    def element(self) -> "Type":
        return Type(self.name, self.members)

    def declare(self, name: str) -> str:
        return f"{self.name} {name}" + (f"[{self.length}]" if self.length else "")


@dataclass(frozen=True)
class Member:
    name: str
    type: Type
    bits: int = 0


@dataclass(frozen=True)
class Place:
    """An object, or a part of one."""

    text: str
    type: Type
    writable: bool = True
    addressable: bool = True
    local: bool = True
    """Whether it may lie in this function's frame."""


@dataclass
class Values:
    """Draws types and expressions over the places in `scope`."""

    random: random.Random
    scope: list[Place] = field(default_factory=list)
    records: list[Type] = field(default_factory=list)
    helpers: list[str] = field(default_factory=list)
    """Functions of two integers that have no effect."""
    counters: list[str] = field(default_factory=list)
    """Those of the enclosing loops."""

    def chance(self, probability: float) -> bool:
        return self.random.random() < probability

    def integer_type(self) -> Type:
        return Type(f"{self.random.choice('ui')}{self.random.choice(WIDTHS)}")

    def scalar_type(self) -> Type:
        return (
            Type(self.random.choice(("float", "double", "_Bool")))
            if self.chance(0.15)
            else self.integer_type()
        )

    def array_type(self) -> Type:
        return Type(self.integer_type().name, length=self.random.choice((1, 2, 3, 4, 4, 8, 8, 13, 32)))

    def value_type(self) -> Type:
        """A type that can be passed and returned."""
        return self.random.choice(self.records) if self.records and self.chance(0.35) else self.scalar_type()

    def record(self, name: str) -> str:
        """Adds a struct or a union to `records`, and gives its definition."""
        members = []
        is_union = self.chance(0.2)
        if is_union:
            # Members of one size, without padding, so that each can be read after any was written.
            for at, width in enumerate(self.random.sample((8, 16, 32, 64), 2)):
                members.append(Member(f"m{at}", Type(f"u{width}", length=128 // width)))
        for at in range(0 if is_union else self.random.randint(1, 4)):
            if self.chance(0.15):
                members.append(
                    Member(f"m{at}", Type(self.random.choice(("u32", "i32"))), self.random.randint(2, 31))
                )
            else:
                members.append(
                    Member(f"m{at}", self.array_type() if self.chance(0.25) else self.value_type())
                )
        type = Type(f"{'union' if is_union else 'struct'} {name}", tuple(members))
        self.records.append(type)
        listed = (
            f"{each.type.declare(each.name)}{f' : {each.bits}' if each.bits else ''};" for each in members
        )
        return f"{type.name} {{ {' '.join(listed)} }};"

    def variable(self, writable: bool = False) -> Place:
        fitting = [place for place in self.scope if place.writable or not writable]
        return self.random.choice(fitting[-5:] if self.chance(0.6) else fitting)

    def part(self, whole: Place, depth: int = 1) -> Place:
        """One element or member."""
        if length := whole.type.length:
            varies = depth > 0 and self.chance(0.4)
            index = f"(u32){self.integer(depth - 1)} % {length}" if varies else self.random.randrange(length)
            return Place(
                f"{whole.text}[{index}]", whole.type.element, whole.writable, whole.addressable, whole.local
            )
        member = self.random.choice(whole.type.members)
        addressable = whole.addressable and not member.bits and not whole.type.name.startswith("union")
        return Place(f"{whole.text}.{member.name}", member.type, whole.writable, addressable, whole.local)

    def scalar(self, writable: bool = False, depth: int = 1) -> Place:
        place = self.variable(writable)
        while not place.type.is_scalar:
            place = self.part(place, depth)
        return place

    def find(self, type: Type, pointed_to: bool = False) -> Place | None:
        """A place of this type, if one turns up."""
        for _ in range(12):
            place = self.variable(writable=pointed_to)
            while place.type != type and not place.type.is_scalar:
                place = self.part(place, 0)
            if place.type == type and (place.addressable or not pointed_to):
                return place
        return None

    def number(self) -> str:
        power = 1 << self.random.choice((3, 7, 8, 15, 16, 31, 32, 63))
        number = self.random.choice(
            (0, 1, 2, self.random.randrange(12), power, power - 1, self.random.getrandbits(40))
        )
        return f"(-{number % 200})" if self.chance(0.1) else f"{number}{'u' if number >> 31 else ''}"

    def as_integer(self, place: Place) -> str:
        return f"(i32)({place.text} * 4)" if place.type.is_float else place.text

    def integer(self, depth: int = 2) -> str:
        """An expression of some integer type, to which a cast can be prefixed."""
        if depth <= 0 or self.chance(0.15):
            return self.number() if self.chance(0.25) else self.as_integer(self.scalar(depth=depth))
        choose = self.random.choice
        x, y = self.integer(depth - 1), self.integer(depth - 1)
        width = choose((32, 32, 64, 64, 128))
        unsigned, signed, narrow = (
            f"(u{width})",
            f"(i{width})",
            f"({choose('ui')}{width // choose((4, 4, 8))})",
        )
        narrow = narrow if narrow[2:-1] != "4" else "(u8)"
        either, amount = choose((unsigned, signed)), self.random.randrange(1, width)
        word, checked = choose((32, 64)), choose(("add", "sub", "mul"))
        divisor = choose((2, 3, 7, 8, 10, 64, 1000))
        forms = (
            *[f"{unsigned}{x} {choose('+-*')} {unsigned}{y}"] * 4,
            *[f"{either}{x} {choose('&|^')} {either}{y}"] * 3,
            *[f"{signed}{narrow}{x} {choose('+-*')} {narrow}{y}"] * 2,
            *[f"({self.integer_type().name}){x}"] * 2,
            f"{unsigned}{x} << {choose((amount, f'({y} & {width - 1})'))}",
            f"{either}{x} >> {choose((amount, f'({y} & {width - 1})'))}",
            f"{either}{x} {choose('/%')} {divisor}",
            f"{unsigned}{x} {choose('/%')} ({unsigned}{y} | 1)",
            f"{unsigned}{x} << {amount} | {unsigned}{x} >> {width - amount}",
            f"{either}{x} < {either}{y} ? {either}{x} : {either}{y}",
            f"{x} {choose(('<', '<=', '==', '!=', '>', '&&', '||'))} {y}",
            f"{x} & 1 ? {y} : {self.number()}",
            choose((f"~{x}", f"!{x}", f"-{unsigned}{x}", f"abs((i16){x})")),
            choose(
                (f"__builtin_bswap{word}({x})", f"__builtin_popcountll({x})", f"__builtin_clzll({x} | 1)")
            ),
            f"__builtin_{checked}_overflow((i{word}){x}, (i{word}){y}, &(i{word}){{0}})",
            f"(i64)((double)(i16){x} {choose('+-*')} (i16){y} / 4.0)",
            *[f"{choose(self.helpers)}({x}, {y})" if self.helpers else x] * 2,
        )
        return f"({choose(forms)})"

    def condition(self) -> str:
        # Unrolling decides such a test, so that the copies of a body differ.
        if self.counters and self.chance(0.4):
            return f"{self.counters[-1]} {self.random.choice(('== 0', '== 1', '> 0', '& 1'))}"
        x = self.integer(1)
        test = self.random.choice(
            (
                f"{x} & 1",
                f"(u32){x} % 3 == 0",
                f"(u8){x} < {self.random.randrange(256)}",
                f"{x} < {self.integer(1)}",
            )
        )
        return (
            f"({test}) {self.random.choice(('&&', '||'))} ({self.condition()})" if self.chance(0.2) else test
        )

    def initializer(self, type: Type, depth: int = 2) -> str:
        """What may follow the `=` of a declaration. At a depth below zero it is constant."""
        if type.length:
            listed = [type.element] * self.random.randint(1, min(type.length, 4))
        elif type.members:
            listed = [member.type for member in type.members[: 1 if type.name.startswith("union") else None]]
        else:
            value = self.integer(depth) if depth >= 0 else self.number()
            return f"(i16){value} / ({type.name})4" if type.is_float else value
        return f"{{{', '.join(self.initializer(each, min(depth, 0)) for each in listed)}}}"

    def value(self, type: Type) -> str:
        """An expression of a type that is no array."""
        if type.is_scalar:
            return self.initializer(type)
        found = self.find(type) if self.chance(0.7) else None
        return found.text if found else f"({type.name}){self.initializer(type)}"

    def show(self, place: Place) -> str:
        """A statement that adds all of `place` to the checksum, padding aside."""
        if place.type.length:
            return f"see_bytes({place.text}, sizeof {place.text});"
        if place.type.members:
            return f"see_{place.type.name.split()[1]}(&{place.text});"
        high = f" see({place.text} >> 64);" if place.type.name.endswith("128") else ""
        return f"see({self.as_integer(place)});{high}"
