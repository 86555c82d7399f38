"""Generates executable functions that reach what C does not.

Control flow is built from nested constructs. A function shows its values by passing them to the
declared `@see`. Cycles are left when a counter runs out, or when the declared `@again` says so.
Poison is computed freely and kept from branches and addresses, but for a few deliberate risks (an
assumption, an `unreachable` arm, a flagged condition): the referee drops the inputs that break those.
"""

from collections.abc import Callable, Iterable

from lvtools.fuzz import atomics, instructions, memory, patterns, variables
from lvtools.fuzz.builder import OBJECT_SIZE, Block, Builder, Value
from lvtools.fuzz.counters import Counter

PRELUDE = f"""target datalayout = "e-m:e-i64:64-i128:128-n8:16:32:64-S128"
target triple = "x86_64-unknown-linux-gnu"

@first = global [{OBJECT_SIZE} x i8] zeroinitializer, align 16
@second = global [{OBJECT_SIZE // 8} x i64] [{", ".join(f"i64 {k * k - 1}" for k in range(OBJECT_SIZE // 8))}]
@table = constant {{ i8, [3 x i16], i64, [2 x i32], [{OBJECT_SIZE} x i8] }} {{
  i8 -3, [3 x i16] [i16 1, i16 -2, i16 515], i64 u0x8877665544332211, [2 x i32] [i32 7, i32 0],
  [{OBJECT_SIZE} x i8] c"{"Text" * (OBJECT_SIZE // 4)}" }}
@escaped = global ptr @first
@nullable = global ptr null

declare void @see(...) nounwind memory(inaccessiblemem: readwrite)
declare i1 @again() nounwind memory(inaccessiblemem: readwrite)
declare i32 @personality(...)

define internal i32 @pure(i32 %x) nounwind willreturn memory(none) {{
  %y = xor i32 %x, 3
  ret i32 %y
}}

define internal i32 @read(ptr %p) nounwind willreturn memory(argmem: read) {{
  %x = load i32, ptr %p, align 1
  ret i32 %x
}}

define internal void @write(ptr %p) nounwind willreturn memory(argmem: readwrite) {{
  %x = load i32, ptr %p, align 1
  %y = add i32 %x, 16843009
  store i32 %y, ptr %p, align 1
  ret void
}}

define internal void @write_escaped() nounwind {{
  %p = load ptr, ptr @escaped
  call void @write(ptr %p)
  ret void
}}

define internal i32 @throw_if(i1 %c) willreturn memory(none) personality ptr @personality {{
  br i1 %c, label %throw, label %return
throw:
  resume {{ ptr, i32 }} zeroinitializer
return:
  ret i32 5
}}
{atomics.PRELUDE}{memory.PRELUDE}"""

_PURE = instructions.PURE | memory.PURE


class _Function:
    def __init__(self, seed: int, caller: Builder | None = None) -> None:
        self.b = b = Builder(seed + (1 << 32) if caller else seed)
        self.name, self.is_callee = f"@{'g' if caller else 'f'}{seed}", bool(caller)
        self.budget = b.random.choice((1, 1, 2, 4) if caller else (2, 4, 6, 10, 16))
        if caller:
            b.types, b.declarations = caller.types, caller.declarations
        self.types = [*b.types, *b.types, "i1", b.types[0]]
        """Those of its integer parameters. The last may be poison."""
        self.by_value = f"byval([{OBJECT_SIZE} x i8]) align 1 " if caller and b.chance(0.3) else ""
        self.callee = _Function(seed, b) if not caller and b.chance(0.3) else None
        # Each function leaves some kinds out, so that the others are dense in it.
        kinds = _PURE | instructions.EFFECTS | memory.EFFECTS | atomics.EFFECTS | {patterns.instance: 20}
        kinds |= variables.EFFECTS if b.chance(0.5) else {}
        self.weights = {kind: weight * b.random.choice((0, 1, 1, 3)) + 0.01 for kind, weight in kinds.items()}
        self.weights[instructions.repeat] = kinds[instructions.repeat]
        if self.callee:
            self.weights[self.call] = 8
        # What a callee left behind would dangle, or break its promise of `noalias`.
        if caller:
            del self.weights[memory.pointer_in_memory]
        self.exits: list[Block] = []
        """The joins of the enclosing constructs, which a `goto` may leave for."""

    def statements(self, most: int, pure: bool = False) -> None:
        kinds = list(_PURE if pure else self.weights)
        for kind in self.b.random.choices(
            kinds, [self.weights[k] for k in kinds], k=self.b.random.randint(0, most)
        ):
            kind(self.b)

    def call_text(self) -> str:
        """A call of its callee, from the result's type on."""
        assert self.callee
        b, by_value = self.b, self.callee.by_value
        numbers = ", ".join(str(b.operand(type, safe=True)) for type in self.types)
        first, second = (b.pointer(OBJECT_SIZE).name for _ in range(2))
        pointers = f"ptr {first}, ptr {by_value}{second}, ptr %lent, ptr @table"
        return f"{b.types[0]} {self.callee.name}({numbers}, {pointers})"

    def call(self, b: Builder) -> None:
        b.define(b.types[0], f"call {self.call_text()}", risky=True)

    def show(self, since: int) -> None:
        """Passes most of the values defined `since` to the outside. The rest may be dead."""
        shown = [str(value) for value in self.b.block.scope[since:] if self.b.chance(0.6)]
        if shown:
            self.b.say(f"call void (...) @see({', '.join(shown)})")

    def region(self) -> None:
        """Fills in the current block, and maybe more; it ends in an open block."""
        b = self.b
        style = b.random.random()
        if style < 0.2:
            return
        if style < 0.35:
            self.statements(2, pure=True)
            return
        start = len(b.block.scope) - len(b.block.phis)
        self.statements(6)
        while self.budget > 0 and b.chance(0.45):
            self.construct()
            self.statements(4)
        self.show(start)

    def construct(self, kind: Callable[[Block], None] | None = None) -> None:
        self.budget -= 1
        kinds: dict[Callable[[Block], None], int] = {
            self.diamond: 9,
            self.switch: 3,
            self.chain: 3,
            self.loop: 3,
            self.counted: 4,
            self.threadable: 5,
        }
        kinds |= {
            self.tangle: 2,
            self.invoke: 2,
            self.leave: 2,
            self.guard: 1,
            self.computed_goto: 1,
            self.dead: 1,
        }
        join = self.b.new_block()
        self.exits.append(join)
        (kind or self.b.random.choices(list(kinds), list(kinds.values()))[0])(join)
        self.exits.pop()
        self.enter(join, phi_rate=0.8)
        if self.budget > 0 and self.b.chance(0.15):
            self.b.phi("i1")
            self.construct(self.diamond)

    def enter(self, block: Block, dominator: Block | None = None, phi_rate: float = 0.1) -> None:
        b = self.b
        b.enter(block, dominator)
        type = b.integer_type()
        # What one side has just computed is most often what the join wants.
        source = b.random.choice(block.predecessors)
        if source.scope[-1] not in block.scope and source.scope[-1].type[0] == "i" and b.chance(phi_rate):
            block.incoming[b.phi(source.scope[-1].type, source.scope[-1].risky), source] = source.scope[-1]
            phi_rate /= 2
        while b.chance(phi_rate) and len(block.phis) < 4:
            b.phi("ptr" if b.chance(0.1) else type if b.chance(0.6) else b.integer_type())
            phi_rate = 0.5

    def arms(self, blocks: Iterable[Block], join: Block) -> None:
        for block in dict.fromkeys(blocks):
            if block is not join and block.predecessors:
                self.enter(block, phi_rate=0.5 if len(block.predecessors) > 1 else 0.1)
                self.region()
                self.b.jump(join)

    def weights_for(self, edges: int) -> str:
        counts = ", ".join(f"i32 {self.b.random.choice((0, 1, 70, 4000000000))}" for _ in range(edges))
        return f', !prof !{{!"branch_weights", {counts}}}' if self.b.chance(0.2) else ""

    def branch(self, condition: Value, yes: Block, no: Block) -> None:
        self.b.terminate(f"br {condition}, label %{yes.name}, label %{no.name}{self.weights_for(2)}", yes, no)

    def targets(self, count: int, join: Block) -> list[Block]:
        """Destinations for `count` edges, some of them shared, and some the join itself."""
        blocks = [self.b.new_block() for _ in range(self.b.random.randint(1, count))]
        return self.b.random.choices([*blocks, *blocks, join], k=count)

    def diamond(self, join: Block) -> None:
        sides = [self.b.new_block() if self.b.chance(0.75) else join for _ in range(2)]
        # A branch on a PHI of constants is one that each predecessor could take by itself.
        flags = [phi for phi in self.b.block.phis if phi.type == "i1" and not phi.risky]
        self.branch(flags[0] if flags else instructions.condition(self.b), *sides)
        self.arms(sides, join)

    def threadable(self, join: Block) -> None:
        """Two forks in a row. Some ways into the second decide it, and what it computes is used later."""
        b = self.b
        middle, earlier = b.new_block(), instructions.condition(b)
        if b.chance(0.7):
            sides = [b.new_block() if b.chance(0.8) else middle for _ in range(2)]
            self.branch(earlier, *sides)
        else:
            sides = self.switch_on(*self.cases(), middle)
        self.arms(sides, middle)
        self.enter(middle, phi_rate=0.5)
        state = b.phi(b.integer_type())
        constants = [b.constant(state.type) for _ in range(3)]
        for source in middle.predecessors:
            known = b.random.choice(constants)
            middle.incoming[state, source] = (
                known if b.chance(0.75) else b.operand(state.type, True, source.scope)
            )
        self.statements(b.random.choice((0, 2, 4)), pure=b.chance(0.6))
        if b.chance(0.3):
            state = instructions.convert(b, state, b.integer_type())
            constants = [b.number(state.type, int(each.name)) for each in constants]
        if b.chance(0.25):
            self.arms(self.switch_on(state, constants, join), join)
            return
        if state.type != "i1":
            predicate = b.random.choice(("eq", "ne", b.random.choice(instructions.PREDICATES)))
            state = b.define("i1", f"icmp {predicate} {state}, {constants[0].name}", state.risky)
        if b.chance(0.15):
            state = b.define("i1", f"{b.random.choice(('and', 'or', 'xor'))} {state}, {earlier.name}", True)
        sides = [b.new_block() if b.chance(0.75) else b.random.choice(self.exits) for _ in range(2)]
        sides[0] = join if sides[0] in self.exits else sides[0]
        self.branch(earlier if b.chance(0.15) else state, *b.random.sample(sides, 2))
        self.arms((side for side in sides if side not in self.exits), join)

    def cases(self) -> tuple[Value, list[Value]]:
        type = self.b.integer_type()
        value = (self.b.chance(0.9) and self.b.variable(type, safe=True)) or self.b.constant(type)
        return value, [self.b.constant(type) for _ in range(self.b.random.randint(1, 5))]

    def switch_on(self, value: Value, constants: list[Value], join: Block) -> list[Block]:
        distinct = dict.fromkeys(map(str, constants))
        default, *rest = targets = self.targets(len(distinct) + 1, join)
        table = " ".join(f"{case}, label %{block.name}" for case, block in zip(distinct, rest, strict=True))
        self.b.terminate(
            f"switch {value}, label %{default.name} [ {table} ]{self.weights_for(len(targets))}", *targets
        )
        return targets

    def switch(self, join: Block) -> None:
        self.arms(self.switch_on(*self.cases(), join), join)

    def chain(self, join: Block) -> None:
        """Tests one value against constant after constant; some repeat, and it may end in a switch."""
        b = self.b
        value, constants = self.cases()
        targets = self.targets(len(constants), join)
        for constant, target in zip(constants, targets, strict=True):
            onward, predicate = b.new_block(), b.random.choice(("eq", "eq", "ne"))
            test = b.define("i1", f"icmp {predicate} {value}, {constant.name}", risky=False)
            self.branch(test, *((target, onward) if predicate == "eq" else (onward, target)))
            self.enter(onward, phi_rate=0.03)
            self.statements(int(b.chance(0.2)))
        if b.chance(0.3):
            targets += self.switch_on(value, [b.constant(value.type), *constants[:1]], join)
        else:
            b.jump(join)
        self.arms(targets, join)

    def loop(self, join: Block) -> None:
        b = self.b
        before, header = b.block, b.new_block()
        b.jump(header)
        self.enter(header, before, phi_rate=0.8)
        counter = b.phi("i8")
        b.counters.append(counter)
        self.region()
        step = b.define("i8", f"add{b.flags('nuw', 'nsw')} i8 {counter.name}, 1", risky=False)
        more = b.define(
            "i1", f"icmp {b.random.choice(('ult', 'ne', 'slt'))} {step}, {b.random.randint(1, 4)}", False
        )
        latch = header if b.chance(0.7) else b.new_block()
        self.branch(more, latch, join)
        if latch is not header:
            self.enter(latch)
            b.jump(header)
        header.incoming[counter, before], header.incoming[counter, b.block] = b.number("i8", 0), step

    def counted(self, join: Block) -> None:
        """A loop that tests at its top and may make no trip. It may have two entries, and two latches."""
        b = self.b
        counter, before, header, body = Counter(b), b.block, b.new_block(), b.new_block()
        if b.chance(0.7):
            b.jump(header)
        else:
            self.branch(instructions.condition(b), header, header if b.chance(0.2) else join)
        self.enter(header, before, phi_rate=0.6)
        counter.start(header)
        self.statements(b.random.choice((0, 1, 3)))
        more = counter.goes_on()
        if b.chance(0.7):
            self.branch(more, body, join)
        else:
            self.branch(b.define("i1", f"xor {more}, true", risky=False), join, body)
        self.enter(body)
        early = counter.step() if b.chance(0.3) else None
        for _ in range(b.random.randint(1, 3)):
            counter.access()
            self.statements(2)
        if b.chance(0.4):
            self.region()
        step = header.incoming[counter.now.value, b.block] = early or counter.step()
        if b.chance(0.15):
            self.branch(instructions.condition(b), header, rest := b.new_block())
            self.enter(rest)
            self.statements(3)
            header.incoming[counter.now.value, rest] = step
        b.jump(header)

    def tangle(self, join: Block) -> None:
        """A few blocks that jump to each other at will: a loop with several entries."""
        b = self.b
        before, blocks = b.block, [b.new_block() for _ in range(b.random.randint(2, 4))]
        self.branch(instructions.condition(b), blocks[0], b.random.choice(blocks[1:]))
        for at, block in enumerate(blocks):
            self.enter(block, before, phi_rate=0.7)
            self.region()
            later = [*blocks[at + 1 :], join]
            if b.chance(0.6):
                self.branch(
                    b.define("i1", "call i1 @again()", False), b.random.choice(blocks[: at + 1]), later[0]
                )
            elif b.chance(0.6):
                self.branch(instructions.condition(b), b.random.choice(later), later[0])
            else:
                b.jump(later[0])

    def invoke(self, join: Block) -> None:
        """One or two invokes that share a landing pad; some cannot unwind."""
        b = self.b
        pad = b.new_block()
        for _ in range(b.random.randint(1, 2)):
            normal, result = b.new_block(), Value("i32", b.new_name("%v"))
            callee = b.random.choice(
                (f"@throw_if({b.operand('i1', safe=True)})", f"@read({b.pointer(4)})", "@pure(i32 1)", "")
            )
            call = f"{result.name} = invoke i32 {callee}" if callee else f"invoke void @write({b.pointer(4)})"
            if self.callee and b.chance(0.6):
                result, callee = Value(b.types[0], result.name, risky=True), self.callee.name
                call = f"{result.name} = invoke {self.call_text()}"
            b.terminate(f"{call} to label %{normal.name} unwind label %{pad.name}", normal, pad)
            self.enter(normal)
            b.block.scope += [result] if callee else []
            self.region()
        b.jump(join)
        self.enter(pad, phi_rate=0.5)
        caught = b.new_name("%v")
        b.say(f"{caught} = landingpad {{ ptr, i32 }} catch ptr null")
        self.region()
        if b.chance(0.3):
            b.say(f"resume {{ ptr, i32 }} {caught}")
        else:
            b.jump(join)

    def leave(self, join: Block) -> None:
        """A `break`, a `return`, or a path that is promised never to be taken."""
        b = self.b
        side = b.random.choice(self.exits) if b.chance(0.5) else b.new_block()
        self.branch(instructions.condition(b), *b.random.sample((side, join), 2))
        if side not in self.exits:
            self.enter(side)
            self.statements(3)
            if b.chance(0.15):
                b.say("unreachable")
            else:
                self.finish()

    def guard(self, join: Block) -> None:
        """A division or a load that is safe only behind its test."""
        b = self.b
        side, pointer = b.new_block(), b.chance(0.4)
        value = b.operand(b.types[0], safe=True)
        if pointer:
            value = b.define(
                "ptr", f"select {b.operand('i1', safe=True)}, {b.pointer(16)}, ptr null", risky=True
            )
        self.branch(b.define("i1", f"icmp eq {value}, {'null' if pointer else 0}", False), join, side)
        self.enter(side)
        if pointer:
            b.define(b.types[0], f"load {b.types[0]}, {value}, align 1", risky=False)
        else:
            instructions.division(b, value)
        b.jump(join)

    def computed_goto(self, join: Block) -> None:
        b = self.b
        targets = self.targets(3, join)
        labels = [f"ptr blockaddress({self.name}, %{block.name})" for block in targets[:2]]
        where = b.new_name("%v")
        b.say(f"{where} = select {instructions.condition(b)}, {', '.join(labels)}")
        b.terminate(
            f"indirectbr ptr {where}, [ {', '.join(f'label %{block.name}' for block in targets)} ]", *targets
        )
        self.arms(targets, join)

    def dead(self, join: Block) -> None:
        """Code that nothing reaches, where a value may use itself; its block's address may be taken."""
        b = self.b
        before, island, type = b.block, b.new_block(), b.types[0]
        if b.chance(0.3):
            b.say(f"call void (...) @see(ptr blockaddress({self.name}, %{island.name}))")
        b.jump(join)
        b.enter(island, before)
        own = Value(type, b.new_name("%v"))
        b.say(f"{own.name} = {b.random.choice(('add', 'or', 'mul'))} {own}, {b.operand(type).name}")
        island.scope.append(own)
        self.region()
        self.branch(instructions.condition(b), join, island if b.chance(0.5) else join)

    def finish(self) -> None:
        self.show(-8)
        self.b.say(f"ret {self.b.operand(self.b.types[0])}")

    def text(self) -> str:
        b = self.b
        types = self.types
        parameters = [Value(type, f"%a{at}", risky=at == len(types) - 1) for at, type in enumerate(types)]
        parameters += [Value("ptr", name, room=OBJECT_SIZE, origin="%p") for name in ("%p", "%q")]
        parameters.append(Value("ptr", "%own", room=OBJECT_SIZE, origin="%own"))
        b.block.scope += [Value("ptr", name, room=OBJECT_SIZE, origin=name) for name in ("@first", "@second")]
        b.block.scope += parameters
        b.say("%temporary = alloca [16 x i8], align 1")
        for at in range(b.random.randrange(3)):
            text = f"alloca [{OBJECT_SIZE} x i8], align 16"
            slot = b.define("ptr", text, risky=False, room=OBJECT_SIZE, origin=f"slot {at}")
            b.slots.append(slot)
            b.say("call " + b.intrinsic("void", "lifetime.start.p0", Value("i64", str(OBJECT_SIZE)), slot))
            memory.fill(b, slot)
        if variables.access in self.weights:
            variables.declare(b)
        if self.callee:
            b.say(f"%lent = alloca [{OBJECT_SIZE} x i8], align 8")
            memory.fill(b, Value("ptr", "%lent"))
        while self.budget > 0:
            start = len(b.block.scope)
            self.statements(7)
            self.construct()
            self.statements(int(b.chance(0.5)) * 5)
            if b.chance(0.6):
                self.show(start)
        self.finish()
        promises = {"%own": "noalias noundef align 8 ", parameters[len(types) - 1].name: ""}
        promises["%q"] = self.by_value or "noundef "
        promises["%p"] = f"noundef dereferenceable({OBJECT_SIZE}) " if b.chance(0.5) else "noundef "
        listed = ", ".join(
            f"{each.type} {promises.get(each.name, 'noundef ')}{each.name}" for each in parameters
        )
        listed += ", ptr noalias noundef readonly %fixed"
        head = f"{b.types[0]} {self.name}({listed})"
        if self.is_callee:
            head = f"internal {head} {b.random.choice(('', 'inlinehint', 'alwaysinline'))}"
        callee = self.callee.text() if self.callee else ""
        return f"{callee}define {head} personality ptr @personality {{\n{b.body()}}}\n"


def module(seeds: Iterable[int]) -> str:
    """A module with the function `@f<seed>` for each seed."""
    functions = [_Function(seed) for seed in seeds]
    bodies = [function.text() for function in functions]
    declarations = sorted({line for function in functions for line in function.b.declarations})
    return "\n".join([PRELUDE, *bodies, *declarations, ""])
