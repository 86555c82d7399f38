"""C as other programs write it: one huge function, on which a code generator may take quadratic time."""

import random
from collections.abc import Callable, Iterator

_HEADING = "long run(const unsigned *code, long *memory) {\n  long a = 0, b = 1, c = 2, d = 3;"


def _operations(count: int) -> Iterator[tuple[int, str, str]]:
    """The number of each, a statement, and a condition on its result."""
    rng = random.Random(1)
    for number in range(count):
        to, source, other = rng.sample("abcd", 3)
        value = f"({source} {rng.choice('+-^&|*')} memory[{rng.randrange(99)}]) + {number}"
        yield number, f"{to} = {value};", f"{to} < {other}"


def switch(count: int) -> Iterator[str]:
    """An interpreter with so many opcodes."""
    yield f"{_HEADING}\n  for (;;) switch (*code++) {{"
    for number, statement, condition in _operations(count):
        yield f"  case {number}: {statement} if ({condition}) code += *code; break;"
    yield "  default: return a + b + c + d;\n  }\n}"


def goto(count: int) -> Iterator[str]:
    """One with computed gotos."""
    labels, onward = "".join(f"&&op{number}, " for number in range(count)), "goto *labels[*code++];"
    yield f"{_HEADING}\n  static void *labels[] = {{{labels}&&end}};\n  {onward}"
    yield from (f"op{number}: {statement} {onward}" for number, statement, _ in _operations(count))
    yield "end: return a + b + c + d;\n}"


def lookup(count: int) -> Iterator[str]:
    """The name and the value of each constant of an enumeration."""
    rng = random.Random(1)
    names, values = [f'"name_{key}"' for key in range(count)], [rng.randrange(9999) for _ in range(count)]
    for heading, results in (("const char *name", names), ("int value", values)):
        yield f"{heading}(int key) {{\n  switch (key) {{"
        yield from (f"  case {key}: return {result};" for key, result in enumerate(results))
        yield "  }\n  return 0;\n}"


SIZES: dict[str, tuple[Callable[[int], Iterator[str]], int]] = {
    "switch": (switch, 3000),
    "lookup": (lookup, 10000),
    "goto": (goto, 2000),
}
