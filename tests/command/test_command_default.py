"""With no tier named the command runs `auto`, which never stops a build for want of a plugin."""

import shutil
from pathlib import Path

import pytest

from lvtools.process import run

SUM = "int sum(const int *p, int n) { int s = 0; for (int i = 0; i < n; i++) s += p[i] / 3; return s; }\n"
WARNING = "llvm-vulkan: warning: compiling without a tier"


def test_no_tier_named_means_auto(lv, write):
    write({"sum.c": SUM})

    def code(*words, **settings):
        return lv(*words, "-S", "sum.c", "-o", "-", env=settings).stdout

    for level in ("-O0", "-O2", "-Os"):
        assert code("cc", level) == code("cc", level, LV_AUTO_INSERT=" ") == code("--tier=auto", "cc", level)
    for setting in ({"LV_AUTO_INSERT": "1"}, {"LV_AUTO_INSERT": "0"}, {"LV_REPLACE": "gvn"}):
        assert code("cc", "-O0", **setting) == code("--tier=off", "cc", "-O0") != code("cc", "-O0")


def test_opt_and_build_have_no_default_tier(lv, program, traced):
    Path("ir").mkdir()
    lv("--tier=off", "cc", "-O1", "-S", "-emit-llvm", program, "-o", "ir/main.ll")
    for line in (["opt", "-O2", "-disable-output", "ir/main.ll"], ["build", "ir", "-o", "prog"]):
        lv(*line)
        assert {one["pass"] for one in traced()} == {"lv-pipeline"}


@pytest.mark.parametrize("builder", [["make", "-j2"], ["ninja"]])
@pytest.mark.parametrize("compiler", ["gcc", "./clang"])
def test_a_compiler_without_a_plugin_builds_plainly_with_one_warning_a_build(
    write, script, program, llvm, traced, builder, compiler
):
    script(
        "clang", f'[ "$1" != --version ] || exec echo clang version 99.0.0\nexec {llvm.tool("clang")} "$@"'
    )
    launch = f"llvm-vulkan launch {compiler}"
    rules = f"rule cc\n command = {launch} -c $in -o $out\nbuild main.o: cc main.c\nbuild sum.o: cc sum.c\n"
    write({"sum.c": SUM, "Makefile": f"CC = {launch}\nmain: main.o sum.o\n", "build.ninja": rules})
    for _ in range(2):
        result = run(*builder)
        log = result.stdout + result.stderr
        assert f"clang-{llvm.major}" in log or f"use LLVM {llvm.major}'s" in log
        assert log.count(WARNING) == 1 and not traced()
        run(compiler, "-c", "sum.c", "-o", "plain.o")
        assert Path("sum.o").read_bytes() == Path("plain.o").read_bytes()
        for name in ("main.o", "sum.o"):
            Path(name).unlink()


def test_the_warning_comes_once_without_a_data_folder_too(write, program, tmp_path):
    write({"sum.c": SUM, "Makefile": "CC = llvm-vulkan launch gcc\nmain: main.o sum.o\n"})
    nowhere = {"XDG_DATA_HOME": str(program.resolve()), "TMPDIR": str(tmp_path)}
    assert run("make", env=nowhere).stderr.count(WARNING) == 1


def test_a_plugin_that_does_not_load_counts_as_none(own_copy, program, llvm):
    shutil.copy(own_copy / "llvm-vulkan-cc", own_copy / "libllvm_vulkan.so")
    line = ("launch", llvm.tool("clang"), program)
    assert run(own_copy / "llvm-vulkan", "--fast", *line, check=False).returncode == 1
    warning = run(own_copy / "llvm-vulkan", *line).stderr
    assert WARNING in warning and "cannot load the plugin" in warning and "add-llvm" in warning
    assert run("./a.out").stdout == "32\n"
