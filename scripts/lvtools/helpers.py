"""Builds our small C++ tools against the LLVM under test, once for each version of their source."""

import shlex
from functools import cache
from pathlib import Path

from lvtools import corpus
from lvtools.process import run
from lvtools.toolchain import llvm

_HERE = Path(__file__).parent


def _config(*options: str) -> list[str]:
    return shlex.split(run(llvm().tool("llvm-config"), *options).stdout)


def _build(name: str, sources: list[Path], *flags: str) -> Path:
    """Compiles the first source; the others are its headers."""
    return corpus.cached(
        f"tools/{corpus.digest(*sources)}/{name}",
        lambda path: run(
            llvm().tool("clang++"), "-O1", *_config("--cxxflags"), sources[0], *flags, "-o", path
        ),
    )


@cache
def stopwatch() -> Path:
    """The opt plugin that times a stretch of a pipeline."""
    return _build("stopwatch.so", [_HERE / "stopwatch.cpp"], "-shared", "-fPIC")


@cache
def referee() -> Path:
    """The interpreter that checks an optimized module against its original."""
    sources = [_HERE / "referee" / "referee.cpp", *sorted(_HERE.glob("referee/*.h"))]
    link = [*_config("--ldflags", "--libs"), f"-Wl,-rpath,{_config('--libdir')[0]}"]
    return _build("referee", sources, "-fexceptions", *link)
