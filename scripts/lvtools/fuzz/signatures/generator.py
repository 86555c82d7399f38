"""Writes the C of one signature: a callee that checks its arguments, and callers that check its result."""

import random
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path

_NARROW = ("bool", "signed char", "unsigned char", "short", "unsigned short")
_WORDS = ("int", "unsigned", "long", "char *")
_REALS = ("float", "double")
_OPAQUE = ("__int128", "__m128", "__m128i", "__m128d", "_Complex float", "_Complex double", "__float128")
"""These are filled and compared as bytes."""


@dataclass(frozen=True)
class _Type:
    name: str
    leaves: tuple[tuple[str, str], ...]
    """The path and the type of each scalar that holds a value."""


@dataclass(frozen=True)
class _Datum:
    """A variable, with the code that gives it its value and the code that checks it."""

    type: _Type
    name: str
    fill: str
    check: str

    def __str__(self) -> str:
        return f"{self.type.name} {self.name}"


class _Writer:
    def __init__(self, seed: int) -> None:
        self.seed, self.rng, self.definitions = seed, random.Random(seed), list[str]()
        # Many of one class are what runs out of registers.
        groups = (_NARROW, _WORDS, _WORDS, _REALS, _REALS, _OPAQUE, ("__int128",))
        self.scalars = [name for group in self.rng.sample(groups, self.rng.randint(1, 5)) for name in group]

    def type(self, depth: int = 0) -> _Type:
        if self.rng.random() < (0.35, 0.15, 0)[depth]:
            return self._record(depth)
        name = self.rng.choice(self.scalars)
        return _Type(name, (("", name),))

    def _record(self, depth: int) -> _Type:
        rng, members, leaves = self.rng, "", list[list[tuple[str, str]]]()
        for index in range(rng.choice([1, 1, 2, 2, 2, 3, 4, 6])):
            ty, length = self.type(depth + 1), rng.choice([0, 0, 0, 0, 0, 2, 3, 9 if depth == 0 else 0])
            length = min(length, 2) if len(ty.leaves) > 1 else length
            members += f" {ty.name} m{index}{f'[{length}]' * bool(length)};"
            elements = [f"[{k}]" for k in range(length)] or [""]
            leaves.append([(f".m{index}{at}{path}", leaf) for at in elements for path, leaf in ty.leaves])
        kind = "union" if rng.random() < 0.2 else "struct"
        layout = rng.choice([""] * 12 + ["packed", "aligned(16)", "aligned(32)"])
        name = f"{kind} t{self.seed}_{len(self.definitions)}"
        self.definitions.append(f"{name} {{{members} }}{f' __attribute__(({layout}))' * bool(layout)};\n")
        return _Type(
            name,
            tuple(leaf for each in ([rng.choice(leaves)] if kind == "union" else leaves) for leaf in each),
        )

    def datum(self, name: str, ty: _Type) -> _Datum:
        fill = check = ""
        for path, leaf in ty.leaves:
            place, salt = name + path, self.rng.choice([" + zero", " + zero", ""])
            if leaf in _OPAQUE:
                first = self.rng.randrange(240)
                fill += f"  memcpy(&{place}, noise + {first}, sizeof {place});\n"
                check += f'  {{ {leaf} it = {place}; same_bytes("{place}", &it, {first}, sizeof it); }}\n'
                continue
            if leaf in _REALS:
                value, same = f"{self.rng.randint(-9999, 9999) / 8}", f'same_real("{place}", {place}'
            else:
                value = f"{self.rng.randrange(2) if leaf == 'bool' else self.rng.getrandbits(64):#x}ul"
                same = f'same_integer("{place}", (long){place}'
            fill += f"  {place} = ({leaf})({value}{salt});\n"
            check += f"  {same}, {'(long)' * (leaf not in _REALS)}({leaf}){value});\n"
        if ty.leaves[0][0] and self.rng.random() < 0.3:
            check += f'  is_aligned("the address of {name}", &{name}, _Alignof({ty.name}));\n'
        return _Datum(ty, name, fill, check)

    def _promoted_type(self) -> _Type:
        ty = self.type()
        name = "int" if ty.name in _NARROW else "double" if ty.name == "float" else ty.name
        return ty if name == ty.name else _Type(name, (("", name),))

    def functions(self) -> Iterator[str]:
        rng, seed = self.rng, self.seed
        is_variadic, count = rng.random() < 0.25, rng.randint(0, rng.choice([4, 9, 18]))
        named = [self.datum(f"a{k}", self.type()) for k in range(count // 2 if is_variadic else count)]
        named += [self.datum("last", self._promoted_type())] if is_variadic else []
        extra = [self.datum(f"v{k}", self._promoted_type()) for k in range(rng.randint(0, 14) * is_variadic)]
        result = self.datum("result", self._record(0) if rng.random() < 0.3 else self.type())
        everything, returns = named + extra, result.type.name
        relayed = rng.sample(everything, len(everything)) if rng.random() < 0.6 else everything

        def declared(data: list[_Datum]) -> str:
            return ", ".join(map(str, data)) or "void"

        def names(data: list[_Datum]) -> str:
            return ", ".join(it.name for it in data)

        callee = f"(callee{seed})({declared(named)}{', ...' * is_variadic})"
        relay = f"(relay{seed})({declared(relayed)})"
        yield f"{returns} OTHER{callee};\n{returns} OTHER{relay};\nvoid OTHER(caller{seed})(void);\n"
        yield f"{returns} OWN{callee} {{\n"
        yield from (it.check for it in rng.sample(named, len(named)))
        if is_variadic:
            yield "  va_list first, list;\n  va_start(first, last);\n  va_copy(list, first);\n"
            yield from (f"  {it} = va_arg(list, {it.type.name});\n{it.check}" for it in extra)
            yield "  va_end(list);\n  va_end(first);\n"
        # An argument is the callee's own copy.
        yield from (
            f'  memset(&{it.name}, 0, sizeof {it.name});\n  is_aligned("", &{it.name}, 1);\n'
            for it in named[:1]
        )
        yield f"  {result};\n{result.fill}  return result;\n}}\n"
        yield f"{returns} OWN{relay} {{ return OTHER(callee{seed})({names(everything)}); }}\n"
        yield f"void OWN(caller{seed})(void) {{\n"
        yield from (f"  {it};\n{it.fill}" for it in everything)
        yield f"  {result} = OTHER(callee{seed})({names(everything)});\n{result.check}"
        yield f"  __typeof__(OTHER(relay{seed})) *volatile relay = OTHER(relay{seed});\n"
        yield f"  result = relay({names(relayed)});\n{result.check}}}\n\n"


def signature(seed: int) -> str:
    writer = _Writer(seed)
    functions = "".join(writer.functions())
    return "".join(writer.definitions) + functions


def source(signatures: Mapping[int, str]) -> str:
    entries = "".join(f"{{{seed}, ours_caller{seed}, peer_caller{seed}}}, " for seed in signatures)
    table = f"#if PEER\nconst struct signature signatures[] = {{{entries}{{0}}}};\n#endif\n"
    return Path(__file__).with_name("runtime.c").read_text() + "".join(signatures.values()) + table
