"""Where programs come from, and how a batch of them becomes one executable that runs any one."""

import re
import shlex
from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from pathlib import Path

from lvtools.builds import Build
from lvtools.fuzz.programs import c_generator, fortran_generator, rust_generator
from lvtools.fuzz.sources import CSMITH_INCLUDE, CSMITH_PRELUDE, csmith_program
from lvtools.process import ToolError

_HERE = Path(__file__).parent

_MANIFEST = (
    'package = { name = "batch", version = "0.0.0", edition = "2024" }',
    'bin = [{ name = "batch", path = "batch.rs" }]',
    "workspace = {}",
)


def _c_source(programs: Mapping[int, str], prelude: str = "") -> str:
    listed = ", ".join(f"main_{seed}" for seed in programs)
    table = f"#if PART & 2\nvoid (*const programs[])(void) = {{{listed}}};\n#endif\n"
    return "".join([(_HERE / "runtime.c").read_text(), prelude, *programs.values(), table])


def _c_commands(build: Build) -> str:
    # A reduction must not take away a declaration or a return.
    flags = ["-Wno-everything", "-Werror=return-type", "-Werror=implicit-function-declaration"]
    compiler, plain = (
        shlex.join([*each.compiler("cc"), *flags, f"-I{CSMITH_INCLUDE}"])
        for each in (build, replace(build, tier="", level=2))
    )
    if build.lto:
        first = f"{plain if build.optimized_before else compiler} -DPART=1 -c batch.c -o 1.o"
        return f"{first} && {compiler} -DPART=2 -c batch.c -o 2.o && {compiler} 1.o 2.o -o batch"
    # A sanitizer must not instrument the same code twice.
    if build.optimized_before and not build.sanitize:
        return f"{plain} -emit-llvm -c batch.c -o batch.bc && {compiler} batch.bc -o batch"
    return f"{compiler} batch.c -o batch"


def _csmith(seed: int, folder: Path) -> str:
    text = csmith_program(seed, folder).replace(f"int main_{seed} (void)", f"static int body_{seed}(void)")
    return (
        f"void main_{seed}(void);\n#if PART & 1\n{text}void main_{seed}(void) {{ body_{seed}(); }}\n#endif\n"
    )


def _rust_source(programs: Mapping[int, str]) -> str:
    table = f"const PROGRAMS: &[fn()] = &[{', '.join(f'main_{seed}' for seed in programs)}];\n"
    return "".join([(_HERE / "runtime.rs").read_text(), *programs.values(), table])


def _rust_commands(build: Build) -> str:
    # With debug information it is a developer's build, which is incremental, and else one for CI.
    cargo = build.cargo("build", "--quiet", "--offline", "--target-dir=target")
    return (
        f"printf '%s\\n' {shlex.join(_MANIFEST)} >Cargo.toml && rm -rf target && "
        f"CARGO_INCREMENTAL={int(build.debug)} {shlex.join(cargo)} && mv $(find target -name batch -type f) ."
    )


def _fortran_source(programs: Mapping[int, str]) -> str:
    cases = "".join(f"  if (chosen == {index}) call main_{seed}\n" for index, seed in enumerate(programs))
    table = f"subroutine run_program(chosen)\n  integer, intent(in) :: chosen\n{cases}end subroutine\n"
    return "".join([(_HERE / "runtime.f90").read_text(), *programs.values(), table])


def _fortran_commands(build: Build) -> str:
    if build.sanitize or build.aarch64:
        raise ToolError("Fortran is built for the host and without sanitizers: drop --sanitize and --aarch64")
    return shlex.join([*build.compiler("flang"), "-w", "batch.f90", "-o", "batch"])


def nesting_by_braces(line: str) -> int:
    return line.count("{") - line.count("}") + line.startswith("#if") - line.startswith("#endif")


def nesting_by_keywords(line: str) -> int:
    opens = re.match(r" *(module|subroutine|pure|elemental|do|select|if .* then$)\b", line)
    return bool(opens) - line.lstrip().startswith("end ")


@dataclass(frozen=True)
class Language:
    """One kind of program."""

    name: str
    unit: str
    batch_size: int
    suffix: str
    program: Callable[[int, Path], str]
    """The text that defines `main_<seed>`. It is given a scratch folder."""
    source: Callable[[Mapping[int, str]], str]
    """One file of all the programs."""
    commands: Callable[[Build], str]
    """A shell line that makes `batch` of `batch.<suffix>`."""
    nesting: Callable[[str], int] = nesting_by_braces
    """How many blocks a line opens, less those that it closes."""
    comment: str = "//"
    excuses_plain_faults: bool = True
    """Whether a tier may be wrong where the plain compiler is wrong too, at the tier's level."""


LANGUAGES = (
    Language(
        "c-programs", "C programs", 20, "c", lambda seed, _: c_generator.program(seed), _c_source, _c_commands
    ),
    Language(
        "csmith-programs",
        "Csmith programs",
        40,
        "c",
        _csmith,
        lambda programs: _c_source(programs, CSMITH_PRELUDE),
        _c_commands,
    ),
    Language(
        "rust-programs",
        "Rust programs",
        20,
        "rs",
        lambda seed, _: rust_generator.program(seed),
        _rust_source,
        _rust_commands,
    ),
    Language(
        "fortran-programs",
        "Fortran programs",
        10,
        "f90",
        lambda seed, _: fortran_generator.program(seed),
        _fortran_source,
        _fortran_commands,
        nesting_by_keywords,
        comment="!",
        # LLVM's own passes can be misled by flang's type tags, and a tier must not pass that on.
        excuses_plain_faults=False,
    ),
)
