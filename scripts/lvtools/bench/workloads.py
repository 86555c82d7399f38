"""The programs that scripts/bench builds. Each prints a result that every correct build agrees on."""

import shutil
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from lvtools import corpus, programs
from lvtools.bench.timing import cpu_time
from lvtools.builds import Build
from lvtools.process import Argument, run
from lvtools.toolchain import WORKLOADS, llvm

ONE_THREAD = {"LV_THREADS": "1", "RUSTC_WRAPPER": ""}


def code_size(*files: Path) -> int:
    lines = run(llvm().tool("llvm-size"), "-A", *files).stdout.splitlines()
    return sum(int(line.split()[1]) for line in lines if line.startswith(".text"))


@dataclass(frozen=True)
class Files:
    """C, C++ or Fortran. Only `sources` are measured; `main` and the link are not."""

    language: str
    sources: list[Path]
    flags: tuple[Argument, ...] = ()
    main: tuple[Path, ...] = ()

    def inputs(self) -> list[Path]:
        return [*self.sources, *self.main]

    def build(self, build: Build, program: Path) -> tuple[float, int]:
        """Makes `program`, and gives the CPU seconds that it took and the bytes of machine code."""
        compiler = [*build.compiler(self.language), "-w", *self.flags]
        objects = [program.with_name(f"{source.stem}.o") for source in self.sources]
        seconds = sum(
            cpu_time(*compiler, "-c", source, "-o", code, env=ONE_THREAD, cwd=program.parent)
            for source, code in zip(self.sources, objects, strict=True)
        )
        run(*compiler, *objects, *self.main, "-lm", "-pthread", "-o", program)
        return seconds, code_size(*objects)

    def write_modules(self, folder: Path) -> None:
        """What the front end hands to the optimizer at -O2."""
        # flang has no switch for it.
        untouched = (
            "-mllvm -opt-bisect-limit=0" if self.language == "flang" else "-Xclang -disable-llvm-passes"
        )
        compiler = [*Build(level=2).compiler(self.language), "-w", *self.flags, *untouched.split()]
        for source in self.sources:
            run(*compiler, "-emit-llvm", "-c", source, "-o", f"{source.stem}.bc", cwd=folder)

    def write_optimized(self, build: Build, folder: Path) -> None:
        """What `build` hands to the code generator."""
        compiler = [*build.compiler(self.language), "-w", *self.flags, "-emit-llvm", "-c"]
        for source in self.sources:
            run(*compiler, source, "-o", f"{source.stem}.bc", cwd=folder)

    def link(self, objects: list[Path], program: Path) -> None:
        compiler = [*Build(level=1).compiler(self.language), "-w", *self.flags]
        run(*compiler, *objects, *self.main, "-lm", "-pthread", "-o", program)


@dataclass(frozen=True)
class Package:
    """A package of tests/workloads/cargo. Its whole build is measured, the link too."""

    name: str
    flags: str = ""

    def inputs(self) -> list[Path]:
        return [WORKLOADS / "cargo/Cargo.lock", WORKLOADS / "cargo" / self.name / "src/main.rs"]

    def _cargo(self, build: Build, target: Path, **env: str) -> float:
        project = ("--locked", f"--manifest-path={WORKLOADS}/cargo/Cargo.toml")
        run("cargo", "fetch", *project)
        command = build.cargo("build", *project, f"--package={self.name}", f"--target-dir={target}")
        flags = {"RUSTFLAGS": self.flags} if self.flags else {}
        return cpu_time(*command, env=ONE_THREAD | {"CARGO_INCREMENTAL": "0"} | flags | env)

    def build(self, build: Build, program: Path) -> tuple[float, int]:
        """The size leaves out that of an empty program, which is the standard library's."""
        seconds = self._cargo(build, target := program.with_name("target"))
        next(target.glob(f"*/{self.name}")).rename(program)
        shutil.rmtree(target)
        run("rustc", "-", "-o", empty := program.with_name("empty"), stdin="fn main() {}")
        return seconds, code_size(program) - code_size(empty)

    def write_modules(self, folder: Path) -> None:
        self._write_bitcode(Build(level=2), folder, "-Cno-prepopulate-passes")

    def write_optimized(self, build: Build, folder: Path) -> None:
        self._write_bitcode(build, folder, "-Cprefer-dynamic")

    def link(self, objects: list[Path], program: Path) -> None:
        run(llvm().tool("clang"), *objects, *programs.rust_library(), "-lm", "-o", program)

    def _write_bitcode(self, build: Build, folder: Path, flag: str) -> None:
        self._cargo(build, folder / "target", RUSTFLAGS=f"{flag} -Ccodegen-units=1 --emit=llvm-bc")
        for module in folder.glob("target/*/deps/*.bc"):
            module.rename(folder / module.name)
        shutil.rmtree(folder / "target")


Workload = Files | Package


def _sqlite() -> Files:
    folder = corpus.source("sqlite")
    return Files("cc", [folder / "sqlite3.c"], ("-I", folder), (WORKLOADS / "sqlite-main.c",))


def _lua() -> Files:
    flags = (*corpus.LUA_FLAGS, "-I", corpus.source("lua"))
    return Files("cc", [corpus.lua_source()], flags, (WORKLOADS / "lua-bench.c",))


def _zstd() -> Files:
    folder = corpus.source("zstd")
    sources = [file for part in ("common", "compress", "decompress") for file in folder.glob(f"{part}/*.c")]
    return Files("cc", sorted(sources), ("-DZSTD_DISABLE_ASM", "-I", folder), (WORKLOADS / "zstd-main.c",))


def _leveldb() -> Files:
    folder, left_out = corpus.source("leveldb"), ("test", "windows", "bench", "leveldbutil")
    sources = [
        file for part in ("db", "table", "util", "helpers/memenv") for file in folder.glob(f"{part}/*.cc")
    ]
    sources = [file for file in sources if not any(word in file.name for word in left_out)]
    flags = ("-std=c++17", "-DLEVELDB_PLATFORM_POSIX", "-DLEVELDB_IS_BIG_ENDIAN=0", "-DNDEBUG")
    includes = ("-I", folder, "-I", folder / "include")
    return Files("c++", sorted(sources), (*flags, *includes), (WORKLOADS / "leveldb-main.cpp",))


WORKLOADS_BY_NAME: dict[str, Callable[[], Workload]] = {
    "sqlite": _sqlite,
    "lua": _lua,
    "zstd": _zstd,
    "cxx": lambda: Files("c++", [WORKLOADS / "containers.cpp"], ("-std=c++20",)),
    "loops": lambda: Files("cc", [WORKLOADS / "loops.c"]),
    "iterators": lambda: Package("iterators"),
    "rust": lambda: Package("patterns"),
    "leveldb": _leveldb,
    "fortran": lambda: Files("flang", [WORKLOADS / "poisson.f90"]),
    "cargo": lambda: Package("documents"),
}
NINE = [name for name in WORKLOADS_BY_NAME if name != "cargo"]
