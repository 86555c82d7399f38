"""GCC's execution tests, fetched from Debian's source package, and how to build and run one."""

import hashlib
import re
import shutil
import signal
import tempfile
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache
from pathlib import Path

from lvtools import corpus
from lvtools.builds import Build
from lvtools.process import ToolError, run

_PACKAGE = "gcc-12-source"
_C_FOLDER = "gcc.c-torture/execute"
_CXX_FOLDERS = ("g++.dg/torture", "g++.dg/opt", "g++.dg/eh")
_INCLUDED = ("gcc.dg/*.h", "gcc.dg/tree-ssa/pr91680.c", "g++.dg/cpp1z/init-statement6.C")

_COMPILER_SECONDS = 120
_RUN_SECONDS = 20

# Without __OPTIMIZE__ every build gets the same program. With it, some tests demand that a call be folded.
_COMMON_FLAGS = ("-Wno-everything", "-U__OPTIMIZE__", "-fuse-ld=lld")

_MEANINGFUL_FLAG = re.compile(
    r"-std=.*|-D.*|-l.*|-f(no-)?(wrapv|gnu89-inline|strict-(aliasing|overflow|enums)|builtin.*|common|inline"
    r"|exceptions|check-new|pack-struct|fast-math|instrument-functions|threadsafe-statics|pic|PIC)"
)
"""The other options of a test steer GCC's own passes, or are for another target."""

UNDEFINED: dict[str, str] = {}
"""The tests that a tier may fail, each with the undefined behaviour that allows it."""


@dataclass(frozen=True)
class Test:
    """One program, which ends with status 0 if it was compiled well."""

    name: str
    language: str
    sources: tuple[Path, ...]
    flags: tuple[str, ...]

    def fault(self, build: Build) -> str | None:
        """What goes wrong when it is built so and run, if anything does."""
        with tempfile.TemporaryDirectory(prefix="lv-gcc-") as scratch:
            compiler = [*build.compiler(self.language), *map(str, self.sources), *self.flags, "-o", "test"]
            steps = (("build", _COMPILER_SECONDS, compiler), ("run", _RUN_SECONDS, ["./test"]))
            for step, seconds, words in steps:
                result = run(
                    "prlimit", "--core=0", f"--cpu={seconds}", *words, cwd=Path(scratch), check=False
                )
                # An interrupt reaches the children too, and says nothing about the test.
                if -result.returncode in (signal.SIGINT, signal.SIGTERM):
                    raise KeyboardInterrupt
                if result.returncode:
                    return f"the {step} ends with status {result.returncode} {result.stderr[:300]}".strip()
        return None

    def counts(self) -> bool:
        """Whether it passes with the plain compiler at -O0 and -O2. The answer is kept on disk."""
        facts = (_compiler_version(), self.flags, corpus.digest(*self.sources))
        key = hashlib.sha256(repr(facts).encode()).hexdigest()[:24]
        passes, fails = (corpus.folder() / "gcc-verdicts" / f"{key}.{end}" for end in ("passes", "fails"))
        if not (passes.exists() or fails.exists()):
            passes.parent.mkdir(exist_ok=True)
            fault = self.fault(Build(level=0)) or self.fault(Build(level=2))
            (fails if fault else passes).touch()
        return passes.exists()


@cache
def _compiler_version() -> str:
    return run(Build().compiler("cc")[0], "--version").stdout


def check_plain_compiler() -> None:
    """Fails if it cannot build an empty program in each language, as when lld is missing."""
    with tempfile.TemporaryDirectory() as folder:
        for language, name in (("cc", "c"), ("c++", "c++")):
            words = (*Build().compiler(language), *_COMMON_FLAGS, f"-x{name}", "-", "-o", f"{folder}/empty")
            run(*words, stdin="int main(void) {}")


def _fetch(path: Path) -> None:
    if not shutil.which("apt-get"):
        raise ToolError("apt-get is needed to fetch GCC's tests: or give GCC's gcc/testsuite with --suite")
    with tempfile.TemporaryDirectory(dir=path.parent) as name:
        scratch = Path(name)
        if (result := run("apt-get", "download", _PACKAGE, cwd=scratch, check=False)).returncode:
            raise ToolError(
                f"{result.stderr.strip()}\n{_PACKAGE} could not be fetched: "
                "run apt-get update, or give GCC's gcc/testsuite with --suite"
            )
        run("dpkg-deb", "--extract", *scratch.glob("*.deb"), scratch / "package")
        (archive,) = scratch.glob("package/usr/src/*/gcc-*.tar.xz")
        (suite := scratch / "suite").mkdir()
        wanted = (f"*/gcc/testsuite/{part}" for part in (_C_FOLDER, *_CXX_FOLDERS, *_INCLUDED))
        run("tar", "-xf", archive, "--strip-components=3", "--wildcards", *wanted, cwd=suite)
        suite.rename(path)


def fetched_suite() -> Path:
    """The folder of the tests in the cache, which is filled on first use."""
    return corpus.cached(f"src/{_PACKAGE}", _fetch)


def _directives(text: str, name: str) -> list[str]:
    """The quoted words of each such DejaGnu directive that names no target."""
    quoted = re.findall(rf'\{{\s*dg-{name}\s+\{{?\s*"([^"]*)"\s*\}}', text)
    return [word for words in quoted for word in words.split()]


def _test(suite: Path, main: Path, language: str, standard: str, *others: Path) -> Test:
    text = main.read_text(errors="replace")
    asked = filter(_MEANINGFUL_FLAG.fullmatch, _directives(text, "(?:additional-)?options"))
    sources = (main, *others, *(main.parent / name for name in _directives(text, "additional-sources")))
    flags = (f"-std={standard}", *asked, *_COMMON_FLAGS, "-lm")
    return Test(str(main.relative_to(suite)), language, sources, flags)


def tests(suite: Path) -> Iterator[Test]:
    """Each test under `suite` that is meant to be run."""
    for main in sorted((suite / _C_FOLDER).glob("**/*.c")):
        if main.parent.name == "builtins" and not main.name.endswith("-lib.c"):
            library = main.with_name(f"{main.stem}-lib.c")
            yield _test(suite, main, "cc", "gnu17", library, main.parent / "lib/main.c")
        elif "builtins" not in main.relative_to(suite).parts:
            yield _test(suite, main, "cc", "gnu17")
    for folder in _CXX_FOLDERS:
        for main in sorted((suite / folder).glob("**/*.C")):
            if re.search(r"dg-do\s+run", text := main.read_text(errors="replace")):
                # C++14 is the last with exception specifications, which many of these have.
                needed = re.search(r"target\s+\{?\s*c\+\+(17|2a|20|98(?=_only))(?!_down)", text)
                yield _test(suite, main, "c++", f"gnu++{needed[1] if needed else 14}")
