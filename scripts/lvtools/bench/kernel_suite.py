"""Lists the kernels of tests/kernels, from their sources alone."""

import re
from dataclasses import dataclass
from pathlib import Path

from lvtools.toolchain import ROOT

SUITE = ROOT / "tests" / "kernels"
IDIOM = "idiom"

_LANGUAGES = {".rs": "Rust", ".c": "C", ".cpp": "C++", ".f90": "Fortran"}
_DEFINITION = re.compile(r'^(?:kernel!|KERNEL| +call kernel)\(\s*"?(\w+)"?,\s*"([^"]+)"', re.MULTILINE)


@dataclass(frozen=True)
class Kernel:
    """One timed piece of code."""

    name: str
    round: int
    language: str
    library: str
    program: Path
    """What its program is built from: its round's Cargo.toml, or its own source file."""


def rounds() -> list[int]:
    """The numbers of the rounds that there are."""
    return sorted(int(file.parent.name.removeprefix("round")) for file in SUITE.glob("round*/Cargo.lock"))


def kernels_of(number: int) -> list[Kernel]:
    """The kernels of one round."""
    folder = SUITE / f"round{number}"
    return [
        Kernel(name, number, language, library, folder / "Cargo.toml" if language == "Rust" else file)
        for file in sorted([*folder.glob("*"), *folder.glob("src/*")])
        if (language := _LANGUAGES.get(file.suffix))
        for name, library in _DEFINITION.findall(file.read_text())
    ]
