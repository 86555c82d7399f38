"""Generates standard Fortran: small routines that hand each other parts of the same few arrays.

What a routine may change through a dummy, it reaches in no other way, unless the dummy is a target or a
pointer. That also holds once any whole line or block is taken out, if the rest compiles: a routine's
first line declares its variables and gives each its first value.
"""

import random
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace

from lvtools.fuzz.programs.fortran_values import LARGEST, PAIR, SHARED, Counter, Place, Values

_MOST_STEPS = 2000
_INDEX = Counter("i", 2)
"""The first dummy of each subroutine. Callers often pass their own on, so that subscripts coincide."""


@dataclass(frozen=True)
class _Variable:
    """A declared name: a dummy, a local or a module variable."""

    name: str
    type: str
    length: int = 0
    attribute: str = ""
    assumes_shape: bool = False

    @property
    def is_shared(self) -> bool:
        return self.attribute.startswith(("target", "pointer"))

    @property
    def is_changed(self) -> bool:
        """Whether a caller sees what is assigned to this dummy."""
        return self.attribute not in ("intent(in)", "value")

    def declaration(self) -> str:
        shape = f"({':' if self.assumes_shape else self.length})" if self.length else ""
        return f"{', '.join(filter(None, (self.type, self.attribute)))} :: {self.name}{shape}"

    def places(self) -> list[Place]:
        path = (SHARED if self.is_shared else self.name,)
        whole = Place(self.name, self.type, path, self.length, self.attribute != "intent(in)")
        return [whole, *(whole.members() if self.type == PAIR else [])]


@dataclass(frozen=True)
class _Routine:
    name: str
    dummies: tuple[_Variable, ...]
    reaches: frozenset[str]
    """The module variables that it or its callees name, with `SHARED` for any target."""
    steps: int


def _shown(place: Place) -> str:
    return f"call see{'_all' * bool(place.length)}({place.as_integer()})"


def _first_value(v: Values, variable: _Variable) -> str:
    """A statement that defines it from what is in scope so far."""
    whole = variable.places()[0]
    if whole.length and whole.type != PAIR and v.chance(0.6):
        start, stride = v.operand(), v.random.randint(1, 99)
        return f"{whole.text} = [(iand({start} + n * {stride}, {LARGEST}), n = 1, {whole.length})]"
    return f"{whole.text} = {v.value(whole)}"


class _Body:
    """Writes the statements of one subroutine."""

    def __init__(self, values: Values, callees: list[_Routine], pointers: list[Place], size: int) -> None:
        self.v, self.random, self.callees, self.budget = values, values.random, callees, size
        self.pointers = pointers
        self.lines: list[str] = []
        self.calls: list[tuple[_Routine, list[Place | str]]] = []
        """Those made so far whose arguments are still in scope."""
        self.reaches: set[str] = set()
        self.steps, self.repeats = 0, 1
        self.simple: dict[Callable[[], None], float] = {
            self.assign: 4,
            self.assign_array: 1.5,
            self.show: 0.3,
        }
        self.simple |= {self.call: 8, self.call_again: 4, self.relay: 8, self.point: 2, self.leave: 0.4}
        self.nested: dict[Callable[[], None], float] = {self.loop: 3, self.branch: 1.5, self.select: 0.4}

    def statements(self, most: int) -> None:
        for _ in range(self.random.randint(1, most)):
            kinds = self.simple | self.nested if self.budget > 1 else self.simple
            written = len(self.lines)
            for kind in self.random.choices(list(kinds), list(kinds.values()), k=20):
                if len(self.lines) == written:
                    kind()
            self.budget -= 1
            self.steps += self.repeats

    @contextmanager
    def block(self, opening: str, closing: str) -> Iterator[None]:
        first, calls = len(self.lines), self.calls.copy()
        self.budget -= 1
        yield
        self.lines[first:] = [opening, *(f"  {line}" for line in self.lines[first:]), closing]
        self.calls = calls

    def assign(self) -> None:
        if place := self.v.place(type=PAIR * self.v.chance(0.1), writable=True):
            self.lines.append(f"{place.text} = {self.v.value(place)}")

    def assign_array(self) -> None:
        """Its two sides may overlap in any way."""
        if not (place := self.v.place(self.random.randint(2, 4), writable=True)):
            return
        other = self.v.place(place.length) or place
        mask = f"where ({other.text} > {self.v.operand(place.length)}) " * self.v.chance(0.2)
        self.lines.append(f"{mask}{place.text} = {self.v.value(place)}")

    def combine(self, places: list[Place]) -> None:
        """Makes the first depend on all the others, so that a wrong argument shows."""
        numbers = [self.v.place(among=[place, *place.members() * (place.type == PAIR)]) for place in places]
        first, *others = filter(None, numbers)
        terms = [str(self.random.randint(1, 9)), *(other.as_integer() for other in others)]
        self.lines.append(f"{first.text} = iand({' + '.join(terms)}, {LARGEST})")

    def show(self) -> None:
        self.lines.append(f"call see({self.v.number()})")

    def point(self) -> None:
        if self.pointers:
            pointer = self.random.choice(self.pointers)
            targets = [place for place in self.v.scope if place.path[0] == SHARED]
            if target := self.v.place(pointer.length, pointer.type, among=targets):
                guard = f"if ({self.v.condition()}) " * self.v.chance(0.5)
                self.lines.append(f"{guard}{pointer.text} => {target.text}")

    def leave(self) -> None:
        ways = ("exit", "cycle") if self.repeats > 1 else ("return",)
        self.lines.append(f"if ({self.v.condition()}) {self.random.choice(ways)}")

    def argument(self, dummy: _Variable, callee: _Routine) -> Place | str | None:
        if dummy.is_shared:
            among = [place for place in self.v.scope if place.path[0] == SHARED]
        else:
            among = [place for place in self.v.scope if place.path[0] not in callee.reaches]
        place = self.v.place(dummy.length, dummy.type, dummy.is_changed, among)
        if dummy.is_changed or dummy.length or dummy.type == PAIR or (place and self.v.chance(0.9)):
            return place
        kind = dummy.type.partition("(")[2][:-1] or "4"
        return f"{'real' if 'real' in dummy.type else 'int'}({self.v.number()} + 0, {kind})"

    @staticmethod
    def conforms(callee: _Routine, arguments: list[Place | str]) -> bool:
        """Whether these fit the dummies, and keep the rules on aliasing."""
        passed = []
        for dummy, place in zip(callee.dummies, arguments, strict=True):
            if isinstance(place, Place) and dummy.attribute != "value" and not dummy.is_shared:
                passed.append((dummy, place))
        return not any(
            (dummy.is_changed or other_dummy.is_changed) and place.may_overlap(other)
            for at, (dummy, place) in enumerate(passed)
            for other_dummy, other in passed[:at]
        )

    def emit_call(self, callee: _Routine, arguments: list[Place | str]) -> None:
        if not self.conforms(callee, arguments) or self.steps + callee.steps * self.repeats > _MOST_STEPS:
            return
        self.steps += callee.steps * self.repeats
        self.reaches |= callee.reaches
        self.calls.append((callee, arguments))
        index = self.random.choice((*["i"] * 8, "3 - i", "1", f"1 + iand({self.v.operand()}, 1)"))
        texts = (each.text if isinstance(each, Place) else each for each in arguments)
        self.lines.append(f"call {callee.name}({', '.join([index, *texts])})")

    def call(self) -> None:
        if self.callees:
            callee = self.random.choice(self.callees)
            arguments = [self.argument(dummy, callee) for dummy in callee.dummies]
            if all(arguments):
                self.emit_call(callee, list(filter(None, arguments)))

    def call_again(self) -> None:
        """An earlier call, with one argument changed or with two that are alike swapped."""
        if not self.calls:
            return
        callee, arguments = self.random.choice(self.calls[-3:])
        one, other = (self.random.randrange(len(arguments)) for _ in range(2))
        dummy, other_dummy = callee.dummies[one], callee.dummies[other]
        changed = arguments.copy()
        alike = all(
            getattr(dummy, fact) == getattr(other_dummy, fact) for fact in ("type", "length", "is_shared")
        )
        pair = (arguments[one], arguments[other])
        if alike and one != other and all(isinstance(each, Place) and each.writable for each in pair):
            changed[other], changed[one] = pair
        else:
            changed[one] = self.argument(dummy, callee) or changed[one]
        self.emit_call(callee, changed)

    def relay(self) -> None:
        """Calls of one small routine, among whose dummies a few parts of one array change places."""
        small = [callee for callee in self.callees if callee.steps < 5]
        arrays = [place for place in self.v.scope if place.length >= 4 and place.writable]
        if not (small and arrays):
            return
        callee, array = (
            small[0] if self.v.chance(0.5) else self.random.choice(small),
            self.random.choice(arrays),
        )
        if array.path[0] in callee.reaches:
            return
        parts = {
            dummy.length: [self.v.part(array, dummy.length) for _ in range(4)]
            for dummy in callee.dummies
            if dummy.length <= array.length
        }
        wanted = len(self.lines) + self.random.randint(3, 6)
        for _ in range(20):
            arguments = [
                self.random.choice(parts[dummy.length])
                if dummy.type == array.type and dummy.length in parts and not dummy.is_shared
                else self.argument(dummy, callee)
                for dummy in callee.dummies
            ]
            if all(arguments) and len(self.lines) < wanted:
                self.emit_call(callee, list(filter(None, arguments)))

    def loop(self) -> None:
        if len(self.v.counters) > 2:
            return
        counter = Counter(f"k{len(self.v.counters)}", self.random.randint(2, 4))
        ends = (f"1, {counter.most}", f"{counter.most}, 1, -1", "1, i", f"i, {counter.most}")
        with self.block(f"do {counter.name} = {self.random.choice(ends)}", "end do"):
            self.v.counters.append(counter)
            self.repeats *= counter.most
            self.statements(4)
            self.repeats //= counter.most
            self.v.counters.pop()

    def branch(self) -> None:
        with self.block(f"if ({self.v.condition()}) then", "end if"):
            self.statements(3)
            if self.v.chance(0.4):
                self.lines.append("else")
                self.statements(2)

    def select(self) -> None:
        with self.block(f"select case (mod({self.v.operand()}, 5))", "end select"):
            for label in self.random.sample(("(0)", "(1, 3)", "(4:)", "default"), self.random.randint(2, 3)):
                self.lines.append(f"case {label}")
                self.statements(1)


class _Program:
    def __init__(self, seed: int) -> None:
        self.v, self.random = (values := Values(random.Random(seed))), values.random
        self.seed = seed
        self.lines: list[str] = []
        self.routines: list[_Routine] = []
        self.shared_type = self.v.number_type()
        self.globals = [self.variable("g0", 8), self.variable("g1", 4), _Variable("pairs", PAIR, 4)]
        self.globals += [_Variable("pool", self.shared_type, 8, "target")]
        self.globals += [_Variable("cursor", self.shared_type, 4, "pointer", assumes_shape=True)]

    def variable(self, name: str, longest: int) -> _Variable:
        if self.v.chance(0.1):
            return _Variable(name, PAIR)
        return _Variable(
            name, self.v.number_type(), self.random.choice((0, min(longest, 3), longest, longest))
        )

    def dummy(self, name: str, longest: int, is_first: bool) -> _Variable:
        # The first routine fits most places, so that it is called often.
        if not self.routines:
            changed = self.random.choice(("intent(out)", "intent(inout)"))
            return _Variable(name, self.v.types[0], attribute=changed if is_first else "intent(in)")
        if self.v.chance(0.15):
            length = self.random.choice((0, min(longest, 4)))
            attribute = self.random.choice(("target", "target", "pointer, intent(in)"))
            return _Variable(name, self.shared_type, length, attribute, assumes_shape=True)
        variable = self.variable(name, longest)
        if is_first and variable.type != PAIR:
            variable = replace(variable, length=longest)
        attributes = [*["intent(inout)"] * 4, "", "intent(out)"]
        attributes += [] if is_first else ["intent(in)"] * 8 + ["value"] * (not variable.length)
        return replace(variable, attribute=self.random.choice(attributes), assumes_shape=self.v.chance(0.25))

    def function(self) -> None:
        name, length = f"f{len(self.v.functions)}", self.random.choice((0, 0, 3))
        names = ("x",) if length else ("x", "y")
        dummies = [_Variable(each, "integer", length, "intent(in)", self.v.chance(0.5)) for each in names]
        self.v.scope, self.v.counters = [dummy.places()[0] for dummy in dummies], []
        head = f"{'pure' if length else 'elemental'} integer function {name}({', '.join(names)})"
        body = [*(dummy.declaration() for dummy in dummies), f"{name} = {self.v.number(depth=2)}"]
        self.lines += ["; ".join([head, *body]), "end function"]
        self.v.functions.append((name, length))

    def locals(self, size: int) -> list[_Variable]:
        found = [self.variable(f"v{at}", 8) for at in range(self.random.randint(0, size // 4))]
        if size > 2 and self.v.chance(0.2):
            length = self.random.choice((0, 3))
            found.append(_Variable("near", self.shared_type, 6, "target"))
            found.append(_Variable("p", self.shared_type, length, "pointer", assumes_shape=True))
        if size > 2 and self.v.chance(0.1):
            found.append(_Variable("heap", self.v.number_type(), 6, "allocatable", assumes_shape=True))
        return found

    def start(self, variable: _Variable, target: str) -> str:
        """Gives it its first value, and brings it into scope."""
        if variable.attribute == "pointer":
            text = f"{variable.name} => {target}(2{f':{variable.length + 1}' * bool(variable.length)})"
        else:
            allocation = f"allocate({variable.name}({variable.length})); "
            text = allocation * (variable.attribute == "allocatable") + _first_value(self.v, variable)
        self.v.scope += variable.places()
        return text

    def define(self, name: str, dummies: list[_Variable], declared: list[_Variable], *lines: str) -> None:
        """The first of `lines` goes on the subroutine's first line."""
        head = [f"subroutine {name}({', '.join([_INDEX.name, *(dummy.name for dummy in dummies)])})"]
        head += ["integer, value :: i", "integer :: n, k1, k2", *(each.declaration() for each in declared)]
        first, *rest = lines
        self.lines += [
            "; ".join(filter(None, [*head, first])),
            *(f"  {line}" for line in rest),
            "end subroutine",
        ]

    def subroutine(self, longest: int, size: int) -> None:
        count = self.random.randint(1, 2) if longest > 4 else self.random.choice((2, 2, 3))
        dummies = [self.dummy(f"a{at}", longest if at == 0 else longest // 2, at == 0) for at in range(count)]
        named = [each for each in self.globals if self.v.chance(0.08)]
        own = self.locals(size)
        unset = [each for each in dummies if each.attribute == "intent(out)"] + own
        self.v.scope = [place for each in (*dummies, *named) if each not in unset for place in each.places()]
        self.v.counters = [_INDEX]
        starts = [self.start(each, "near") for each in unset]
        # The module's pointer is left alone, since it could outlive a target that is in scope here.
        pointers = [each.places()[0] for each in own if each.attribute == "pointer"]
        body = _Body(self.v, self.routines, pointers, size)
        while body.budget > 0:
            body.statements(1)
        if not self.routines or self.v.chance(0.3):
            body.combine([dummy.places()[0] for dummy in dummies])
        shown = [_shown(place) for each in own for place in each.places() if place.type != PAIR]
        name = f"s{len(self.routines)}"
        self.define(name, dummies, dummies + own, "; ".join(starts), *body.lines, *shown)
        reaches = {each.places()[0].path[0] for each in named} | {
            SHARED for each in dummies if each.is_shared
        }
        self.routines.append(
            _Routine(name, tuple(dummies), frozenset(reaches | body.reaches), body.steps + 1)
        )

    def round(self) -> None:
        """Calls each subroutine, on variables of every type."""
        own = [_Variable(f"v{at}", type, 8) for at, type in enumerate(dict.fromkeys(self.v.types))]
        own += [_Variable(f"w{at}", each.type, 4) for at, each in enumerate(own)]
        self.v.scope = [place for each in self.globals for place in each.places()]
        self.v.counters = [_INDEX]
        starts = [self.start(each, "") for each in own]
        # Its targets are all the module's, so it may move the module's pointer.
        body = _Body(self.v, [], [self.globals[-1].places()[0]], 0)
        for routine in self.routines:
            body.callees, body.steps, wanted = [routine], -routine.steps, len(body.lines) + 1
            for _ in range(20):
                if len(body.lines) < wanted:
                    body.call()
            if self.v.chance(0.2):
                body.point()
        shown = [_shown(place) for place in self.v.scope if place.type != PAIR]
        self.define("round", [], own, "; ".join(starts), *body.lines, *shown)

    def text(self) -> str:
        for _ in range(self.random.randint(0, 2)):
            self.function()
        # From leaves that any inliner takes, to the routines that hold the arrays.
        for longest, sizes, most in ((0, (0, 0, 1), 2), (4, (1, 1, 2), 2), (8, (3, 5, 8), 3)):
            for _ in range(self.random.randint(1, most)):
                self.subroutine(longest, self.random.choice(sizes))
        self.round()
        self.v.scope, self.v.counters = [], []
        starts = "; ".join(self.start(each, "pool") for each in self.globals)
        declarations = "; ".join(each.declaration() for each in self.globals)
        return "\n".join(
            [
                f"module m_{self.seed}; use runtime; implicit none; {declarations}; contains",
                *self.lines,
                "end module",
                f"subroutine main_{self.seed}; use m_{self.seed}; implicit none; integer :: n; {starts}",
                "  do n = 1, 12",
                "    call round(opaque(1 + mod(n, 2)))",
                "  end do",
                "end subroutine",
                "",
            ]
        )


def program(seed: int) -> str:
    """The text that defines `main_<seed>`, to follow runtime.f90."""
    return _Program(seed).text()
