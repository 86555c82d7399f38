"""`cc`, `c++`, `flang` and `opt`: our passes run, and all else goes through."""

import os
import signal
import subprocess
from pathlib import Path

import pytest

from lvtools import generation
from lvtools.process import run

REDUNDANT = """\
define i32 @f(i32 %x) {
  %a = mul i32 %x, %x
  %b = mul i32 %x, %x
  %c = add i32 %a, %b
  ret i32 %c
}
"""


def changes(runs):
    return sum(one["changed"] for one in runs)


def test_cc_runs_our_passes_on_each_backend(lv, program, traced, backend):
    assert lv("cc", "-O1", "-Wall", "-Werror", program, env={"LV_BACKEND": backend}).stderr == ""
    runs = traced()
    assert changes(runs) > 0 and any(one[f"{backend}_calls"] for one in runs)
    assert run("./a.out").stdout == "32\n"


def test_the_wrappers_do_not_load_llvm(command):
    for name in ("llvm-vulkan", "llvm-vulkan-cc"):
        assert "libLLVM" not in run("ldd", command.with_name(name)).stdout


@pytest.mark.parametrize("level", ["-O0", "-O3", "-Os", "@level.rsp"])
def test_fast_takes_the_place_of_any_level(lv, program, write, traced, level):
    write({"level.rsp": "-O2"})
    rest = ("-fomit-frame-pointer", "-S", program, "-o", "-")
    expected = lv("--fast", "cc", "-O1", *rest).stdout
    assert changes(traced()) > 0
    assert lv("--fast", "cc", level, *rest, env={"LV_KEEP_FRAMES": "0"}).stdout == expected
    assert "never" not in expected


@pytest.mark.parametrize(("tier", "is_ours"), [("auto", True), ("off", False)])
def test_the_generator_can_be_asked_for_at_a_level_for_size(lv, program, traced, tier, is_ours):
    lv("--tier", tier, "cc", "-Os", program, env={"LV_GENERATOR": "lv"})
    assert run("./a.out").stdout == "32\n"
    passes = {one["pass"] for one in traced() if one["work"]}
    assert passes == ({"lv-generate"} if is_ours and generation.is_available() else set())


def test_one_word_forms_take_fast_as_a_flag_or_a_setting(lv, program):
    for word, language in (("cc", "c"), ("c++", "c++")):
        arguments = ("-x", language, "-S", program, "-o", "-")
        expected = lv("--fast", word, *arguments).stdout
        assert run(f"llvm-vulkan-{word}", *arguments, "--fast").stdout == expected
        assert run(f"llvm-vulkan-{word}", *arguments, env={"LV_TIER": "fast"}).stdout == expected
        assert run(f"llvm-vulkan-{word}", "--tier=off", *arguments).stdout != expected


def test_optnone_is_pointed_out_once(lv, program, monkeypatch):
    monkeypatch.setenv("LV_AUTO_INSERT", "1")
    note = lv("cc", "-Werror", "-c", program).stderr
    assert note.count("optnone") == 1 and "main.c" in note and "--fast" in note
    for quiet in (["--fast", "cc"], ["cc", "-O1"], ["cc", "-w"], ["cc", "-E"]):
        assert lv(*quiet, program, "-o", "out").stderr == ""
    lv("cc", "-w", "-S", "-emit-llvm", program)
    assert "-disable-O0-optnone" in lv("opt", "-disable-output", "main.ll").stderr


@pytest.mark.parametrize("fast", [[], ["--fast"]])
@pytest.mark.parametrize("lto", ["-flto", "-flto=thin"])
def test_the_link_step_runs_our_passes(lv, program, traced, fast, lto, monkeypatch):
    monkeypatch.setenv("LV_AUTO_INSERT", "1")
    lv(*fast, "cc", "-O2", lto, "-c", program)
    traced()
    assert lv(*fast, "cc", "-O2", "-Werror", lto, "main.o").stderr == ""
    assert traced()
    assert run("./a.out").stdout == "32\n"


def test_steps_without_ir_stay_silent(lv, program):
    lv("--fast", "cc", "-S", program)
    for step in (["-c", "main.s"], ["main.o"], ["main.o", "-fuse-ld=bfd"], ["-M", program], ["--version"]):
        assert lv("--fast", "cc", "-Werror", *step).stderr == ""


@pytest.mark.flang
@pytest.mark.parametrize("form", [["--fast", "flang"], ["flang", "-O2", "-flto"]])
def test_flang(lv, write, traced, form):
    write({"sum.f90": "program p\nk = 3\nif (k * 2 /= 6) print *, 'never'\nprint *, k * 15\nend\n"})
    lv(*form, "-c", "sum.f90")
    assert changes(traced()) > 0
    assert "unused" not in lv(*form, "sum.o").stderr
    assert run("./a.out").stdout.split() == ["45"]


def test_arguments_and_status_are_the_tools_own(lv, llvm, write):
    write({"bad.c": "int x = ;"})
    for arguments in (["--help"], ["-c", "bad.c"], ["bad.c", "-o"], ["-c", "--", "absent.c"], []):
        ours, theirs = lv("cc", *arguments, check=False), run(llvm.tool("clang"), *arguments, check=False)
        assert (ours.returncode, ours.stdout, ours.stderr) == (
            theirs.returncode,
            theirs.stdout,
            theirs.stderr,
        )


def test_signals_reach_the_tool(write, here):
    write({"tools/opt": '#!/bin/sh\ntrap "exit 42" TERM\necho ready\nwhile :; do sleep 0.05; done\n'})
    Path("tools/opt").chmod(0o755)
    environment = {**os.environ, "LV_LLVM_BIN": str(here / "tools")}
    for sent, status in ((signal.SIGTERM, 42), (signal.SIGKILL, -signal.SIGKILL)):
        with subprocess.Popen(["llvm-vulkan", "opt"], stdout=subprocess.PIPE, env=environment) as process:
            assert process.stdout.readline() == b"ready\n"
            process.send_signal(sent)
            assert process.wait() == status


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_response_files_as_editors_save_them(lv, program, write, traced, encoding):
    source = b"\xef\xbb\xbf" + program.read_bytes().replace(b"\n", b"\r\n")
    flags = '-flto\r\n-O1\r\n"code source/été.c"\r\n@more.rsp\r\n'
    write({"code source/été.c": source, "flags.rsp": flags.encode(encoding), "more.rsp": "-o 'le programme'"})
    lv("cc", "@flags.rsp")
    assert len({one["module"] for one in traced()}) == 2, "the compiler and the linker both ran the passes"
    assert run("./le programme").stdout == "32\n"


def test_standard_input(lv, program, traced):
    lv("--fast", "cc", "-x", "c", "-", stdin=program.read_text())
    assert changes(traced()) > 0
    assert run("./a.out").stdout == "32\n"
    assert lv("opt", "-S", stdin=REDUNDANT).stdout.count(" mul ") == 1
    assert lv("--fast", "opt", "-O3", "-S", stdin=REDUNDANT).stdout.count(" mul ") == 1


@pytest.mark.parametrize(
    ("replace", "pipeline", "expected"),
    [
        ("", "gvn,dce", []),
        ("gvn", "gvn,dce", ["lv-gvn"]),
        ("early-cse,adce", "sroa,early-cse<memssa>,gvn,adce", ["lv-cse", "lv-dce"]),
        ("gvn", "gvn,loop-mssa(licm),instsimplify", ["lv-gvn"]),
        ("gvn,dce", "globaldce,cgscc(function(gvn)),function(dce)", ["lv-gvn", "lv-dce"]),
        ("gvn", "cgscc(inline,gvn)", ["lv-gvn"]),
        ("instcombine,dse", "instcombine,jump-threading,dse", ["lv-fold", "lv-combine", "lv-dse"]),
        ("jump-threading", "function(jump-threading,dse)", ["lv-thread"]),
    ],
)
def test_opt_rewrites_the_replaced_names(lv, write, traced, replace, pipeline, expected):
    write({"passes.rsp": f"-passes {pipeline}"})
    for spelling in (f"-passes={pipeline}", "@passes.rsp"):
        lv("opt", spelling, "-S", stdin=REDUNDANT, env={"LV_REPLACE": replace})
        assert [one["pass"] for one in traced()] == expected


def test_a_missing_tool_is_named_with_its_cure(lv, here, write, program):
    write({"main.o": "earlier"})
    for subcommand, tool in (("cc", "clang"), ("c++", "clang++"), ("flang", "flang"), ("opt", "opt")):
        result = lv(subcommand, "-c", program, env={"LV_LLVM_BIN": str(here)}, check=False)
        assert result.returncode == 127
        assert f"cannot find {tool} in {here}" in result.stderr and "install" in result.stderr
    assert Path("main.o").read_text() == "earlier"


def test_a_bad_setting_is_named(lv, program):
    result = lv("cc", "-c", program, env={"LV_BACKEND": "quantum"}, check=False)
    assert result.returncode == 1 and "LV_BACKEND" in result.stderr and result.stderr.count("\n") == 1
