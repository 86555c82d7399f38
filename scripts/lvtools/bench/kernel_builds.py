"""Builds the kernels' programs into the corpus cache, with the plain compilers or in a tier."""

import hashlib
import os
import shutil
import tempfile
import tomllib
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from functools import cache
from pathlib import Path

from lvtools import corpus, toolchain
from lvtools.bench.kernel_suite import IDIOM, SUITE, Kernel, kernels_of
from lvtools.process import Argument, ToolError, progress, run

_DRIVER = SUITE / "driver"
_COMPILERS = {".c": "clang", ".cpp": "clang++", ".f90": "flang"}
_TIER_BUILDS_KEPT = 6


@dataclass(frozen=True)
class Library:
    """What a C or C++ library adds to a program."""

    flags: tuple[str, ...] = ()
    sources: tuple[Path, ...] = ()


@cache
def library(name: str) -> Library:
    """The library that libraries.toml describes. One that is not installed is an error."""
    entry = tomllib.loads((SUITE / "libraries.toml").read_text())[name]
    if "package" in entry:
        probe = f"#if !__has_include(<{entry['header']}>)\n#error\n#endif\n"
        if run(toolchain.llvm().tool("clang"), "-E", "-", stdin=probe, check=False).returncode:
            raise ToolError(f"{entry['header']} was not found: install Debian's package {entry['package']}")
        return Library(tuple(entry.get("flags", [])))
    folder = corpus.crate(*entry["crate"].split("@")) / entry["folder"]
    flags = [*(f"-I{folder / each}" for each in entry.get("include", ["."])), *entry.get("flags", [])]
    sources = {file for pattern in entry["sources"] for file in folder.glob(pattern)}
    return Library(tuple(flags), tuple(sorted(sources)))


def _key(*parts: object) -> str:
    return hashlib.sha256(repr(parts).encode()).hexdigest()[:12]


def _tier_folder(name: str) -> Path:
    """A folder with copies of the command and the plugin, since the command takes the plugin beside it."""
    files = {"llvm-vulkan": toolchain.command(), "libllvm_vulkan.so": toolchain.plugin()}
    settings = sorted(item for item in os.environ.items() if item[0].startswith("LV_"))

    def fill(folder: Path) -> None:
        folder.mkdir(exist_ok=True)
        for copy, file in files.items():
            shutil.copy(file, folder / copy)

    folder = corpus.cached(f"kernels/tier-{name}-{_key(corpus.digest(*files.values()), settings)}", fill)
    folder.touch()
    for old in sorted(folder.parent.glob("tier-*"), key=os.path.getmtime)[:-_TIER_BUILDS_KEPT]:
        shutil.rmtree(old)
    return folder


class Builder:
    """One way to build the programs. An empty `tier` is the plain compiler."""

    def __init__(self, tier: str, level: int) -> None:
        self.tier, self.level = tier, level
        self.name = tier or f"O{level}"
        self.folder = (
            _tier_folder(f"{tier}-O{level}") if tier else corpus.folder() / f"kernels/plain-O{level}"
        )
        self._command: list[Argument] = [self.folder / "llvm-vulkan", "--tier", tier] if tier else []

    def program(self, kernel: Kernel) -> Path:
        """Where the program that holds `kernel` lies, once it is built."""
        name = "rust" if kernel.language == "Rust" else kernel.program.name.replace(".", "-")
        return self.folder / f"round{kernel.round}" / name

    def build(self, kernels: list[Kernel]) -> None:
        """Brings the programs that hold `kernels` up to date."""
        programs = list({kernel.program: kernel for kernel in kernels}.values())
        native = {kernel: _units(kernel) for kernel in programs if kernel.language != "Rust"}
        progress(f"  {self.name}: programs in {self.folder}")
        for kernel in programs:
            self.program(kernel).parent.mkdir(parents=True, exist_ok=True)
        with ThreadPoolExecutor(len(os.sched_getaffinity(0))) as pool:
            units = list(dict.fromkeys(unit for each in native.values() for unit in each))
            objects = dict(zip(units, pool.map(lambda unit: self._compile(*unit), units), strict=True))
            list(pool.map(lambda kernel: self._link(kernel, [objects[u] for u in native[kernel]]), native))
        for kernel in programs:
            if kernel not in native:
                self._cargo(kernel)

    def _compiler(self, source: Path) -> list[Argument]:
        launcher = [*self._command, "launch"] if self.tier else []
        return [*launcher, toolchain.llvm().tool(_COMPILERS[source.suffix]), f"-O{self.level}"]

    def _compile(self, source: Path, flags: tuple[str, ...]) -> Path:
        key = _key(corpus.digest(source, _DRIVER / "driver.h", _DRIVER / "driver.f90"), flags)
        path = self.folder / "objects" / f"{source.stem}-{key}.o"
        if not path.exists():
            path.parent.mkdir(exist_ok=True)
            # Flang writes its modules into the working folder.
            with tempfile.TemporaryDirectory(dir=path.parent) as scratch:
                standard = ["-std=c++20"] if source.suffix == ".cpp" else []
                words = [*self._compiler(source), "-w", *standard, *flags, "-c", source, "-o", "unit.o"]
                run(*words, cwd=Path(scratch))
                Path(scratch, "unit.o").rename(path)
        return path

    def _link(self, kernel: Kernel, objects: list[Path]) -> None:
        program = self.program(kernel)
        linked = self.folder / "objects" / f"{program.name}-{_key(objects)}"
        if not linked.exists():
            partial = linked.with_suffix(".partial")
            run(*self._compiler(kernel.program), *objects, "-lm", "-o", partial)
            partial.rename(linked)
        _point(program, linked)

    def _cargo(self, kernel: Kernel) -> None:
        target = self.folder / "target"
        options = ["--release", "--locked", f"--config=profile.release.opt-level={self.level}"]
        environment = {"CARGO_TARGET_DIR": str(target)}
        run(*self._command, "cargo", "build", *options, env=environment, cwd=kernel.program.parent)
        (built,) = target.glob(f"**/release/round{kernel.round}")
        _point(self.program(kernel), built)


def _point(link: Path, target: Path) -> None:
    link.unlink(missing_ok=True)
    link.symlink_to(target)


def _units(kernel: Kernel) -> list[tuple[Path, tuple[str, ...]]]:
    """The source files of a kernel's program, each with its flags."""
    names = {each.library for each in kernels_of(kernel.round) if each.program == kernel.program} - {IDIOM}
    libraries = [library(name) for name in sorted(names)]
    flags = (f"-I{_DRIVER}", *(flag for each in libraries for flag in each.flags))
    units = [(kernel.program, flags), (_DRIVER / "main.c", ()), (_DRIVER / "data.c", ())]
    return units + [(source, each.flags) for each in libraries for source in each.sources]
