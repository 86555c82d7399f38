"""A debug build stays a debug build in a tier, and other tools can read its precompiled headers."""

import os
import re
import signal
from pathlib import Path

import pytest

from lvtools.process import run

TIERS = ["auto", "release"]

LAST_CALL = {
    "last.c": "void (*volatile next)(int);\nvoid last(int x) { next(x - 10); }\n",
    "last.f90": "subroutine last()\ncall next()\nend\n",
}
PANICKING = """
use std::hint::black_box;
fn leaf(size: i32) { assert!(size >= 0) }
fn shrunk(size: i32) { black_box(leaf as fn(i32))(size.wrapping_sub(10)) }
fn main() { black_box(shrunk as fn(i32))(3) }
"""
RUNS_OFF_ITS_END = """\
int sign(int x) { if (x > 0) return 1; if (x < 0) return -1; }
int main(int count, char **) { return sign(count - 1) & 0; }
"""


@pytest.mark.parametrize("tier", ["fast", "release"])
@pytest.mark.parametrize("level", [[], ["-O2"], ["-Os"], ["-Og"], ["-O2", "-fno-inline"]])
def test_the_macros_of_the_level_are_as_asked(lv, tier, level):
    def macros(tier):
        text = lv("--tier", tier, "cc", *level, "-Werror", "-dM", "-E", "-xc", "-").stdout
        return sorted(re.findall(r"__(?:OPTIMIZE|NO_INLINE).*", text))

    assert macros(tier) == macros("off") != []


@pytest.mark.parametrize("tier", TIERS)
@pytest.mark.parametrize(
    ("driver", "source"), [("cc", "last.c"), pytest.param("flang", "last.f90", marks=pytest.mark.flang)]
)
def test_only_an_optimized_build_makes_tail_calls(lv, write, tier, driver, source):
    write(LAST_CALL)

    def has_call(*flags):
        lv("--tier", tier, driver, *flags, "-fPIC", "-shared", source, "-o", "last.so")
        code = run("objdump", "--disassemble=" + ("last" if driver == "cc" else "last_"), "last.so").stdout
        return bool(re.search(r"\t(call|blr?)\b", code))

    assert [has_call("-O0"), has_call("-O0", "-flto"), has_call("-O1")] == [True, True, False]


@pytest.mark.default_llvm
@pytest.mark.parametrize("tier", TIERS)
def test_a_panics_backtrace_has_every_frame(lv, write, traced, tier):
    manifest = '[package]\nname = "small"\nversion = "1.0.0"\nedition = "2021"\n[workspace]\n'
    write({"Cargo.toml": manifest, "src/main.rs": PANICKING})
    report = lv("--tier", tier, "cargo", "run", env={"RUST_BACKTRACE": "1"}, check=False).stderr
    assert traced() and re.findall(r"\d: small::(\w+)", report) == ["leaf", "shrunk", "main"]


@pytest.mark.parametrize("tier", TIERS)
def test_a_missing_return_still_traps(lv, write, llvm, tier):
    write({"sign.cpp": RUNS_OFF_ITS_END, "sign.c": RUNS_OFF_ITS_END})
    for line in (["c++", "sign.c"], ["cc", "sign.cpp"], ["cc", "-xc++", "sign.c"]):
        lv("--tier", tier, *line, "-w")
        assert run("./a.out", check=False).returncode in (-signal.SIGILL, -signal.SIGTRAP)
    lv("--tier", tier, "c++", "-w", "-fsanitize=undefined", "sign.cpp")
    assert "without returning a value" in run("./a.out", check=False).stderr


@pytest.mark.default_llvm
def test_og_keeps_a_variable_past_its_last_use(lv, write, traced):
    steps = 'int product = count * 36;\nprintf("%d", product);\nputs("");\n'
    write({"og.c": f"#include <stdio.h>\nint main(int count, char **words) {{\n{steps}}}\n"})
    lv("cc", "-Og", "-g", "-fno-builtin", "og.c")
    session = ("-ex", "break og.c:5", "-ex", "run", "-ex", "print product")
    assert traced() and "$1 = 36" in run("gdb", "-batch", "-nx", *session, "./a.out").stdout


OVERWRITTEN = """\
struct pair { long first, second; } *volatile kept;
int global;
int main(int count, char **words) {
  struct pair pair;
  pair.first = 5, global = 6;
  pair.second = *(volatile int *)&count;
  pair.first = count, global = count;
  kept = &pair;
}
"""


@pytest.mark.default_llvm
@pytest.mark.parametrize("flags", [[], ["-flto"]])
def test_a_store_that_is_overwritten_can_be_seen(lv, write, traced, flags):
    write({"stores.c": OVERWRITTEN})
    lv("cc", "-g", *flags, "stores.c")
    session = ("-ex", "break stores.c:6", "-ex", "run", "-ex", "print {pair.first, (long)global}")
    assert traced() and "$1 = {5, 6}" in run("gdb", "-batch", "-nx", *session, "./a.out").stdout


GUARDS_AN_OVERFLOW = """\
#define _GNU_SOURCE
#include <fenv.h>
volatile double huge = 1e200, sink;
int main(int count, char **words) {
  feenableexcept(FE_OVERFLOW);
  double x = huge, result = 1;
  if (x < 1e150) result = x * x;
  for (int k = 0; k < count; k++)
    if (huge < 1e150) sink = x * x * 2;
  return result != 1;
}
"""


@pytest.mark.default_llvm
def test_no_floating_point_instruction_runs_that_a_test_guards(lv, write, traced):
    write({"guards.c": GUARDS_AN_OVERFLOW})
    lv("cc", "guards.c", "-lm")
    assert traced() and run("./a.out", check=False).returncode == 0


WITH_A_HEADER = """\
cmake_minimum_required(VERSION 3.28)
project(p C)
add_executable(p main.c other.c)
target_precompile_headers(p PRIVATE all.h)
set_source_files_properties(other.c PROPERTIES COMPILE_DEFINITIONS LV_TIER=off)
"""


def modules(runs):
    return {Path(one["module"]).name for one in runs if one["work"]}


@pytest.mark.default_llvm
@pytest.mark.parametrize("build_type", ["Debug", "Release"])
def test_a_precompiled_header_serves_other_tools_and_a_file_without_the_tier(
    write, program, llvm, traced, build_type
):
    write({"CMakeLists.txt": WITH_A_HEADER, "all.h": "#include <stdio.h>\n", "other.c": "FILE *other;\n"})
    options = ("-DCMAKE_C_COMPILER_LAUNCHER=llvm-vulkan;--fast;launch", "-DCMAKE_EXPORT_COMPILE_COMMANDS=ON")
    compiler = {"CC": str(llvm.tool("clang"))}
    run("cmake", "-GNinja", "-Bbuild", f"-DCMAKE_BUILD_TYPE={build_type}", *options, env=compiler)
    for edit in ("", "int added(void);\n"):
        write({"all.h": "#include <stdio.h>\n" + edit})
        traced()
        assert "warning" not in run("ninja", "-Cbuild").stdout
        assert modules(traced()) == {"main.c"} and run("build/p").stdout == "32\n"
        assert "no work to do" in run("ninja", "-Cbuild").stdout
    run(llvm.tool("clang-check"), "-p=build", "main.c", "other.c")


@pytest.fixture
def header(write, monkeypatch):
    # conda-forge's clang is configured with flags for the linker, which make a link of a header's line.
    monkeypatch.setenv("CLANG_NO_DEFAULT_CONFIG", "1")
    write({"all.h": "#define ANSWER 32\n", "a.c": "int answer(int x) { return ANSWER + x - x; }\n"})


@pytest.mark.parametrize("level", ["-O0", "-O2"])
@pytest.mark.parametrize("reading", [["-include", "all.h"], ["-include-pch", "all.h.pch"]])
def test_a_header_does_not_hold_the_definition_of_the_tier(lv, header, traced, level, reading):
    lv("cc", level, "-DLV_TIER=auto", "all.h", "-o", "all.h.pch")
    for tier, optimized in (("auto", {"a.c"}), ("off", set())):
        assert lv("cc", level, f"-DLV_TIER={tier}", *reading, "-c", "a.c").stderr == ""
        assert modules(traced()) == optimized


def test_a_header_is_checked_as_ever(lv, header, write):
    lv("cc", "all.h", "-o", "all.pch")
    write({"all.h": "#define ANSWER 3232\n"})
    result = lv("cc", "-include-pch", "all.pch", "-c", "a.c", check=False)
    assert result.returncode == 1 and "has been modified" in result.stderr


def test_a_header_that_was_built_plainly_names_the_cure(lv, llvm, header, traced):
    lv("cc", "all.h", "-o", "all.pch")
    os.utime("all.pch.O1.pch", (1, 1))
    run(llvm.tool("clang"), "all.h", "-o", "all.pch")
    warning = lv("cc", "-include-pch", "all.pch", "-c", "a.c").stderr
    assert "all.pch was not built in this tier: delete it" in warning and not modules(traced())
