"""Where test modules come from. Each source puts a batch of seeds into one module, to save processes."""

import os
import re
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from lvtools import corpus
from lvtools.fuzz import generator, patterns
from lvtools.process import run
from lvtools.toolchain import llvm

# Small programs hold as many kinds of code as large ones, and most of them end soon.
_CSMITH_OPTIONS = (
    *("--concise", "--no-argc", "--max-funcs", "3", "--max-block-depth", "3", "--max-expr-complexity", "6"),
    *("--max-array-dim", "2", "--max-array-len-per-dim", "4", "--max-struct-fields", "5"),
)

CSMITH_INCLUDE = os.environ.get("CSMITH_INCLUDE", "/usr/include/csmith")

# Each final value is shown by itself, which says more than Csmith's checksum and takes fewer steps.
CSMITH_PRELUDE = """#include "csmith.h"
void see(uint64_t);
#define transparent_crc(value, name, flag) see(value)
#define crc32_gentab()
#define platform_main_begin()
#define platform_main_end(checksum, flag)
"""

# Our passes meet front-end output at the start of a pipeline, and more refined code later.
_PREPARATIONS = (
    "function(sroa)",
    "function(sroa),cgscc(inline),function(sroa)",
    "verify",
    "function(sroa),cgscc(inline),function(sroa,loop(loop-rotate),instcombine<no-verify-fixpoint>)",
)

_AUTHORS: tuple[str, ...] = (
    "sources",
    "generator",
    "instructions",
    "memory",
    "atomics",
    "patterns",
    "builder",
)
_AUTHORS += ("counters", "variables")
"""The files that decide what a seed gives."""


def csmith_program(seed: int, folder: Path) -> str:
    """One program, with its seed in each name so that several fit in one file."""
    # Csmith leaves a platform.info in its working folder.
    text = run("csmith", "--seed", str(seed), *_CSMITH_OPTIONS, cwd=folder).stdout
    return re.sub(r"\b(g_\d+|func_\d+|[SU]\d+|main|__undefined)\b", rf"\1_{seed}", text)


def _csmith(seeds: range, path: Path) -> None:
    code = CSMITH_PRELUDE + "".join(csmith_program(seed, path.parent) for seed in seeds)
    flags = ("-w", "-O2", "-Xclang", "-disable-llvm-passes", "-emit-llvm", "-c", f"-I{CSMITH_INCLUDE}")
    run(llvm().tool("clang"), *flags, "-xc", "-", "-o", path, stdin=code)
    preparation = _PREPARATIONS[seeds.start // len(seeds) % len(_PREPARATIONS)]
    run(llvm().tool("opt"), f"-passes={preparation}", path, "-o", path)


def _generated(seeds: range, path: Path) -> None:
    run(llvm().tool("llvm-as"), "-o", path, stdin=generator.module(seeds))


def _stress(seeds: range, path: Path) -> None:
    """Each module is one function named after its seed, so they can be joined as text."""
    modules = [
        run(llvm().tool("llvm-stress"), f"-seed={seed}", f"-size={50 + seed % 7 * 50}") for seed in seeds
    ]
    functions = [module.stdout[module.stdout.index("define ") :] for module in modules]
    run(llvm().tool("llvm-as"), "-o", path, stdin="".join(functions))


@dataclass(frozen=True)
class Source:
    """One kind of test input."""

    name: str
    unit: str
    batch_size: int
    write: Callable[[range, Path], None]
    executable: bool

    def module(self, seeds: range, folder: Path, cache: bool) -> Path:
        """The bitcode for `seeds`: made in `folder`, or once for all in the corpus cache."""
        if cache:
            version = corpus.digest(
                patterns.TABLE, *(Path(__file__).with_name(f"{name}.py") for name in _AUTHORS)
            )
            name = f"fuzz/{version}/{self.name}"
            return corpus.cached(
                f"{name}-{seeds.start}-{len(seeds)}.bc", lambda path: self.write(seeds, path)
            )
        self.write(seeds, folder / "input.bc")
        return folder / "input.bc"


SOURCES = (
    Source("generated", "functions", 200, _generated, executable=True),
    Source("csmith", "programs", 40, _csmith, executable=True),
    Source("stress", "modules", 100, _stress, executable=False),
)
