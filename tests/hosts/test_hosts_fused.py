"""Several passes between one import and one export."""

import re

import pytest
from hosting import C_PROGRAM, assert_one_error, output_of

from lvtools.process import run

MODULE = """
define internal i32 @twice(i32 %x) {
  %slot = alloca i32
  store i32 %x, ptr %slot
  %y = load i32, ptr %slot
  %sum = add i32 %y, %x
  ret i32 %sum
}

define i32 @answer() {
  %slot = alloca i32
  store i32 21, ptr %slot
  %x = load i32, ptr %slot
  %y = call i32 @twice(i32 %x)
  ret i32 %y
}
"""
ALL = "lv-fused(lv-promote,lv-optimize,lv-inline(lv-optimize))"


def test_the_passes_share_one_run(opt, trace):
    code = opt(ALL, source="-", stdin=MODULE, env=trace.settings()).stdout
    assert "ret i32 42" in code and "@twice" not in code
    assert [entry["pass"] for entry in trace.runs()] == ["lv-fused"]
    trace.assert_changed_on_backend()


def test_it_prints_as_it_was_written(opt):
    written = (
        "lv-fused<conservative>(lv-promote,lv-inline<release>(lv-gvn)),function(lv-fused(lv-cse,lv-dce))"
    )
    assert (
        opt(written, "-print-pipeline-passes", "-disable-verify", "-disable-output").stdout.strip() == written
    )


@pytest.mark.parametrize("passes", ["lv-fused", "lv-fused(sroa)", "lv-fused(lv-cse<conservative>)"])
def test_what_cannot_be_fused_is_an_error(opt, passes):
    assert_one_error(opt(passes, check=False), "lv-fused", "expected our passes")


def test_the_fast_tier_imports_once(clang, trace, c_output, tmp_path):
    assert (
        output_of(*clang, "-O1", *C_PROGRAM, folder=tmp_path, env=trace.settings(LV_TIER="fast")) == c_output
    )
    optimizing = [entry["pass"] for entry in trace.runs() if entry["pass"] != "lv-generate"]
    assert optimizing == ["lv-fused"] * len(C_PROGRAM)


def test_a_limit_of_nothing_holds_back_promotion_and_inlining(opt):
    code = opt(ALL, source="-", stdin=MODULE, env={"LV_REWRITE_LIMIT": "0"}).stdout
    assert code == opt("no-op-module", source="-", stdin=MODULE).stdout


def test_only_the_named_functions_are_promoted(opt):
    code = opt("lv-fused(lv-promote,lv-dce)", source="-", stdin=MODULE, env={"LV_ONLY": "answer"}).stdout
    assert len(re.findall("= alloca", code)) == 1 and "@twice(i32 21)" in code


def test_both_backends_give_the_fast_tier_the_same_code(clang):
    command = (*clang, "-O1", "-g", "-S", "-emit-llvm", "-o", "-", C_PROGRAM[1])
    on_cpu, on_vulkan = (run(*command, env={"LV_TIER": "fast", "LV_BACKEND": it}) for it in ("cpu", "vulkan"))
    assert on_cpu.stdout == on_vulkan.stdout
