"""Command lines that the plain compiler takes: each builds, means the same, and gets its tier."""

import re
from pathlib import Path

import pytest

from lvtools.process import run

ENTRY = "static int twice(int x) { return x + x; }\nint entry(int x) { return twice(x) - twice(3); }\n"
PUNNED = """\
#include <stdio.h>
__attribute__((noinline)) int last(int *whole, float *real, int count) {
  int sum = 0;
  for (int i = 0; i < count; i++) { *real = 0; sum += *whole; }
  return sum;
}
int main(int count, char **words) { int cell = 7; printf("%d\\n", last(&cell, (float *)&cell, count + 2)); }
"""
TALLY = """\
module tally
contains
  subroutine arrive(present, seen)
    integer :: present, seen
    !$omp critical
    present = present + 1
    !$omp end critical
    !$omp barrier
    seen = present
  end subroutine
end module
program meeting
  use tally
  integer :: present, seen(4), taken, seat
  present = 0
  taken = 0
  !$omp parallel num_threads(4) private(seat)
  !$omp critical
  taken = taken + 1
  seat = taken
  !$omp end critical
  call arrive(present, seen(seat))
  !$omp end parallel
  print *, seen
end
"""


@pytest.fixture
def launch(lv, llvm, write):
    """Runs clang through `launch`, with entry.c at hand."""
    write({"entry.c": ENTRY})
    return lambda tier, *words, **options: lv("--tier", tier, "launch", llvm.tool("clang"), *words, **options)


@pytest.mark.parametrize("source", ["libz.so.1.3.p/unity.c", "libz.so.1.c"])
def test_a_source_is_no_library_whatever_its_path(launch, write, traced, source):
    write({source: ENTRY})
    launch("fast", "-c", source)
    assert traced()


@pytest.mark.parametrize("words", [["@outer"], ["-c", "-o", "--", "@inputs"]])
def test_options_may_end_in_a_response_file(launch, write, traced, words):
    write({"outer": "-c -o ./-- @inputs", "inputs": "-O0 -Werror -- entry.c"})
    assert launch("fast", *words).stderr == ""
    assert any(one["changed"] for one in traced()) and Path("--").read_bytes().startswith(b"\x7fELF")


@pytest.mark.parametrize("tier", ["fast", "release"])
def test_bitcode_can_be_embedded(lv, launch, traced, tier):
    assert launch(tier, "-fembed-bitcode", "-c", "entry.c").stderr == ""
    assert traced() and b".llvmbc" in Path("entry.o").read_bytes()
    Path("ir").mkdir()
    launch("off", "-O1", "-c", "-emit-llvm", "entry.c", "-o", "ir/entry.bc")
    lv("--tier", tier, "build", "ir", "-o", "built", "--stop-at=obj", "--cflags=-fembed-bitcode")
    assert b".llvmbc" in Path("built.build/entry.bc.o").read_bytes()


@pytest.mark.parametrize("by_name", [True, False])
def test_clang_cl_gets_the_tier_of_its_level(lv, llvm, write, traced, monkeypatch, by_name):
    # conda-forge's clang is configured with flags that clang-cl does not know.
    monkeypatch.setenv("CLANG_NO_DEFAULT_CONFIG", "1")
    write({"entry.c": ENTRY, "rest": "/Od -- entry.c"})
    Path("clang-cl").symlink_to(llvm.tool("clang"))
    compiler = ["./clang-cl"] if by_name else [llvm.tool("clang"), "--driver-mode=cl"]

    def tier_of(*words):
        lv("--tier=auto", "launch", *compiler, "/WX", "-MT", "/c", "-flto", "/Foentry.obj", *words)
        marks = re.findall(r'"lv-tier"="(\w+)"', run(llvm.tool("llvm-dis"), "entry.obj", "-o", "-").stdout)
        assert any(one["changed"] for one in traced()) == (marks != ["off"])
        return set(marks)

    assert tier_of("entry.c") == tier_of("/O2", "@rest") == {"fast"}
    assert tier_of("/O2", "--", Path("entry.c").resolve()) == {"release"}
    assert tier_of("/O1", "/Tcentry.c") == tier_of("/O2", "/D", "LV_TIER=off", "entry.c") == {"off"}


OTHER_FORMATS = {
    "wasm": ["--target=wasm32", "-Wl,--no-entry,--export=entry"],
    "mingw": ["--target=x86_64-w64-mingw32", "-fuse-ld=lld", "-Wl,-e,entry"],
    "msvc": ["--target=x86_64-windows-msvc", "-fuse-ld=lld", "-Wl,-entry:entry,-subsystem:console"],
}


@pytest.mark.default_llvm
@pytest.mark.parametrize("lto", ["-flto", "-fno-lto"])
@pytest.mark.parametrize("target", OTHER_FORMATS)
def test_an_lld_for_another_format_is_not_given_the_plugin(launch, traced, target, lto):
    assert (
        launch("auto", "-O2", "-nostdlib", lto, *OTHER_FORMATS[target], "entry.c", "-oout.exe").stderr == ""
    )
    assert traced() and Path("out.exe").stat().st_size


def test_an_lld_of_another_llvm_is_not_given_the_plugin(launch, script, llvm, program):
    body = 'case "$*" in --version) echo LLD 14.0.6; exit;; *pass-plugin*) exit 1;; esac\nexec "$LLD" "$@"'
    old, lld = script("old/ld.lld", body), {"LLD": str(llvm.tool("ld.lld"))}
    assert launch("fast", f"--ld-path={old}", program, env=lld).stderr == ""
    assert run("./a.out").stdout == "32\n"
    for choice in ("-Bold", f"--ld-path={old}"):
        plan = launch("fast", choice, "-flto", "-###", program, env=lld).stderr
        assert f"only lld {llvm.major}" in plan and "--load-pass-plugin" not in plan


@pytest.mark.parametrize("tier", ["fast", "release"])
@pytest.mark.parametrize("lto", ["-flto", "-flto=thin"])
def test_a_link_at_level_zero_finishes_the_tier(launch, write, tier, lto):
    # Without its tail calls this overflows any stack.
    down = "__attribute__((noinline)) int down(long n) { return n ? down(n - 1) : 0; }"
    write({"deep.c": down + "int main(int count, char **words) { return down(100000000L * count); }"})
    launch(tier, "-O1", lto, "-c", "deep.c")
    launch(tier, "-O0", lto, "deep.o", "-odeep")
    assert run("./deep", check=False).returncode == 0


@pytest.mark.parametrize("lto", ["-flto", "-flto=thin"])
def test_a_file_that_is_left_out_stays_out_of_the_link(launch, write, llvm, traced, lto):
    write({"main.c": "int entry(int);\nint main(int count, char **words) { return entry(count + 2); }\n"})
    launch("release", "-O2", lto, "-c", "main.c")

    def link_runs_the_tier(*definition):
        launch("release", "-O2", lto, *definition, "-c", "entry.c")
        traced()
        launch("release", lto, "main.o", "entry.o")
        run("./a.out")
        return bool(traced())

    assert link_runs_the_tier() and not link_runs_the_tier("-DLV_TIER=off")
    line = ("-O2", lto, "-DLV_TIER=off", "-S", "entry.c", "-o", "-")
    plain = run(llvm.tool("clang"), *line).stdout.splitlines()
    marked = launch("fast", *line).stdout.replace(' "lv-tier"="off"', "").splitlines()
    assert [text for text in marked if text[:1] != "^"] == [text for text in plain if text[:1] != "^"]


def test_leaving_a_file_out_needs_no_plugin(lv, script, llvm, program):
    body = f'[ "$1" = --version ] && echo clang version 17.0.6 || exec "{llvm.tool("clang")}" "$@"'
    for compiler in ("gcc", script("clang", body)):
        line = ("--fast", "launch", compiler, "-flto", "-DLV_TIER=off", "-c", program)
        assert lv(*line).stderr == "" and b"lv-tier" not in Path("main.o").read_bytes()


@pytest.mark.parametrize(
    "flags", ["-fno-fast-math -Ofast", "-Ofast -fno-fast-math", "-fsigned-zeros -Ofast -fno-finite-math-only"]
)
def test_ofast_keeps_its_place_among_the_flags(launch, llvm, flags):
    def meaning(compile_with):
        macros = compile_with(*flags.split(), "-dM", "-E", "entry.c").stdout.splitlines()
        link = compile_with(*flags.split(), "-###", "entry.c").stderr
        return [macro for macro in macros if "MATH" in macro], "crtfastmath" in link

    plain = meaning(lambda *words: run(llvm.tool("clang"), *words))
    assert meaning(lambda *words: launch("fast", *words)) == plain


@pytest.mark.parametrize("tier", ["fast", "release"])
def test_c_at_o0_gets_no_type_based_aliasing(launch, write, tier):
    write({"punned.c": PUNNED})
    launch(tier, "-O0", "-fstrict-aliasing", "punned.c")
    assert run("./a.out").stdout == "0\n"

    def has_tags(level):
        return "!tbaa" in launch(tier, level, "-S", "-emit-llvm", "punned.c", "-o", "-").stdout

    assert [has_tags("-O0"), has_tags("-O1")] == [False, tier == "release"]


@pytest.mark.flang
@pytest.mark.parametrize("tier", ["fast", "release"])
def test_fortran_at_o0_may_share_an_argument_between_threads(lv, llvm, write, tier):
    write({"tally.f90": TALLY})
    flang = ("--tier", tier, "launch", llvm.tool("flang"), "-O0", "-fopenmp", "tally.f90")
    lv(*flang)
    assert run("./a.out").stdout.split() == ["4"] * 4
    code = lv(*flang, "-S", "-emit-llvm", "-o", "-").stdout
    assert "!tbaa" not in code and "noalias" not in re.search("define .*arrive.*", code)[0]
