"""Generates C programs with what Csmith lacks: scoped aggregates, jumps, recursion, setjmp, tail calls.

Each ends soon and is free of undefined behaviour. That also holds once any whole line or block is
taken out, if the rest compiles: a declaration shares its line with its first value, and a loop with
its bound.
"""

import random
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace

from lvtools.fuzz.programs.c_values import Place, Type, Values

_MOST_STEPS = 3000
_TAIL_CALLS = 100_000
"""Deep enough to overflow the programs' stack, unless the calls become jumps."""


@dataclass(frozen=True)
class _Signature:
    name: str
    result: Type
    parameters: tuple[tuple[Type, bool], ...]
    """Each type, and whether it is passed by pointer. A first parameter, the depth, bounds recursion."""
    steps: int = 0


@dataclass(frozen=True)
class _Context:
    """What the statements at some point may do."""

    repeats: int = 1
    jumps: tuple[str, ...] = ()
    may_return: bool = True


class _Body:
    """Writes the statements of one function."""

    def __init__(self, values: Values, own: _Signature, callees: list[_Signature], size: int) -> None:
        self.v, self.random, self.own, self.callees, self.budget = values, values.random, own, callees, size
        self.lines: list[str] = []
        self.context = _Context()
        self.steps = self.names = 0
        self.recurses = False
        # No computed goto may enter or leave the scope of a cleanup or of an array of variable length.
        self.computes_jumps = values.chance(0.12)
        simple: dict[Callable[[], None], float] = {
            self.declare: 7,
            self.buffer: 7,
            self.assign: 6,
            self.show: 4,
            self.call: 5,
        }
        simple |= {self.point: 2, self.copy: 2, self.jump: 3, self.guarded_scope: 1, self.variadic: 0.4}
        nested: dict[Callable[[], None], float] = {
            self.block: 2,
            self.branch: 5,
            self.switch: 4,
            self.loop: 3,
        }
        nested |= {
            self.skip: 2,
            self.stages: 6,
            self.enter_scope: 0.7,
            self.computed_goto: 2,
            self.catch: 0.7,
        }
        # Each function leaves some kinds out, so that the others are dense in it.
        self.simple, self.nested = (
            {kind: weight * self.random.choice((0.1, 1, 1, 2)) for kind, weight in kinds.items()}
            for kinds in (simple, nested)
        )

    def name(self, prefix: str) -> str:
        self.names += 1
        return f"{prefix}{self.names}"

    def say(self, line: str) -> None:
        self.lines.append(line)

    def statements(self, most: int = 4) -> None:
        for _ in range(self.random.randint(1, most)):
            self.budget -= 1
            self.steps += self.context.repeats
            kinds = self.simple | self.nested if self.budget > 0 else self.simple
            self.random.choices(list(kinds), list(kinds.values()))[0]()

    @contextmanager
    def scope(self, opening: str, closing: str = "}", context: _Context | None = None) -> Iterator[None]:
        """A block. Most of its variables are shown at its end, so that they must last until then."""
        outer, places, first = self.context, self.v.scope, len(self.lines)
        self.context, self.v.scope = context or outer, places.copy()
        yield
        for place in self.v.scope:
            if place.text not in (known.text for known in places) and self.v.chance(0.75):
                self.say(self.v.show(place))
        self.lines[first:] = [opening, *(f"  {line}" for line in self.lines[first:]), closing]
        self.context, self.v.scope = outer, places

    def with_jumps(self, *jumps: str, repeats: int = 1) -> _Context:
        """`break` and `continue` mean the innermost construct, which ends just as well."""
        return replace(
            self.context, jumps=(*self.context.jumps, *jumps), repeats=self.context.repeats * repeats
        )

    def declare(self) -> None:
        type, name = self.v.array_type() if self.v.chance(0.3) else self.v.value_type(), self.name("v")
        self.say(f"{type.declare(name)} = {self.v.initializer(type)};")
        self.v.scope.append(Place(name, type))

    def buffer(self) -> None:
        """An array that has to lie in the frame."""
        type, name = self.v.array_type(), self.name("v")
        self.say(f"{type.declare(name)}; fill({name}, sizeof {name}, {self.v.integer(1)});")
        self.v.scope.append(Place(name, type))

    def guarded_scope(self) -> None:
        """A variable whose scope ends with some work."""
        if self.computes_jumps:
            return
        name, value = self.name("v"), self.v.integer(1)
        if self.v.chance(0.5):
            self.say(f"u32 {name} __attribute__((cleanup(see_at_exit))) = {value};")
            self.v.scope.append(Place(name, Type("u32")))
        else:
            self.say(f"u16 {name}[2 + (u32){value} % 9]; fill({name}, sizeof {name}, {self.v.number()});")
            self.v.scope.append(Place(name, Type("u16", length=2), addressable=False))

    def point(self) -> None:
        """A pointer to what outlives it."""
        one = self.v.variable(writable=True)
        while one.type.length or (one.type.members and self.v.chance(0.5)):
            one = self.v.part(one)
        other, name = self.v.find(one.type, pointed_to=True), self.name("p")
        if one.addressable and other:
            self.say(f"{one.type.name} *{name} = {self.v.condition()} ? &{one.text} : &{other.text};")
            self.v.scope.append(Place(f"(*{name})", one.type))

    def assign(self) -> None:
        place = self.v.variable(writable=True)
        if not place.type.members or self.v.chance(0.6):
            place = self.v.scalar(writable=True)
        self.say(f"{place.text} = {self.v.value(place.type)};")

    def copy(self) -> None:
        arrays = [place for place in self.v.scope if place.type.length]
        to, source = (
            self.random.choice([place for place in arrays if place.writable]),
            self.random.choice(arrays),
        )
        sizes = [place.type.length * int(place.type.name[1:]) // 8 for place in (to, source)]
        size = self.random.choice((min(sizes), self.random.randint(1, min(sizes))))
        start, origin = (
            f"(u8 *){place.text} + {self.random.randint(0, whole - size)}"
            for place, whole in zip((to, source), sizes, strict=True)
        )
        forms = [f"memmove({start}, {origin}, {size});", f"memset({start}, {self.v.integer(1)}, {size});"]
        forms += [f"see(memcmp({start}, {origin}, {size}) < 0);"]
        forms += [f"memcpy({start}, {origin}, {size});"] * 2 * (to != source)
        self.say(self.random.choice(forms))

    def show(self) -> None:
        self.say(self.v.show(self.v.variable()) if self.v.chance(0.6) else f"see({self.v.integer(3)});")

    def variadic(self) -> None:
        count = self.random.choice((1, 2, 9))
        pairs = (f"(int){self.v.integer(0)}, {self.v.value(Type('double'))}" for _ in range(count))
        self.say(f"see_pairs({count}, {', '.join(pairs)});")

    def call_text(self, callee: _Signature) -> str | None:
        """A call, if there is time left for it. One that recurses is good only while `depth` is not 0."""
        if callee is self.own:
            if self.recurses or self.context.repeats > 1:
                return None
            self.recurses = True
        elif self.steps + callee.steps * self.context.repeats > _MOST_STEPS:
            return None
        self.steps += callee.steps * self.context.repeats
        arguments = ["depth - 1" if callee is self.own else f"{self.v.integer(0)} & 3"]
        for type, by_pointer in callee.parameters:
            if not by_pointer:
                arguments.append(self.v.value(type))
            elif place := self.v.find(type, pointed_to=True):
                arguments.append(f"&{place.text}")
            else:
                arguments.append(f"({type.name}[]){{{self.v.initializer(type, 0)}}}")
        name = callee.name
        if self.v.chance(0.1):
            name = f"((__typeof__({name}) *)opaque((u64){name}))"
        return f"{name}({', '.join(arguments)})"

    def call(self) -> None:
        callee = self.random.choice([*self.callees, self.own])
        if not (call := self.call_text(callee)):
            return
        guard = "if (depth) " if callee is self.own else ""
        if callee.result == self.own.result and self.context.may_return and self.v.chance(0.25):
            self.say(f"{guard}if ({self.v.condition()}) return {call};")
        elif guard:
            name = self.name("v")
            shown = self.v.show(Place(name, callee.result))
            self.say(f"{guard}{{ {callee.result.declare(name)} = {call}; {shown} }}")
        else:
            self.v.scope.append(Place(self.name("v"), callee.result))
            self.say(f"{callee.result.declare(self.v.scope[-1].text)} = {call};")

    def way_out(self) -> str:
        ways = [*self.context.jumps, *self.context.jumps, "bail();"]
        ways += [f"return {self.v.value(self.own.result)};"] * self.context.may_return
        return self.random.choice(ways)

    def jump(self) -> None:
        self.say(f"if ({self.v.condition()}) {self.way_out()}")

    def block(self) -> None:
        with self.scope("{"):
            self.statements(5)

    def branch(self) -> None:
        # Like a path for errors, it may report what it has, and leave.
        shown = [self.v.show(place) for place in self.v.scope[-4:] if place.type.length]
        closing = " ".join([*shown, self.way_out(), "}"]) if self.v.chance(0.4) else "}"
        with self.scope(f"if ({self.v.condition()}) {{", closing):
            if self.v.chance(0.6):
                self.buffer()
            if self.budget > -6 and self.v.chance(0.3):
                self.switch()
            self.statements(3)
        if self.v.chance(0.5):
            with self.scope("else {"):
                self.statements()

    def switch(self) -> None:
        count, stride = self.random.randint(2, 4), self.random.choice((1, 1, 1, 37))
        labels = [f"case {at * stride}:" for at in self.random.sample(range(count + 1), count)]
        labels[-1] = "default:" if self.v.chance(0.5) else labels[-1]
        self.random.shuffle(labels)
        with self.scope(f"switch ((u32){self.v.integer(1)} % {count + 1} * {stride}) {{"):
            for label in labels:
                with self.scope(
                    f"{label} {{", "} break;" if self.v.chance(0.7) else "}", self.with_jumps("break;")
                ):
                    self.statements(2)

    def loop(self) -> None:
        if self.context.repeats > 30:
            return
        counter, again, most = self.name("n"), self.name("again"), self.random.choice((2, 3, 4, 9))
        bound = f"(int)({self.v.integer(0)} & {most})" if self.v.chance(0.3) else str(most)
        hint = self.random.choice(
            ("", "", '_Pragma("unroll") ', '_Pragma("unroll") ', '_Pragma("unroll 2") ')
        )
        opening, closing = self.random.choice(
            (
                *[(f"{hint}for (int {counter} = 0; {counter} < {bound}; {counter}++) {{", "}")] * 4,
                (f"int {counter} = {bound}; while ({counter}-- > 0) {{", "}"),
                (f"int {counter} = 0; do {{", f"}} while (++{counter} < {most});"),
                (f"int {counter} = 0; {again}: {{", f"}} if (++{counter} < {most}) goto {again};"),
            )
        )
        jumps = (f"if (++{counter} < {most}) goto {again};",) if again in opening else ("break;", "continue;")
        with self.scope(opening, closing, self.with_jumps(*jumps, repeats=most)):
            self.v.scope.append(Place(counter, Type("i32"), writable=False))
            self.v.counters.append(counter)
            self.statements()
            self.v.counters.pop()

    def stages(self) -> None:
        """A loop that does something else in each round, with a buffer that all rounds declare."""
        if self.context.repeats > 2:
            return
        counter, count = self.name("n"), self.random.randint(2, 3)
        opening = f'_Pragma("unroll") for (int {counter} = 0; {counter} < {count}; {counter}++) {{'
        with self.scope(opening, "}", self.with_jumps("break;", "continue;", repeats=count)):
            self.buffer()
            for stage in range(count):
                with self.scope(f"if ({counter} == {stage}) {{"):
                    self.random.choice((self.branch, self.branch, self.switch))()

    def skip(self) -> None:
        """A block that can be left from any depth."""
        label = self.name("done")
        with self.scope("{", f"}} {label}:;", self.with_jumps(f"goto {label};")):
            self.statements(5)

    def enter_scope(self) -> None:
        """A jump past a declaration, for which clang gives no lifetime markers."""
        label, name, type = self.name("inside"), self.name("v"), self.v.array_type()
        opening = f"if ({self.v.condition()}) goto {label}; {{ {type.declare(name)}; see(1);"
        with self.scope(f"{opening} {label}: fill({name}, sizeof {name}, {self.v.integer(1)});"):
            self.v.scope.append(Place(name, type))
            self.statements()

    def computed_goto(self) -> None:
        if not self.computes_jumps:
            return
        labels, table = [self.name("state") for _ in range(self.random.randint(2, 3))], self.name("table")
        listed = ", ".join(f"&&{label}" for label in labels)
        index = f"(u32){self.v.integer(1)} % {len(labels)}"
        self.say(f"static void *const {table}[] = {{{listed}}}; goto *{table}[{index}];")
        for label in labels:
            with self.scope(f"{label}: {{"):
                self.statements(2)

    def catch(self) -> None:
        """A longjmp leaves the locals that changed since setjmp indeterminate, so none may change."""
        buffer, outer, changed = self.name("buffer"), self.name("outer"), self.name("changed")
        opening = f"{{ jmp_buf {buffer}, *{outer} = handler; volatile u32 {changed} = 0; handler = &{buffer};"
        closing = f"}} else see(2); handler = {outer}; see({changed}); }}"
        with self.scope(
            f"{opening} if (!setjmp({buffer})) {{", closing, _Context(self.context.repeats, (), False)
        ):
            self.v.scope[:] = [
                replace(place, writable=place.writable and not place.local) for place in self.v.scope
            ]
            self.say(f"{changed} = {self.v.integer(1)};")
            self.statements()
            self.say(f"if ({self.v.condition()}) bail();")


class _Program:
    def __init__(self, seed: int) -> None:
        self.v, self.random = (values := Values(random.Random(seed))), values.random
        self.seed = seed
        self.lines: list[str] = []
        self.functions: list[_Signature] = []

    def define(self, head: str, body: list[str], attributes: str = "") -> None:
        """A function of any linkage. One that is not static belongs to one half of the program."""
        linkage = self.random.choice(("static ", "static inline ", "", "")) if not attributes else ""
        attributes = attributes or self.random.choice(("", "", "", "__attribute__((noinline)) "))
        definition = [f"{attributes}{linkage}{head} {body[0]}", *body[1:]]
        guard = f"#if PART & {self.random.choice((1, 2))}"
        self.lines += definition if linkage else [f"{head};", guard, *definition, "#endif"]

    def types(self) -> None:
        for at in range(self.random.randint(1, 3)):
            self.lines.append(self.v.record(name := f"R{at}_{self.seed}"))
            type = self.v.records[-1]
            shown = " ".join(self.v.show(Place(f"r->{member.name}", member.type)) for member in type.members)
            self.define(f"void see_{name}(const {type.name} *r)", [f"{{ {shown} }}"])

    def helpers(self) -> None:
        for at in range(self.random.randint(0, 3)):
            x, y, result = (self.v.integer_type() for _ in range(3))
            self.v.scope = [Place("x", x), Place("y", y)]
            name = f"h{at}_{self.seed}"
            self.define(
                f"{result.name} {name}({x.name} x, {y.name} y)", [f"{{ return {self.v.integer()}; }}"]
            )
            self.v.helpers.append(name)

    def globals(self) -> list[Place]:
        types = (self.v.integer_type(), self.v.array_type(), self.v.value_type())
        places = [Place(f"g{at}_{self.seed}", type, local=False) for at, type in enumerate(types)]
        for place in places:
            declared = place.type.declare(place.text)
            definition = f"{declared} = {self.v.initializer(place.type, -1)};"
            self.lines += [f"extern {declared};", "#if PART & 1", definition, "#endif"]
        return places

    def function(self, globals: list[Place], size: int) -> None:
        count = self.random.choice((0, 1, 2, 2, 3, 8))
        parameters = tuple((self.v.value_type(), self.v.chance(0.3)) for _ in range(count))
        # With few result types, one function can often return what another does.
        result = self.functions[-1].result if self.functions and self.v.chance(0.5) else self.v.value_type()
        own = _Signature(f"f{len(self.functions)}_{self.seed}", result, parameters)
        self.v.scope = [*globals, Place("depth", Type("u32"), writable=False)]
        listed = ["u32 depth"]
        for at, (type, by_pointer) in enumerate(parameters):
            listed.append(type.declare(f"{'*' * by_pointer}a{at}"))
            self.v.scope.append(Place(f"(*a{at})" if by_pointer else f"a{at}", type, local=not by_pointer))
        body = _Body(self.v, own, self.functions, size)
        with body.scope("{", f"  return {self.v.value(result)}; }}"):
            while body.budget > 0:
                body.statements(2)
        self.define(f"{result.name} {own.name}({', '.join(listed)})", body.lines)
        self.functions.append(replace(own, steps=body.steps * (4 if body.recurses else 1)))

    def tail_calls(self) -> str:
        """Functions that end by calling each other, and a statement that starts them."""
        names = [f"t{at}_{self.seed}" for at in range(self.random.randint(1, 3))]
        self.v.scope = [
            Place(f"a{at}", Type(self.random.choice(("u8", "i16", "u32", "i64")))) for at in range(3)
        ]
        heads = [
            f"u64 {name}(u32 left, {', '.join(a.type.declare(a.text) for a in self.v.scope)})"
            for name in names
        ]
        self.lines += [f"{head};" for head in heads]
        must = "__attribute__((musttail)) " if self.v.chance(0.25) else ""

        def onward() -> str:
            arguments = ", ".join(
                f"{a.text} ^ {self.random.choice(self.v.scope).text} >> 1 ^ left" for a in self.v.scope
            )
            return f"{must}return {self.random.choice(names)}(left - 1, {arguments});"

        for head in heads:
            body = [
                "{ if (!left) return a0 ^ a1 ^ a2;",
                f"  if ((a0 ^ left) % 3) {onward()}",
                f"  {onward()} }}",
            ]
            self.define(head, body, attributes="__attribute__((noinline)) ")
        return f"see({names[0]}(opaque({_TAIL_CALLS}), 1, 2, 3));"

    def text(self) -> str:
        self.types()
        self.helpers()
        globals = self.globals()
        for _ in range(self.random.randint(2, 4)):
            self.function(globals, self.random.choice((1, 3, 8, 16)))
        last = self.tail_calls() if self.v.chance(0.1) else ""
        self.v.scope = [*globals, Place("opaque(round)", Type("u64"), writable=False)]
        main = _Body(self.v, _Signature("main", Type("void"), ()), [], 0)
        with main.scope("{"):
            with main.scope("for (u64 round = 0; round < 12; round++) {"):
                main.say(
                    f"{globals[0].text} = opaque(round * 2654435761u); fill({globals[1].text}, 1, round);"
                )
                for callee in self.functions:
                    main.steps = -callee.steps
                    shown = self.v.show(Place("result", callee.result))
                    main.say(f"{{ {callee.result.declare('result')} = {main.call_text(callee)}; {shown} }}")
                main.lines += map(self.v.show, globals)
            main.lines += filter(None, [last])
        self.define(f"void main_{self.seed}(void)", main.lines, attributes="__attribute__((noinline)) ")
        return "\n".join([*self.lines, ""])


def program(seed: int) -> str:
    """The text that defines `main_<seed>`, to follow runtime.c."""
    return _Program(seed).text()
