"""The types, expressions and patterns of a generated Rust program.

An expression clones what it reads, so it neither moves a variable nor holds a borrow. Arithmetic wraps
or is checked by name, so that the profile does not change what it does.
"""

import random
from dataclasses import dataclass, field

_INTEGERS = ("u8", "i8", "u16", "i16", "u32", "u32", "i32", "u64", "u64", "i64", "u128", "u128", "i128")
_NESTED = ("enum", "variant", "pair", "option")


@dataclass(frozen=True)
class Type:
    """`kind` is integer, loud, array, vec, box, option, pair or enum, whose `parts` are its variants."""

    kind: str
    name: str
    parts: tuple["Type", ...] = ()
    length: int = 0


@dataclass(eq=False)
class Variable:
    """`text` is the place: a name, or a reference followed."""

    text: str
    type: Type
    mutable: bool = True
    level: int | None = None
    """How many loops and closures enclose it, if it owns its value. It can be moved only at that level."""
    moved: bool = False

    @property
    def name(self) -> str:
        return self.text.strip("(*)")


def integer(name: str) -> Type:
    return Type("integer", name)


def option(type: Type) -> Type:
    return Type("option", f"Option<{type.name}>", (type,))


def pair(first: Type, second: Type) -> Type:
    return Type("pair", f"({first.name}, {second.name})", (first, second))


@dataclass
class Values:
    """Draws expressions over the variables in `scope`."""

    random: random.Random
    scope: list[Variable] = field(default_factory=list)
    types: list[Type] = field(default_factory=list)
    """The program's few types, so that a variable of the wanted one is often at hand."""

    def chance(self, probability: float) -> bool:
        return self.random.random() < probability

    def integer_type(self) -> Type:
        return integer(self.random.choice(_INTEGERS))

    def any_type(self) -> Type:
        return self.random.choice(self.types) if self.types and self.chance(0.75) else self.integer_type()

    def add_type(self) -> None:
        inner, element = self.any_type(), self.integer_type()
        length = self.random.choice((2, 3, 4, 8, 16))
        array = Type("array", f"[{element.name}; {length}]", (element,), length)
        heap = (Type("vec", "Vec<u32>", (integer("u32"),)), Type("box", f"Box<{inner.name}>", (inner,)))
        kinds = (
            array,
            array,
            Type("loud", "Loud"),
            self.random.choice(heap),
            option(inner),
            pair(inner, element),
        )
        self.types.append(self.random.choice(kinds))

    def add_enum(self) -> list[str]:
        """Several variants hold the same types, as or-patterns need. Gives the definition."""
        name, payloads = f"E{len(self.types)}", [self.any_type() for _ in range(2)]
        variants = [
            Type(
                "variant",
                f"{name}::V{at}",
                tuple(self.random.choices(payloads, k=self.random.choice((0, 1, 2, 2)))),
            )
            for at in range(self.random.randint(2, 5))
        ]
        self.types += [Type("enum", name, tuple(variants))] * 2
        listed = [f"V{at}({', '.join(part.name for part in each.parts)})" for at, each in enumerate(variants)]
        arms = []
        for at, variant in enumerate(variants):
            names = [f"m{index}" for index in range(len(variant.parts))]
            sum = " ^ ".join([str(at), *(f"{each}.digest() << {index}" for index, each in enumerate(names))])
            arms.append(f"{variant.name}({', '.join(names)}) => {sum}")
        return [
            f"#[derive(Clone)] enum {name} {{ {', '.join(listed)} }}",
            f"impl Digest for {name} {{ fn digest(&self) -> u64 {{ match self {{ {', '.join(arms)} }} }} }}",
        ]

    def visible(self) -> list[Variable]:
        return [variable for variable in self.scope if not variable.moved]

    def recent(self, variables: list[Variable]) -> Variable:
        return self.random.choice(variables[-4:] if self.chance(0.6) else variables)

    def number(self, type: Type) -> str:
        width = int(type.name[1:])
        edge = (1 << self.random.randrange(width)) - self.random.randrange(2)
        choices = (0, 1, self.random.randrange(12), edge, (1 << width) - 1, self.random.getrandbits(width))
        return f"({self.random.choice(choices)}u{width} as {type.name})"

    def index(self, length: int) -> str:
        """Now and then out of bounds, which panics."""
        return f"{self.number_from(integer('u8'), 0)} as usize % {length + self.chance(0.04)}"

    def reading(self, variable: Variable) -> str:
        """An integer of some type."""
        text, type = variable.text, variable.type
        if type.kind == "array" and self.chance(0.7):
            return f"{text}[{self.random.randrange(type.length)}]"
        if type.kind == "pair" and type.parts[1].kind == "integer":
            return f"{text}.1"
        return {"integer": text, "loud": f"{text}.0"}.get(type.kind, f"{text}.digest()")

    def number_from(self, type: Type, depth: int) -> str:
        choose, name = self.random.choice, type.name
        if depth <= 0 or self.chance(0.15):
            return (
                self.number(type)
                if self.chance(0.2)
                else f"({self.reading(self.recent(self.visible()))} as {name})"
            )
        x, y, width = self.number_from(type, depth - 1), self.number_from(type, depth - 1), int(name[1:])
        operation = choose(("add", "sub", "mul"))
        match self.random.randrange(12):
            case 0:
                return f"({self.number_from(self.integer_type(), depth - 1)} as {name})"
            case 1:
                return f"(if {self.condition()} {{ {x} }} else {{ {y} }})"
            case 2 | 3:
                return f"({x} {choose('&|^^')} {y})"
            case 4:
                return choose((f"({x} {choose(('<<', '>>'))} {self.random.randrange(width)})", f"(!{x})"))
            case 5:
                return f"{x}.{choose(('wrapping_shl', 'wrapping_shr', 'rotate_left'))}({y} as u32)"
            case 6:
                return f"({x} {choose('/%')} {choose((2, 3, 8, 10, 127))})"
            case 7:
                return f"{x}.checked_{choose((operation, 'div', 'rem'))}({y}).unwrap_or({self.number(type)})"
            case 8:
                return f"{x}.{choose(('min', 'max', f'saturating_{operation}'))}({y})"
            case 9:
                method = choose(("count_ones", "leading_zeros", "swap_bytes", "wrapping_neg"))
                return f"({x}.{method}() as {name})"
        return f"{x}.wrapping_{operation}({y})"

    def condition(self) -> str:
        type = self.integer_type()
        x, y = f"({self.reading(self.recent(self.visible()))} as {type.name})", self.number_from(type, 0)
        below = f"({x} as u8) < {self.random.randrange(256)}"
        test = self.random.choice((f"{x} & 1 == 0", f"{x} % 3 != 1", f"{x} <= {y}", below))
        return f"{test} {self.random.choice(('&&', '||'))} {self.condition()}" if self.chance(0.15) else test

    def value(self, type: Type, depth: int = 2) -> str:
        if type.kind == "integer":
            return self.number_from(type, depth)
        fitting = [variable for variable in self.visible() if variable.type == type]
        if fitting and self.chance(0.45):
            return f"{self.recent(fitting).text}.clone()"

        def parts(whole: Type) -> str:
            return ", ".join(self.value(part, depth - 1) for part in whole.parts)

        match type.kind:
            case "loud":
                return f"Loud({self.number_from(integer('u32'), 0)})"
            case "array" if type.length <= 4:
                return f"[{', '.join(self.number_from(type.parts[0], 0) for _ in range(type.length))}]"
            case "array":
                return f"[{parts(type)}; {type.length}]"
            case "vec":
                return f"vec![{parts(type)}; {self.index(4)}]"
            case "box":
                return f"Box::new({parts(type)})"
            case "pair":
                return f"({parts(type)})"
            case "option":
                return f"(if {self.condition()} {{ Some({parts(type)}) }} else {{ None }})"
        # Which variant it is should depend on the input.
        variants = self.random.sample(type.parts, min(len(type.parts), max(1, depth + 1)))
        *arms, last = (f"{variant.name}({parts(variant)})" for variant in variants)
        listed = "".join(f"{at} => {arm}, " for at, arm in enumerate(arms))
        return f"(match {self.index(len(variants))} {{ {listed}_ => {last} }})" if arms else last

    def pattern(self, type: Type, bound: list[Variable]) -> str | None:
        """A pattern for `type` that holds each name in `bound` once; nothing if there is no room for them."""
        only = bound[0] if len(bound) == 1 else None
        if only and only.type == type and (type.kind not in _NESTED or self.chance(0.5)):
            return f"{only.text} @ 1.." if type.kind == "integer" and self.chance(0.1) else only.text
        if type.kind == "enum":
            return self.pattern(self.random.choice(type.parts), bound)
        if type.kind == "array" and only and only.type == type.parts[0]:
            return self.random.choice(("[{}, ..]", "[.., {}]", "[0..=99, {}, ..]")).format(only.text)
        if type.kind in _NESTED and (type.parts or not bound):
            shares: list[list[Variable]] = [[] for _ in type.parts]
            for variable in bound:
                self.random.choice(shares).append(variable)
            inner = [self.pattern(part, share) for part, share in zip(type.parts, shares, strict=True)]
            name = {"variant": type.name, "pair": "", "option": "Some"}[type.kind]
            return None if None in inner else f"{name}({', '.join(filter(None, inner))})"
        if bound:
            return None
        tests = ("0", "1 | 3 | 5", "0..=99", "4..", "2 | 7..=40") if type.kind == "integer" else ()
        return self.random.choice(("_", "_", "_", *tests))

    def _part(self, type: Type) -> Type:
        while type.kind in (*_NESTED, "array") and type.parts:
            type = self.random.choice(type.parts)
            if type.kind != "variant" and self.chance(0.7):
                break
        return type

    def alternatives(self, type: Type, name: str) -> tuple[str, list[Variable]]:
        """An or-pattern, and the variables that it binds. Their names start with `name`."""
        wanted, patterns, held = self.random.choice((1, 2, 2, 3, 4)), ["_"], list[Variable]()
        # Few of a type's parts can be bound in more than one way, so this takes some tries.
        for _ in range(4):
            parts = [self._part(type) for _ in range(self.random.choice((1, 2, 2)))]
            bound = [
                Variable(name + "xy"[at], part, False)
                for at, part in enumerate(parts)
                if part.kind != "variant"
            ]
            found = list(dict.fromkeys(filter(None, (self.pattern(type, bound) for _ in range(30)))))[:wanted]
            if (len(found), len(bound)) >= (len(patterns), len(held)):
                patterns, held = found, bound
        return " | ".join(patterns), held
