"""The corpus's programs that can be run: each prints a result that every correct build agrees on."""

import re
from collections import Counter
from dataclasses import dataclass
from pathlib import Path

from lvtools import corpus
from lvtools.process import Argument, run
from lvtools.toolchain import WORKLOADS, llvm

NAMES = ("sqlite", "lua", "cxx")


@dataclass(frozen=True)
class Program:
    """A main file with its flags, and what it must be linked with."""

    name: str
    compiler: Path
    source: tuple[Argument, ...]
    rest: tuple[Argument, ...] = ()

    def link(self, code: Path, output: Path) -> Path:
        """Makes an executable of `code`, an object file of `source`."""
        run(self.compiler, "-O1", code, *self.rest, "-lm", "-o", output)
        return output

    def stock_output(self) -> str:
        """What it prints when built without us."""

        def record(path: Path) -> None:
            code, executable = path.with_suffix(".o"), path.with_suffix(".exe")
            run(self.compiler, "-w", "-c", *self.source, "-o", code)
            path.write_text(run(self.link(code, executable)).stdout)
            code.unlink()
            executable.unlink()

        version = corpus.digest(*sorted(WORKLOADS.glob("*.c*")))
        return corpus.cached(f"outputs/{version}/{self.name}.txt", record).read_text()


def rust_library() -> tuple[Argument, ...]:
    """What links a program with Rust's shared standard library."""
    folder = Path(run("rustc", "--print=target-libdir").stdout.strip())
    return (*folder.glob("libstd-*.so"), f"-Wl,-rpath,{folder}")


def program(name: str) -> Program:
    """The program whose corpus module is `name`."""
    if name == "cxx":
        return Program(name, llvm().tool("clang++"), ("-std=c++20", WORKLOADS / "containers.cpp"))
    if name == "loops":
        return Program(name, llvm().tool("clang"), (WORKLOADS / "loops.c",))
    if name == "iterators":
        return Program(name, llvm().tool("clang"), ("-fPIC", corpus.module(name)), rust_library())
    folder = corpus.source(name)
    source = (*corpus.LUA_FLAGS, corpus.lua_source()) if name == "lua" else (folder / "sqlite3.c",)
    return Program(name, llvm().tool("clang"), source, (f"-I{folder}", WORKLOADS / f"{name}-main.c"))


def count_instructions(executable: Path, demangle: bool = True) -> tuple[int, str]:
    """How many instructions a run executes, and what it prints. Cachegrind's profile stays beside it."""
    counts = executable.with_suffix(".cachegrind")
    options = ("--tool=cachegrind", "--cache-sim=no", f"--demangle={'yes' if demangle else 'no'}")
    result = run("valgrind", *options, f"--cachegrind-out-file={counts}", executable)
    return int(re.findall(r"^summary: (\d+)", counts.read_text(), re.MULTILINE)[0]), result.stdout


def counts_by_function(executable: Path) -> Counter[str]:
    """From the profile that `count_instructions` left."""
    counts, function = Counter[str](), ""
    for line in executable.with_suffix(".cachegrind").read_text().splitlines():
        if line.startswith("fn="):
            function = line.removeprefix("fn=")
        elif line[:1].isdigit():
            counts[function] += int(line.split()[1])
    return counts
