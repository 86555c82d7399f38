"""The state of one random function while it is being written: its blocks, and what is in scope."""

import random
from dataclasses import dataclass, field

OBJECT_SIZE = 64
"""Every object that a generated pointer can lead to has at least this many bytes."""

_WIDTHS = (2, 3, 7, 8, 8, 13, 16, 31, 32, 32, 32, 33, 63, 64, 64, 64, 65, 128)


@dataclass(frozen=True, eq=False)
class Value:
    """An operand."""

    type: str
    name: str
    risky: bool = False
    """May be poison, undef or null: fine to compute with and to show, not to branch on or follow."""
    recipe: "Recipe | None" = None
    room: int = 0
    """For a pointer: how many bytes are sure to follow it."""
    behind: int = 0
    """And how many to come before it."""
    origin: str = ""
    """A name for its object, if that is known. Pointers that may share an object share the name."""

    def __str__(self) -> str:
        return f"{self.type} {self.name}"

    @property
    def width(self) -> int:
        return int(self.type[1:])


@dataclass(frozen=True)
class Recipe:
    """How a value was computed, kept so that it can be computed again, the same or nearly."""

    kind: str
    operation: str
    operands: tuple[Value, ...]
    type: str


@dataclass(eq=False)
class Block:
    """A basic block. `scope` lists the values that dominate its end, oldest first."""

    name: str
    scope: list[Value] = field(default_factory=list)
    lines: list[str] = field(default_factory=list)
    phis: list[Value] = field(default_factory=list)
    predecessors: list["Block"] = field(default_factory=list)
    incoming: dict[tuple[Value, "Block"], Value] = field(default_factory=dict)
    """PHI operands that must be just so. The others are picked when the function is finished."""


class Builder:
    """Appends instructions to the current block, and picks operands for them."""

    def __init__(self, seed: int) -> None:
        self.random = random.Random(seed)
        # Few types and few constants make accidental equalities common.
        self.types = [f"i{width}" for width in self.random.sample(_WIDTHS, self.random.randint(1, 3))]
        self._palette = [
            self.random.randint(-4, 12),
            self.random.getrandbits(self.random.choice((8, 40, 128))),
        ]
        self.flag_rate = self.random.choice((0.0, 0.15, 0.4))
        self.constant_rate = self.random.choice((0.15, 0.3, 0.6))
        self.recipes: list[Recipe] = []
        self.bounds: list[int] = []
        """The ends of the ranges promised so far."""
        self.slots: list[Value] = []
        self.variables: list[Value] = []
        """The stack slots that are in no scope."""
        self.counters: list[Value] = []
        """Those of the loops. Each runs from 0 to at most 3."""
        self.classes: dict[str, str] = {}
        """The alias metadata that goes with a pointer."""
        self.declarations: set[str] = set()
        self.blocks: list[Block] = []
        self._names = 0
        self.block = self.new_block()
        self.blocks.append(self.block)

    def chance(self, probability: float) -> bool:
        return self.random.random() < probability

    def new_name(self, prefix: str) -> str:
        self._names += 1
        return f"{prefix}{self._names}"

    def new_block(self) -> Block:
        return Block(self.new_name("b"))

    def say(self, line: str) -> None:
        self.block.lines.append(line)

    def define(
        self,
        type: str,
        text: str,
        risky: bool,
        recipe: Recipe | None = None,
        room: int = 0,
        behind: int = 0,
        origin: str = "",
    ) -> Value:
        value = Value(type, self.new_name("%v"), risky, recipe, room, behind, origin)
        self.say(f"{value.name} = {text}")
        self.block.scope.append(value)
        if recipe:
            self.recipes.append(recipe)
        return value

    def integer_type(self) -> str:
        return "i1" if self.chance(0.15) else self.random.choice(self.types)

    def number(self, type: str, number: int) -> Value:
        half = 1 << (int(type[1:]) - 1)
        return Value(type, str((number + half) % (2 * half) - half))

    def constant(self, type: str) -> Value:
        width = int(type[1:])
        half = 1 << (width - 1)
        near = self.random.choice(self._palette) + self.random.choice((-1, 1))
        edges = (half, half - 1, width - 1, 2, (1 << self.random.randrange(width)) - self.random.randrange(2))
        common = (0, 0, 1, -1, near, *self._palette, *self._palette, self.random.choice(edges))
        return self.number(type, self.random.choice(common))

    def variable(self, type: str, safe: bool = False, scope: list[Value] | None = None) -> Value | None:
        """A value in scope, most often a recent one."""
        scope = self.block.scope if scope is None else scope
        fitting = [value for value in scope if value.type == type and not (safe and value.risky)]
        return self.random.choice(fitting[-4:] if self.chance(0.55) else fitting) if fitting else None

    def operand(self, type: str, safe: bool = False, scope: list[Value] | None = None) -> Value:
        """A value or constant of any type but `ptr`."""
        if not safe and self.chance(0.012):
            return Value(type, self.random.choice(("poison", "undef")), risky=True)
        found = None if self.chance(self.constant_rate) else self.variable(type, safe, scope)
        return found or (self.constant(type) if type[0] == "i" else Value(type, "zeroinitializer"))

    def pointer(self, room: int, scope: list[Value] | None = None) -> Value:
        """A pointer that can be followed for `room` bytes."""
        scope = self.block.scope if scope is None else scope
        fitting = [value for value in scope if value.room >= room and not value.risky]
        return self.random.choice(fitting[-3:] if self.chance(0.6) else fitting)

    def flags(self, *allowed: str, required: tuple[str, ...] = ()) -> str:
        """Now and then it leaves out a required one too, so that a rule must look."""
        rates = {flag: 0.9 if flag in required else self.flag_rate for flag in allowed}
        return "".join(f" {flag}" for flag, rate in rates.items() if self.chance(rate))

    def intrinsic(self, type: str, name: str, *arguments: Value) -> str:
        """Declares an intrinsic, and returns a call of it from the return type on."""
        self.declarations.add(f"declare {type} @llvm.{name}({', '.join(value.type for value in arguments)})")
        return f"{type} @llvm.{name}({', '.join(map(str, arguments))})"

    def terminate(self, line: str, *targets: Block) -> None:
        self.say(line)
        for target in targets:
            target.predecessors.append(self.block)

    def jump(self, target: Block) -> None:
        self.terminate(f"br label %{target.name}", target)

    def enter(self, block: Block, dominator: Block | None = None) -> None:
        """Continues in `block`. If some of its predecessors are yet to come, name a `dominator`."""
        sources = [*block.predecessors, *([dominator] if dominator else [])]
        block.scope = []
        for column in zip(*(source.scope for source in sources), strict=False):
            if any(value is not column[0] for value in column):
                break
            block.scope.append(column[0])
        self.block = block
        self.blocks.append(block)

    def phi(self, type: str, risky: bool = False) -> Value:
        """A PHI in the current block."""
        room = OBJECT_SIZE // 2 if type == "ptr" else 0
        value = Value(type, self.new_name("%v"), risky=risky or (not room and self.chance(0.3)), room=room)
        self.block.phis.append(value)
        self.block.scope.append(value)
        return value

    def _phi_lines(self, block: Block) -> list[str]:
        lines = []
        twins: dict[tuple[str, bool], Value] = {}
        for phi in block.phis:
            twin = twins.setdefault((phi.type, phi.risky), phi)
            copies, uniform = twin is not phi and self.chance(0.6), self.chance(0.25)
            last = None
            for source in block.predecessors:
                if (phi, source) in block.incoming:
                    choice = block.incoming[phi, source]
                elif copies and self.chance(0.9):
                    choice = block.incoming[twin, source]
                elif phi in source.scope and self.chance(0.3):
                    choice = phi
                elif uniform and last and (last.name[0] != "%" or last in source.scope):
                    choice = last
                elif phi.room:
                    choice = self.pointer(phi.room, source.scope)
                else:
                    choice = self.operand(phi.type, not phi.risky, source.scope)
                last = block.incoming[phi, source] = choice
            pairs = [
                f"[ {block.incoming[phi, source].name}, %{source.name} ]" for source in block.predecessors
            ]
            if self.chance(0.3):
                self.random.shuffle(pairs)
            lines.append(f"{phi.name} = phi {phi.type} {', '.join(pairs)}")
        return lines

    def body(self) -> str:
        """The finished blocks, sometimes out of order, since nothing may rely on their layout."""
        entry, *others = self.blocks
        if self.chance(0.3):
            self.random.shuffle(others)
        return "".join(
            f"{block.name}:\n" + "".join(f"  {line}\n" for line in self._phi_lines(block) + block.lines)
            for block in (entry, *others)
        )
