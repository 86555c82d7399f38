"""The smallest inputs of faults that our code generator has had."""

import re

import pytest
from generating import CODEGEN

from lvtools import generation
from lvtools.debugger import gdb
from lvtools.process import run

CORNERS = CODEGEN / "corners"


def build_ir(ours, name, **keywords):
    return ours.build("-O1", *generation.NO_OPTIMIZER, CORNERS / name, "-lm", **keywords)


@pytest.mark.parametrize("variable", ["char a[100000]", "_Alignas(8192) char a[64]"])
def test_a_large_frame_is_probed_by_a_whole_loop(ours, variable):
    text = (
        f'int main(void) {{ {variable}; __asm__ volatile("" :: "r"(a) : "memory"); a[9] = 0; return a[9]; }}'
    )
    assert run(ours.build("-O2", "-fstack-clash-protection", ours.source(text))).returncode == 0


def test_a_function_that_is_left_leaves_nothing_behind_for_the_next(ours):
    assembly = ours.assembly("-O1", *generation.NO_OPTIMIZER, CORNERS / "after_a_refusal.ll", least=0.5)
    assert re.findall(r"callq\s+(\w+)", assembly[assembly.index("\nnext:") :]) == list("abcdabcd")


@pytest.mark.parametrize("name", ["large_result.ll", "frozen.ll", "wide_extension.ll"])
def test_ir_that_checks_itself(ours, name):
    assert run(build_ir(ours, name, least=0.3)).returncode == 0


def test_what_we_cannot_honour_is_left(ours):
    result = ours.clang("-O1", *generation.NO_OPTIMIZER, "-S", "-o", "-", CORNERS / "left.ll", least=0.01)
    left = re.findall(r"left (\w+) to", result.stderr)
    expected = ["aligned_loop", "huge_frame", "sections", "streams", "symbol_operand"]
    assert sorted(left) == expected * generation.is_available()
    assert ".text.unlikely" in result.stdout and ".text.hot" in result.stdout


def test_a_variable_whose_store_has_left_its_loop_is_not_stale(ours):
    program = ours.build("-O2", "-g", "-fno-unroll-loops", CORNERS / "sunk_store.c")
    session = gdb(program, "break sunk_store.c:10", "run", *("print x", "continue") * 3)
    shown = re.findall(r"^\$\d+ = (.*)", session, re.MULTILINE)
    assert len(shown) == 3
    assert all(
        value in (true, "<optimized out>") for value, true in zip(shown, ("11", "23", "47"), strict=True)
    )


def test_the_verifier_accepts_a_function_of_llvm_that_ours_calls(ours):
    text = "[[gnu::noinline]] long double wide(int x) { return x; } void *take(void) { return wide; }"
    ours.assembly("-O1", "-std=c23", "-fverify-intermediate-code", ours.source(text), least=0.1)
