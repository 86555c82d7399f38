"""Builds the modules that the tests and benchmarks run on, each once, into a cache folder.

A real module is what its front end emits for -O2, after `sroa` and nothing else. Its source comes
from a pinned crate. NAME-raw is the same before `sroa`, and NAME-inlined after LLVM's inliner, where
most of a release build's work is.
"""

import fcntl
import hashlib
import os
import re
import tempfile
from collections.abc import Callable, Iterable
from pathlib import Path

from lvtools import shapes
from lvtools.process import Argument, ToolError, progress, run
from lvtools.toolchain import DEFAULT_LLVM, WORKLOADS, llvm

REAL = ("sqlite", "lua", "cxx", "rust")
"""The modules that the passes were tuned on."""

UNSEEN = ("zlib", "zstd", "xml")
"""Modules that they were not tuned on. Keep it so: these say whether the results carry over."""

INLINED = tuple(f"{name}-inlined" for name in REAL)

SHAPE_SIZES = (2000, 20000)
LUA_FLAGS = ("-DLUA_CORE", "-DLUA_LIB", "-Dlvm_c")

_CRATES = {
    "sqlite": ("libsqlite3-sys", "0.41.0", "sqlite3"),
    "lua": ("lua-src", "551.1.1", "lua-5.4.9"),
    "leveldb": ("leveldb-sys", "2.0.9", "deps/leveldb-1.22"),
    "regex-syntax": ("regex-syntax", "0.8.5", "."),
    "zlib": ("libz-sys", "1.1.22", "src/zlib"),
    "zstd": ("zstd-sys", "2.0.16", "zstd/lib"),
    "roxmltree": ("roxmltree", "0.20.0", "."),
}


def folder() -> Path:
    """The cache folder. Each LLVM has its own, since none reads a newer one's bitcode."""
    path = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "llvm-vulkan-corpus"
    if llvm().major != DEFAULT_LLVM:
        path /= f"llvm-{llvm().major}"
    (path / "src").mkdir(parents=True, exist_ok=True)
    return path


def cached(name: str, build: Callable[[Path], object]) -> Path:
    """The cache's file `name`. If it is missing, `build` writes it to the path that it is given."""
    path = folder() / name
    if not path.exists():
        path.parent.mkdir(parents=True, exist_ok=True)
        with path.with_name(f".{path.name}.lock").open("w") as lock:
            fcntl.flock(lock, fcntl.LOCK_EX)
            if not path.exists():
                progress(f"corpus: building {name}")
                partial = path.with_name(f".partial.{path.name}")
                build(partial)
                partial.rename(path)
    return path


def digest(*files: Path) -> str:
    """A name for what is made from `files`, which changes when they do."""
    return hashlib.sha256(b"".join(map(Path.read_bytes, files))).hexdigest()[:12]


def crate(name: str, version: str) -> Path:
    """The folder of a published crate, which Cargo downloads on first use. It must not be written to."""
    run("cargo", "info", "--quiet", f"{name}@{version}", cwd=folder())
    home = Path(os.environ.get("CARGO_HOME") or Path.home() / ".cargo")
    for unpacked in sorted(home.glob(f"registry/src/*/{name}-{version}*")):
        if unpacked.name.partition("+")[0] == f"{name}-{version}":
            return unpacked
    raise ToolError(f"cargo did not unpack {name} {version} under {home}")


def source(name: str) -> Path:
    """The folder of a pinned program's source."""
    package, version, inside = _CRATES[name]

    def link(path: Path) -> None:
        path.unlink(missing_ok=True)
        path.symlink_to(crate(package, version) / inside)

    return cached(f"src/{name}", link)


def unity_file(name: str, files: list[Path]) -> Path:
    """One C file that includes all of `files`."""
    return cached(name, lambda path: path.write_text("".join(f'#include "{file}"\n' for file in files)))


def lua_source() -> Path:
    """The Lua library as one C file, to be compiled with `LUA_FLAGS`."""
    return unity_file("lua.c", [file.relative_to(folder()) for file in sorted(source("lua").glob("*.c"))])


def _promote(path: Path, name: str) -> None:
    run(llvm().tool("opt"), "-passes=sroa", module(f"{name}-raw"), "-o", path)


def _clang(path: Path, *arguments: Argument) -> None:
    flags = ("-w", "-O2", "-Xclang", "-disable-llvm-passes", "-emit-llvm", "-c")
    run(llvm().tool("clang"), *flags, *arguments, "-o", path)


def _rustc(path: Path, crate: str, *features: str) -> None:
    flags = ["--edition=2021", "--crate-type=lib", "--cap-lints=allow", "-O", "-Cno-prepopulate-passes"]
    flags += ["-Ccodegen-units=1", *(f'--cfg=feature="{feature}"' for feature in features)]
    run("rustc", *flags, f"--emit=llvm-bc={path}", source(crate) / "src" / "lib.rs", cwd=folder())


def _rust_program(path: Path, package: str) -> None:
    """To be linked with the shared standard library, which brings its own allocator."""
    flags = ("--edition=2024", "-O", "-Cno-prepopulate-passes", "-Ccodegen-units=1", "-Cprefer-dynamic")
    run(
        "rustc", *flags, f"--emit=llvm-bc={path}", WORKLOADS / "cargo" / package / "src/main.rs", cwd=folder()
    )


def _clang_each(path: Path, files: Iterable[Path], *flags: str) -> None:
    with tempfile.TemporaryDirectory() as scratch:
        parts = {file: Path(scratch) / f"{file.stem}.bc" for file in sorted(files)}
        for file, part in parts.items():
            _clang(part, *flags, file)
        run(llvm().tool("llvm-link"), *parts.values(), "-o", path)


def _link_time_module(path: Path) -> None:
    """Seven copies of the real modules in one, which makes over two million instructions."""
    link = (llvm().tool("llvm-link"), "--suppress-warnings")
    text = run(*link, "-S", *map(module, REAL)).stdout
    name = r'([-\w.$]+|"[^"\n]+")'
    defined = set(re.findall(rf"^(?:define [^@]*@|@(?![^ ]+ = extern)|\$){name}", text, re.MULTILINE))
    # Splitting on symbols leaves them at the odd places. Strings are matched first, to pass them by.
    pieces = re.split(rf'( c"[^"\n]*"|[@$]{name.replace("(", "(?:")})', text)
    with tempfile.TemporaryDirectory() as scratch:
        copies = [Path(scratch) / f"{copy}.bc" for copy in range(7)]
        for copy in copies:
            renamed = pieces.copy()
            for at in range(1, len(pieces), 2):
                if pieces[at][1:] in defined and not pieces[at].startswith("@llvm."):
                    renamed[at] = '{}"{}.copy{}"'.format(pieces[at][0], pieces[at][1:].strip('"'), copy.stem)
            run(llvm().tool("llvm-as"), "-o", copy, stdin="".join(renamed))
        run(*link, *copies, "-o", path)


def _inline(path: Path, name: str) -> None:
    cleanup = "inferattrs,function(lower-expect,early-cse,simplifycfg)"
    passes = f"-passes={cleanup},cgscc(inline,function-attrs,function(sroa)),globaldce"
    run(llvm().tool("opt"), passes, module(name), "-o", path)


_MODULES: dict[str, Callable[[Path], None]] = {
    "sqlite": lambda path: _clang(path, source("sqlite") / "sqlite3.c"),
    "sqlite-g": lambda path: _clang(path, "-g", source("sqlite") / "sqlite3.c"),
    "lua": lambda path: _clang(path, *LUA_FLAGS, lua_source()),
    "cxx": lambda path: _clang(path, "-std=c++20", WORKLOADS / "containers.cpp"),
    "rust": lambda path: _rustc(path, "regex-syntax", "std", "unicode-perl"),
    "zlib": lambda path: _clang_each(path, source("zlib").glob("*.c"), "-DHAVE_UNISTD_H"),
    "zstd": lambda path: _clang_each(path, source("zstd").glob("*compress/*.c"), "-DZSTD_DISABLE_ASM"),
    "xml": lambda path: _rustc(path, "roxmltree", "std", "positions"),
    "loops": lambda path: _clang(path, WORKLOADS / "loops.c"),
    "iterators": lambda path: _rust_program(path, "iterators"),
}


def module(name: str) -> Path:
    """The bitcode of a module such as `sqlite` or `lua-inlined`, or of a shape such as `diamonds-2000`."""
    if name == "lto":
        return cached("lto.bc", _link_time_module)
    if name in _MODULES:
        return cached(f"{name}.bc", lambda path: _promote(path, name))
    if (original := name.removesuffix("-raw")) in _MODULES:
        return cached(f"{name}.bc", _MODULES[original])
    if (original := name.removesuffix("-inlined")) in _MODULES:
        return cached(f"{name}.bc", lambda path: _inline(path, original))
    shape, _, size = name.rpartition("-")
    if shape not in shapes.SHAPES or not size.isdecimal():
        known = ", ".join(
            [
                *_MODULES,
                "each also as NAME-raw and NAME-inlined",
                "lto",
                *(f"{shape}-SIZE" for shape in shapes.SHAPES),
            ]
        )
        raise ToolError(f"the corpus has no module '{name}'; it has {known}")
    return cached(
        f"{name}.bc",
        lambda path: run(
            llvm().tool("llvm-as"), "-disable-verify", "-o", path, stdin=shapes.module(shape, int(size))
        ),
    )
