"""The types of generated functions, and their constants."""

import math
import random
import struct
from dataclasses import dataclass


@dataclass(frozen=True)
class Type:
    """An integer or a float of `bits`, or a vector of such `lanes`; or else an aggregate of `fields`."""

    bits: int = 0
    is_float: bool = False
    lanes: int = 0
    fields: tuple["Type", ...] = ()
    is_array: bool = False

    def __str__(self) -> str:
        if self.is_array:
            return f"[{len(self.fields)} x {self.fields[0]}]"
        if self.fields:
            return f"{{ {', '.join(map(str, self.fields))} }}"
        if self.lanes:
            return f"<{self.lanes} x {self.lane}>"
        return {32: "float", 64: "double"}[self.bits] if self.is_float else f"i{self.bits}"

    @property
    def lane(self) -> "Type":
        return Type(self.bits, self.is_float)

    @property
    def suffix(self) -> str:
        """As in the name of an intrinsic."""
        return f"{f'v{self.lanes}' * bool(self.lanes)}{'f' if self.is_float else 'i'}{self.bits}"

    @property
    def size(self) -> int:
        """In bits, of what is no aggregate."""
        return self.bits * max(self.lanes, 1)

    @property
    def condition(self) -> "Type":
        """What comparing two of these gives."""
        return Type(1, lanes=self.lanes)

    @property
    def is_integer(self) -> bool:
        return not (self.is_float or self.lanes or self.fields)

    @property
    def is_mask(self) -> bool:
        return self.bits == 1 and self.lanes > 0


I1, I8, I16, I32, I64, I128 = map(Type, (1, 8, 16, 32, 64, 128))
NATIVE = (I8, I16, I32, I64)
FLOAT, DOUBLE = FLOATS = (Type(32, True), Type(64, True))
WHOLE_VECTORS = tuple(Type(bits, lanes=128 // bits) for bits in (8, 16, 32, 64))
SHORT_VECTORS = tuple(Type(bits, lanes=n) for bits in (8, 16, 32) for n in (2, 4, 8) if bits * n < 128)
FLOAT_VECTORS = (Type(32, True, 4), Type(64, True, 2), Type(32, True, 2))
VECTORS = (*WHOLE_VECTORS, *SHORT_VECTORS, *FLOAT_VECTORS)
AGGREGATES = (
    Type(fields=(I64, I64)),
    Type(fields=(I8, I32)),
    Type(fields=(DOUBLE, I16)),
    Type(fields=(FLOAT, FLOAT)),
    Type(fields=(I32, I32), is_array=True),
    Type(fields=(I64, Type(fields=(I8, DOUBLE)))),
    Type(fields=(WHOLE_VECTORS[2], I64)),
)


@dataclass(frozen=True)
class Value:
    """A name or a constant. It prints with its type."""

    type: Type
    text: str

    def __str__(self) -> str:
        return f"{self.type} {self.text}"


def number(ty: Type, value: float) -> Value:
    """`value` in each lane. An integer wraps around."""
    if ty.lanes:
        return vector(ty, [number(ty.lane, value)] * ty.lanes)
    if not ty.is_float:
        half = 1 << (ty.bits - 1)
        return Value(ty, str((int(value) + half) % (2 * half) - half))
    if ty == FLOAT:
        is_huge = abs(value) >= 2.0**128
        value = value * math.inf if is_huge else struct.unpack("f", struct.pack("f", value))[0]
    return Value(ty, f"0x{struct.pack('>d', value).hex().upper()}")


def vector(ty: Type, lanes: list[Value]) -> Value:
    return Value(ty, f"<{', '.join(map(str, lanes))}>")


def edge(rng: random.Random, bits: int) -> int:
    """An integer of the kinds that have an encoding or a pattern of their own."""
    power = 1 << rng.choice([rng.randrange(bits), bits - 1, rng.choice([7, 8, 15, 16, 31, 32, 63, 64])])
    near = [power, power - 1, power + 1, -power, -power - 1, power - (1 << rng.randrange(bits))]
    return rng.choice([*near, 0, 1, -1, rng.randrange(-9, 17), rng.randrange(200), rng.getrandbits(bits)])


def constant(rng: random.Random, ty: Type) -> Value:
    if ty.fields:
        inside = ", ".join(str(constant(rng, field)) for field in ty.fields)
        return Value(ty, rng.choice(["zeroinitializer", f"[{inside}]" if ty.is_array else f"{{ {inside} }}"]))
    if ty.lanes:
        lanes = [constant(rng, ty.lane) for _ in range(ty.lanes)]
        return vector(ty, rng.choice([lanes, lanes[:1] * ty.lanes]))
    if not ty.is_float:
        return number(ty, edge(rng, ty.bits))
    usual = [0.0, 0.0, 1.0, 2.0, 0.5, rng.uniform(0, 100), 2.0 ** rng.randrange(-140, 127), math.inf]
    return number(ty, math.nan if rng.random() < 0.04 else rng.choice(usual) * rng.choice([1, -1]))
