"""`llvm-vulkan build`."""

from pathlib import Path

import pytest

from lvtools import generation
from lvtools.process import run

MAIN = """\
@format = private constant [4 x i8] c"%d\\0A\\00"
declare i32 @printf(ptr, ...)
declare i32 @area(i32)
define i32 @main() {
  %area = call i32 @area(i32 4)
  call i32 (ptr, ...) @printf(ptr @format, i32 %area)
  ret i32 0
}
"""
AREA = """\
define i32 @area(i32 %x) {
  %a = mul i32 %x, %x
  %b = mul i32 %x, %x
  %c = add i32 %a, %b
  ret i32 %c
}
"""
OLD_BITCODE = Path(__file__).with_name("area-llvm14.bc")
"""AREA behind a typed pointer, as `llvm-as` 14 assembled area-llvm14.ll."""


@pytest.fixture
def build(lv, write):
    write({"ir/main.ll": MAIN, "ir/géo métrie/area.ll": AREA})
    return lambda *flags, **options: lv("build", "ir", "-o", "prog", *flags, **options)


def outputs():
    """Each file outside the inputs, with its content and its time of change."""
    files = (path for path in Path().rglob("*") if path.is_file() and path.parts[0] != "ir")
    return {str(path): (path.read_bytes(), path.stat().st_mtime_ns) for path in files}


def rewritten(before):
    return {Path(name).name for name, state in outputs().items() if before.get(name) != state}


def steps(result):
    return [line for line in result.stderr.splitlines() if line.startswith(("compiling", "linking"))]


def test_builds_on_each_backend(build, traced, backend):
    assert build(env={"LV_BACKEND": backend}).stderr == ""
    assert run("./prog").stdout == "32\n"
    assert any(one["changed"] and one[f"{backend}_calls"] for one in traced())


@pytest.mark.parametrize("flags", [["-O0"], ["-Oz", "-j1"], ["--passes=lv-cse,instcombine", "--verify-each"]])
def test_pipelines(build, flags):
    build("--keep=ir", *flags)
    assert Path("prog.build/géo métrie/area.ll.opt.ll").read_text().count(" mul ") == 1
    assert run("./prog").stdout == "32\n"


def test_fast(build, lv, traced):
    assert "tier" in lv("--fast", "build", "ir", "-o", "prog", "-v").stderr
    assert any(one["changed"] for one in traced())
    assert run("./prog").stdout == "32\n"


@pytest.mark.parametrize("flags", [[], ["--cflags=-fPIC"]], ids=["itself", "clang"])
@pytest.mark.parametrize(
    ("settings", "is_ours"),
    [
        ({"LV_TIER": "fast"}, True),
        ({"LV_GENERATOR": "lv"}, True),
        ({}, False),
        ({"LV_TIER": "release"}, True),
        ({"LV_TIER": "fast", "LV_GENERATOR": "llvm"}, False),
    ],
    ids=str,
)
def test_the_settings_choose_the_generator(build, traced, flags, settings, is_ours):
    assert build(*flags, env=settings | {"LV_VERIFY": "1"}).stderr == ""
    assert run("./prog").stdout == "32\n"
    modules = [one for one in traced() if one["pass"] == "lv-generate" and one["work"] and not one["left"]]
    assert len(modules) == 2 * (is_ours and generation.is_available())


def test_only_what_changed_is_rebuilt_or_rewritten(build, write):
    build("--keep=ir,asm")
    before = outputs()
    assert steps(build("--keep=ir,asm", "-v")) == [] and rewritten(before) == set()

    write({"ir/main.ll": "; a comment\n" + MAIN})
    assert steps(build("--keep=ir,asm", "-v")) == ["compiling ir/main.ll"]
    assert rewritten(before) == {".llvm-vulkan-build"}

    write({"ir/main.ll": MAIN.replace("i32 4", "i32 5")})
    build("--keep=ir,asm")
    assert rewritten(before) == {".llvm-vulkan-build", "main.ll.opt.ll", "main.ll.s", "main.ll.o", "prog"}
    assert run("./prog").stdout == "50\n"

    assert len(steps(build("-v", env={"LV_CONSERVATIVE": "1"}))) == 2
    assert len(steps(build("-v", "-O1"))) >= 2
    write({"prog.build/main.ll.o": "damaged", "prog": "damaged"})
    assert steps(build("-v", "-O1")) == ["compiling ir/main.ll", "linking prog"]


def test_another_generator_rebuilds(build):
    build()
    counts = [len(steps(build("-v", "--stop-at=obj", env={"LV_GENERATOR": "lv"}))) for _ in range(2)]
    assert counts == [2, 0]


def test_a_deleted_input_leaves_the_program(build, write):
    write({"ir/extra.ll": "@leftover = global i32 1"})
    build()
    assert b"leftover" in Path("prog").read_bytes()
    Path("ir/extra.ll").unlink()
    build()
    assert b"leftover" not in Path("prog").read_bytes() and not Path("prog.build/extra.ll.o").exists()


@pytest.mark.parametrize(("form", "suffix"), [("ir", ".opt.ll"), ("asm", ".s"), ("obj", ".o")])
def test_stopping_early(build, form, suffix):
    build("--stop-at", form)
    assert rewritten({}) == {".llvm-vulkan-build", f"main.ll{suffix}", f"area.ll{suffix}"}


def test_another_target(build):
    build("--stop-at=asm", "--target=aarch64-linux-gnu", "--cpu=cortex-a76", "--features=+crc")
    assert "w0" in Path("prog.build/main.ll.s").read_text()


def test_flags_reach_the_compiler_and_the_linker(build, write):
    Path("ir/géo métrie/area.ll").unlink()
    write({"area.c": "#include <math.h>\nint area(int x) { return pow(x, 2.5); }"})
    build("--static", "--keep=asm", "--cflags=-ffunction-sections -fPIC", "--", "area.c", "-lm")
    assert run("./prog").stdout == "32\n"
    assert ".text.main" in Path("prog.build/main.ll.s").read_text()
    assert b"/ld-linux" not in Path("prog").read_bytes()[:4096]
    write({"area.c": "int area(int x) { return x; }"})
    build("--static", "--keep=asm", "--cflags=-ffunction-sections -fPIC", "--", "area.c", "-lm")
    assert run("./prog").stdout == "4\n"


def test_clean_removes_only_what_was_built(build, write):
    build("--keep=ir,asm")
    build("--clean")
    assert [path.name for path in Path().iterdir()] == ["ir"]
    build()
    write({"prog.build/notes.txt": "mine"})
    build("--clean")
    write({"prog": "mine too"})
    build("--clean")
    assert rewritten({}) == {"notes.txt", "prog"}


def test_kept_ir_is_no_input_of_the_next_build(build, lv):
    for _ in range(2):
        lv("build", ".", "-o", "prog", "--keep=ir")
    assert run("./prog").stdout == "32\n"


def test_files_as_people_have_them(build, write):
    Path("ir/géo métrie/area.ll").unlink()
    write({"ir/main.ll": MAIN.replace("\n", "\r\n").encode("utf-8-sig"), "ir/notes.txt": "no IR"})
    write(
        {'ir/-l\'aire @ "14".BC': OLD_BITCODE.read_bytes(), "ir/._main.ll": b"\0\5\26\7", "ir/empty.ll": ""}
    )
    write({"ir/wide.ll": "@wide = global i32 1\r\n".encode("utf-16")})
    Path("ir/again").symlink_to(".")
    build()
    assert run("./prog").stdout == "32\n" and b"wide" in Path("prog").read_bytes()


def from_the_future():
    """Bitcode whose epoch is 1: the last field of the identification block, a VBR6 that is 0 today."""
    data = bytearray(OLD_BITCODE.read_bytes())
    data[28] |= 1 << 3
    return bytes(data)


DEBUG_FLAG = '!llvm.module.flags = !{!0}\n!0 = !{i32 2, !"Debug Info Version", i32 3}\n'
UNDOMINATED = "define i32 @f() {\n%a = add i32 %b, 1\n%b = add i32 %a, 1\nret i32 %a\n}\n"
BROKEN = {
    "syntax": ("define oops", "line 1:8: expected type"),
    "newer text": ("define void @f() {\n  teleport\n}", "newer"),
    "newer bitcode": (from_the_future(), "Incompatible epoch"),
    "truncated": (OLD_BITCODE.read_bytes()[:300], "cannot load"),
    "invalid": (UNDOMINATED, "does not dominate"),
    "invalid with debug information": (UNDOMINATED + DEBUG_FLAG, "does not dominate"),
    "assembly": ('module asm "bogus"', "bogus"),
    "triple": ('target triple = "abacus-unknown-none"', "abacus"),
    "no such instruction": (
        "define i32 @f() {\n%x = call i32 @llvm.amdgcn.workitem.id.x()\nret i32 %x\n}",
        "Cannot select",
    ),
}


@pytest.mark.parametrize("kind", BROKEN)
def test_a_bad_file_is_named_and_earlier_outputs_stay(build, write, kind):
    content, cause = BROKEN[kind]
    build()
    before = outputs()
    write({"ir/bad one.bc": content})
    result = build(check=False)
    assert result.returncode == 1 and "ir/bad one.bc" in result.stderr and cause in result.stderr
    assert outputs() == before


def test_other_failures_are_named_and_earlier_outputs_stay(build, lv, write, here):
    build()
    before = outputs()
    Path("empty").mkdir()
    for arguments, environment, cause in [
        (["empty", "-o", "prog"], {}, "empty holds no .ll or .bc file"),
        (["absent", "-o", "prog"], {}, "cannot read the folder absent: No such file"),
        (["ir", "-o", "prog"], {"LV_LLVM_BIN": str(here)}, "cannot find clang"),
        (["ir", "-o", "prog", "--", "-labsent"], {}, "cannot link prog"),
        (["ir", "-o", "prog", "--passes=lv-gvm"], {}, "lv-gvm"),
        (["ir", "-o", "prog", "--cpu=abacus"], {}, "unknown CPU 'abacus'"),
        (["ir", "-o", "prog", "--cflags=-fabacus"], {}, "check --cflags"),
        (["ir", "-o", "ir/main.ll"], {}, "is an input"),
        (["ir", "-o", "empty", "--build-dir=prog.build"], {}, "empty: it is a folder"),
        (["ir", "-o", "prog", "--build-dir=ir"], {}, "holds the inputs"),
    ]:
        result = lv("build", *arguments, env=environment, check=False)
        assert result.returncode != 0 and cause in result.stderr
        assert outputs() == before
    write({"prog.build/.llvm-vulkan-build": "llvm-vulkan build 2\n"})
    assert "newer llvm-vulkan" in build(check=False).stderr


FULL_DISK = """\
#define _GNU_SOURCE
#include <errno.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>
ssize_t write(int file, const void *data, size_t size) {
  struct stat status;
  if (fstat(file, &status) || !S_ISREG(status.st_mode)) return syscall(SYS_write, file, data, size);
  if (status.st_size == 0 && size > 16) return syscall(SYS_write, file, data, 16);
  errno = ENOSPC;
  return -1;
}
"""


def test_a_full_disk_is_named_and_earlier_outputs_stay(build, write, llvm, tmp_path):
    run(llvm.tool("clang"), "-shared", "-fPIC", "-xc", "-", "-o", tmp_path / "full.so", stdin=FULL_DISK)
    build()
    before = outputs()
    write({"ir/main.ll": MAIN.replace("i32 4", "i32 5")})
    result = build(env={"LD_PRELOAD": str(tmp_path / "full.so")}, check=False)
    assert result.returncode == 1
    assert "cannot write prog.build/main.ll.o: No space left on device" in result.stderr
    assert outputs() == before
    build()
    assert run("./prog").stdout == "50\n"


def test_an_interrupted_build_keeps_the_files_that_it_finished(build, write, here, llvm):
    # The builder is killed as it asks for the code of its second file.
    script = (
        '#!/bin/sh\n[ -e armed ] && [ -e once ] && kill -KILL $PPID && exit\n: >once\nexec "$CLANG" "$@"\n'
    )
    write({"tools/clang": script, "armed": ""})
    Path("tools/clang").chmod(0o755)
    environment = {"LV_LLVM_BIN": str(here / "tools"), "CLANG": str(llvm.tool("clang"))}
    flags = ("-j1", "-v", "--cflags=-fPIC")
    killed = build(*flags, env=environment, check=False)
    assert killed.returncode < 0 and len(steps(killed)) == 2
    Path("armed").unlink()
    with Path("prog.build/.llvm-vulkan-build").open("ab") as manifest:
        manifest.write(b"a record that was cut sho")
    assert steps(build(*flags, env=environment)) == [steps(killed)[1], "linking prog"]
    assert run("./prog").stdout == "32\n"


def test_running_out_of_memory_is_not_blamed_on_the_file(build, write):
    write({"ir/vast.ll": "@vast = global { i8, [8000000000 x i8] } { i8 1, [8000000000 x i8] undef }"})
    result = run("prlimit", "--as=1500000000", "llvm-vulkan", "build", "ir", "-o", "prog", "-j1", check=False)
    assert result.returncode == 1 and "ir/vast.ll: out of memory" in result.stderr
    assert "damaged" not in result.stderr


def test_outputs_have_the_mode_that_the_umask_gives(build):
    run("sh", "-c", "umask 027 && llvm-vulkan build ir -o prog")
    assert [Path(name).stat().st_mode & 0o777 for name in ("prog", "prog.build/main.ll.o")] == [0o750, 0o640]


def test_optnone_is_pointed_out(build, write):
    write({"ir/slow.ll": "define void @slow() noinline optnone { ret void }"})
    note = build().stderr
    assert note.count("\n") == 1 and "slow.ll" in note and "optnone" in note
