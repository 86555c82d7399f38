"""A function in the making: a tree of statements, any of which can be left out afterwards.

A statement must be defined for all values of its operands, so it guards its own divisors, counts and
indices. Inputs can then stand in for its results, and no reduction slips into undefined behaviour.
"""

import random
import re
from collections.abc import Callable, Iterator, Sequence, Set
from contextlib import contextmanager
from dataclasses import dataclass, field

from lvtools.fuzz.native import values
from lvtools.fuzz.native.values import I64, Type, Value, number

# driver.cpp lays out memory in the same way.
CELL = 16
WIDTHS = 4
INPUT_CELLS = 32
"""So many for integers, whose widths take turns; then as many for floats, and for doubles."""
OUTPUT_CELLS = 128
REGION_BYTES = 512
POINTERS = ("ptr %in", "ptr %out", "ptr %m")

SELF = "@SELF"
"""Stands for the name of the function under test, with which the names of its callees start."""

Maker = Callable[["Function"], object]


@dataclass(eq=False)
class Statement:
    lines: list["str | Statement"] = field(default_factory=list)
    stand_ins: list[str] = field(default_factory=list)
    """What takes its place: the label that it ends in, and an input for each result."""

    def descendants(self) -> Iterator["Statement"]:
        for line in self.lines:
            if isinstance(line, Statement):
                yield line
                yield from line.descendants()

    def render(self, dropped: Set["Statement"]) -> Iterator[str]:
        for line in self.lines:
            if isinstance(line, str):
                yield line
            else:
                yield from line.stand_ins if line in dropped else line.render(dropped)


@dataclass
class Unit:
    """A function under test with its callees, and what they share."""

    rng: random.Random
    widths: list[int]
    makers: list[Maker]
    """Each as often as it is to be chosen."""
    types: list[Type]
    functions: list["Function"] = field(default_factory=list)
    declarations: set[str] = field(default_factory=set)
    outputs: int = 0

    def statements(self) -> list[Statement]:
        return [each for function in self.functions for each in function.body.descendants()]

    def text(self, name: str, dropped: Set[Statement] = frozenset()) -> str:
        text = ""
        for function in self.functions:
            if not text or f"{function.name}(" in text or f"{function.name}," in text:
                text += function.text(dropped)
        return text.replace(SELF, f"@{name}")


class Function:
    def __init__(self, unit: Unit, name: str, budget: int, depth: int = 0) -> None:
        self.unit, self.rng, self.name, self.budget, self.depth = unit, unit.rng, name, budget, depth
        self.heading, self.label = "", "entry"
        self.body = self.current = Statement()
        self.allocas: list[str] = []
        self.pool: list[Value] = []
        """The values that dominate this point."""
        self.regions = [("%m", REGION_BYTES), ("@global", REGION_BYTES), ("@foreign", REGION_BYTES)]
        """Memory that has been written, with its bytes. Each starts at a multiple of 16."""
        self.has_computed_goto = False
        self._used: set[Value] = set()
        self._names = 0
        self._haste = self.rng.choice([0.0, 0.3, 0.8])
        unit.functions.append(self)

    def text(self, dropped: Set[Statement]) -> str:
        lines = [*self.allocas, *self.body.render(dropped)]
        if dropped:
            lines = _without_unused(lines)
        indented = "".join(f"{'' if line.endswith(':') else '  '}{line}\n" for line in lines)
        return f"{self.heading} {{\nentry:\n{indented}}}\n\n"

    def chance(self, probability: float) -> bool:
        return self.rng.random() < probability

    def fresh(self, prefix: str = "%v") -> str:
        self._names += 1
        return f"{prefix}{self._names}"

    def do(self, line: str) -> None:
        self.current.lines.append(line)

    def let(self, text: str) -> str:
        self.do(f"{(name := self.fresh())} = {text}")
        return name

    def make(self, ty: Type, text: str) -> Value:
        return Value(ty, self.let(text))

    def start(self, label: str) -> None:
        self.do(f"{label}:")
        self.label = label

    def alloca(self, what: str) -> str:
        self.allocas.append(f"{(name := self.fresh('%slot'))} = alloca {what}")
        return name

    def binary(self, op: str, a: Value, b: Value | float) -> Value:
        return self.make(a.type, f"{op} {a}, {(b if isinstance(b, Value) else number(a.type, b)).text}")

    def compare(self, predicate: str, a: Value, b: Value | float) -> Value:
        op = f"{'fcmp' if a.type.is_float else 'icmp'} {predicate}"
        return Value(a.type.condition, self.binary(op, a, b).text)

    def select(self, condition: Value, yes: Value, no: Value) -> Value:
        return self.make(yes.type, f"select {condition}, {yes}, {no}")

    def cast(self, op: str, a: Value, ty: Type) -> Value:
        return a if a.type == ty else self.make(ty, f"{op} {a} to {ty}")

    def resize(self, a: Value, ty: Type, extension: str = "") -> Value:
        wider = extension or self.rng.choice(["zext", "sext"])
        return self.cast("trunc" if ty.bits < a.type.bits else wider, a, ty)

    def intrinsic(self, name: str, ty: Type | None, *arguments: Value | str) -> Value:
        """`name` has its suffixes. An argument that is a string is a type without spaces, and a value."""
        types = (str(it.type) if isinstance(it, Value) else it.split()[0] for it in arguments)
        self.unit.declarations.add(f"declare {ty or 'void'} @llvm.{name}({', '.join(types)})")
        call = f"call {ty or 'void'} @llvm.{name}({', '.join(map(str, arguments))})"
        if ty:
            return self.make(ty, call)
        self.do(call)
        return number(I64, 0)

    def apply(self, name: str, a: Value, *others: Value) -> Value:
        """An intrinsic whose one suffix and whose result have the type of `a`."""
        return self.intrinsic(f"{name}.{a.type.suffix}", a.type, a, *others)

    def settled(self, a: Value, stand_in: float = -1234.5) -> Value:
        """`a` with `stand_in` in place of a NaN, whose sign and payload no rule fixes."""
        if not a.type.is_float:
            return a
        whole = a if a.type.size in (a.type.bits, 128) else self.shuffle(a, a, [0, 1, 0, 1])
        whole = self.select(self.compare("uno", whole, whole), number(whole.type, stand_in), whole)
        return whole if whole.type == a.type else self.shuffle(whole, whole, [0, 1])

    def shuffle(self, a: Value, b: Value, order: Sequence[int]) -> Value:
        mask = values.vector(Type(32, lanes=len(order)), [number(values.I32, lane) for lane in order])
        return self.make(Type(a.type.bits, a.type.is_float, len(order)), f"shufflevector {a}, {b}, {mask}")

    def integer_type(self) -> Type:
        return Type(self.rng.choice(self.unit.widths)) if self.chance(0.8) else self.rng.choice(values.NATIVE)

    def any_type(self) -> Type:
        return self.rng.choice(self.pool).type if self.pool and self.chance(0.5) else self.passed_type()

    def passed_type(self) -> Type:
        return self.rng.choice(self.unit.types)

    def _read(self, name: str, ty: Type) -> list[str]:
        cell = self.rng.randrange(INPUT_CELLS - 1)
        if ty.is_float:
            cell += INPUT_CELLS * ty.bits // 32
        elif ty.bits in self.unit.widths:
            cell += self.unit.widths.index(ty.bits) - cell % WIDTHS
        address, whole = f"{name}.at = getelementptr i8, ptr %in, i64 {cell * CELL}", _container(ty)
        if whole == ty:
            return [address, f"{name} = load {ty}, ptr {name}.at"]
        narrowed = f"icmp sgt {whole} {name}.all, zeroinitializer"
        if ty.is_mask and whole.bits == 64:
            narrowed = narrowed.replace("sgt", "eq")
        narrowed = narrowed if ty.is_mask else f"trunc {whole} {name}.all to {ty}"
        return [address, f"{name}.all = load {whole}, ptr {name}.at", f"{name} = {narrowed}"]

    def read(self, ty: Type) -> Value:
        """A new input."""
        self.current.lines += self._read(name := self.fresh(), ty)
        return Value(ty, name)

    def pick(self, ty: Type) -> Value:
        """A value that is no constant: often the latest, so that patterns of several instructions arise."""
        known = [it for it in self.pool if it.type == ty]
        if not known and ty.is_integer and self.chance(0.6):
            known = [it for it in self.pool if it.type.is_integer]
        if not known or self.chance(0.2):
            return self.read(ty)
        self._used.add(chosen := known[-1] if self.chance(0.4) else self.rng.choice(known))
        return self.resize(chosen, ty)

    def operand(self, ty: Type, constants: float = 0.3) -> Value:
        return values.constant(self.rng, ty) if self.chance(constants) else self.pick(ty)

    def below(self, limit: int, ty: Type = I64) -> Value:
        """A value of 0 or more that is less than `limit`, which `ty` can hold."""
        a, mask = self.pick(ty), (1 << (limit.bit_length() - 1)) - 1
        if limit < 1 << ty.bits and self.chance(0.15 if mask + 1 == limit else 0.5):
            return self.binary("urem", a, limit)
        return self.binary("and", a, mask)

    def observe(self, a: Value) -> None:
        """Puts `a` where the driver compares it."""
        self._used.add(a)
        for index, ty in enumerate(a.type.fields):
            self.observe(self.make(ty, f"extractvalue {a}, {index}"))
        if a.type.fields:
            return
        a, self.unit.outputs = self.resize(a, _container(a.type)), self.unit.outputs + 1
        cell = self.unit.outputs % OUTPUT_CELLS + (OUTPUT_CELLS * a.type.bits // 32 if a.type.is_float else 0)
        address = self.let(f"getelementptr i8, ptr %out, i64 {cell * CELL}")
        # A sum shows a loop's earlier rounds too.
        if self.depth and not a.type.is_float and self.chance(0.5):
            a = self.binary("add", self.make(a.type, f"load {a.type}, ptr {address}"), a)
        self.do(f"store {a}, ptr {address}")

    @contextmanager
    def statement(self) -> Iterator[None]:
        outer, label, known = self.current, self.label, len(self.pool)
        self.current = inner = Statement()
        outer.lines.append(inner)
        yield
        self.current = outer
        if self.label != label:
            inner.stand_ins += [f"br label %{self.label}", f"{self.label}:"]
        for result in self.pool[known:]:
            inner.stand_ins += self._read(result.text, result.type)

    def keep(self, *results: Value) -> None:
        """Offers what this statement made to later ones."""
        self.pool += [it for it in results if it.text.startswith("%") and it not in self.pool]

    def show(self, shown: Sequence[Value]) -> None:
        for a in shown:
            with self.statement():
                self.observe(a)

    def run(self, count: int) -> None:
        """Adds so many statements, as far as the budget goes."""
        for _ in range(count):
            if self.budget <= 0:
                return
            self.budget, known = self.budget - 1, len(self.pool)
            with self.statement():
                if isinstance(result := self.rng.choice(self.unit.makers)(self), Value):
                    self.keep(result)
            self.show([it for it in self.pool[known:] if self.chance(self._haste)])

    @contextmanager
    def scope(self) -> Iterator[None]:
        """At its end its values are forgotten, and those that nothing has used are observed."""
        known = len(self.pool)
        self.depth += 1
        yield
        self.show([it for it in self.pool[known:] if it not in self._used or self.chance(0.15)])
        self.depth -= 1
        del self.pool[known:]


def _container(ty: Type) -> Type:
    """The type that `ty` is kept in memory as, with no bit left unspecified."""
    if ty.is_mask:
        return Type(128 // ty.lanes, lanes=ty.lanes)
    return Type(max(8, 1 << (ty.bits - 1).bit_length())) if ty.is_integer and ty.bits % 8 else ty


def _without_unused(lines: list[str]) -> list[str]:
    """Takes out the stand-ins and allocas that nothing uses."""
    used: set[str] = {name for line in lines if " = phi " in line for name in re.findall(r"%[\w.]+", line)}
    kept = []
    for line in reversed(lines):
        idle = re.match(r"(%[\w.]+) = (alloca|trunc|icmp|getelementptr|load .*\.at$)", line)
        if not idle or idle[1] in used:
            kept.append(line)
            used.update(re.findall(r"%[\w.]+", line))
    return kept[::-1]
