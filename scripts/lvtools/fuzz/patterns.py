"""Instances of the patterns in the table of rewrites, so that a new rule is fuzzed as soon as it is written.

Conditions are not read. Operands are drawn so that the usual ones often hold, and often just fail.
"""

import re
from dataclasses import dataclass, replace
from functools import cache

from lvtools.fuzz import instructions
from lvtools.fuzz.builder import Builder, Recipe, Value
from lvtools.process import ToolError
from lvtools.toolchain import ROOT

TABLE = ROOT / "crates/lv-rewrites/rewrites.txt"

_BINARY = (*instructions.PLAIN, *instructions.SHIFTS, *instructions.DIVISIONS)
_UNARY = ("bswap", "bitreverse", "ctpop", "fshl", "fshr")
_FLAGGED = ("abs", "ctlz", "cttz")
_POINTERS = ("p", "q", "null", "offset", "index", "int_to_ptr")
_TRUTHS = ("c", "true", "false", "overflow", "is_constant", *instructions.PREDICATES)


@dataclass(frozen=True)
class Term:
    name: str
    flags: tuple[str, ...] = ()
    operands: tuple["Term", ...] = ()


@dataclass(frozen=True)
class Rule:
    name: str
    patterns: tuple[Term, ...]
    has_condition: bool


def _substitute(term: Term, arguments: dict[str, Term]) -> Term:
    operands = tuple(_substitute(operand, arguments) for operand in term.operands)
    return replace(term, operands=operands) if operands else arguments.get(term.name, term)


def _parse(text: str, definitions: dict[str, str]) -> Term:
    tokens = re.findall(r"[-\w.]+|[()]", re.sub(r"\w+@", "", text))[::-1]

    def term() -> Term:
        name, *flags = tokens.pop().split(".")
        operands = []
        if tokens[-1:] == ["("]:
            tokens.pop()
            while tokens[-1] != ")":
                operands.append(term())
            tokens.pop()
        if not operands or name not in definitions:
            return Term(name, tuple(flags), tuple(operands))
        parameters, body = definitions[name].split("=", 1)
        arguments = dict(zip(re.findall(r"\w+", parameters), operands, strict=True))
        return _substitute(_parse(body, definitions), arguments)

    return term()


@cache
def rules() -> list[Rule]:
    """The table's lines, each with its alternatives in braces spelt out."""
    text = re.sub(r"\n +", " ", re.sub("#.*", "", TABLE.read_text()))
    definitions = dict(re.findall(r"^let (\w+)(.*)", text, re.MULTILINE))
    found = []
    for name, pattern, ending in re.findall(r"^(\w+):(.*?) (if|=>) ", text, re.MULTILINE):
        pieces = [each.split(",") if at % 2 else [each] for at, each in enumerate(re.split("[{}]", pattern))]
        lines = ("".join(each[k % len(each)] for each in pieces) for k in range(max(map(len, pieces))))
        found.append(Rule(name, tuple(_parse(line, definitions) for line in lines), ending == "if"))
    return found


class _MisfitError(Exception):
    """The types or constants drawn so far do not suit the rest of the pattern."""


def _require(holds: object) -> None:
    if not holds:
        raise _MisfitError


class _Instance:
    """Writes one pattern from its root down, and binds each name where it is first met."""

    def __init__(self, b: Builder, rule: Rule) -> None:
        self.b, self.choose = b, b.random.choice
        self.bounded_rate = 0.7 if rule.has_condition else 0.2
        self.bound: dict[str, Value] = {}
        self.numbers: list[int] = []
        self.types: list[str] = []
        self.is_index = False

    def type_of(self, *terms: Term) -> str:
        """A type that all of `terms` can have. By custom, `c` is a condition and `p` a pointer."""
        for term in terms:
            if term.name in self.bound:
                return self.bound[term.name].type
            for type, names in (("ptr", _POINTERS), ("i1", _TRUTHS), ("i64", ("ptr_to_int",))):
                if term.name in names:
                    return type
            if term.name in (*_BINARY, "select") and any(
                inner.name in (*_TRUTHS, "ptr_to_int") for inner in term.operands[term.name == "select" :]
            ):
                return self.type_of(*term.operands[term.name == "select" :])
        if not self.types or self.b.chance(0.5):
            self.types.append(self.choose((*self.b.types, self.b.integer_type(), "i8", "i32", "i64")))
            return self.types[-1]
        return self.choose(self.types)

    def constant(self, type: str) -> Value:
        width = int(type[1:])
        bit = 1 << self.b.random.randrange(width)
        choices = [int(self.b.constant(type).name), self.b.random.randrange(width), bit, bit - 1, -bit]
        choices.append(self.choose((0, 1, 2, 3, -1, (1 << width - 1) - 1, 1 << width - 1)))
        if self.numbers and self.b.chance(0.5):
            last = self.choose(self.numbers)
            choices = [last, ~last, -last, last + 1, last - 1, width - last]
        self.numbers.append(self.choose(choices))
        return self.b.number(type, self.numbers[-1])

    def amount(self, type: str) -> Value:
        """A constant to shift by."""
        if self.numbers and self.b.chance(0.5) and 0 < self.numbers[-1] < int(type[1:]):
            self.numbers.append(int(type[1:]) - self.numbers[-1])
        else:
            self.numbers.append(self.b.random.randrange(int(type[1:]) + self.b.chance(0.05)))
        return self.b.number(type, self.numbers[-1])

    def variable(self, type: str, safe: bool) -> Value:
        """Often one of which some bits, or some bounds, are known."""
        b = self.b
        if type == "ptr":
            return b.pointer(1)
        value = b.variable(type, safe)
        value = value or instructions.convert(b, b.variable(b.types[0], True) or b.constant(type), type)
        while type != "i1" and b.chance(self.bounded_rate) and not (value.recipe and b.chance(0.6)):
            operation = self.choose(("and", "and", "or", "lshr", "lshr", "ashr", "shl"))
            operand = self.amount(type) if operation in instructions.SHIFTS else self.constant(type)
            value = b.define(
                type,
                f"{operation} {value}, {operand.name}",
                value.risky,
                Recipe("binary", operation, (value, operand), type),
            )
        return value

    def leaf(self, name: str, type: str, role: str) -> Value:
        b = self.b
        if name in ("undef", "poison", "null", "true", "false"):
            _require({"null": "ptr", "true": "i1", "false": "i1"}.get(name, type) == type)
            return Value(type, name, risky=name not in ("true", "false"))
        if name.lstrip("-").isdecimal():
            _require(type != "ptr")
            return b.number(type, int(name) + (self.choose((-1, 1)) if b.chance(0.04) else 0))
        if name not in self.bound or b.chance(0.04):
            _require(name[0].islower() or type != "ptr")
            if self.is_index and name[0].islower():
                small = f"and {self.variable(type, False)}, {b.number(type, 8).name}"
                self.bound[name] = b.define(type, small, risky=True)
            elif self.is_index:
                self.bound[name] = b.number(type, self.choose((1, 2, 3)))
            elif name[0].islower():
                self.bound[name] = self.variable(type, safe=role == "divisor")
            else:
                self.bound[name] = self.amount(type) if role == "amount" else self.constant(type)
        _require(self.bound[name].type == type)
        return self.bound[name]

    def address(self, term: Term) -> Value:
        """Near its object, since the referee follows no wild offset, but not always inside."""
        b = self.b
        base, index, *stride = term.operands
        start, step = self.value(base, "ptr"), "i8"
        if stride:
            step = self.choose(("i8", "i16", "i32", "i64", "[3 x i8]", "{ i64, i32 }", "[0 x i32]"))
        if index.operands:
            self.is_index = True
            steps = self.value(index, "i64")
        elif index.name[0].islower():
            steps = b.define("i64", f"and {self.value(index, 'i64')}, 3", risky=True)
        else:
            number = int(index.name) if index.name.isdecimal() else self.choose((-8, -1, 1, 2, 3, 4, 8, 24))
            steps = b.number(self.choose(("i64", "i64", "i32", "i8")), number)
        flags = b.flags("inbounds", "nuw", required=term.flags)
        return b.define("ptr", f"getelementptr{flags} {step}, {start}, {steps}", risky=True)

    def value(self, term: Term, type: str, role: str = "") -> Value:
        b, name, operands = self.b, term.name, term.operands
        if not operands:
            return self.leaf(name, type, role)
        _require(name == "select" or (name in _POINTERS) == (type == "ptr"))
        _require(name not in _TRUTHS or type == "i1")
        if name in ("offset", "index"):
            return self.address(term)
        if name in ("ptr_to_int", "int_to_ptr", "bitcast"):
            source = self.value(operands[0], {"ptr_to_int": "ptr", "int_to_ptr": "i64"}.get(name, type))
            result = b.define(type, f"{name.replace('_', '')} {source} to {type}", risky=True)
            # A made-up address would mean another object in each of the referee's runs.
            return b.block.scope.pop() if type == "ptr" else result
        return instructions.emit(b, self.recipe(term, type), term.flags)

    def recipe(self, term: Term, type: str) -> Recipe:
        name, operands = term.name, term.operands

        def each(type: str) -> tuple[Value, ...]:
            return tuple(self.value(operand, type) for operand in operands)

        if name in _BINARY:
            role = "amount" if name in instructions.SHIFTS else "divisor" * (name in instructions.DIVISIONS)
            # A name on both sides must suit the right one.
            right, left = self.value(operands[1], type, role), self.value(operands[0], type)
            _require(role != "divisor" or not (right.risky or right.name == "0"))
            commutes = name in instructions.PLAIN and name != "sub"
            return Recipe(
                "binary", name, (right, left) if commutes and self.b.chance(0.2) else (left, right), type
            )
        if name in instructions.PREDICATES:
            pair = each(self.type_of(*operands))
            if self.b.chance(0.2):
                name, pair = name.translate(str.maketrans("lg", "gl")), pair[::-1]
            return Recipe("compare", name, pair, type)
        if name in ("trunc", "zext", "sext"):
            drawn = [source for _ in range(8) if (source := self.type_of(*operands)) not in ("ptr", type)]
            sources = [source for source in drawn if (int(source[1:]) > int(type[1:])) == (name == "trunc")]
            _require(sources)
            return Recipe("cast", name, each(sources[0]), type)
        if name in ("ucmp", "scmp"):
            pair = each(self.type_of(*operands))
            _require(type != "i1" and pair[0].type != "ptr")
            return Recipe("intrinsic", f"{name}.{type}", pair, type)
        if name == "select":
            arms = (self.value(operands[1], type), self.value(operands[2], type))
            return Recipe("plain", "select {}", (self.value(operands[0], "i1"), *arms), type)
        if name == "freeze":
            return Recipe("plain", "freeze {}", each(type), type)
        if name in ("value", "overflow"):
            (inner,) = operands
            name, operands = inner.name.replace("_", ".with."), inner.operands
            pair = each(type if term.name == "value" else self.type_of(*operands))
            both = instructions.emit(self.b, Recipe("intrinsic", name, pair, f"{{ {pair[0].type}, i1 }}"))
            return Recipe("plain", f"extractvalue {{}}, {int(term.name == 'overflow')}", (both,), type)
        if name in _FLAGGED:
            flag = operands[1].name if operands[1].name in _TRUTHS else self.choose(("true", "false"))
            return Recipe("intrinsic", name, (self.value(operands[0], type), Value("i1", flag)), type)
        if name == "is_constant":
            return Recipe("intrinsic", "is.constant", (self.value(operands[0], self.b.types[0]),), type)
        if (name := name.replace("_", ".")) not in (*_UNARY, *instructions.PAIRWISE):
            raise ToolError(f"{TABLE.name} has the operation '{term.name}': teach it to {__file__}")
        _require(name != "bswap" or int(type[1:]) % 16 == 0)
        return Recipe("intrinsic", name, each(type), type)


def instance(b: Builder, rule: Rule | None = None) -> Value | None:
    """Writes one pattern, and shows its result."""
    rule = rule or b.random.choice(rules())
    pattern, block = b.random.choice(rule.patterns), b.block
    lines, scope, recipes = len(block.lines), len(block.scope), len(b.recipes)
    for _ in range(30):
        try:
            writer = _Instance(b, rule)
            result = writer.value(pattern, writer.type_of(pattern))
        except _MisfitError:
            del block.lines[lines:], block.scope[scope:], b.recipes[recipes:]
            continue
        # Many rules want their inner instructions to have no other use.
        if b.chance(0.7):
            block.scope[scope:] = [result]
        b.say(f"call void (...) @see({result})")
        return result
    return None
