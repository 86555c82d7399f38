"""The mistakes that scripts/plant-faults makes. Each breaks a promise; none just gives weaker code."""

import re
from typing import NamedTuple

from lvtools.process import ToolError


class Fault(NamedTuple):
    """In `file`, under crates/, `wrong` takes the place of the expression between « and » in `line`.

    A space in `line` matches any white space, so that the code may be formatted anew.
    """

    name: str
    file: str
    line: str
    wrong: str

    def plant(self, text: str) -> str:
        """The file's `text`, with the fault in it for when PLANTED_FAULT is its name."""
        parts = (r"\s+".join(map(re.escape, part.split(" "))) for part in re.split("[«»]", self.line))
        places = list(re.finditer("{}({}){}".format(*parts), text))
        if len(places) != 1:
            raise ToolError(f"{self.file} lacks the line of '{self.name}': update scripts/lvtools/faults.py")
        right, (start, end) = places[0][1], places[0].span(1)
        if self.file.endswith(".rs"):
            is_on = f'std::env::var("PLANTED_FAULT").as_deref() == Ok("{self.name}")'
            choice = f"(if {is_on} {{ {self.wrong} }} else {{ {right} }})"
        else:
            choice = f'(StringRef(getenv("PLANTED_FAULT")) == "{self.name}" ? {self.wrong} : {right})'
        return text[:start] + choice + text[end:]

    @property
    def is_in_generator(self) -> bool:
        return self.file.startswith(("lv-codegen/", "lv-x86/"))


FAULTS = (
    Fault(
        "remainder takes the divisor's sign",
        "lv-rules/src/integer.rs",
        "negate_if(«a_negative», dividend -",
        "b_negative",
    ),
    Fault("shift by the width is folded", "lv-rules/src/integer.rs", "«b < Word::from(width)»;", "b < 64"),
    Fault(
        "x % y is x where x may equal y",
        "lv-rules/src/identities.rs",
        "Op::Urem => «x.high < y.low»",
        "x.high <= y.low",
    ),
    Fault("a sum never wraps", "lv-rules/src/ranges.rs", "if «no_wrap» { a.low + b.low }", "true"),
    Fault(
        "a PHI of two constants is the first",
        "lv-rules/src/constants.rs",
        "a.level == b.level && «a.bits == b.bits»",
        "true",
    ),
    Fault("classes ignore the key", "lv-rules/src/classes.rs", "|| «a.key != b.key»", "false"),
    Fault(
        "a false `and` has false operands",
        "lv-rules/src/facts.rs",
        "if («core.truth» && is_and)",
        "true",
    ),
    Fault(
        "accesses may share one byte",
        "lv-rules/src/aliases.rs",
        "other_offset.wrapping_sub(offset) < «size»",
        "size - 1",
    ),
    Fault("undef in a PHI may become poison", "lv-rules/src/phis.rs", "if «has_undef» && !(", "false"),
    Fault(
        "a switch forgets the order of its tests",
        "lv-rules/src/switches.rs",
        "«self.identical(self.case_of(first, moved), self.case_of(second, e))»",
        "false",
    ),
    Fault(
        "a bit of `or` is never set", "lv-rules/src/bounds.rs", "Op::Select => «a.bits | b.bits»", "a.bits"
    ),
    Fault(
        "threading takes each edge for true",
        "lv-rules/src/thread.rs",
        "let truth = «e == source.first_edge»;",
        "true",
    ),
    Fault("a thread leaves out effects", "lv-opt/src/plans/thread.rs", "if «!is_removable» ||", "false"),
    Fault("a new GEP is always in bounds", "lv-llvm/shim/amend.cpp", "return «Flags & Flag» ? Set", "1u"),
    Fault("a division is cheap", "lv-ir/src/traits.rs", "!(is_call || «op.is_division()»)", "false"),
    Fault(
        "a call that may not return is dead",
        "lv-ir/src/definition/calls.rs",
        "!self.has(«CallTraits::UNWINDS | CallTraits::MAY_NOT_RETURN»)",
        "CallTraits::UNWINDS",
    ),
    Fault(
        "export ignores mirrored operands",
        "lv-llvm/src/export/instructions.rs",
        "usize::from(«node.traits.contains(Traits::MIRRORED)» &&",
        "false",
    ),
    Fault(
        "a merge keeps the leader's flags",
        "lv-opt/src/editor.rs",
        "nodes[leader].traits &= «node.traits» | !Traits::FLAGS",
        "before",
    ),
    Fault(
        "a merge keeps the leader's metadata",
        "lv-llvm/shim/amend.cpp",
        "if («Leader.hasMetadataOtherThanDebugLoc()»)",
        "false",
    ),
    Fault(
        "hoisted code keeps its promises",
        "lv-llvm/shim/amend.cpp",
        "if («From.marks & Marks_HOISTED») {",
        "0",
    ),
    Fault(
        "a part forgets its offset",
        "lv-opt/src/promote/sources.rs",
        "{ «self.skip + skip» }",
        "self.skip",
    ),
    Fault(
        "an inlined branch goes the other way",
        "lv-opt/src/inline/forecast.rs",
        "block.first_edge + u32::from(«bits == 0»)",
        "bits != 0",
    ),
    Fault(
        "a load leaves a loop that writes it",
        "lv-opt/src/loops/invariants.rs",
        "&& «self.is_unwritten(n)»",
        "true",
    ),
    # The code generator's selection.
    Fault(
        "a signed comparison is unsigned",
        "lv-x86/src/select/conditions.rs",
        "Op::Sge => («Self::LESS»,",
        "Self::BELOW",
    ),
    Fault("a load is folded past a store", "lv-x86/src/select.rs", "«n > self.barrier»", "true"),
    Fault("a loop's step moves behind an invoke", "lv-x86/src/select.rs", "if «unwinds» ", "false"),
    # Its calling convention.
    Fault("half an __int128 takes the last register", "lv-x86/src/convention.rs", "«spare < 2»", "spare < 1"),
    Fault(
        "a stack argument is aligned to 8 only", "lv-x86/src/convention.rs", "multiple_of(«alignment»)", "8"
    ),
    Fault("a variadic call counts no vectors", "lv-x86/src/select/calls.rs", "«seating.vectors.into()»", "0"),
    # Its spilling. The checker cannot see the last.
    Fault("a value is not saved around a call", "lv-codegen/src/allocate/rewrite.rs", "«!state.saved»", "0"),
    Fault("live values share a slot", "lv-codegen/src/allocate/rewrite.rs", "«first.0.0 <= start»", "true"),
    Fault("a remade zero changes the flags", "lv-x86/src/finish/moves.rs", "if «!keeps_flags»", "true"),
)
