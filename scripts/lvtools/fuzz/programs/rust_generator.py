"""Generates safe Rust: or-patterns and guards, moves and drops, wide integers, async and unwinding."""

import random
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace

from lvtools.fuzz.programs.rust_values import Type, Values, Variable, integer, option, pair

_MOST_STEPS = 2000


@dataclass(frozen=True)
class _Signature:
    name: str
    result: Type
    parameters: tuple[tuple[str, Type], ...]
    """Each as "", "&" or "&mut ", and a type. A first parameter, `input`, is a number."""
    is_async: bool
    steps: int = 0


@dataclass(frozen=True)
class _Context:
    """What the statements at some point may do."""

    is_async: bool
    may_return: bool = True
    jumps: tuple[str, ...] = ()
    repeats: int = 1
    level: int = 0


class _Body:
    """Writes the statements of one function."""

    def __init__(self, values: Values, own: _Signature, callees: list[_Signature], size: int) -> None:
        self.v, self.random, self.own, self.callees, self.budget = values, values.random, own, callees, size
        self.lines: list[str] = []
        self.context = _Context(own.is_async)
        self.steps = self.names = 0
        simple: dict[Callable[[], None], float] = {
            self.declare: 8,
            self.assign: 4,
            self.show: 3,
            self.call: 4,
        }
        simple |= {self.move: 2, self.jump: 2, self.pause: 3, self.let_else: 1, self.iterate: 1}
        nested: dict[Callable[[], None], float] = {self.match: 8, self.branch: 3, self.loop: 2, self.block: 1}
        nested |= {self.catch: 1, self.closure: 0.7, self.compute: 2, self.async_block: 0.7}
        # Each function leaves some kinds out, so that the others are dense in it.
        self.simple, self.nested = (
            {kind: weight * self.random.choice((0.1, 1, 1, 2)) for kind, weight in kinds.items()}
            for kinds in (simple, nested)
        )

    def name(self, prefix: str = "v") -> str:
        self.names += 1
        return f"{prefix}{self.names}"

    def say(self, line: str) -> None:
        self.lines.append(line)

    def statements(self, most: int = 3) -> None:
        for _ in range(self.random.randint(1, most)):
            self.budget -= 1
            self.steps += self.context.repeats
            kinds = self.simple | self.nested if self.budget > 0 else self.simple
            self.random.choices(list(kinds), list(kinds.values()))[0]()

    @contextmanager
    def scope(self, opening: str, closing: str = "}", context: _Context | None = None) -> Iterator[None]:
        """A block. Most of its variables are shown at its end, so that they must last until then."""
        outer, variables, first = self.context, self.v.scope, len(self.lines)
        self.context, self.v.scope = context or outer, variables.copy()
        yield
        for variable in self.v.scope[len(variables) :]:
            if not variable.moved and self.v.chance(0.8):
                self.say(f"see(&{variable.name});")
        self.lines[first:] = [
            opening,
            *(f"    {line}" for line in self.lines[first:]),
            *filter(None, [closing]),
        ]
        self.context, self.v.scope = outer, variables

    def own_variable(self, name: str, type: Type) -> None:
        self.v.scope.append(Variable(name, type, level=self.context.level))

    def owned(self, bound: list[Variable]) -> list[Variable]:
        return [replace(variable, level=self.context.level) for variable in bound]

    def let(self, type: Type, value: str) -> None:
        self.say(f"let mut {(name := self.name())}: {type.name} = {value};")
        self.own_variable(name, type)

    def declare(self) -> None:
        self.let(type := self.v.any_type(), self.v.value(type))

    def assign(self) -> None:
        if not (mutable := [variable for variable in self.v.visible() if variable.mutable]):
            return
        variable = self.v.recent(mutable)
        text, type = variable.text, variable.type
        if type.kind == "array":
            self.say(f"{text}[{self.v.index(type.length)}] = {self.v.value(type.parts[0])};")
        elif type.kind == "vec":
            self.say(f"{{ let new = {self.v.value(type.parts[0])}; {text}.push(new); }}")
        elif self.v.chance(0.3):
            self.say(f"{{ let new = {self.v.value(type)}; see(&std::mem::replace(&mut {text}, new)); }}")
        else:
            self.say(f"{text} = {self.v.value(type)};")

    def show(self) -> None:
        shown = (
            self.v.recent(self.v.visible()).text if self.v.chance(0.6) else self.v.value(self.v.any_type(), 3)
        )
        self.say(f"see(&{shown});")

    def iterate(self) -> None:
        lists = [variable for variable in self.v.visible() if variable.type.kind in ("array", "vec")]
        source = (
            f"{self.v.recent(lists).text}.iter().map(|&x| x as u64)" if lists else "(0..input as u64 % 9)"
        )
        steps = (
            ".rev()",
            ".skip(1)",
            ".filter(|x| x % 3 != 0)",
            ".map(|x| x ^ input as u64)",
            ".chain([1, 2])",
        )
        ends = (".fold(0, mix)", ".max().unwrap_or(0)", ".zip(1..).fold(0, |a, (x, i)| mix(a, x ^ i))")
        chain = "".join(step for step in steps if self.v.chance(0.3))
        self.let(integer("u64"), f"{source}{chain}{self.random.choice(ends)}")

    def taken(self, type: Type | None = None) -> Variable | None:
        """A variable to move. Moved in one branch, it needs a drop flag; it is not used again."""
        movable = [
            each
            for each in self.v.visible()
            if each.level == self.context.level and type in (None, each.type)
        ]
        if not movable:
            return None
        variable = self.v.recent(movable)
        variable.moved = True
        return variable

    def move(self) -> None:
        if variable := self.taken():
            if self.v.chance(0.5):
                self.let(variable.type, self.random.choice((variable.text, f"black_box({variable.text})")))
            else:
                self.say(f"if {self.v.condition()} {{ drop({variable.text}); }}")

    def call_text(self, callee: _Signature, input: str) -> tuple[str, Type]:
        """A call, and the type that it gives."""
        lent: list[Variable] = []
        arguments = [input]
        for passing, type in callee.parameters:
            fitting = [each for each in self.v.visible() if each.type == type and each.mutable]
            if passing and fitting:
                # While it is lent, no later argument may touch it.
                lent.append(self.v.recent(fitting))
                lent[-1].moved = True
                arguments.append(f"{passing}{lent[-1].text}")
            else:
                moved = self.taken(type) if not passing and self.v.chance(0.3) else None
                arguments.append(moved.text if moved else f"{passing}{self.v.value(type)}")
        for variable in lent:
            variable.moved = False
        call = f"{callee.name}({', '.join(arguments)})"
        if not callee.is_async:
            return call, callee.result
        if self.context.is_async and self.v.chance(0.8):
            return f"{call}.await", callee.result
        return f"drive({call}, {self.random.choice((1, 2, 3, 1000, 1000, 1000))})", option(callee.result)

    def call(self) -> None:
        affordable = [
            each for each in self.callees if self.steps + each.steps * self.context.repeats < _MOST_STEPS
        ]
        if affordable:
            callee = self.random.choice(affordable)
            self.steps += callee.steps * self.context.repeats
            call, type = self.call_text(callee, self.v.value(integer("u32"), 1))
            if (
                type.kind == self.own.result.kind == "option"
                and self.context.may_return
                and self.v.chance(0.5)
            ):
                call, type = f"{call}?", type.parts[0]
            self.let(type, call)

    def way_out(self) -> str:
        ways = [*self.context.jumps, *self.context.jumps, "panic!()"]
        ways += [f"return {self.v.value(self.own.result)}"] * 2 * self.context.may_return
        return self.random.choice(ways)

    def jump(self) -> None:
        self.say(f"if {self.v.condition()} && {self.v.condition()} {{ {self.way_out()}; }}")

    def pause(self) -> None:
        if self.context.is_async:
            self.say("Pause(false).await;")

    def subject_type(self) -> Type:
        """Something that a pattern can take apart."""
        enum = self.random.choice([type for type in self.v.types if type.kind == "enum"])
        any, maybe = self.v.any_type(), option(self.v.any_type())
        return self.random.choice(
            (enum, enum, enum, any, pair(enum, enum), pair(enum, any), pair(maybe, maybe))
        )

    def let_else(self) -> None:
        type, name = self.subject_type(), self.name()
        pattern, bound = self.v.alternatives(type, name)
        self.say(f"let ({pattern}) = ({self.v.value(type)}) else {{ {self.way_out()} }};")
        self.v.scope += self.owned(bound)

    def guard(self, pattern: str, bound: list[Variable], subject: Variable | None) -> str:
        """Starts an arm whose guard may do as much as any block. Gives the line that opens its body."""
        # A guard is tried again for each alternative, like the body of a loop.
        context = replace(self.context, repeats=self.context.repeats * 2, level=self.context.level + 1)
        with self.scope(f"{pattern} if {{", "", context):
            self.v.scope += bound
            # Each alternative has its own copy of the guard. One that looks at the subject makes them differ.
            if subject and self.v.chance(0.8):
                with self.scope(f"if matches!({subject.text}, {self.v.pattern(subject.type, [])}) {{"):
                    self.statements(1)
            for _ in range(self.random.randint(0, 2)):
                self.declare() if self.v.chance(0.6) else self.statements(2)
            condition = self.v.condition()
        return f"    {condition} }} => {{"

    def match(self) -> None:
        """On a value that the arms take apart, or on a reference, which they bind into."""
        type = self.subject_type()
        moved = self.taken(type) if self.v.chance(0.2) else None
        subject, lent = moved.text if moved else self.v.value(type), None
        if self.v.chance(0.5):
            self.say(f"let {(name := self.name())}: {type.name} = black_box({subject});")
            self.v.scope.append(lent := Variable(name, type, mutable=False))
        with self.scope(f"match {f'&{lent.text}' if lent else subject} {{", "    _ => {} };"):
            for _ in range(self.random.randint(1, 2)):
                pattern, bound = self.v.alternatives(type, self.name())
                new = [replace(each, text=f"(*{each.text})") for each in bound] if lent else self.owned(bound)
                with self.scope(self.guard(pattern, new, lent) if self.v.chance(0.6) else f"{pattern} => {{"):
                    self.v.scope += new
                    self.statements()

    def branch(self) -> None:
        type, name = self.subject_type(), self.name()
        pattern, bound = self.v.alternatives(type, name) if self.v.chance(0.4) else ("", [])
        with self.scope(
            f"if let {pattern} = {self.v.value(type)} {{" if pattern else f"if {self.v.condition()} {{"
        ):
            self.v.scope += self.owned(bound)
            self.statements()
        if self.v.chance(0.5):
            with self.scope("else {"):
                self.statements()

    def loop(self) -> None:
        if self.context.repeats > 10:
            return
        label, counter, most = self.name("'l"), self.name(), self.random.randint(2, 5)
        opening = self.random.choice(
            (
                f"{label}: for {counter} in 0..{most}u32 {{",
                f"{label}: for {counter} in (0..={self.v.value(integer('u32'), 0)} % {most}).rev() {{",
                f"let mut {counter} = 0u32; {label}: while {counter} < {most} {{ {counter} += 1;",
            )
        )
        outer = self.context
        jumps = (*outer.jumps, f"break {label}", f"continue {label}")
        with self.scope(
            opening, "}", replace(outer, jumps=jumps, repeats=outer.repeats * most, level=outer.level + 1)
        ):
            self.v.scope.append(Variable(counter, integer("u32"), mutable=False))
            self.statements()

    def block(self) -> None:
        label = self.name("'b")
        with self.scope(
            f"{label}: {{", "}", replace(self.context, jumps=(*self.context.jumps, f"break {label}"))
        ):
            self.statements(4)

    def compute(self) -> None:
        """A variable whose storage is there long before its value."""
        type, name = self.v.any_type(), self.name()
        if self.v.chance(0.5):
            self.yielding(f"let mut {name}: {type.name} = {{", "{} }};", type)
        else:
            self.yielding(
                f"let mut {name}: {type.name}; if {self.v.condition()} {{", f"{name} = {{}}; }}}}", type
            )
            self.yielding("else {", f"{name} = {{}}; }}}}", type)
        self.own_variable(name, type)

    def yielding(self, opening: str, closing: str, type: Type) -> None:
        """A block whose `closing` has a place for a value."""
        with self.scope(opening, ""):
            self.statements()
            value = self.v.value(type)
        self.say(f"    {closing.format(value)}")

    def apart(self, opening: str, closing: str, is_async: bool = False, repeats: int = 1) -> None:
        """A body that borrows from ours, and that nothing can jump out of."""
        context = _Context(is_async, False, (), self.context.repeats * repeats, self.context.level + 1)
        with self.scope(opening, closing, context):
            self.statements(4)

    def catch(self) -> None:
        self.apart("catch(|| {", f"    assert!({self.v.condition()}); }});")

    def closure(self) -> None:
        called = self.random.choice(("body", "black_box(&mut body as &mut dyn FnMut())"))
        self.apart("{ let mut body = || {", f"}}; body(); {called}(); }}", repeats=2)

    def async_block(self) -> None:
        self.apart("drive(async {", f"}}, {self.random.choice((1, 2, 1000))});", is_async=True)


def _function(values: Values, functions: list[_Signature]) -> list[str]:
    choose = values.random.choice
    parameters = tuple(
        (choose(("", "", "&", "&mut ")), values.any_type()) for _ in range(choose((0, 1, 2, 3)))
    )
    result = option(values.any_type()) if values.chance(0.25) else values.any_type()
    own = _Signature(f"f{len(functions)}", result, parameters, is_async=values.chance(0.3))
    values.scope = [Variable("input", integer("u32"), mutable=False)]
    body = _Body(values, own, functions, choose((2, 5, 10)))
    listed = "".join(f", mut a{at}: {passing}{type.name}" for at, (passing, type) in enumerate(parameters))
    attribute = choose(("", "", "#[inline] ", "#[inline(never)] ", "#[inline(always)] "))
    head = f"{attribute}{'async ' * own.is_async}fn {own.name}(input: u32{listed}) -> {result.name} {{"
    with body.scope(head, f"    {values.value(result)} }}"):
        for at, (passing, type) in enumerate(parameters):
            variable = (
                Variable(f"(*a{at})", type, passing != "&") if passing else Variable(f"a{at}", type, level=0)
            )
            values.scope.append(variable)
        while body.budget > 0:
            body.statements(2)
    functions.append(replace(own, steps=body.steps))
    return body.lines


def program(seed: int) -> str:
    """The text that defines `main_<seed>`, to follow runtime.rs."""
    values, lines = Values(random.Random(seed)), []
    for _ in range(values.random.randint(1, 3)):
        values.add_type()
    for _ in range(values.random.randint(1, 2)):
        lines += values.add_enum()
    functions: list[_Signature] = []
    for _ in range(values.random.randint(2, 3)):
        lines += _function(values, functions)
    values.scope = [Variable("input", integer("u32"), mutable=False)]
    main = _Body(values, _Signature("main", integer("u32"), (), is_async=False), [], 0)
    opening = (
        "pub fn main() { for round in 0..40 { let input = black_box(mix(round, 1) as u32 >> round % 8 * 4);"
    )
    with main.scope(opening, "} }"):
        for callee in functions:
            main.say(f"catch(|| see(&{main.call_text(callee, 'input')[0]}));")
    module = "".join(f"    {line}\n" for line in lines + main.lines)
    return f"use p{seed}::main as main_{seed}; mod p{seed} {{ use super::*;\n{module}}}\n"
