"""Turns our code generator on, and reads how much of a module it took."""

import json
import re
from collections import Counter
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from lvtools.process import ToolError
from lvtools.toolchain import ROOT, llvm

FIRST_LLVM = 21
"""An older LLVM has no hook for the generator, and runs its own."""

CHECKED = {"LV_GENERATOR": "lv", "LV_VERIFY": "1"}
REMARKS = "-Rpass-missed=lv-generate"
NO_OPTIMIZER = ("-Xclang", "-disable-llvm-passes")
"""With these, clang hands IR to the code generator as it is."""


def is_available() -> bool:
    return llvm().major >= FIRST_LLVM


def tracing(path: Path) -> dict[str, str]:
    """The settings that write what `Share.read` reads."""
    path.unlink(missing_ok=True)
    return {"LV_TRACE": "json", "LV_TRACE_FILE": str(path)}


def runs(trace: Path) -> list[dict[str, Any]]:
    """The generator's lines of the trace."""
    lines = map(json.loads, trace.read_text().splitlines() if trace.exists() else [])
    return [line for line in lines if line["pass"] == "lv-generate"]


def patterns() -> list[str]:
    """The names of the lines in the table of machine patterns."""
    return re.findall(r"^(\w+):", (ROOT / "crates/lv-rewrites/patterns.txt").read_text(), re.MULTILINE)


def fired(trace: Path) -> Counter[str]:
    """How often each of those selected an instruction, under `CHECKED`."""
    return sum((Counter(line.get("rules", {})) for line in runs(trace)), Counter[str]())


def remarks(diagnostics: str) -> list[str]:
    """What clang said under `REMARKS`: one line for each function that was left to LLVM."""
    return re.findall(rf"remark: (.*) \[{REMARKS}\]", diagnostics)


def gist(diagnostics: str) -> str:
    """The machine verifier lists the whole function before it says what is wrong."""
    lines = [line for line in diagnostics.splitlines() if REMARKS not in line]
    start = next((at for at, line in enumerate(lines) if "Bad machine code" in line), 0)
    return "\n".join(line[:300] for line in lines[start : start + 20])


@dataclass(frozen=True)
class Share:
    """The IR instructions of the functions that we generated, and of those left to LLVM."""

    work: int
    left: int

    @staticmethod
    def read(trace: Path) -> "Share":
        ours = runs(trace)
        return Share(sum(line["work"] for line in ours), sum(line["left"] for line in ours))

    @property
    def taken(self) -> float:
        return self.work / max(self.work + self.left, 1)

    def require(self, least: float, diagnostics: str = "") -> None:
        """A test of what LLVM generated would say nothing about us."""
        if is_available() and self.taken < least:
            reasons = "".join(f"\n  {line}" for line in remarks(diagnostics)[:20])
            raise ToolError(
                f"our generator took only {self.work} instructions, and left {self.left} to LLVM{reasons}"
            )
