"""Very large functions of the kinds that code generators emit, and of the kinds that stall optimizers.

Each module has a main() that prints a checksum, so an optimized copy can be run against the original.
A shape yields the body of `i64 @work(i64 %a, i64 %b, ptr %m)`, where %m points to 1,024 words.
"""

import random
from collections.abc import Iterator


def arithmetic(n: int) -> Iterator[str]:
    """One block of straight-line arithmetic with many repeats and dead ends (symbolic maths, circuits)."""
    rng, names = random.Random(1), ["%a", "%b"]
    seen: list[tuple[str, str, str]] = []
    for i in range(n):
        if seen and rng.random() < 0.3:
            op, x, y = rng.choice(seen)
        else:
            op, x, y = rng.choice(["add", "mul", "xor", "sub"]), names[-1], rng.choice(names[-64:-1])
            seen.append((op, x, y))
        yield f"  %v{i} = {op} i64 {x}, {y}"
        yield f"  %w{i} = add i64 %v{i}, {names[-1] if i % 2 else '%a'}"
        names.append(f"%w{i}")
    yield f"  ret i64 {names[-1]}"


def diamonds(n: int) -> Iterator[str]:
    """A long chain of if/else that loads and stores fields of one state record (simulators, serializers)."""
    acc = "%a"
    for i in range(n):
        yield f"  %p{i} = getelementptr inbounds i64, ptr %m, i64 {i % 97}"
        yield f"  %l{i} = load i64, ptr %p{i}"
        yield f"  %c{i} = icmp ult i64 %l{i}, {acc}"
        yield f"  br i1 %c{i}, label %t{i}, label %j{i}"
        yield f"t{i}:"
        yield f"  %q{i} = getelementptr inbounds i64, ptr %m, i64 {(i * 31 + 7) % 1009}"
        yield f"  %x{i} = mul i64 {acc}, %b"
        yield f"  store i64 %x{i}, ptr %q{i}"
        yield f"  br label %j{i}"
        yield f"j{i}:"
        yield f"  %r{i} = load i64, ptr %p{i}"
        yield f"  %y{i} = mul i64 %b, {acc}"
        yield f"  %s{i} = add i64 %r{i}, %y{i}"
        acc = f"%s{i}"
    yield f"  ret i64 {acc}"


def dispatch(n: int) -> Iterator[str]:
    """A loop around one switch with n cases (interpreters, generated lexers)."""
    yield "  br label %head"
    yield "head:"
    yield "  %i = phi i64 [0, %entry], [%next, %tail]"
    yield "  %acc = phi i64 [%a, %entry], [%out, %tail]"
    yield f"  %op = urem i64 %acc, {n}"
    yield "  switch i64 %op, label %tail [" + " ".join(f"i64 {k}, label %k{k}" for k in range(n)) + "]"
    for k in range(n):
        yield f"k{k}:"
        yield f"  %p{k} = getelementptr inbounds i64, ptr %m, i64 {k % 1009}"
        yield f"  %l{k} = load i64, ptr %p{k}"
        yield f"  %u{k} = mul i64 %acc, {2 * k + 3}"
        yield f"  %v{k} = mul i64 {2 * k + 3}, %acc"
        yield f"  %x{k} = add i64 %u{k}, %l{k}"
        yield f"  store i64 %v{k}, ptr %p{k}"
        yield f"  %y{k} = add i64 %x{k}, %op"
        yield "  br label %tail"
    yield "tail:"
    yield "  %out = phi i64 [%b, %head], " + ", ".join(f"[%y{k}, %k{k}]" for k in range(n))
    yield "  %next = add i64 %i, 1"
    yield "  %more = icmp ult i64 %next, 1000"
    yield "  br i1 %more, label %head, label %done"
    yield "done:"
    yield "  ret i64 %out"


def constants(n: int) -> Iterator[str]:
    """Branches that are known only once the branch before is: the deepest possible dependency chain."""
    known, acc = "1", "%a"
    for i in range(n):
        yield f"  %c{i} = icmp ne i64 {known}, 0"
        yield f"  br i1 %c{i}, label %t{i}, label %f{i}"
        yield f"t{i}:"
        yield f"  %k{i} = add i64 {known}, 2"
        yield f"  br label %j{i}"
        yield f"f{i}:"
        yield f"  store i64 {acc}, ptr %m"
        yield f"  br label %j{i}"
        yield f"j{i}:"
        yield f"  %n{i} = phi i64 [%k{i}, %t{i}], [%b, %f{i}]"
        yield f"  %s{i} = mul i64 {acc}, %n{i}"
        known, acc = f"%n{i}", f"%s{i}"
    yield f"  ret i64 {acc}"


def self_phi(n: int) -> Iterator[str]:
    """A PHI that lists itself once per switch arm (a variable that a state machine never sets)."""
    yield "  br label %head"
    yield "head:"
    yield "  %kept = phi i64 [%a, %entry], " + ", ".join(f"[%kept, %k{k}]" for k in range(n))
    yield "  %i = phi i64 [0, %entry], " + ", ".join(f"[%next, %k{k}]" for k in range(n))
    yield "  %next = add i64 %i, 1"
    yield "  switch i64 %i, label %done [" + " ".join(f"i64 {k}, label %k{k}" for k in range(n)) + "]"
    for k in range(n):
        yield f"k{k}:"
        yield f"  store i64 {k}, ptr %m"
        yield "  br label %head"
    yield "done:"
    yield "  %last = load i64, ptr %m"
    yield "  %sum = add i64 %kept, %last"
    yield "  ret i64 %sum"


def empty_blocks(n: int) -> Iterator[str]:
    """Empty blocks that all enter one join, half with a value of their own (a table as a switch)."""
    yield f"  %op = urem i64 %a, {n}"
    yield "  switch i64 %op, label %join [" + " ".join(f"i64 {k}, label %k{k}" for k in range(n)) + "]"
    for k in range(n):
        yield f"k{k}:"
        yield "  br label %join"
    yield "join:"
    yield "  %out = phi i64 [%b, %entry], " + ", ".join(f"[{k if k % 2 else '%b'}, %k{k}]" for k in range(n))
    yield "  ret i64 %out"


def many_phis(n: int) -> Iterator[str]:
    """One block with n PHIs, each with a twin (a huge record kept in registers)."""
    yield "  %c = icmp ult i64 %a, %b"
    yield "  br i1 %c, label %side, label %join"
    yield "side:"
    yield "  store i64 %a, ptr %m"
    yield "  br label %join"
    yield "join:"
    for i in range(n):
        yield f"  %p{i} = phi i64 [{i // 2}, %entry], [%b, %side]"
    acc = "%a"
    for i in range(n):
        yield f"  %s{i} = {'add' if i % 2 else 'xor'} i64 {acc}, %p{i}"
        acc = f"%s{i}"
    yield f"  ret i64 {acc}"


def far_loads(n: int) -> Iterator[str]:
    """Stores to n slots, then loads of them all: each load is n writes away from its store."""
    yield f"  %slots = alloca [{n} x i64]"
    for i in range(n):
        yield f"  %p{i} = getelementptr inbounds i64, ptr %slots, i64 {i}"
        yield f"  %x{i} = add i64 %a, {i}"
        yield f"  store i64 %x{i}, ptr %p{i}"
    acc = "%b"
    for i in range(n):
        yield f"  %l{i} = load i64, ptr %p{i}"
        yield f"  %s{i} = {'add' if i % 2 else 'xor'} i64 {acc}, %l{i}"
        acc = f"%s{i}"
    yield f"  ret i64 {acc}"


def loop_nest(n: int) -> Iterator[str]:
    """Loops nested n deep, with one variable that they all carry and one that none changes."""
    yield "  %again = icmp eq i64 %a, %b"
    yield "  br label %h0"
    for i in range(n):
        outer, value, kept = (f"%h{i - 1}", f"%v{i - 1}", f"%k{i - 1}") if i else ("%entry", "%a", "7")
        yield f"h{i}:"
        yield f"  %v{i} = phi i64 [{value}, {outer}], [%w{i}, %l{i}]"
        yield f"  %k{i} = phi i64 [{kept}, {outer}], [%k{n - 1}, %l{i}]"
        yield f"  br label %{f'h{i + 1}' if i + 1 < n else f'l{i}'}"
    inner = f"%v{n - 1}"
    for i in reversed(range(n)):
        yield f"l{i}:"
        yield f"  %w{i} = add i64 {inner}, %k{i}"
        yield f"  br i1 %again, label %h{i}, label %{f'l{i - 1}' if i else 'done'}"
        inner = f"%w{i}"
    yield "done:"
    yield f"  ret i64 {inner}"


def deep_tree(n: int) -> Iterator[str]:
    """Checks that each may leave early: a dominator tree n deep, with a repeat at every level."""
    acc = "%a"
    for i in range(n):
        yield f"  %x{i} = mul i64 %a, %b"
        yield f"  %s{i} = add i64 {acc}, %x{i}"
        yield f"  %c{i} = icmp eq i64 %s{i}, {i}"
        yield f"  br i1 %c{i}, label %fail, label %b{i}"
        yield f"b{i}:"
        acc = f"%s{i}"
    yield f"  ret i64 {acc}"
    yield "fail:"
    yield "  store i64 %a, ptr %m"
    yield "  ret i64 0"


def range_checks(n: int) -> Iterator[str]:
    """One test at the top that decides all of a long line of checks (bounds checks in unrolled code)."""
    yield f"  %limit = add i64 %a, {n}"
    yield f"  %fits = icmp ugt i64 %limit, {n}"
    yield "  br i1 %fits, label %checks, label %fail"
    yield "checks:"
    acc = "%b"
    for i in range(n):
        yield f"  %c{i} = icmp ugt i64 %limit, {i}"
        yield f"  br i1 %c{i}, label %b{i}, label %fail"
        yield f"b{i}:"
        yield f"  %s{i} = mul i64 {acc}, %a"
        acc = f"%s{i}"
    yield f"  ret i64 {acc}"
    yield "fail:"
    yield "  ret i64 0"


def flags(n: int) -> Iterator[str]:
    """A chain of forks that each set a flag which the next tests (inlined calls that return a status)."""
    acc = "%a"
    for i in range(n):
        yield f"  %c{i} = icmp ult i64 {acc}, %b"
        yield f"  br i1 %c{i}, label %t{i}, label %j{i}"
        yield f"t{i}:"
        yield f"  store volatile i64 {acc}, ptr %m"
        yield f"  br label %j{i}"
        yield f"j{i}:"
        yield f"  %status{i} = phi i8 [1, %t{i}], [0, {f'%n{i - 1}' if i else '%entry'}]"
        yield f"  %x{i} = mul i64 {acc}, {2 * i + 3}"
        yield f"  %ok{i} = icmp eq i8 %status{i}, 0"
        yield f"  br i1 %ok{i}, label %u{i}, label %n{i}"
        yield f"u{i}:"
        yield f"  store volatile i64 %x{i}, ptr %m"
        yield f"  br label %n{i}"
        yield f"n{i}:"
        acc = f"%x{i}"
    yield f"  ret i64 {acc}"


def states(n: int) -> Iterator[str]:
    """One switch sets a state in n ways, and the next acts on it: n edges to thread through one block."""
    yield f"  %op = urem i64 %a, {n}"
    yield "  switch i64 %op, label %act [" + " ".join(f"i64 {k}, label %k{k}" for k in range(n)) + "]"
    for k in range(n):
        yield f"k{k}:"
        yield f"  store volatile i64 {k}, ptr %m"
        yield "  br label %act"
    yield "act:"
    yield "  %state = phi i64 [%b, %entry], " + ", ".join(f"[{n - 1 - k}, %k{k}]" for k in range(n))
    yield "  %sum = add i64 %state, %b"
    yield "  switch i64 %state, label %done [" + " ".join(f"i64 {k}, label %s{k}" for k in range(n)) + "]"
    for k in range(n):
        yield f"s{k}:"
        yield f"  store volatile i64 {k}, ptr %m"
        yield "  br label %done"
    yield "done:"
    yield "  ret i64 %sum"


def far_stores(n: int) -> Iterator[str]:
    """Three rounds of stores to n slots. Each is overwritten n stores later, unless a branch has read it."""
    yield f"  %slots = alloca [{n} x i64]"
    for i in range(n):
        yield f"  %p{i} = getelementptr inbounds i64, ptr %slots, i64 {i}"
        yield f"  store i64 %a, ptr %p{i}"
    yield from (f"  store i64 %b, ptr %p{i}" for i in range(n))
    for i in range(n):
        if i % 8 == 0:
            yield f"  %c{i} = icmp eq i64 %a, {i}"
            yield f"  br i1 %c{i}, label %done, label %b{i}"
            yield f"b{i}:"
        yield f"  store i64 {i}, ptr %p{i}"
    yield "  br label %done"
    yield "done:"
    yield f"  %index = urem i64 %b, {n}"
    yield "  %any = getelementptr inbounds i64, ptr %slots, i64 %index"
    yield "  %last = load i64, ptr %any"
    yield "  ret i64 %last"


def moves(n: int) -> Iterator[str]:
    """A record that is copied from one temporary to the next (moves in Rust, after inlining)."""
    yield from (f"  %t{i} = alloca [3 x i64]" for i in range(n))
    yield "  store i64 %a, ptr %m"
    for i in range(n):
        source = f"%t{i - 1}" if i else "%m"
        yield f"  call void @llvm.memcpy.p0.p0.i64(ptr %t{i}, ptr {source}, i64 24, i1 false)"
    yield f"  %first = load i64, ptr %t{n - 1}"
    yield "  ret i64 %first"


def rewrite_chain(n: int) -> Iterator[str]:
    """Sums, casts and addresses, where each link can be rewritten only once the one before has been."""
    total, place = "%a", "%m"
    for i in range(n):
        yield f"  %d{i} = sub i64 {total}, {i % 7}"
        yield f"  %w{i} = zext i64 %d{i} to i128" if i % 2 else f"  %w{i} = xor i64 %d{i}, -1"
        yield f"  %s{i} = trunc i128 %w{i} to i64" if i % 2 else f"  %s{i} = sub i64 {i}, %w{i}"
        yield f"  %p{i} = getelementptr inbounds i64, ptr {place}, i64 {-2 if i % 2 else 2}"
        total, place = f"%s{i}", f"%p{i}"
    yield f"  store i64 {total}, ptr {place}"
    yield f"  ret i64 {total}"


GENERATED = (arithmetic, diamonds, dispatch, constants)
STALLING = (self_phi, empty_blocks, many_phis, far_loads, loop_nest, deep_tree, range_checks)
OPTIMIZABLE = (flags, states, far_stores, moves, rewrite_chain)
SHAPES = {shape.__name__.replace("_", "-"): shape for shape in GENERATED + STALLING + OPTIMIZABLE}


def module(shape: str, size: int) -> str:
    """The text of a whole module around one shape."""
    body = "\n".join(SHAPES[shape](size))
    return f"""@state = global [1024 x i64] zeroinitializer
@format = constant [6 x i8] c"%llx\\0A\\00"
declare i32 @printf(ptr, ...)
define i64 @work(i64 %a, i64 %b, ptr %m) {{
entry:
{body}
}}
define i32 @main() {{
  %sum = call i64 @work(i64 12345, i64 6789, ptr @state)
  call i32 (ptr, ...) @printf(ptr @format, i64 %sum)
  ret i32 0
}}
"""
